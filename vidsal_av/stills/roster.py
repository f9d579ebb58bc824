"""Each shot's subjects, with when they show and speak, and a picture of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from vidsal_av.core.frame import Observation
from vidsal_av.core.subject import Subject
from vidsal_av.vision.box import WHOLE, Box

_GAP_SECONDS = 0.5
_SHORTEST_SHOWING, _SHORTEST_SPEECH = 0.4, 0.3  # Seconds.
Stretches = list[tuple[float, float]]


@dataclass
class ListedSubject:
    """This is one subject, as `subjects` lists it."""

    id: int
    """`--follow` takes this number."""
    shot: int
    """It is in the shot of this number."""
    is_person: bool
    """This is true if a face was seen."""
    shows: Stretches = field(default_factory=list)
    """It is in view between each pair of times, in seconds."""
    speaks: Stretches = field(default_factory=list)
    """It speaks between each pair of times, in seconds."""
    time: float = 0
    """It is seen best at this time."""
    box: Box = WHOLE
    """The box surrounds a person's head, or the whole of an object, at that time."""


def roster_of(
    observations: Iterable[Observation], at_best: Callable[[ListedSubject, Observation], None] = lambda *_: None
) -> list[ListedSubject]:
    """Leaves out what only flickers by, unless the video is no longer. `at_best` hears of each best view so far."""
    listed: dict[int, ListedSubject] = {}
    merits: dict[int, float] = {}
    times = [0.0, 0.0]
    for seen in observations:
        times = [times[0] if seen.number else seen.time, seen.time + seen.duration]
        for subject in seen.subjects:
            entry = listed.setdefault(subject.id, ListedSubject(subject.id, seen.shot, False))
            entry.is_person |= subject.face is not None
            _extend(entry.shows, seen)
            if subject.speaking > 0.5:
                _extend(entry.speaks, seen)
            if (merit := _merit(subject)) > merits.get(subject.id, -1):
                merits[subject.id] = merit
                entry.time = seen.time
                entry.box = _portrait(subject)
                at_best(entry, seen)
    for entry in listed.values():
        entry.speaks = [(start, end) for start, end in entry.speaks if end - start >= _SHORTEST_SPEECH]
    shortest = min(_SHORTEST_SHOWING, (times[1] - times[0]) / 2)
    return [entry for _, entry in sorted(listed.items()) if sum(end - start for start, end in entry.shows) >= shortest]


def _extend(stretches: Stretches, seen: Observation) -> None:
    start = stretches.pop()[0] if stretches and seen.time - stretches[-1][1] < _GAP_SECONDS else round(seen.time, 3)
    stretches.append((start, round(seen.time + seen.duration, 3)))


def _merit(subject: Subject) -> float:
    if face := subject.face:
        return 1 + face.box.area**0.5 * (1 + face.eyes_open) * (2 - abs(face.turn))
    return subject.saliency * subject.box.area**0.25


def _portrait(subject: Subject) -> Box:
    if face := subject.face:
        return face.box.grown(0.5 * face.box.width, 0.4 * face.box.height).clipped(WHOLE).rounded()
    return subject.box
