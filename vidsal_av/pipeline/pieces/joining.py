"""Makes one stream of observations from the pieces' reports."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from vidsal_av.analysis.stored.packing import PACKED_MAP, Signals, updated
from vidsal_av.core.frame import SUBJECTS, UNREAD_MAP, Observation
from vidsal_av.core.stored_values import decoded
from vidsal_av.core.subject import Subject
from vidsal_av.vision.appearance import sizes_apart
from vidsal_av.vision.box import WHOLE

from .analysing import Report

_SAME_PLACE = 1.0  # In sizes of the subject. Raising it lets a newcomer take the number of someone who has left.
_PERSON_SECONDS = 20.0  # Someone who is out of sight at a join keeps their number if they are back within this.
_OBJECT_SECONDS = 2.5
_SIZES_A_SECOND = 0.1  # Of two who were at one place, the later is the likelier.


def joined(reports: Iterable[Report]) -> Iterator[Observation]:
    """Numbers frames, shots and subjects as a single pass would. A shot keeps its black bars across a join."""
    numbers = _SubjectNumbers()
    signals: Signals = {}
    piece, number, shot, area = None, 0, -1, WHOLE
    for report in reports:
        if report.piece != piece:
            piece, signals = report.piece, {}
            numbers.begin_piece()
        for frame in report.frames:
            if starts_shot := frame.starts_shot or not number:
                shot, area = shot + 1, frame.area
                numbers.begin_shot()
            signals = updated(signals, frame.changes)
            if SUBJECTS.name in frame.changes.keys() & signals:
                subjects = decoded(frame.changes[SUBJECTS.name], SUBJECTS.stored_as)
                signals[SUBJECTS.name] = SUBJECTS, numbers.renumbered(subjects, frame.time)
            signals |= {PACKED_MAP.name: (PACKED_MAP, frame.map), UNREAD_MAP.name: (UNREAD_MAP, frame.map.read)}
            seen = Observation(
                number=number,
                time=frame.time,
                duration=frame.duration,
                size=frame.size,
                area=area,
                starts_shot=starts_shot,
                shot=shot,
                signals=signals,
            )
            numbers.note(seen)
            yield seen
            number += 1


class _SubjectNumbers:
    """Each piece numbers its subjects from 1. One that it finds where an earlier piece left one takes that number."""

    def __init__(self) -> None:
        self._issued = 0
        self._of_piece: dict[int, int] = {}
        self._last_seen: dict[int, tuple[float, Subject]] = {}

    def begin_piece(self) -> None:
        self._of_piece = {}

    def begin_shot(self) -> None:
        self._last_seen = {}

    def note(self, seen: Observation) -> None:
        self._last_seen |= {each.id: (seen.time, each) for each in seen.subjects}

    def renumbered(self, subjects: tuple[Subject, ...], time: float) -> tuple[Subject, ...]:
        if new := [each for each in subjects if each.id not in self._of_piece]:
            self._take_over(new, time)
        for each in (each for each in new if each.id not in self._of_piece):
            self._of_piece[each.id] = self._issued = self._issued + 1
        return tuple(sorted((replace(each, id=self._of_piece[each.id]) for each in subjects), key=lambda each: each.id))

    def _take_over(self, new: list[Subject], time: float) -> None:
        self._last_seen = {
            number: (when, old)
            for number, (when, old) in self._last_seen.items()
            if time - when < (_PERSON_SECONDS if old.face else _OBJECT_SECONDS)
        }
        pairs = [
            (apart + _SIZES_A_SECOND * (time - when), each.id, number)
            for number, (when, old) in self._last_seen.items()
            for each in new
            if (apart := _apart(old, each)) < _SAME_PLACE
        ]
        for _, own, number in sorted(pairs):
            if own not in self._of_piece and number not in self._of_piece.values():
                self._of_piece[own] = number


def _apart(first: Subject, second: Subject) -> float:
    if first.face and second.face:
        return sizes_apart(first.face.box, second.face.box)
    return sizes_apart(first.box, second.box)
