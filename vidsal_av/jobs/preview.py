"""A short loop of a video's best moments."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

import av
from av.video.reformatter import VideoReformatter

from vidsal_av.analysis.chain import Chain
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import FileName
from vidsal_av.media.names import kind_of
from vidsal_av.media.span import Span
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.remux import Carrying
from vidsal_av.media.write.sizes import Scaling
from vidsal_av.media.write.staging import writing
from vidsal_av.pipeline.reframing import VIEWS, Reframer
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.planner import Planner
from vidsal_av.render.window import composed
from vidsal_av.vision.arrays import fit_long_side

MOMENTS = 4
_SECONDS, _MOST_BYTES = 1.2, 990_000
_SIDE, _RATE, _GIF_SIDE, _GIF_RATE = 480, 15, 256, 10


def write_preview(session: Session, name: FileName, chain: Chain, framing: Framing, times: Sequence[float]) -> None:
    """It is made smaller until it is under a megabyte."""
    side, rate = (_GIF_SIDE, _GIF_RATE) if kind_of(name) == "gif" else (_SIDE, _RATE)
    pictures, size = list[av.VideoFrame](), None
    for frame in _moments(session, chain, framing, times, rate):
        view = frame[VIEWS][0]
        size = size or fit_long_side(*view.output, min(side, max(view.output)), 2)
        pictures.append(picture := composed(frame.source, view.at_size(size), "blur", [VideoReformatter()]))
        picture.pts = len(pictures) - 1
        picture.duration = 1
        picture.time_base = Fraction(1, rate)
    output = Output(name, Encoding(crf=None if kind_of(name) in ("gif", "webp") else 24), Carrying.NOTHING)
    height = pictures[0].height
    trial = session.staging.scratch(name) / "preview"
    while True:
        sink = session.sink(None, replace(output, stand_in=trial, scaling=Scaling(height)))
        for picture in pictures:
            sink.write(picture)
        sink.finish()
        with writing(name):
            if (excess := trial.stat().st_size / _MOST_BYTES) <= 1 or height <= 2:
                return session.staging.write(name, trial.read_bytes())
        height = max(int(0.47 * height / math.sqrt(excess)) * 2, 2)


def _moments(session: Session, chain: Chain, framing: Framing, times: Sequence[float], rate: int) -> Iterator[Frame]:
    """Each is followed as a crop would be, within its own shot."""
    reached = session.span.start
    for time in sorted(times):
        # A moment near the end starts early, but does not show again what the one before it showed.
        start = min(max((session.info.duration or math.inf) - _SECONDS, reached), time)
        shown, due = list[Frame](), start
        decoded = session.reader.frames(Span(start, min(time + _SECONDS, session.span.end)))
        for frame in Reframer([Planner(replace(framing, fit="crop"))]).run(chain.run(decoded)):
            session.stages.check()
            if frame.starts_shot and shown and frame.time > time + 1e-3:
                break
            if frame.starts_shot:
                shown, due = [], frame.time
            while due <= frame.time + 1e-3:
                due += 1 / rate
                shown.append(frame)
        reached = shown[-1].time
        yield from shown
