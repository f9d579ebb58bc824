"""What every job on one video shares: its options, and the way from decoder to muxer."""

import copy
import logging
import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import KW_ONLY, dataclass, replace
from fractions import Fraction
from functools import partial, wraps
from typing import Annotated, Any, ClassVar, Generic, ParamSpec, Protocol, TypeAlias, TypeVar

import numpy as np
from msgspec import Meta

from ..chain import Chain
from ..errors import OptionError, TruncatedError
from ..filters import Step
from ..frame import Frame
from ..media.encoding import Encoding
from ..media.images import IMAGE_SUFFIXES, ImageWriter, is_series
from ..media.opening import Place, name_of, path_of
from ..media.reader import Reader
from ..media.staging import Staging
from ..media.writer import VideoWriter
from ..options import FileName, Options, Seconds, option, parse_time
from ..render import Renderer
from .result import Progress, Result, Shot, extend_shots
from .stored import Replay
from .threads import Stages, single_threaded_libraries

log = logging.getLogger(__name__)
Writer: TypeAlias = VideoWriter | ImageWriter
Arguments = ParamSpec("Arguments")
Report = TypeVar("Report", bound=Result)
Outcome = TypeVar("Outcome", covariant=True)


@dataclass(frozen=True, kw_only=True)
class Analysing(Options):
    """Options of everything that runs a chain."""

    chain: FileName | Chain = option("default", "default, fast, classic, fu2014, singh2015, or a chain file.", "FILE")
    model: FileName | None = option(None, "An ONNX model of your own for the chain's network.", "FILE")
    overwrite: bool = option(False, "Replace an existing output.")
    progress: Callable[[Progress], None] | None = None
    cancel: threading.Event | None = None

    def new_chain(self, lookahead: float | None = None) -> Chain:
        """Filters have state, so a chain that the caller made is copied."""
        if isinstance(self.chain, Chain):
            return Chain(copy.deepcopy(self.chain.filters))
        return Chain.load(self.chain, model=self.model, lookahead=lookahead)

    def report_progress(self, done: float, total: float | None) -> None:
        if self.progress:
            self.progress(Progress(done, total))


@dataclass(frozen=True)
class Job(Analysing, Generic[Report]):
    input: Place
    output: Place
    _: KW_ONLY
    analysis: FileName | None = option(None, "Reuse what 'vidsal analyze' stored for this video.", "FILE")
    start: str | float | None = option(None, "Begin at this time, in seconds or as MM:SS.", "TIME")
    end: str | float | None = option(None, "Stop at this time.", "TIME")
    stream: Annotated[int, Meta(ge=0)] | None = option(None, "Which video stream, from 0; by default the main one.")
    input_format: str | None = option(None, "The input's format, for a camera (v4l2, avfoundation, dshow).", "NAME")
    lookahead: Seconds | None = option(None, "Hold back at most this many seconds, for live input.")
    threads: Annotated[int, Meta(ge=0, le=256)] = option(0, "Decoder and encoder threads; 0 uses every core.")
    suffix: ClassVar[str | None] = None
    """The usual ending of this job's output, if it is not the input's own."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.span[0] >= self.span[1]:
            raise OptionError(f"end ({self.end}) must come after start ({self.start or 0})")

    @property
    def span(self) -> tuple[float, float]:
        return parse_time("start", self.start or 0), math.inf if self.end is None else parse_time("end", self.end)

    def targets(self) -> list[Place]:
        """The outputs that the job will write."""
        return [self.output]

    def files_read(self) -> list[Any]:
        return [self.input, self.analysis, self.model, None if isinstance(self.chain, Chain) else self.chain]

    def run(self) -> Report:
        with single_threaded_libraries(), Staging(self.overwrite, self.files_read()) as staging:
            for path in filter(None, map(path_of, self.targets())):
                staging.check(path)
            with closing(Run(self, staging)) as run:
                result = self.work(run)
                reader = run.reader
                truncated = reader.truncated
        for warning in result.warnings:
            log.warning(warning)
        if truncated:
            stated = f" of {reader.duration:.1f} s" if reader.duration and reader.duration > reader.seconds_read else ""
            raise TruncatedError(
                f"{reader.name} is cut short: {reader.seconds_read:.1f} s{stated} ({result.frames} frames) "
                f"could be read, and were written to {name_of(self.output)}"
            )
        return result

    def work(self, run: "Run") -> Report:
        raise NotImplementedError


class NoAnalysis(Step):
    """Ends a chain that is run only for its upright frames or its cuts."""

    adds = ("saliency",)

    def apply(self, frame: Frame) -> Frame:
        return replace(frame, map=np.zeros((1, 1), np.float32))


class Run:
    """The open input, threads and outputs of one job."""

    def __init__(self, job: Job[Any], staging: Staging) -> None:
        self.job, self.staging, self.stages = job, staging, Stages(job.cancel)
        self.live = job.lookahead is not None and job.lookahead < 1
        self.reader = Reader(job.input, job.stream, job.input_format, self.live, job.threads)
        self.shots: list[Shot] = []
        self._writers: list[Writer] = []
        self._inputs = ExitStack()
        self._inputs.callback(self.reader.close)

    def close(self) -> None:
        self.stages.stop(then=self._inputs.close)
        for writer in self._writers:
            writer.close()

    def chain(self, lookahead: float | None = None) -> Chain:
        if self.job.analysis:
            return Chain([self._inputs.enter_context(closing(Replay(self.job.analysis, self.reader)))])
        return self.job.new_chain(self.job.lookahead if lookahead is None else lookahead)

    def analysed(self, chain: Chain | None = None) -> Iterator[Frame]:
        """Decoding and the two halves of the analysis each run on a thread of their own."""
        chain, reader, (start, end) = chain or self.chain(), self.reader, self.job.span
        chain.pixel_aspect = reader.pixel_aspect
        depth = 8 if reader.video.width * reader.video.height < 3e6 else 2
        total = min(end, reader.duration or math.inf) - start
        ahead = partial(self.stages.ahead, depth=depth)
        for frame in ahead(chain.run(ahead(reader.frames(start, end)), relay=ahead)):
            extend_shots(self.shots, frame)
            yield frame
            self.job.report_progress(self.shots[-1].end - start, total if total < math.inf else None)

    def writer(self, place: Place, encoding: Encoding, **settings: Any) -> Writer:
        """`settings` are VideoWriter's."""
        path = path_of(place)
        suffix = path.suffix.lower() if path and not encoding.format else ""
        if path and suffix in IMAGE_SUFFIXES and (suffix != ".webp" or is_series(path)):
            return self.adopt(ImageWriter(path, self.staging, self.reader))
        container = encoding.container_for(place)
        return self.video_writer(self.staging.place(place), name_of(place), container, encoding, **settings)

    def video_writer(self, target: Any, name: str, container: str, encoding: Encoding, **settings: Any) -> VideoWriter:
        settings = {"span": self.job.span, "live": self.live, "threads": self.job.threads, **settings}
        writer = VideoWriter(
            target=target, name=name, container=container, encoding=encoding, reader=self.reader, **settings
        )
        if writer.extras:
            self.reader.carried |= writer.copied_videos
            self.reader.carried |= {s.index for s in self.reader.container.streams if s.type in ("audio", "subtitle")}
        self.adopt(writer)
        return writer

    def adopt(self, writer: Writer) -> Writer:
        self._writers.append(writer)
        return writer

    def render(self, frames: Iterable[Frame], outputs: Sequence[tuple[Renderer, Writer]], square: bool = False) -> None:
        """Render and encode every frame for each output. `square` says that renderers give square pixels."""
        aspect = Fraction(1)
        for frame in frames:
            aspect = Fraction(1) if square else frame.pixel_aspect
            for renderer, writer in outputs:
                for picture in renderer.push(frame):
                    self.stages.check()
                    writer.write(picture, aspect)
            self._convey_side_packets()
        for renderer, writer in outputs:
            for picture in renderer.flush():
                self.stages.check()
                writer.write(picture, aspect)
        self._convey_side_packets()
        for _, writer in outputs:
            writer.finish()

    def _convey_side_packets(self) -> None:
        while self.reader.side_packets and all(writer.is_open for writer in self._writers):
            packet = self.reader.side_packets.popleft()
            for writer in self._writers:
                writer.convey(packet)

    def result(self) -> Result:
        reader, warnings = self.reader, []
        if lost := list(dict.fromkeys(name for writer in self._writers for name in writer.lost)):
            warnings.append(f"left out of {name_of(self.job.output)}: {', '.join(lost)}")
        if reader.damaged:
            warnings.append(
                f"{reader.name} is damaged in {reader.damaged} place{'s' * (reader.damaged > 1)}, "
                f"skipped as a player would; {reader.seconds_read:.1f} s were read"
            )
        return Result(
            outputs=[str(path) for path in self.staging.written],
            frames=sum(shot.frames for shot in self.shots),
            shots=self.shots,
            damaged=reader.damaged,
            warnings=warnings,
        )


class Runnable(Protocol[Outcome]):
    def run(self) -> Outcome: ...


def as_function(job: Callable[Arguments, Runnable[Outcome]]) -> Callable[Arguments, Outcome]:
    """A function that takes the job's options, with its signature and documentation, and runs it."""

    @wraps(job, assigned=("__module__", "__doc__"), updated=())
    def function(*arguments: Arguments.args, **options: Arguments.kwargs) -> Outcome:
        return job(*arguments, **options).run()

    return function
