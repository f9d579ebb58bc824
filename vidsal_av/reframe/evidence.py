"""What the samples in sight say of a scene, for the director."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from vidsal_av.vision.box import WHOLE, Box, around_all

from .casting import Cast, typical_people
from .choice import extent, own_part
from .room import Room
from .samples import READABLE_WIDTH, Person, Sample

_TURN_SECONDS = 0.7  # Of speech within sight, for someone to count as taking part.
_FITS = 0.75  # A window that holds less of the subjects than this does not fit them.
_CONFIDENT = 0.7  # Less sure maps, as of scenery, are no reason to pad.
_LARGEST_PRESENTER = 0.25  # A face's height, beside a screen.
_LIVING_FACE = 0.15  # The mean chance of speech that sets a presenter apart from a photo on the slide.
_LIVELY_SCREEN = 0.25  # The share of samples in which a screencast changes somewhere; a slide does in fewer.
_ROOM_TO_TYPE = 0.15
_LEAST_OF_A_SCREEN = 0.5  # Of the picture's width. A narrower window would chase the caret.


@dataclass(frozen=True)
class Talk:
    """A screen and its presenter."""

    screen: Box
    presenter: Person
    panel: Box
    """The camera's picture around the presenter."""

    def is_laid_out_like(self, other: "Talk") -> bool:
        is_same_place = self.presenter.face.centred_in(other.presenter.head.grown(0.03, 0.03))
        return is_same_place and self.screen.overlap(other.screen) > 0.85


def screen_of(ahead: Sequence[Sample]) -> Box | None:
    screens = [sample.setting.screen for sample in ahead if sample.setting.screen]
    return _usual(screens) if len(screens) > 0.6 * len(ahead) else None


def talk_of(ahead: Sequence[Sample], main: Sequence[Person]) -> Talk | None:
    """Beside a screen even a small, silent face is the presenter's, if it is the only one."""
    if not (screen := screen_of(ahead)):
        return None
    everyone = typical_people(ahead)
    speaking = [each for each in everyone if each.speaking > _LIVING_FACE]
    candidates = speaking or main or (everyone if len(everyone) == 1 else [])
    presenter = max(candidates, key=lambda person: person.face.height, default=None)
    if presenter is None or presenter.face.height > _LARGEST_PRESENTER:
        return None
    panels = [panel for sample in ahead for panel in sample.setting.panels if presenter.face.centred_in(panel)]
    return Talk(screen, presenter, _usual(panels) if 2 * len(panels) > len(ahead) else WHOLE)


def is_lively(ahead: Sequence[Sample]) -> bool:
    return sum(sample.setting.change is not None for sample in ahead) > _LIVELY_SCREEN * len(ahead)


def work_on_screen(ahead: Sequence[Sample]) -> Box:
    """As wide as a screencast's window should be."""
    work = around_all([sample.worked_on for sample in ahead if sample.worked_on])
    return Box(0, 0.5, min(max(work.width + _ROOM_TO_TYPE if work else 0, _LEAST_OF_A_SCREEN), READABLE_WIDTH), 0.5)


def talkers_among(people: Sequence[Person], ahead: Sequence[Sample]) -> set[int]:
    def seconds(person: Person) -> float:
        return sum(each.seconds for each in ahead if person.id in each.people and each.people[person.id].speaking > 0.5)

    return {person.id for person in people if seconds(person) >= _TURN_SECONDS}


def take_turns(ahead: Sequence[Sample], talkers: set[int], groups: Sequence[Cast]) -> bool:
    """Whether the word passes to someone out of the window and back again, within sight."""
    if any(talkers <= group for group in groups):
        return False
    people = (person for sample in ahead for person in sample.people.values())
    speakers = [person.id for person in people if person.id in talkers and person.speaking > 0.55]
    return sum(first != second for first, second in pairwise(speakers)) >= 2


def too_far_apart(ahead: Sequence[Sample], room: Room) -> bool:
    """Of the map's subjects, or of the players. A close-up that merely overflows the window is no reason to pad."""
    if 2 * sum(sample.setting.play is not None for sample in ahead) > len(ahead):
        widths = [sample.setting.players.width for sample in ahead if sample.setting.players]
        return 2 * len(widths) > len(ahead) and median(widths) > room.widest_share[0]
    sure = [sample for sample in ahead if sample.sureness and sample.confidence > _CONFIDENT]
    shares = [_share_held(sample, room) for sample in sure]
    return 2 * len(shares) > len(ahead) and median(shares) < _FITS


def usual_span(ahead: Sequence[Sample], tail: float) -> Box | None:
    """Across all but the tails of the subjects."""
    spans = [np.divide(extent(each.profiles[0], tail), len(each.profiles[0])) for each in ahead if each.sureness]
    if not spans:
        return None
    left, right = np.median(spans, axis=0).tolist()
    return Box(left, 0.5, right, 0.5)


def _share_held(sample: Sample, room: Room) -> float:
    profile = sample.profiles[0] + 1e-9
    cells = room.widest_share[0] * len(profile)
    held = np.convolve(profile, np.ones(max(1, round(cells)))).max()
    own = own_part(profile, int(profile.argmax()), cells).sum()
    return float(max(held, min(own, 2 * held)) / profile.sum())


def _usual(boxes: Iterable[Box]) -> Box:
    return Box(*map(median, zip(*(box.edges for box in boxes), strict=True)))
