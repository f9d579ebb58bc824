"""Follows faces, reads their expressions, and tells the living from pictures."""

from dataclasses import dataclass, field, replace
from math import inf

import cv2

from vidsal_av.analysis.step import Positive, Step
from vidsal_av.analysis.tracking import Track, Tracker
from vidsal_av.core.frame import SALIENCY, Frame
from vidsal_av.core.keys import Key
from vidsal_av.core.subject import Face
from vidsal_av.media.pixels.planes import depth, planes
from vidsal_av.models.faces import Reading, read_faces
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.every import Every
from vidsal_av.vision.liveness import Liveness

from .flow import FLOW
from .network import FACE_CANDIDATES

# The logit of a face is a weighted sum. `benchmarks/faces.py --fit` finds the weights for a pair of networks.
_CANDIDATE_WEIGHT = 1.43
_READER_WEIGHT = 0.63
_MAP_WEIGHT = 0.92
_BIAS = -2.11
_SUREST_READING = 8  # The reader's logit counts up to this.
_FOUND = 0.0  # That logit finds a face at the start of a shot.
_SUSPECTED = 0.7  # That logit finds one later, if it is reached twice running.
_PLAINLY_FOUND = 2.0  # That logit finds a face at any time.
_CONFIRMED = -1.5  # That logit confirms a face that is being followed.
_STILL_THERE = -1.0  # The reader's logit that keeps a face, for as long as it is confirmed now and then.
_PLAINLY_THERE = 4.0  # The reader's logit that confirms a face by itself.
_UNCONFIRMED_SECONDS = 1.5
_SMALLEST = 0.025  # Of the picture's height.
_MOST_FACES = 24
_MOST_TALKERS = 5  # The largest few are read often enough to follow their lips.
_SMALLEST_TALKER_PIXELS = 22
_SELDOM_PER_SECOND = 4  # The others are read only so often.
_SEARCHES_PER_SECOND = 5
_LOST_SECONDS = 0.4  # A face that has not been seen for so long may be found again elsewhere.
_HIDDEN_SECONDS = 0.8  # For so long a face that cannot be seen is taken to be behind a hand, or turned away.
_SAME_FACE_OVERLAP = 0.25
_MERGING_OVERLAP = 0.5


@dataclass(frozen=True)
class TrackedFace:
    id: int
    face: Face
    lips: tuple[float, ...] | None
    """The reader's measures, if they were read on this very frame."""


FACES = Key[tuple[TrackedFace, ...]]("faces")


@dataclass(eq=False)
class _Track(Track):
    reading: Reading = field(init=False)
    """The last in which the face was seen."""
    confirmed: float = -inf
    sightings: int = 0
    liveness: Liveness = field(default_factory=Liveness)
    seldom: Every = field(default_factory=lambda: Every(_SELDOM_PER_SECOND))

    def is_present(self, time: float) -> bool:
        """What was seen only once is soon given up."""
        return time - self.seen < (_HIDDEN_SECONDS if self.sightings > 1 else _LOST_SECONDS)

    def on(self, frame: Frame) -> TrackedFace:
        face = replace(self.reading.face, box=self.box, alive=self.liveness.chance)
        is_fresh = self.seen == frame.time and _shows_lips(self.box, frame)
        return TrackedFace(self.id, face, self.reading.lips if is_fresh else None)


@dataclass
class Faces(Step):
    """Checks the network's candidates in the full-size frame, and reads each face up to `per_second` times a second."""

    per_second: Positive = 12
    needs = (FACE_CANDIDATES, SALIENCY, FLOW)
    adds = (FACES,)
    starts_thread = True

    def forget(self) -> None:
        self._tracker = Tracker(_Track, below=1)
        self._suspects: list[Box] | None = None  # Where faces were found at the last search, if there has been one.
        self._reading_clock = Every(self.per_second)
        self._search_clock = Every(_SEARCHES_PER_SECOND)

    def push(self, frame: Frame) -> list[Frame]:
        for track in self._present(frame):
            track.box = _carried(track.box, frame)
        self._suspects = self._suspects and [_carried(box, frame) for box in self._suspects]
        if self._reading_clock.is_due(frame.time):
            self._tracker.forget_old(frame.time)
            self._follow(frame)
        if frame.get(FACE_CANDIDATES, []) and self._search_clock.is_due(frame.time):
            self._search(frame)
        if FACE_CANDIDATES in frame and self._suspects is None:
            self._suspects = []
        return [frame.with_signal(FACES, tuple(track.on(frame) for track in self._present(frame)))]

    def _present(self, frame: Frame) -> list[_Track]:
        """Gives the largest first."""
        present = [track for track in self._tracker.tracks if track.is_present(frame.time)]
        return sorted(present, key=lambda track: -track.box.area)

    def _follow(self, frame: Frame) -> None:
        present = self._present(frame)
        talkers = [track for track in present if _shows_lips(track.box, frame)]
        often = sorted(talkers, key=lambda track: track.liveness.chance < 0.5)[:_MOST_TALKERS]
        due = [track for track in present if track in often or track.seldom.is_due(frame.time)]
        for track, reading in zip(due, _read(frame, [track.box for track in due]), strict=True):
            if reading.logit > _PLAINLY_THERE:
                track.confirmed = frame.time
            is_confirmed = frame.time - track.confirmed < _UNCONFIRMED_SECONDS
            if reading.logit > _STILL_THERE and is_confirmed and _is_plausible(reading.face.box):
                self._see(track, reading, track.box.towards(reading.face.box, 0.5), frame)
        for track in present:  # Two that have met are one, and the older keeps its number.
            if any(other.id < track.id and other.box.overlap(track.box) > _MERGING_OVERLAP for other in present):
                self._tracker.tracks.remove(track)

    def _search(self, frame: Frame) -> None:
        candidates = frame[FACE_CANDIDATES]
        in_sight = [track for track in self._tracker.tracks if frame.time - track.seen < _LOST_SECONDS]
        for track in in_sight:
            own = [logit for logit, box in candidates if _is_among(track.box, [box])]
            if own and face_logit(*evidence(max(own), track.reading, frame)) > _CONFIRMED:
                track.confirmed = frame.time
        taken = [track.box for track in in_sight]
        new = [
            (logit, box)
            for logit, box in candidates
            if not _is_among(box, taken) and face_logit(logit, _SUREST_READING, _on_the_map(box, frame)) > _FOUND
        ]
        earlier_suspects, self._suspects = self._suspects, []
        for candidate, reading in checked(new[: max(_MOST_FACES - len(taken), 0)], frame):
            logit, box = face_logit(*evidence(candidate, reading, frame)), reading.face.box
            if logit <= (_FOUND if earlier_suspects is None else _SUSPECTED) or _is_among(box, taken):
                continue
            if logit > _PLAINLY_FOUND or earlier_suspects is None or _is_among(box, earlier_suspects):
                taken.append(box)
                self._admit(reading, frame)
            else:
                self._suspects.append(box)

    def _admit(self, reading: Reading, frame: Frame) -> None:
        lost = [track for track in self._tracker.tracks if frame.time - track.seen >= _LOST_SECONDS]
        track = self._tracker.match(reading.face.box, frame, lost)
        track.confirmed = frame.time
        self._see(track, reading, reading.face.box, frame)

    def _see(self, track: _Track, reading: Reading, box: Box, frame: Frame) -> None:
        self._tracker.see(track, box, frame)
        track.liveness.see(frame.time, reading.crop)
        track.reading = reading
        track.sightings += 1


def checked(candidates: list[tuple[float, Box]], frame: Frame) -> list[tuple[float, Reading]]:
    """Reads each candidate, and again where the reader has centred it. Each keeps the network's logit."""
    plausible = [(logit, box) for logit, box in candidates if _is_plausible(box)]
    centred = [reading.face.box for reading in _read(frame, [box for _, box in plausible])]
    readings = zip(plausible, _read(frame, centred), strict=True)
    return [(logit, reading) for (logit, _), reading in readings if _is_plausible(reading.face.box)]


def evidence(candidate: float, reading: Reading, frame: Frame) -> tuple[float, float, float]:
    """Gives what `face_logit` weighs."""
    return candidate, min(reading.logit, _SUREST_READING), _on_the_map(reading.face.box, frame)


def face_logit(candidate: float, reading: float, on_the_map: float) -> float:
    return _CANDIDATE_WEIGHT * candidate + _READER_WEIGHT * reading + _MAP_WEIGHT * on_the_map + _BIAS


def _on_the_map(box: Box, frame: Frame) -> float:
    return cv2.mean(box.relative_to(frame.area).clipped(WHOLE).of(frame.saliency))[0]


def _read(frame: Frame, boxes: list[Box]) -> list[Reading]:
    return read_faces(planes(frame.source)[0], 2 ** depth(frame.source) - 1, frame.size, boxes) if boxes else []


def _shows_lips(box: Box, frame: Frame) -> bool:
    return box.height * frame.size[1] >= _SMALLEST_TALKER_PIXELS


def _carried(box: Box, frame: Frame) -> Box:
    offsets = frame[FLOW].offsets
    x, y = box.relative_to(frame.area).centre
    height, width = offsets.shape[:2]
    across, down = offsets[min(max(int(y * height), 0), height - 1), min(max(int(x * width), 0), width - 1)].tolist()
    return box.shifted(-across / width * frame.area.width, -down / height * frame.area.height)


def _is_plausible(box: Box) -> bool:
    return _SMALLEST < box.height < 2 and box.clipped(WHOLE).area > 0.4 * box.area


def _is_among(box: Box, others: list[Box]) -> bool:
    return any(box.overlap(other) > _SAME_FACE_OVERLAP or box.centred_in(other) for other in others)
