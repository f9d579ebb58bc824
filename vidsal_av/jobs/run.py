"""The way from decoder to muxer."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..chain import Chain
from ..frame import Frame
from ..media.encoding import Encoding
from ..media.images import IMAGE_KINDS, ImageWriter, is_series
from ..media.input import Input
from ..media.opening import Place, kind_of, name_of, path_of
from ..media.reader import Reader
from ..media.staging import Staging
from ..media.writer import Adjustment, Carrying, VideoWriter
from ..render import Renderer
from .result import Result, Shot, extend_shots
from .stored import Replay
from .threads import Stages

if TYPE_CHECKING:
    from .job import Job

Writer: TypeAlias = VideoWriter | ImageWriter
_QUEUED_PIXELS = 20_000_000  # Between two threads: nine frames of 1080p.


class Run:
    """The open input, threads and outputs of one job."""

    def __init__(self, job: "Job[Any]", staging: Staging) -> None:
        self.job, self.staging, self.stages = job, staging, Stages(job.cancel)
        self._live = job.lookahead is not None and job.lookahead < 1
        self.input = Input(job.input, job.stream, job.input_format, self._live)
        self.reader = Reader(self.input, self._live, job.threads)
        self.length = job.span.length(self.input.timeline.duration)
        self.shots: list[Shot] = []
        self._writers: list[Writer] = []
        self._inputs = ExitStack()
        self._inputs.callback(self.input.close)

    def close(self) -> None:
        self.stages.stop(then=self._inputs.close)
        for writer in self._writers:
            writer.close()

    def chain(self, lookahead: float | None = None) -> Chain:
        if self.job.analysis:
            chain = Chain([self._inputs.enter_context(closing(Replay(self.job.analysis, self.input)))])
        else:
            chain = self.job.new_chain(self.job.lookahead if lookahead is None else lookahead)
        chain.pixel_aspect = self.input.pixel_aspect
        return chain

    def analysed(self, chain: Chain | None = None) -> Iterator[Frame]:
        """Make every writer before taking the first frame: packets that none has asked for are dropped."""
        picture = self.input.video.codec_context
        depth = min(max(_QUEUED_PIXELS // max(picture.width * picture.height, 1), 2), 32)
        on_own_thread = partial(self.stages.ahead, depth=depth)
        decoded = self.stages.ahead(self.reader.frames(self.job.span), 2 * depth)  # It runs while the chain loads.
        analysed = (chain or self.chain()).run(decoded, relay=on_own_thread)  # The relay takes the chain's first half.
        for frame in on_own_thread(analysed):
            extend_shots(self.shots, frame)
            yield frame
            self.report_progress(self.shots[-1].end)

    def report_progress(self, time: float) -> None:
        self.job.report_progress(time - self.job.span.start, self.length)

    def writer(
        self, place: Place, encoding: Encoding, carrying: Carrying = Carrying.TRACKS, adjust: Adjustment | None = None
    ) -> Writer:
        """Of images or of video, as the output's name says. WebP is video unless it is numbered."""
        path, kind = path_of(place), kind_of(place, encoding.format)
        writer: Writer
        if path and kind in IMAGE_KINDS and (kind != "webp" or is_series(path)):
            writer = ImageWriter(path, kind, self.staging, self.reader)
        else:
            writer = VideoWriter(
                container=encoding.container_for(place),
                target=self.staging.place(place),
                name=name_of(place),
                encoding=encoding,
                reader=self.reader,
                carrying=carrying,
                span=self.job.span,
                live=self._live,
                threads=self.job.threads,
                adjust=adjust,
            )
        self._writers.append(writer)
        self.reader.carried |= writer.wanted_streams
        return writer

    def scratch_writer(self, path: Path, container: str, encoding: Encoding, threads: int = 0) -> VideoWriter:
        """For video that is not itself an output. It keeps the frames' own times, and carries nothing."""
        name = name_of(self.job.output)
        writer = VideoWriter(path, name, container, encoding, self.reader, live=self._live, threads=threads)
        self._writers.append(writer)
        return writer

    def render(self, frames: Iterable[Frame], outputs: Sequence[tuple[Renderer, Writer]], square: bool = False) -> None:
        """Render and encode every frame for each output. `square` says that renderers give square pixels."""
        aspect = Fraction(1)
        for frame in itertools.chain(frames, [None]):
            aspect = frame.pixel_aspect if frame and not square else aspect
            for renderer, writer in outputs:
                for picture in renderer.push(frame) if frame else renderer.flush():
                    self.stages.check()
                    writer.write(picture, aspect)
            while self.reader.side_packets and all(writer.is_open for _, writer in outputs):
                packet = self.reader.side_packets.popleft()
                for _, writer in outputs:
                    writer.convey(packet)
        for _, writer in outputs:
            writer.finish()

    def result(self) -> Result:
        reader, warnings = self.reader, []
        if lost := list(dict.fromkeys(name for writer in self._writers for name in writer.lost)):
            warnings.append(f"left out of {name_of(self.job.output)}: {', '.join(lost)}")
        if reader.damaged:
            warnings.append(
                f"{self.input.name} is damaged in {reader.damaged} place{'s' * (reader.damaged > 1)}, "
                f"skipped as a player would; {reader.seconds_read:.1f} s were read"
            )
        return Result(
            outputs=[str(path) for path in self.staging.written],
            frames=sum(shot.frames for shot in self.shots),
            shots=self.shots,
            damaged=reader.damaged,
            warnings=warnings,
        )
