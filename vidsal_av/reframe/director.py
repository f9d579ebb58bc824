"""Chooses a shot's layout and who is in it, and keeps to the choice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from vidsal_av.core.errors import OptionError
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import WHOLE, Box, around_all

from . import evidence
from .casting import NOBODY, Cast, Caster, heads_of, main_people, stays_put
from .framing import Framing
from .layouts import Layout, Layouts
from .room import Room
from .samples import Person, Sample
from .titles import titles_to_keep

_LEAST_LAYOUT_SECONDS = 3
_QUICK_TURN_SECONDS, _MONOLOGUE_SECONDS = 7, 9  # A turn shorter than the first starts a split; the second ends it.
_SOON_SECONDS = 0.35  # The window widens so long before text would be cut.
_LEANING = 0.08  # Of the picture's width. People who lean so little out of a padded window do not widen it.
_TYPING = 0.12  # Nor do lines that grow by so little.
_CRAMPED = 0.95  # Of the window, for a face.


class Kind(Enum):
    WINDOW = auto()
    SPLIT = auto()
    TALK = auto()
    SCREENCAST = auto()
    TITLES = auto()
    GROUP = auto()


@dataclass(frozen=True)
class Direction:
    layout: Layout
    casts: tuple[Cast, ...]
    """One for each pane."""


class Director:
    """For one shot of the source. It takes over from the director of the shot `before`."""

    def __init__(self, framing: Framing, room: Room, output: Size, lookahead: float, before: "Director | None") -> None:
        self._framing = framing
        self._room = room
        self._layouts = Layouts(room, output, framing.safe_area)
        self._caster = Caster(room.widest_share, framing.min_hold, lookahead)
        self._built: tuple[object, Layout] | None = None
        self._kind: Kind | None = None
        self._since = -inf
        self._titles = room.kept if room.share_of(room.kept) > 1 else None
        self._shown: Box | None = None
        self._pair: list[int] = []
        self._last_spoke: dict[int, float] = {}
        self._turn_began = -inf
        self._was_followed = False
        self._with_bars: bool = before is not None and before._with_bars
        """Whether padding shows the bars, as it must once they have held a subtitle."""
        self._talk: tuple[evidence.Talk, Layout] | None = before._talk if before else None
        """A new slide is a cut, but no reason for a new layout."""

    def direct(self, now: float, samples: Sequence[Sample], shot_end: float) -> Direction:
        ahead = [sample for sample in samples if sample.time > now - 0.1] or samples[-1:]
        self._with_bars |= any(sample.bar_marks for sample in ahead)
        self._check_zones(ahead)
        followed = ahead[0].followed
        people = [each for each in ahead[0].people.values() if each.id in followed] if followed else main_people(ahead)
        before = self._caster.cast
        cast = self._caster.choose(now, samples, people, shot_end)
        is_new_turn = bool(before and cast and not before & cast and not (followed or self._was_followed))
        self._was_followed = bool(followed)
        quick_turn = self._note_turns(now, ahead[0], people, is_new_turn)
        if self._framing.fit == "pad":
            return Direction(self._padded(WHOLE, None), (cast,))
        kind = Kind.WINDOW if len(followed) == 1 else self._wanted_kind(now, ahead, people, quick_turn)
        may_change = now - self._since >= _LEAST_LAYOUT_SECONDS and shot_end - now >= self._framing.min_hold
        must_change = kind is Kind.TITLES or len(followed) == 1 or (self._kind is Kind.SPLIT and len(people) < 2)
        if kind is not self._kind and (self._kind is None or may_change or must_change):
            self._kind, self._since, self._shown, self._pair = kind, now, None, []
        return self._directed(ahead, people, cast)

    def _wanted_kind(self, now: float, ahead: Sequence[Sample], people: Sequence[Person], quick_turn: bool) -> Kind:
        if self._framing.fit != "auto":
            return Kind.SPLIT if self._framing.fit == "split" and len(people) > 1 else Kind.WINDOW
        if evidence.talk_of(ahead, people):
            return Kind.TALK
        if evidence.screen_of(ahead) and not people and (self._kind is Kind.SCREENCAST or evidence.is_lively(ahead)):
            return Kind.SCREENCAST
        self._titles = titles_to_keep(self._titles, ahead, now + _SOON_SECONDS if self._kind else inf)
        if self._titles:
            return Kind.TITLES
        if people:
            return self._kind_for_people(now, ahead, people, quick_turn)
        if self._kind in (Kind.WINDOW, Kind.GROUP):  # The map's subjects come and go too often to be followed.
            return self._kind
        return Kind.GROUP if evidence.screen_of(ahead) or evidence.too_far_apart(ahead, self._room) else Kind.WINDOW

    def _kind_for_people(self, now: float, ahead: Sequence[Sample], people: Sequence[Person], quick_turn: bool) -> Kind:
        groups = self._caster.groups(people)
        seated = [person for person in people if stays_put(person, ahead)]
        is_cramped = any(self._room.share_of(each.face) > _CRAMPED for each in seated)
        if len(groups) == 1:
            return Kind.GROUP if is_cramped else Kind.WINDOW
        if self._kind is Kind.SPLIT and now - self._turn_began < _MONOLOGUE_SECONDS:
            return Kind.SPLIT
        talkers = evidence.talkers_among(people, ahead)
        if len(seated) > 1 and (quick_turn or evidence.take_turns(ahead, talkers, groups)):
            return Kind.SPLIT
        is_tableau = not (talkers or self._last_spoke) and len(seated) == len(people)
        return Kind.GROUP if is_cramped or is_tableau else Kind.WINDOW

    def _directed(self, ahead: Sequence[Sample], people: Sequence[Person], cast: Cast) -> Direction:
        if self._kind is Kind.SPLIT and (direction := self._split(ahead, people)):
            return direction
        if self._kind is Kind.TALK and (direction := self._screen_above_presenter(ahead, people)):
            return direction
        if self._kind is Kind.SCREENCAST:
            self._widen(evidence.work_on_screen(ahead), _TYPING)
            return Direction(self._holding(ahead, None), (NOBODY,))
        if self._kind in (Kind.TITLES, Kind.GROUP, Kind.TALK):
            titles = self._titles if self._kind is Kind.TITLES else None
            parts = titles, self._room.kept, evidence.screen_of(ahead), self._core(ahead, people)
            is_too_narrow = titles and self._shown and titles.width > self._shown.width
            self._widen(around_all([*filter(None, parts)]), 0 if is_too_narrow else _LEANING)
            return Direction(self._holding(ahead, titles), (Cast(person.id for person in people),))
        shown = [person for person in people if person.id in cast]
        if self._layouts.safe != WHOLE and self._is_covered(shown):
            return Direction(self._build("safe", lambda: self._layouts.padded(Box(0, 0, 0, 0), None, False)), (cast,))
        window = self._build(("window", None), lambda: self._layouts.window(self._framing.zoom, ahead, shown, None))
        return Direction(window, (cast,))

    def _holding(self, ahead: Sequence[Sample], titles: Box | None) -> Layout:
        """Padded, unless a plain window is as wide as what is to be shown."""
        if self._shown and (self._room.share_of(self._shown) > 1 or self._layouts.safe != WHOLE):
            return self._padded(self._shown, titles)
        return self._build(("window", titles), lambda: self._layouts.window(1, ahead, [], titles))

    def _padded(self, shown: Box, titles: Box | None) -> Layout:
        basis = "pad", shown.width, shown.height, titles, self._with_bars
        return self._build(basis, lambda: self._layouts.padded(shown, titles, self._with_bars))

    def _build(self, basis: object, make: Callable[[], Layout]) -> Layout:
        """A layout is made anew only when what it rests on has changed."""
        if self._built is None or self._built[0] != basis:
            self._built = basis, make()
        return self._built[1]

    def _note_turns(self, now: float, sample: Sample, people: Sequence[Person], is_new_turn: bool) -> bool:
        """Whether the turn that has just ended was a short one."""
        for person in people:
            if person.id in sample.people and sample.people[person.id].speaking > 0.6:
                self._last_spoke[person.id] = now
        was_quick = is_new_turn and now - self._turn_began < _QUICK_TURN_SECONDS
        if is_new_turn or self._turn_began == -inf:
            self._turn_began = now
        return was_quick

    def _split(self, ahead: Sequence[Sample], people: Sequence[Person]) -> Direction | None:
        """A pane changes only for a speaker who has none."""
        by_id = {person.id: person for person in people}
        is_right = by_id.keys() >= set(self._pair) and self._caster.cast & set(self._pair)
        if not is_right and len(people) > 1:
            pair = self._likeliest_pair(ahead, people)
            self._pair = [person.id for person in pair]
            self._build(("split", *self._pair), lambda: self._layouts.split(pair))
        if not (self._pair and self._built):
            return None
        return Direction(self._built[1], tuple(Cast([each]) for each in self._pair))

    def _likeliest_pair(self, ahead: Sequence[Sample], people: Sequence[Person]) -> list[Person]:
        """The speaker, and whoever else has spoken or is about to, from left to right."""
        talkers = evidence.talkers_among(people, ahead)

        def claim(person: Person) -> tuple[bool, bool, float, float]:
            last_spoke = self._last_spoke.get(person.id, -inf)
            return person.id in self._caster.cast, person.id in talkers, last_spoke, person.face.height

        return sorted(sorted(people, key=claim)[-2:], key=lambda person: person.face.centre)

    def _screen_above_presenter(self, ahead: Sequence[Sample], people: Sequence[Person]) -> Direction | None:
        talk = evidence.talk_of(ahead, people)
        if talk and not self._pair and not (self._talk and talk.is_laid_out_like(self._talk[0])):
            layout = self._layouts.screen_above(talk.screen, talk.presenter, talk.panel)
            self._talk = (talk, layout) if layout else None
        if talk and self._talk and (not self._pair or talk.presenter.face.centred_in(self._talk[0].panel)):
            self._pair = [talk.presenter.id]
        return Direction(self._talk[1], (NOBODY, Cast(self._pair))) if self._talk and self._pair else None

    def _core(self, ahead: Sequence[Sample], people: Sequence[Person]) -> Box | None:
        """What a padded window must show of the subjects."""
        if people:
            core = heads_of(people, Cast(person.id for person in people))
        else:
            core = None if self._shown else evidence.usual_span(ahead, 0.25 if self._kind is Kind.TITLES else 0.01)
        return core and core.grown(0.05 if people else 0.03, 0).clipped(WHOLE)

    def _widen(self, wanted: Box | None, slack: float) -> None:
        """It never narrows."""
        if wanted and (self._shown is None or wanted.width > self._shown.width + slack):
            self._shown = around_all([wanted, *filter(None, [self._shown])])

    def _is_covered(self, people: Sequence[Person]) -> bool:
        """Whether an app's title bar would cover a face that the window cannot move down."""
        if self._built:
            return self._built[0] == "safe"
        return any(person.face.top < self._layouts.safe.top * self._room.widest_share[1] for person in people)

    def _check_zones(self, ahead: Sequence[Sample]) -> None:
        zones = around_all([*ahead[0].kept, *filter(None, [self._room.kept])])
        if self._framing.fit in ("crop", "split") and self._room.share_of(zones) > 1:
            size = "{}x{}".format(*self._room.widest)
            raise OptionError(f"the zones to keep do not fit a {size} window: use --fit auto or pad")
