"""Looks through a video for its best stills, without decoding all of it."""

import math
from collections.abc import Iterable, Iterator
from statistics import fmean

import av

from vidsal_av.analysis.chain import Chain
from vidsal_av.media.pixels.planes import time_of
from vidsal_av.pipeline.session import Session
from vidsal_av.reframe.framing import Framing
from vidsal_av.stills.scoring import Candidate, ranked

_LOOKS = 32
_SPARE = 1.3  # Ranking compares every pair, so it waits until this many times the wanted stills have gathered.
_ENOUGH_KEYFRAMES = 5
_POOR_SCORE, _GOOD_SCORE = 0.05, 0.5  # Good takes a sharp, well-lit frame with a clear subject.
_LONGEST_FULL_READ = 600  # Seconds of video worth reading through in the hope of a better frame.


class Sampler:
    """Analyses frames one by one, and keeps only a few more than `wanted`, which bounds memory."""

    def __init__(self, session: Session, chain: Chain, framing: Framing, wanted: int) -> None:
        self._session, self._chain, self._wanted = session, chain, wanted
        self._framing = framing
        self._kept: list[Candidate] = []
        self._on_faces: list[float] = []
        self.times: set[float] = set()
        """Of the frames looked at."""

    def best(self) -> list[Candidate]:
        """Keyframes are quickest to reach. Where they are too few or too poor, the frames between are read."""
        reader, span, length = self._session.reader, self._session.span, self._session.length
        looks = max(_LOOKS, 3 * self._wanted)
        if length and self._session.info.indexed:
            keyframes = reader.keyframes([span.start + length * (index + 0.5) / looks for index in range(looks)])
            self._consider(frame for frame in keyframes if span.start <= time_of(frame) < span.end)
        if not self._good_enough():
            short = (length or 0) * self._session.info.rate <= 2 * looks
            self._consider(_spaced(reader.frames(span, every_frame=short), length and length / looks))
        return self._kept[: self._wanted]

    def _good_enough(self) -> bool:
        """The fewer frames there were to choose from, the better the chosen must be."""
        if len(self.times) < 2 * self._wanted:
            return False
        worst = self._kept[self._wanted - 1].score
        if len(self.times) < _ENOUGH_KEYFRAMES:
            return worst >= _GOOD_SCORE
        return worst >= _POOR_SCORE or (self._session.length or 0) >= _LONGEST_FULL_READ

    def _consider(self, frames: Iterable[av.VideoFrame]) -> None:
        session = self._session
        for decoded in session.stages.ahead(frames, 2):
            if time_of(decoded) not in self.times:
                self.times.add(time_of(decoded))
                for frame in self._chain.run([decoded]):
                    self._kept.append(Candidate.of(frame, self._framing))
                    self._on_faces.append(self._kept[-1].on_faces)
                if len(self._kept) > _SPARE * self._wanted + 4:
                    self._keep_the_best()
                session.report_progress(time_of(decoded))
        self._keep_the_best()

    def _keep_the_best(self) -> None:
        self._kept = ranked(self._kept, self._wanted + 4, fmean(self._on_faces or [0]))


def _spaced(frames: Iterable[av.VideoFrame], seconds: float | None) -> Iterator[av.VideoFrame]:
    """Frames that far apart; or, for a stream of unknown length, ever farther."""
    due = -math.inf
    for frame in frames:
        if time_of(frame) >= due:
            due = time_of(frame) + (0.9 * seconds if seconds else max(0.2, time_of(frame) / _LOOKS))
            yield frame
