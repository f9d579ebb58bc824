"""What every job on one video shares: its options, and how it starts and ends."""

import copy
import gc
import logging
import math
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, wraps
from typing import Annotated, Any, ClassVar, Generic, ParamSpec, Protocol, TypeVar

from msgspec import Meta

from ..chain import Chain
from ..errors import OptionError, TruncatedError
from ..media.opening import Place, name_of, path_of
from ..media.span import Span
from ..media.staging import Staging
from ..options import FileName, Options, Seconds, file_option, option, parse_time
from .result import Progress, Result
from .run import Run
from .threads import single_threaded_libraries

log = logging.getLogger(__name__)
Arguments = ParamSpec("Arguments")
Report = TypeVar("Report", bound=Result)
Returned = TypeVar("Returned", covariant=True)


@dataclass(frozen=True, kw_only=True)
class Analysing(Options):
    """Options of everything that runs a chain."""

    chain: FileName | Chain = file_option(
        "default", "default, fast, classic, fused, fu2014, singh2015, or a chain file."
    )
    model: FileName | None = file_option(None, "An ONNX model of your own for the chain's network.")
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
    analysis: FileName | None = file_option(None, "Reuse what 'vidsal analyze' stored for this video.")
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
        if self.span.start >= self.span.end:
            raise OptionError(f"end ({self.end}) must come after start ({self.start or 0})")

    @cached_property
    def span(self) -> Span:
        return Span(parse_time("start", self.start or 0), math.inf if self.end is None else parse_time("end", self.end))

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
                truncated = run.input.truncated
        for warning in result.warnings:
            log.warning(warning)
        if truncated:
            read, duration = run.reader.seconds_read, run.input.timeline.duration
            stated = f" of {duration:.1f} s" if duration and duration > read else ""
            raise TruncatedError(
                f"{run.input.name} is cut short: {read:.1f} s{stated} ({result.frames} frames) "
                f"could be read, and were written to {name_of(self.output)}",
                result.outputs,
            )
        return result

    def work(self, run: Run) -> Report:
        raise NotImplementedError


class Runnable(Protocol[Returned]):
    def run(self) -> Returned: ...


def run_and_release(job: Runnable[Returned]) -> Returned:
    try:
        return job.run()
    finally:
        gc.collect()  # PyAV's codecs sit in reference cycles, and keep their threads and frames until collected.


def as_function(job: Callable[Arguments, Runnable[Returned]]) -> Callable[Arguments, Returned]:
    """A function that takes the job's options, with its signature and documentation, and runs it."""

    @wraps(job, assigned=("__module__", "__doc__"), updated=())
    def function(*arguments: Arguments.args, **options: Arguments.kwargs) -> Returned:
        return run_and_release(job(*arguments, **options))

    return function
