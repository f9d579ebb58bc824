"""Joins the map's parts and the faces into subjects that last."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from vidsal_av.analysis.intake import GRAY
from vidsal_av.analysis.step import Positive, Step
from vidsal_av.analysis.tracking import Track, Tracker
from vidsal_av.core.frame import SALIENCY, SUBJECTS, Frame
from vidsal_av.core.subject import Face, Subject
from vidsal_av.vision.arrays import Array, resize, size_of
from vidsal_av.vision.box import WHOLE, Box, around_all
from vidsal_av.vision.every import Every
from vidsal_av.vision.subjects import Part, parts_of

from .faces import FACES, TrackedFace
from .speaker import SPEAKING

_SMALLEST_SHARE, _LEAST_OF_LARGEST = 0.001, 0.06
_MOST_OBJECTS = 6
_OCCLUSION_SECONDS = 2.5
_NEAR = 1.0  # Within so many of its sizes, a subject is known again whatever it looks like.
_LOOK_WEIGHT = 3.0
_LOOK_MEMORY = 0.7  # Two subjects that touch are one part for a while, which looks like neither.
_SAME_BODY_OVERLAP = 0.2
_SPEED_SECONDS = 0.3


@dataclass(eq=False)
class _Track(Track):
    face_id: int | None = None
    faceless_lead: int = 0
    """How many more times it has been seen without a face than with one."""
    velocity: tuple[float, float] = (0, 0)


@dataclass
class Subjects(Step):
    """People, each a face and its body, and the map's other objects, found up to `per_second` times a second."""

    per_second: Positive = 12
    needs = (SALIENCY,)
    adds = (SUBJECTS,)

    def forget(self) -> None:
        self._tracker = Tracker(_Track, _NEAR, _OCCLUSION_SECONDS, _LOOK_WEIGHT, _LOOK_MEMORY)
        self._clock = Every(self.per_second)
        self._subjects: tuple[Subject, ...] = ()

    def apply(self, frame: Frame) -> Frame:
        if self._clock.is_due(frame.time):
            self._tracker.forget_old(frame.time)
            self._subjects = tuple(sorted(self._found(frame), key=lambda subject: subject.id))
        return frame.with_signal(SUBJECTS, self._subjects)

    def _found(self, frame: Frame) -> Iterator[Subject]:
        saliency = resize(frame.saliency, size_of(frame[GRAY]))
        faces = frame.get(FACES, ())
        parts = parts_of(saliency, 0.5, _SMALLEST_SHARE)
        heads = [each.face.box.relative_to(frame.area).clipped(WHOLE) for each in faces]
        homes = [next((part for part in parts if _holds(part, head)), None) for head in heads]
        for place, tracked in enumerate(faces):
            homes[place] = homes[place] or self._last_body(
                tracked, [each for each in parts if each not in homes], frame
            )
        for tracked, head, home in zip(faces, heads, homes, strict=True):
            if home is None and self._has_strayed(tracked, parts, frame):
                continue
            neighbours = [
                other for other, theirs in zip(heads, homes, strict=True) if theirs is home and other is not head
            ]
            body = _body(head, home, neighbours).within(frame.area).rounded()
            track = self._person(tracked, body, frame, {each.id for each in faces})
            speaking = frame.get(SPEAKING, {}).get(tracked.id, 0)
            yield Subject(
                track.id,
                body,
                round(float(head.of(saliency).mean()), 2),
                _rounded(tracked.face),
                speaking,
                track.velocity,
            )
        objects = [part for part in parts if part not in homes and part.share > _LEAST_OF_LARGEST * parts[0].share]
        for part in objects[:_MOST_OBJECTS]:
            box = part.box.within(frame.area).rounded()
            track = self._tracker.match(box, frame, self._free(frame), part.marked)
            self._move(track, box, frame, part.marked)
            track.faceless_lead += 1
            yield Subject(track.id, box, round(part.level, 2), velocity=track.velocity)

    def _person(self, tracked: TrackedFace, body: Box, frame: Frame, face_ids: set[int]) -> _Track:
        """Someone whose face shows only now keeps the number that their body had."""
        faceless = [track for track in self._free(frame) if track.face_id not in face_ids]
        track = self._with_face(tracked) or self._tracker.match(body, frame, faceless)
        self._move(track, body, frame, None)
        track.faceless_lead -= 1
        track.face_id = tracked.id
        return track

    def _with_face(self, tracked: TrackedFace) -> _Track | None:
        return next((track for track in self._tracker.tracks if track.face_id == tracked.id), None)

    def _last_body(self, tracked: TrackedFace, parts: list[Part], frame: Frame) -> Part | None:
        """A face's box lags behind a quick move, and the body that it has slipped off is no new subject."""
        track = self._with_face(tracked)
        if track is None or track.faceless_lead > 0:
            return None
        overlaps = [part.box.within(frame.area).overlap(track.box) for part in parts]
        return parts[int(np.argmax(overlaps))] if max(overlaps, default=0) > _SAME_BODY_OVERLAP else None

    def _has_strayed(self, tracked: TrackedFace, parts: list[Part], frame: Frame) -> bool:
        """A face that was briefly seen on a dog, and has stayed behind, must not take the dog's number with it."""
        track = self._with_face(tracked)
        if track is None or track.faceless_lead <= 0:
            return False
        return any(part.box.within(frame.area).overlap(track.box) > _SAME_BODY_OVERLAP for part in parts)

    def _free(self, frame: Frame) -> list[_Track]:
        return [track for track in self._tracker.tracks if track.seen < frame.time]

    def _move(self, track: _Track, box: Box, frame: Frame, marked: Array | None) -> None:
        if 0 < (seconds := frame.time - track.seen) < inf:
            surprise = np.subtract(box.centre, track.box.centre) - np.multiply(track.velocity, seconds)
            across, down = (track.velocity + surprise / max(seconds, _SPEED_SECONDS)).tolist()
            track.velocity = round(across, 2), round(down, 2)
        self._tracker.see(track, box, frame, marked)


def _holds(part: Part, head: Box) -> bool:
    return head.centred_in(part.box) and float(head.relative_to(part.box).clipped(WHOLE).of(part.marked).mean()) > 0.3


def _body(head: Box, part: Part | None, neighbours: list[Box]) -> Box:
    """A face's share of its part of the map, up to halfway to the next face; or head and shoulders, if it has none."""
    if part is None:
        return head.grown(0.8 * head.width, 0.8 * head.height).shifted(0, 0.55 * head.height).clipped(WHOLE)
    x = head.centre[0]
    halfways = [(other.centre[0] + x) / 2 for other in neighbours]
    left = max((edge for edge in halfways if edge < x), default=0)
    right = min((edge for edge in halfways if edge > x), default=1)
    own = part.box.clipped(Box(left, head.top - head.height if neighbours else 0, right, 1))
    return around_all([own, head]) or head


def _rounded(face: Face) -> Face:
    return replace(
        face,
        box=face.box.rounded(),
        turn=round(face.turn, 2),
        eyes_open=round(face.eyes_open, 2),
        mouth_open=round(face.mouth_open, 2),
        alive=round(face.alive, 2),
    )
