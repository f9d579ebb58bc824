"""A short loop of a video's best moments."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from av.video.reformatter import VideoReformatter

from ..chain import Chain
from ..filters.blank import Blank
from ..filters.shots import Shots
from ..frame import Frame
from ..framing.cut import cut
from ..framing.path import CropPath
from ..media.encoding import Encoding
from ..media.span import Span
from ..media.writer import Carrying
from ..options import FileName
from ..vision.arrays import fit_long_side
from .run import Run

MOMENTS = 4
_SECONDS, _SIDE, _RATE = 1.2, 480, 15


def write_preview(run: Run, place: FileName, moments: Sequence[tuple[float, CropPath]]) -> None:
    """Each moment is a time, and a path that frames it."""
    writer, scaler = run.writer(place, Encoding(), Carrying.NOTHING), VideoReformatter()
    numbers = itertools.count(round(run.job.span.start * _RATE))
    output, reached = moments[0][1].output.size, run.job.span.start
    size = fit_long_side(*output, min(_SIDE, max(output)), 2)
    for time, path in sorted(moments, key=lambda moment: moment[0]):
        # A moment near the end starts early, but does not show again what the one before it showed.
        start = min(max((run.input.timeline.duration or math.inf) - _SECONDS, reached), time)
        span = Span(start, min(time + _SECONDS, run.job.span.end))
        for frame in _at_our_rate(run, span, time):
            picture = cut(frame.source, path.source.size, path.window(time), size, scaler)
            picture.pts, picture.duration, picture.time_base = next(numbers), 1, Fraction(1, _RATE)
            writer.write(picture)
            reached = frame.time
    writer.finish()


def _at_our_rate(run: Run, span: Span, moment: float) -> Iterator[Frame]:
    """Up to the first cut after the moment."""
    due = span.start
    for frame in Chain([Shots(), Blank()], pixel_aspect=run.input.pixel_aspect).run(run.reader.frames(span)):
        run.stages.check()
        if frame.starts_shot and frame.number and frame.time > moment:
            return
        while due <= frame.time + 1e-3:
            due += 1 / _RATE
            yield frame
