"""What every job on one video shares: its options, and how it starts and ends."""

import logging
import math
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.chain_file import built_in_chains
from vidsal_av.analysis.cutting import Cuts
from vidsal_av.analysis.stored.reading import StoredAnalysis
from vidsal_av.analysis.stored.replay import Replay
from vidsal_av.core.declarations import parameters_of
from vidsal_av.core.errors import CancelledError, OptionError, TruncatedError, VidsalError
from vidsal_av.core.options import (
    FileName,
    Options,
    Seconds,
    argument,
    file_option,
    group,
    option,
    parse_time,
    python_option,
)
from vidsal_av.media.names import Destination, Source, name_of
from vidsal_av.media.read.sequence import files_of
from vidsal_av.media.read.sources import Opening
from vidsal_av.media.span import Span, instant
from vidsal_av.media.write.staging import Staging
from vidsal_av.pipeline.result import Progress, Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.threads import interrupt_sets, single_threaded_libraries

log = logging.getLogger(__name__)
_LOW_DELAY_SECONDS = 1


@dataclass(frozen=True, kw_only=True)
class Analysing(Options):
    """What finds the subject."""

    chain: FileName | Chain = file_option(
        "default", "How to analyse: default, fine, fast, classic, fused, fu2014, singh2015, or a chain file."
    )
    model: FileName | None = file_option(None, "An ONNX model of your own for the chain's network.")

    @property
    def label(self) -> str:
        """What a stored analysis says that it was made by."""
        chain = "own" if isinstance(self.chain, Chain) else Path(self.chain).name
        return f"{chain} with {Path(self.model).name}" if self.model else chain

    def portable(self) -> Analysing:
        """Gives the same with its files' whole paths, which mean the same to a process in another folder."""
        chain = self.chain
        if not (isinstance(chain, Chain) or (isinstance(chain, str) and chain.strip().lower() in built_in_chains())):
            chain = Path(chain).absolute()
        return Analysing(chain=chain, model=self.model and Path(self.model).absolute())

    def new_chain(self, lookahead: float | None = None) -> Chain:
        """Filters have state, so a chain that the caller made is copied."""
        if isinstance(self.chain, Chain):
            return self.chain.copy(self.model, lookahead)
        return Chain.load(self.chain, model=self.model, lookahead=lookahead)


@dataclass(frozen=True, kw_only=True)
class Watching(Options):
    """How a caller follows and stops a job."""

    progress: Callable[[Progress], None] | None = python_option(None, "Called with a Progress as the work goes on.")
    cancel: threading.Event | None = python_option(None, "Setting it stops the job, which raises CancelledError.")

    def report(self, done: float, total: float | None) -> None:
        if self.progress:
            self.progress(Progress(done, total))


@dataclass(frozen=True, kw_only=True)
class Job[Report: Result](Options):
    input: Source = argument("A video or image: a file name, a URL, '-' for standard input, or a binary file object.")
    output: Destination = argument("Where to write, in the same forms. Its extension chooses the format.")
    analysing: Analysing = group(Analysing())
    analysis: FileName | None = file_option(None, "Reuse what 'vidsal analyze' stored for this video.")
    start: str | float | None = option(None, "Begin at this time, in seconds or as MM:SS.", "TIME")
    end: str | float | None = option(None, "Stop at this time.", "TIME")
    cut: Sequence[str | float] = option((), "Add a cut that was not detected; repeat for more.", "TIME")
    lookahead: Seconds | None = option(None, "Limit the delay to this many seconds, for live input.")
    opening: Opening = group(Opening())
    overwrite: bool = option(False, "Replace an existing output.")
    watching: Watching = group(Watching())
    suffix: ClassVar[str | None] = None
    """The usual ending of this job's output, if it is not the input's own."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._cuts()
        if self.span.start >= self.span.end:
            raise OptionError(f"end ({self.end}) must come after start ({self.start or 0})")

    @property
    def span(self) -> Span:
        return Span(parse_time("start", self.start or 0), math.inf if self.end is None else parse_time("end", self.end))

    def targets(self) -> list[Destination]:
        """The outputs that the job will write."""
        return [self.output]

    def files_read(self) -> list[Any]:
        chain = self.analysing.chain
        return [
            self.input,
            *files_of(self.input),
            self.analysis,
            self.analysing.model,
            None if isinstance(chain, Chain) else chain,
        ]

    def work(self, session: Session) -> Report:
        raise NotImplementedError

    def run(self) -> Report:
        cancel = self.watching.cancel or threading.Event()
        low_delay = self.lookahead is not None and self.lookahead < _LOW_DELAY_SECONDS
        with single_threaded_libraries(), Staging(self.overwrite, self.files_read()) as staging:
            for target in self.targets():
                staging.check(target)
            session = Session(self.input, self.opening, self.span, low_delay, staging, self.watching.progress, cancel)
            with closing(session), interrupt_sets(cancel if session.info.live else None):
                try:
                    for time in self.cut:
                        self.check_time(f"cut {time}", instant(parse_time("cut", time)), session)
                    result = self.work(session)
                except VidsalError:
                    if cancel.is_set() and not session.shots:
                        raise CancelledError("cancelled") from None
                    raise
                truncated = session.found.truncated or session.stalled
        for warning in result.warnings:
            log.warning(warning)
        read = f"{session.found.seconds_read - self.span.start:.1f} s"
        if session.info.live and cancel.is_set():
            raise CancelledError(
                f"stopped: {name_of(self.output)} holds {read} ({result.frames} frames)", result.outputs
            )
        if truncated:
            duration = session.length
            stated = f" of {duration:.1f} s" if duration and duration > session.found.seconds_read else ""
            raise TruncatedError(
                f"{session.info.name} is cut short: {read}{stated} ({result.frames} frames) "
                f"could be read, and were written to {name_of(self.output)}",
                result.outputs,
            )
        return result

    def chain_for(self, session: Session, lookahead: float | None) -> Chain:
        return self._chain_with(self._stored(session), session, lookahead)

    def _chain_with(self, stored: StoredAnalysis | None, session: Session, lookahead: float | None) -> Chain:
        filters = [Replay(stored)] if stored else self.analysing.new_chain(lookahead).filters
        return Chain([*filters, *([self._cuts()] if self.cut else [])], pixel_aspect=session.info.pixel_aspect)

    def check_time(self, name: str, span: Span, session: Session) -> None:
        """Refuses an option whose time will never come."""
        end = min(self.span.end, session.info.duration or math.inf)
        if span.start >= end or span.end <= self.span.start:
            raise OptionError(f"{name} lies outside the part that is read, {Span(self.span.start, end)}")
        session.option_times[name] = span.start

    def result(self, session: Session) -> Result:
        return session.result(name_of(self.output))

    def _cuts(self) -> Cuts:
        return Cuts([parse_time("cut", time) for time in self.cut])

    def _stored(self, session: Session) -> StoredAnalysis | None:
        """None also where the job's own chain is finer than the default one that was stored."""
        if not self.analysis:
            return None
        name, stored = name_of(self.analysis), session.opened(partial(StoredAnalysis, self.analysis))
        if not session.is_of(stored.facts.fingerprint):
            raise OptionError(f"{name} was made from another video, stream or rate, not {session.info.name}")
        wanted = self.analysing.label
        if wanted not in (stored.chain, Analysing.chain, parameters_of(type(self))["chain"].default):
            raise OptionError(
                f"{name} holds what the chain '{stored.chain}' found: leave out chain and model, or analysis"
            )
        return stored if wanted == Analysing.chain or stored.chain != Analysing.chain else None
