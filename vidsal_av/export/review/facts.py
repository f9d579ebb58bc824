"""What a review page is told."""

import string

from msgspec import Struct

from vidsal_av.core.frame import Observation
from vidsal_av.reframe.path import CropPath, ShotPath

type Mark = tuple[str, float, float, float, float, bool]
"""A subject's letter, its four edges, and whether it speaks."""


class Offer(Struct):
    """Shots that can take the place of a stretch of the path."""

    name: str
    start: float
    end: float
    """An endless one is written as null."""
    shots: list[ShotPath]


class Facts(Struct, kw_only=True, rename="camel"):
    name: str
    path: CropPath
    runners_up: list[list[Offer]]
    """For each shot."""
    mends: list[Offer | None]
    """For each doubt."""
    times: list[float]
    """Of each frame."""
    end: float
    zero: float
    """The time in the source at which the page's copy starts."""
    subjects: list[tuple[float, list[Mark]]]
    """From each of those times on."""
    padding: str | None
    """A CSS colour, or None for the blur."""
    command: str
    """It renders a path, whose name is to be added."""
    stem: str
    """What the names of saved paths start with. A shell takes it as it is."""


def letter_of(subject: int) -> str:
    """Subjects have letters on the page, as its analysis may not be the one whose numbers `--follow` takes."""
    return string.ascii_uppercase[(subject - 1) % 26]


def marks_of(seen: Observation) -> list[Mark]:
    marks = []
    for subject in seen.subjects:
        left, top, right, bottom = (round(edge, 3) for edge in (subject.face or subject).box.edges)
        marks.append((letter_of(subject.id), left, top, right, bottom, subject.speaking > 0.5))
    return marks
