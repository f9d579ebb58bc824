"""Follows faces, and reads their expressions."""

from dataclasses import dataclass, replace
from math import inf

import cv2

from vidsal_av.analysis.step import Positive, Step
from vidsal_av.core.frame import SALIENCY, Frame
from vidsal_av.core.keys import Key
from vidsal_av.core.subject import Face
from vidsal_av.media.pixels.planes import depth, planes
from vidsal_av.models.faces import read_faces
from vidsal_av.vision.appearance import colours_of, likeness, sizes_apart
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.box import WHOLE, Box

from .flow import FLOW
from .network import FACE_CANDIDATES

# A new face must convince both networks. Their logits' weights were fitted on photos.
_CANDIDATE_WEIGHT, _READER_WEIGHT, _FOUND = 2.3, 0.6, 3.2
_SUREST_READING, _OFF_THE_MAP = 8, 1.5  # The reader sees faces in lamps and shadows too, but the map does not.
# The face reader's logits. Between them, a face lasts only while it is a candidate.
_STILL_THERE, _PLAINLY_THERE = 0, 6
_UNCONFIRMED_SECONDS = 1.5
_SMALLEST = 0.025  # Of the picture's height.
_MOST_FACES, _MOST_TALKERS = 12, 5  # The largest few are read often enough to follow their lips.
_SMALLEST_TALKER_PIXELS = 22
_SELDOM_SECONDS, _ADMISSION_SECONDS = 0.33, 0.2
_HIDDEN_SECONDS = 0.8  # For so long a face that cannot be seen is taken to be behind a hand, or turned away.
_REMEMBERED_SECONDS = 20
_SAME_FACE_OVERLAP = 0.25
_SAME_PLACE, _SAME_LOOK = 2.5, 0.7


@dataclass(frozen=True)
class TrackedFace:
    id: int
    face: Face
    is_fresh: bool
    """Whether its lips were read on this very frame."""


FACES = Key[tuple[TrackedFace, ...]]("faces")


@dataclass(eq=False)
class _Track:
    id: int
    face: Face
    colours: Array
    """Of the face and chest."""
    seen: float
    read: float
    confirmed: float
    sightings: int = 1


@dataclass
class Faces(Step):
    """Checks the network's candidates in the full-size frame, and reads each face up to `per_second` times a second."""

    per_second: Positive = 12
    needs = (FACE_CANDIDATES, SALIENCY, FLOW)
    adds = (FACES,)
    starts_thread = True

    def forget(self) -> None:
        self._tracks: list[_Track] = []
        self._issued, self._due, self._admitted = 0, -inf, -inf

    def push(self, frame: Frame) -> list[Frame]:
        self._tracks = [track for track in self._tracks if frame.time - track.seen < _REMEMBERED_SECONDS]
        for track in self._present(frame):
            track.face = replace(track.face, box=_carried(track.face.box, frame))
        if frame.time >= self._due - 1e-3:
            self._due = max(self._due + 1 / self.per_second, frame.time + 0.5 / self.per_second)
            self._follow(frame)
        self._admit(frame)
        faces = (
            TrackedFace(track.id, track.face, track.seen == frame.time and _shows_lips(track.face, frame))
            for track in self._present(frame)
        )
        return [frame.with_signal(FACES, tuple(faces))]

    def _present(self, frame: Frame) -> list[_Track]:
        """Largest first. What was seen only once or twice is soon given up."""
        patient = [(track, min(track.sightings * _SELDOM_SECONDS, _HIDDEN_SECONDS)) for track in self._tracks]
        present = [track for track, seconds in patient if frame.time - track.seen <= seconds + 0.05]
        return sorted(present, key=lambda track: -track.face.box.area)

    def _follow(self, frame: Frame) -> None:
        present = self._present(frame)
        talkers = [each for each in present if _shows_lips(each.face, frame)]
        often = {track.id for track in talkers[:_MOST_TALKERS]}
        due = [track for track in present if track.id in often or frame.time - track.read > _SELDOM_SECONDS - 0.1]
        for track, (logit, face) in zip(due, _read(frame, [track.face.box for track in due]), strict=True):
            track.read = frame.time
            track.confirmed = frame.time if logit > _PLAINLY_THERE else track.confirmed
            if logit > _STILL_THERE and frame.time - track.confirmed < _UNCONFIRMED_SECONDS and _is_plausible(face.box):
                track.face = replace(face, box=track.face.box.towards(face.box, 0.5))
                track.seen, track.sightings = frame.time, track.sightings + 1
        for track in present:  # Two that have met are one, and the older keeps its number.
            if any(other.id < track.id and other.face.box.overlap(track.face.box) > 0.5 for other in present):
                self._tracks.remove(track)

    def _admit(self, frame: Frame) -> None:
        candidates = frame.get(FACE_CANDIDATES, [])
        if not candidates or frame.time < self._admitted + _ADMISSION_SECONDS:
            return
        self._admitted = frame.time
        in_sight = [track for track in self._present(frame) if frame.time - track.seen < _SELDOM_SECONDS]
        for track in in_sight:
            if _is_among(track.face.box, [box for _, box in candidates]):
                track.confirmed = frame.time
        taken = [track.face.box for track in in_sight]
        new = [(logit, box) for logit, box in candidates if _is_plausible(box) and not _is_among(box, taken)]
        new = [(logit, box) for logit, box in new if _evidence(logit, _SUREST_READING, box, frame) > _FOUND]
        new = new[: max(_MOST_FACES - len(taken), 0)]
        centred = [face.box for _, face in _read(frame, [box for _, box in new])]
        for (candidate, _), (logit, face) in zip(new, _read(frame, centred), strict=True):
            evidence = _evidence(candidate, logit, face.box, frame)
            if evidence > _FOUND and _is_plausible(face.box) and not _is_among(face.box, taken):
                taken.append(face.box)
                self._welcome(face, frame)

    def _welcome(self, face: Face, frame: Frame) -> None:
        """As someone who was lost from sight near there and looks alike, or else as someone new."""
        bust = Box(face.box.left, face.box.top, face.box.right, face.box.bottom + face.box.height)
        colours = colours_of(frame.image, bust.relative_to(frame.area))
        lost = [
            (sizes_apart(each.face.box, face.box), each)
            for each in self._tracks
            if frame.time - each.seen >= _SELDOM_SECONDS
        ]
        alike = [
            (apart, each)
            for apart, each in lost
            if apart < _SAME_PLACE and likeness(colours, each.colours) > _SAME_LOOK
        ]
        if alike:
            track = min(alike, key=lambda pair: pair[0])[1]
            track.face, track.colours = face, colours
            track.seen = track.read = track.confirmed = frame.time
        else:
            self._issued += 1
            self._tracks.append(_Track(self._issued, face, colours, frame.time, frame.time, frame.time))


def _read(frame: Frame, boxes: list[Box]) -> list[tuple[float, Face]]:
    return read_faces(planes(frame.source)[0], 2 ** depth(frame.source) - 1, frame.size, boxes) if boxes else []


def _shows_lips(face: Face, frame: Frame) -> bool:
    return face.box.height * frame.size[1] >= _SMALLEST_TALKER_PIXELS


def _carried(box: Box, frame: Frame) -> Box:
    offsets = frame[FLOW].offsets
    x, y = box.relative_to(frame.area).centre
    height, width = offsets.shape[:2]
    across, down = offsets[min(max(int(y * height), 0), height - 1), min(max(int(x * width), 0), width - 1)].tolist()
    return box.shifted(-across / width * frame.area.width, -down / height * frame.area.height)


def _evidence(candidate: float, reading: float, box: Box, frame: Frame) -> float:
    on_the_map = cv2.mean(box.relative_to(frame.area).clipped(WHOLE).of(frame.saliency))[0]
    logits = _CANDIDATE_WEIGHT * candidate + _READER_WEIGHT * min(reading, _SUREST_READING)
    return logits - _OFF_THE_MAP * (1 - on_the_map)


def _is_plausible(box: Box) -> bool:
    return _SMALLEST < box.height < 2 and box.clipped(WHOLE).area > 0.4 * box.area


def _is_among(box: Box, others: list[Box]) -> bool:
    return any(box.overlap(other) > _SAME_FACE_OVERLAP or box.centred_in(other) for other in others)
