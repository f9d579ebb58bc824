"""A short loop of a video's best moments."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from av.video.reformatter import VideoReformatter

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.filters.blank import Blank
from vidsal_av.analysis.filters.shots import Shots
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import FileName
from vidsal_av.media.span import Span
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.remux import Carrying
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.reframe.path import CropPath
from vidsal_av.render.window import cut
from vidsal_av.vision.arrays import fit_long_side

MOMENTS = 4
_SECONDS, _SIDE, _RATE = 1.2, 480, 15


def write_preview(session: Session, name: FileName, moments: Sequence[tuple[float, CropPath]]) -> None:
    """Each moment is a time, and a path that frames it."""
    writer, scaler = session.sink(None, Output(name, Encoding(), Carrying.NOTHING)), VideoReformatter()
    numbers = itertools.count(round(session.span.start * _RATE))
    output, reached = moments[0][1].output.size, session.span.start
    size = fit_long_side(*output, min(_SIDE, max(output)), 2)
    for time, path in sorted(moments, key=lambda moment: moment[0]):
        # A moment near the end starts early, but does not show again what the one before it showed.
        start = min(max((session.info.duration or math.inf) - _SECONDS, reached), time)
        span = Span(start, min(time + _SECONDS, session.span.end))
        for frame in _at_our_rate(session, span, time):
            picture = cut(frame.source, path.source.size, path.window(time), size, scaler)
            picture.pts, picture.duration, picture.time_base = next(numbers), 1, Fraction(1, _RATE)
            writer.write(picture)
            reached = frame.time
    writer.finish()


def _at_our_rate(session: Session, span: Span, moment: float) -> Iterator[Frame]:
    """Up to the first cut after the moment."""
    due = span.start
    for frame in Chain([Shots(), Blank()], pixel_aspect=session.info.pixel_aspect).run(session.reader.frames(span)):
        session.stages.check()
        if frame.starts_shot and frame.number and frame.time > moment:
            return
        while due <= frame.time + 1e-3:
            due += 1 / _RATE
            yield frame
