"""Each shot's subjects, with when they show and speak, and a picture of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from vidsal_av.core.frame import Observation
from vidsal_av.core.subject import Subject
from vidsal_av.vision.box import WHOLE, Box

_GAP_SECONDS = 0.5
_SHORTEST_SHOWING, _SHORTEST_SPEECH = 0.4, 0.3  # Seconds.
_PLAIN_FACE_SECONDS = 0.6  # A face that shows for less may be a mistake, as on a dog or a hand.
_SETTLING_SECONDS = 0.3  # A subject's box is compared with its mean over about this long.
_CLEARLY_BETTER = 1.02  # Each better view costs a picture.
_EDGE = 0.01
Stretches = list[tuple[float, float]]


@dataclass
class ListedSubject:
    """This is one subject, as `subjects` lists it."""

    id: int
    """`--follow` takes this number."""
    shot: int
    """It is in the shot of this number."""
    is_person: bool
    """This is true if a face was seen for more than a moment."""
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
    views: dict[int, _Views] = {}
    times = [0.0, 0.0]
    for seen in observations:
        times = [times[0] if seen.number else seen.time, seen.time + seen.duration]
        for subject in seen.subjects:
            entry = listed.setdefault(subject.id, ListedSubject(subject.id, seen.shot, False))
            _extend(entry.shows, seen)
            if subject.speaking > 0.5:
                _extend(entry.speaks, seen)
            if views.setdefault(subject.id, _Views(subject.box)).is_best(subject, seen):
                entry.time = seen.time
                entry.box = _portrait(subject) if views[subject.id].is_of_person else subject.box
                at_best(entry, seen)
    for entry in listed.values():
        entry.is_person = views[entry.id].is_of_person
        entry.speaks = [(start, end) for start, end in entry.speaks if end - start >= _SHORTEST_SPEECH]
    shortest = min(_SHORTEST_SHOWING, (times[1] - times[0]) / 2)
    return [entry for _, entry in sorted(listed.items()) if seconds_shown(entry) >= shortest]


def seconds_shown(entry: ListedSubject) -> float:
    return sum(end - start for start, end in entry.shows)


def _extend(stretches: Stretches, seen: Observation) -> None:
    start = stretches.pop()[0] if stretches and seen.time - stretches[-1][1] < _GAP_SECONDS else round(seen.time, 3)
    stretches.append((start, round(seen.time + seen.duration, 3)))


@dataclass
class _Views:
    """Judges each view of one subject."""

    usual_box: Box
    time: float | None = None
    seconds: float = 0
    face_seconds: float = 0
    best: float = -1

    @property
    def is_of_person(self) -> bool:
        return self.face_seconds >= min(_PLAIN_FACE_SECONDS, self.seconds / 2)

    def is_best(self, subject: Subject, seen: Observation) -> bool:
        seconds = min(seen.time - self.time if self.time is not None else 1e-3, _SETTLING_SECONDS)
        self.time = seen.time
        self.seconds += seconds
        self.face_seconds += seconds * bool(subject.face)
        self.usual_box = self.usual_box.towards(subject.box, seconds / _SETTLING_SECONDS)
        if (merit := self._merit(subject, seen)) <= _CLEARLY_BETTER * self.best:
            return False
        self.best = merit
        return True

    def _merit(self, subject: Subject, seen: Observation) -> float:
        """A face is best. So is a steady box, in a picture where the subjects have not run into one."""
        if (face := subject.face) and self.is_of_person:
            size = face.box.area**0.5 * (1 + face.eyes_open) * (2 - abs(face.turn))
            return 100 * min(self.face_seconds / _PLAIN_FACE_SECONDS, 1) * size * (0.2 + subject.saliency)
        steadiness = subject.box.overlap(self.usual_box) * min(self.seconds / _SETTLING_SECONDS, 1)
        is_whole = subject.box.clipped(seen.area.grown(-_EDGE, -_EDGE)) == subject.box
        company = min(len(seen.subjects), 2)
        return steadiness * subject.saliency * subject.box.area**0.2 * company * (1 if is_whole else 0.7)


def _portrait(subject: Subject) -> Box:
    if face := subject.face:
        return face.box.grown(0.5 * face.box.width, 0.4 * face.box.height).clipped(WHOLE).rounded()
    return subject.box
