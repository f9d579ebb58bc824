"""Chooses a shot's layout and who is in it, and keeps to the choice."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from vidsal_av.core.errors import OptionError
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import WHOLE, Box, around_all

from .casting import NOBODY, Cast, Caster, heads_of, main_people, stays_put
from .choice import extent, own_part
from .framing import Framing
from .layouts import Layout, Layouts
from .room import Room
from .samples import Person, Sample

_LEAST_LAYOUT_SECONDS = 3
_QUICK_TURN_SECONDS, _MONOLOGUE_SECONDS = 7, 9  # A turn shorter than the first starts a split; the second ends it.
_TURN_SECONDS = 0.7  # Of speech within sight, for someone to count as taking part.
_TITLE_SECONDS, _TITLE_MARGIN = 0.5, 0.03  # Text that shows for less is taken for a mistake.
_SOON_SECONDS = 0.35
_GROWTH_MARGIN = 0.05  # Captions come in all lengths, and each widening is a jump.
_FITS = 0.75  # A window that holds less of the subjects than this does not fit them.
_CONFIDENT = 0.7  # Less sure maps, as of scenery, are no reason to pad.
_NEARLY_WHOLE = 0.85
_LARGEST_PRESENTER = 0.25  # A face's height, beside a screen.
_LIVELY_SCREEN = 0.25  # The share of samples in which a screencast changes somewhere; a slide does in fewer.


@dataclass(frozen=True)
class Direction:
    layout: Layout
    casts: tuple[Cast, ...]
    """One for each pane."""


class Director:
    """For one shot of the source."""

    def __init__(self, framing: Framing, room: Room, output: Size, lookahead: float, with_bars: bool) -> None:
        self._framing = framing
        self._room = room
        self._layouts = Layouts(room, output, framing.safe_area)
        self._caster = Caster(room.widest_share, framing.min_hold, lookahead)
        self._built: tuple[object, Layout] | None = None
        self._kind, self._since = "", -inf
        self._titles: Box | None = None
        self._shown: Box | None = None
        self._pair: list[int] = []
        self._last_spoke: dict[int, float] = {}
        self._turn_began = -inf
        self.with_bars = with_bars
        """Whether padding shows the bars, as it must once they have held a subtitle."""

    def direct(self, now: float, samples: Sequence[Sample], shot_end: float) -> Direction:
        ahead = [sample for sample in samples if sample.time > now - 0.1] or samples[-1:]
        self.with_bars |= any(sample.bar_marks for sample in ahead)
        followed = ahead[0].followed
        people = [each for each in ahead[0].people.values() if each.id in followed] if followed else main_people(ahead)
        before = self._caster.cast
        cast = self._caster.choose(now, samples, people, shot_end)
        quick_turn = self._note_turns(now, ahead, people, bool(before and cast and not before & cast))
        self._check_zones(ahead)
        if self._framing.fit == "pad":
            return Direction(
                self._build("pad", self.with_bars, lambda: self._layouts.padded(WHOLE, None, self.with_bars)), (cast,)
            )
        kind = self._wanted_kind(now, ahead, people, quick_turn) if len(followed) != 1 else "window"
        may_change = now - self._since >= _LEAST_LAYOUT_SECONDS and shot_end - now >= self._framing.min_hold
        is_broken = len(people) < {"split": 2, "screen": 1}.get(self._kind, 0) or len(followed) == 1
        if kind != self._kind and (not self._kind or may_change or is_broken or kind == "titles"):
            self._kind, self._since, self._shown, self._pair = kind, now, None, []
        return self._directed(ahead, people, cast)

    def _wanted_kind(self, now: float, ahead: Sequence[Sample], people: Sequence[Person], quick_turn: bool) -> str:
        is_apart = len(self._caster.groups(people)) > 1
        if self._framing.fit == "split":
            return "split" if len(people) > 1 else "window"
        if self._framing.fit == "crop":
            return "window"
        if _screen_of(ahead):
            if any(person.face.height < _LARGEST_PRESENTER for person in people or _lone_face(ahead)):
                return "screen"
            if not people and (self._kind == "screencast" or _is_lively(ahead)):
                return "screencast"
        if self._update_titles(now, ahead):
            return "titles"
        talkers = _talkers(ahead, people)
        if is_apart and self._kind == "split" and now - self._turn_began < _MONOLOGUE_SECONDS:
            return "split"
        is_exchange = quick_turn or _take_turns(ahead, talkers, self._caster.groups(people))
        if is_apart and is_exchange and sum(stays_put(person, ahead) for person in people) > 1:
            return "split"
        if people:
            is_tableau = not (talkers or self._last_spoke) and all(stays_put(each, ahead) for each in people)
            is_cramped = any(self._room.share_of(each.face) > 0.95 and stays_put(each, ahead) for each in people)
            return "group" if is_cramped or (is_apart and is_tableau) else "window"
        is_settled = self._kind in ("window", "group")  # The map's subjects come and go too often to be followed.
        return self._kind if is_settled else "group" if _too_far_apart(ahead, self._room) else "window"

    def _directed(self, ahead: Sequence[Sample], people: Sequence[Person], cast: Cast) -> Direction:
        layouts, kind = self._layouts, self._kind
        if kind == "split" and (pair := self._choose_pair(ahead, people)):
            return Direction(
                self._build(kind, tuple(self._pair), lambda: layouts.split(pair)),
                tuple(Cast([each]) for each in self._pair),
            )
        if kind == "split" and self._built and len(self._pair) == 2:
            return Direction(self._built[1], tuple(Cast([each]) for each in self._pair))
        if kind == "screen" and (direction := self._with_presenter(ahead, people or _lone_face(ahead))):
            return direction
        if kind in ("titles", "group", "screen"):
            everyone = Cast(person.id for person in people)
            titles = self._titles if kind == "titles" else None
            self._widen(
                around_all([*filter(None, [titles, self._room.kept, _screen_of(ahead), self._core(ahead, people)])]),
                titles,
            )
            if (shown := self._shown) and (self._room.share_of(shown) > 1 or layouts.safe != WHOLE):
                details = shown.width, shown.height, titles, self.with_bars
                return Direction(
                    self._build("pad", details, lambda: layouts.padded(shown, titles, self.with_bars)), (everyone,)
                )
            return Direction(self._build("window", titles, lambda: layouts.window(1, ahead, [], titles)), (everyone,))
        shown_people = [person for person in people if person.id in cast]
        if layouts.safe != WHOLE and self._is_covered(shown_people):
            return Direction(self._build("safe", None, lambda: layouts.padded(Box(0, 0, 0, 0), None, False)), (cast,))
        return Direction(
            self._build("window", None, lambda: layouts.window(self._framing.zoom, ahead, shown_people, None)), (cast,)
        )

    def _build(self, name: str, details: object, make: Callable[[], Layout]) -> Layout:
        """A layout is made anew only when what it rests on has changed."""
        if self._built is None or self._built[0] != (name, details):
            self._built = (name, details), make()
        return self._built[1]

    def _note_turns(self, now: float, ahead: Sequence[Sample], people: Sequence[Person], has_changed: bool) -> bool:
        """Whether the turn that has just ended was a short one."""
        for person in people:
            if person.id in ahead[0].people and ahead[0].people[person.id].speaking > 0.6:
                self._last_spoke[person.id] = now
        was_quick = has_changed and now - self._turn_began < _QUICK_TURN_SECONDS
        if has_changed or self._turn_began == -inf:
            self._turn_began = now
        return was_quick

    def _choose_pair(self, ahead: Sequence[Sample], people: Sequence[Person]) -> list[Person]:
        """The speaker, and whoever else has spoken or is about to. A pane changes only for a speaker who has none."""
        by_id, speaking = {person.id: person for person in people}, self._caster.cast
        if len(self._pair) < 2 or not by_id.keys() >= set(self._pair) or not speaking & set(self._pair):
            talkers = _talkers(ahead, people)

            def claim(person: Person) -> tuple[bool, bool, float, float]:
                return (
                    person.id in speaking,
                    person.id in talkers,
                    self._last_spoke.get(person.id, -inf),
                    person.face.height,
                )

            chosen = sorted(people, key=claim)[-2:]
            if len(chosen) == 2:
                self._pair = [person.id for person in sorted(chosen, key=lambda person: person.face.centre)]
        return [by_id[each] for each in self._pair] if len(self._pair) == 2 and by_id.keys() >= set(self._pair) else []

    def _with_presenter(self, ahead: Sequence[Sample], people: Sequence[Person]) -> Direction | None:
        self._pair = [max(people, key=lambda person: person.face.height).id] if people else self._pair
        if self._built is None or self._built[0] != ("screen", None):
            screen = _screen_of(ahead)
            presenter = next((each for each in people if each.id in self._pair), None)
            if not (screen and presenter and (layout := self._layouts.screen_above(screen, presenter))):
                return None
            self._built = ("screen", None), layout
        return Direction(self._built[1], (NOBODY, Cast(self._pair)))

    def _update_titles(self, now: float, ahead: Sequence[Sample]) -> bool:
        """Whether the shot has text to keep. Just before text would be cut, what is kept grows for all in sight."""
        lines = _lasting_titles(ahead)
        soon = [box for time, box in lines if not self._kind or time < now + _SOON_SECONDS]
        if self._room.kept and self._room.share_of(self._room.kept) > 1:
            self._titles = self._titles or self._room.kept
        if any(not _contains(self._titles, box) for box in soon):
            wanted = around_all([box for _, box in lines] + ([self._titles] if self._titles else [])) or WHOLE
            self._titles = wanted.grown(_GROWTH_MARGIN if self._titles else _TITLE_MARGIN, 0).clipped(WHOLE)
            if self._titles.width > _NEARLY_WHOLE:  # So little would be gained that no letter is risked for it.
                self._titles = self._titles.grown(1, 0).clipped(WHOLE)
        return self._titles is not None

    def _core(self, ahead: Sequence[Sample], people: Sequence[Person]) -> Box | None:
        """What a padded window must show of the subjects."""
        if people:
            return (heads_of(people, Cast(person.id for person in people)) or WHOLE).grown(0.02, 0).clipped(WHOLE)
        tail = 0.25 if self._kind == "titles" else 0.01
        spans = [np.divide(extent(each.profiles[0], tail), len(each.profiles[0])) for each in ahead if each.sureness]
        if not spans or self._shown:
            return None
        left, right = np.median(spans, axis=0).tolist()
        return Box(left, 0.5, right, 0.5).grown(0.03, 0).clipped(WHOLE)

    def _widen(self, wanted: Box | None, titles: Box | None) -> None:
        """It never narrows, and people who lean a little out do not widen it."""
        if wanted and (
            self._shown is None
            or wanted.width > self._shown.width + (0 if titles and titles.width > self._shown.width else 0.08)
        ):
            self._shown = around_all([wanted, *filter(None, [self._shown])])

    def _is_covered(self, people: Sequence[Person]) -> bool:
        """Whether an app's title bar would cover a face that the window cannot move down."""
        if self._built:
            return self._built[0] == ("safe", None)
        return any(person.face.top < self._layouts.safe.top * self._room.widest_share[1] for person in people)

    def _check_zones(self, ahead: Sequence[Sample]) -> None:
        zones = around_all([*ahead[0].kept, *filter(None, [self._room.kept])])
        if self._framing.fit in ("crop", "split") and self._room.share_of(zones) > 1:
            size = "{}x{}".format(*self._room.widest)
            raise OptionError(f"the zones to keep do not fit a {size} window: use --fit auto or pad")


def _lone_face(ahead: Sequence[Sample]) -> list[Person]:
    """Beside a screen even a small, silent face is the presenter's, if it is the only one."""
    return list(ahead[0].people.values()) if len(ahead[0].people) == 1 else []


def _contains(outer: Box | None, inner: Box) -> bool:
    return outer is not None and outer.left <= inner.left + 0.004 and inner.right - 0.004 <= outer.right


def _lasting_titles(ahead: Sequence[Sample]) -> list[tuple[float, Box]]:
    """Each line of text, and each zone to keep, with its time."""
    lines = [(sample.time, box) for sample in ahead for box in sample.titles]
    needed = min(_TITLE_SECONDS, 0.9 * sum(sample.seconds for sample in ahead))
    lasting = {
        box
        for box in {box for _, box in lines}
        if sum(sample.seconds for sample in ahead if any(box.overlap(other) > 0.3 for other in sample.titles)) >= needed
    }
    return [line for line in lines if line[1] in lasting] + [
        (sample.time, box) for sample in ahead for box in sample.kept
    ]


def _screen_of(ahead: Sequence[Sample]) -> Box | None:
    screens = [sample.setting.screen for sample in ahead if sample.setting.screen]
    return sorted(screens, key=lambda box: box.area)[len(screens) // 2] if len(screens) > 0.6 * len(ahead) else None


def _is_lively(ahead: Sequence[Sample]) -> bool:
    return sum(sample.setting.change is not None for sample in ahead) > _LIVELY_SCREEN * len(ahead)


def _talkers(ahead: Sequence[Sample], people: Sequence[Person]) -> set[int]:
    def seconds(person: Person) -> float:
        return sum(each.seconds for each in ahead if person.id in each.people and each.people[person.id].speaking > 0.5)

    return {person.id for person in people if seconds(person) >= _TURN_SECONDS}


def _take_turns(ahead: Sequence[Sample], talkers: set[int], groups: Sequence[Cast]) -> bool:
    """Whether the word passes to someone out of the window and back again, within sight."""
    if any(talkers <= group for group in groups):
        return False
    speakers = [
        each for sample in ahead for each, person in sample.people.items() if each in talkers and person.speaking > 0.55
    ]
    return int(np.count_nonzero(np.diff(speakers))) >= 2


def _too_far_apart(ahead: Sequence[Sample], room: Room) -> bool:
    """A close-up that merely overflows the window is no reason to pad."""
    shares = []
    for profile in (
        sample.profiles[0] + 1e-9 for sample in ahead if sample.sureness and sample.confidence > _CONFIDENT
    ):
        cells = room.widest_share[0] * len(profile)
        held = np.convolve(profile, np.ones(max(1, round(cells)))).max()
        own = own_part(profile, int(profile.argmax()), cells).sum()
        shares.append(max(held, min(own, 2 * held)) / profile.sum())
    return bool(len(shares) > len(ahead) / 2 and np.median(shares) < _FITS)
