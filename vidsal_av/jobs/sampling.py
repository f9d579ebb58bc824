"""Looks through a video for its best stills, without decoding all of it."""

import math
from collections.abc import Iterable, Iterator

import av

from ..framing.stills import Candidate, ranked
from .run import Run

_LOOKS = 32
_ENOUGH_KEYFRAMES = 5
_POOR_SCORE, _GOOD_SCORE = 0.05, 0.5  # Good takes a sharp, well-lit frame with a clear subject.
_LONGEST_FULL_READ = 600  # Seconds of video worth reading through in the hope of a better frame.


class Sampler:
    """Analyses frames one by one, and keeps only a few more than `wanted`, which bounds memory."""

    def __init__(self, run: Run, wanted: int) -> None:
        self._run, self._wanted = run, wanted
        self._kept: list[Candidate] = []
        self.times: set[float] = set()
        """Of the frames looked at."""

    def best(self) -> list[Candidate]:
        """Keyframes are quickest to reach. Where they are too few or too poor, the frames between are read."""
        reader, span, length = self._run.reader, self._run.job.span, self._run.length
        looks = max(_LOOKS, 3 * self._wanted)
        if length and self._run.input.indexed:
            keyframes = reader.keyframes([span.start + length * (index + 0.5) / looks for index in range(looks)])
            self._consider(frame for frame in keyframes if span.start <= frame.time < span.end)
        if not self._good_enough():
            short = (length or 0) * self._run.input.timeline.rate <= 2 * looks
            self._consider(_spaced(reader.frames(span, every_frame=short), length and length / looks))
        return self._kept[: self._wanted]

    def _good_enough(self) -> bool:
        """The fewer frames there were to choose from, the better the chosen must be."""
        if len(self.times) < 2 * self._wanted:
            return False
        worst = self._kept[self._wanted - 1].score
        if len(self.times) < _ENOUGH_KEYFRAMES:
            return worst >= _GOOD_SCORE
        return worst >= _POOR_SCORE or (self._run.length or 0) >= _LONGEST_FULL_READ

    def _consider(self, frames: Iterable[av.VideoFrame]) -> None:
        run, chain = self._run, self._run.chain()
        for decoded in run.stages.ahead(frames, 2):
            if decoded.time not in self.times:
                self.times.add(decoded.time)
                self._kept = ranked([*self._kept, *map(Candidate.of, chain.run([decoded]))], self._wanted + 4)
                run.report_progress(decoded.time)


def _spaced(frames: Iterable[av.VideoFrame], seconds: float | None) -> Iterator[av.VideoFrame]:
    """Frames that far apart; or, for a stream of unknown length, ever farther."""
    due = -math.inf
    for frame in frames:
        if frame.time >= due:
            due = frame.time + (0.9 * seconds if seconds else max(0.2, frame.time / _LOOKS))
            yield frame
