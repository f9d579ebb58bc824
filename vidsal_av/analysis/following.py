"""Marks what the user chose to follow in each frame."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

from vidsal_av.core.frame import CERTAINTY, FOLLOWED, PRESENCE, SUBJECTS, Observation
from vidsal_av.core.subject import Subject
from vidsal_av.media.span import ALL_OF_IT, Span

from .isolating import Isolator


@dataclass(frozen=True)
class Sighting:
    subject: Subject
    """What a mask keeps."""
    target: Subject
    """What a crop holds: the same, or a small thing around the point that the user named."""


@dataclass(frozen=True)
class Trail:
    """Where something is during a span. Where it is not seen, it is taken to be where it was nearest in time."""

    span: Span
    times: Sequence[float]
    sightings: Sequence[Sighting]
    when: Span = ALL_OF_IT
    """The time as the user gave it. Trails with the same are followed together."""

    def at(self, time: float) -> Sighting:
        later = min(bisect_left(self.times, time), len(self.times) - 1)
        nearest = min(later, max(later - 1, 0), key=lambda index: abs(self.times[index] - time))
        return self.sightings[nearest]


class Follower:
    """The last of the `trails` that covers a time overrides the others. With `isolates`, the map keeps only it."""

    def __init__(self, trails: Sequence[Trail], isolates: bool) -> None:
        self.trails = trails
        self._isolator = Isolator() if isolates else None

    def trails_at(self, time: float) -> list[Trail]:
        covering = [trail for trail in self.trails if time in trail.span]
        return [trail for trail in covering if trail.when == covering[-1].when]

    def sightings_at(self, time: float) -> list[Sighting]:
        return [trail.at(time) for trail in self.trails_at(time)]

    def __call__[Seen: Observation](self, seen: Seen) -> Seen:
        if not (sightings := self.sightings_at(seen.time)):
            return seen
        # The numbers stay the same for as long as the same things are followed, whatever this frame's are.
        first = next(place for place, trail in reversed(list(enumerate(self.trails))) if seen.time in trail.span)
        wanted = [each.subject if self._isolator else each.target for each in sightings]
        followed = tuple(replace(each, id=first - place) for place, each in enumerate(wanted))
        if self._isolator:
            subjects = [_among(seen.subjects, each) for each in wanted]
            others = [each for each in seen.subjects if each not in subjects]
            seen = replace(seen, map=self._isolator.map_of(subjects, others, seen))
            seen = seen.with_signal(SUBJECTS, (*subjects, *others)).with_signal(PRESENCE, 1.0)
        return seen.with_signal(CERTAINTY, 1.0).with_signal(FOLLOWED, followed)


def _among(subjects: Sequence[Subject], wanted: Subject) -> Subject:
    """The trail may come from another chain, whose numbers differ. What this frame lacks gets a number below 1."""
    if wanted.face:
        face = wanted.face.box
        same = next((each for each in subjects if each.face and each.face.box.overlap(face) > 0.3), None)
    else:
        same = next((each for each in subjects if each.box.overlap(wanted.box) > 0.5), None)
    return same or replace(wanted, id=-wanted.id)
