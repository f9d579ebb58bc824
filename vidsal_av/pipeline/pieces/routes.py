"""Has the pieces analysed in this process, in others, or on a cluster."""

import itertools
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from vidsal_av.analysis.chain import Chain, Relay
from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Observation
from vidsal_av.core.options import Options, option
from vidsal_av.media.cores import cores
from vidsal_av.media.names import Source, is_named, path_of
from vidsal_av.media.read.sources import Opening
from vidsal_av.media.span import Span
from vidsal_av.media.spool import Spool
from vidsal_av.pipeline.cluster import in_cluster
from vidsal_av.pipeline.processes import in_processes, watched, worker_count
from vidsal_av.pipeline.session import Session, Tally
from vidsal_av.vision.arrays import Size

from .analysing import Brief, Report, Task
from .division import Piece
from .joining import joined

_HELD_BYTES = 32 << 20  # Of an analysis that waits for its video to be read again.


@dataclass(frozen=True, kw_only=True)
class Workers(Options):
    """Who analyses a long video's pieces."""

    workers: Annotated[int, Meta(ge=1, le=256)] | None = option(
        None, "The most processes that analyse a long video; by default one a core."
    )
    scheduler: str | None = option(None, "Analyse on the Dask cluster whose scheduler is at this address.", "ADDRESS")

    def count_for(self, source: Source) -> int:
        """Another process can open only what has a name."""
        return worker_count(self.workers) if is_named(source) else 1


class Pieces:
    """The analysis of a session's span, piece by piece."""

    def __init__(self, session: Session, source: Source, opening: Opening, workers: Workers, pieces: list[Piece]):
        if workers.scheduler and not (is_named(source) and session.info.seekable):
            raise OptionError(f"a cluster cannot read {session.info.name}: give a shared path or an object in a bucket")
        self._session, self._source, self._opening = session, source, opening
        self._scheduler, self._pieces = workers.scheduler, pieces
        self._count = min(workers.count_for(source), len(pieces))
        self._tally = Tally()
        self._seconds: dict[Piece, float] = {}

    def observations(
        self, new_chain: Callable[[], Chain], span: Span, maps_every_frame: bool, frees_reader: bool
    ) -> Iterator[Observation]:
        """With `frees_reader`, the caller may read the source while it goes through them."""
        session = self._session
        brief = Brief(new_chain, span, maps_every_frame, self._first_size(span))
        session.in_pieces = self._tally
        if self._scheduler or self._count > 1:
            lists = session.inputs.enter_context(closing(self._elsewhere(brief)))
            reports: Iterable[Report] = itertools.chain.from_iterable(session.stages.ahead(lists, self._count))
        else:
            reports = session.stages.ahead(self._here(brief), 2)
            reports = self._spooled(reports) if frees_reader else reports
        return joined(self._until_truncated(reports))

    def _first_size(self, span: Span) -> Size | None:
        if len(self._pieces) == 1:
            return None
        first = self._session.awaited(lambda: next(self._session.reader.frames(span)))
        return first.width, first.height

    def _here(self, brief: Brief) -> Iterator[Report]:
        session = self._session
        has_threads = cores() > 1 and self._opening.threads != 1
        relay: Relay = session.relay if has_threads else partial(watched, note=id, check=session.stages.check)
        for piece in self._pieces:
            yield from watched(brief.reports(session.reader, piece, relay), self._note, session.stages.check)

    def _elsewhere(self, brief: Brief) -> Generator[list[Report]]:
        threads = 1 if self._scheduler else max((self._opening.threads or cores()) // self._count, 1)
        opening, fingerprint = replace(self._opening, threads=threads), self._session.fingerprint()
        name: Any = self._source
        if path := path_of(name):  # A Path of the caller's keeps its class, which says whether %d in it is only text.
            name = (name if isinstance(name, Path) else path).absolute()
        tasks = [Task(brief, piece, name, opening, fingerprint) for piece in self._pieces]
        if self._scheduler:
            return in_cluster(tasks, self._scheduler, self._note, self._session.stages.check)
        return in_processes(tasks, self._count, self._note, self._session.stages.check)

    def _spooled(self, reports: Iterable[Report]) -> Iterator[Report]:
        spool = self._session.inputs.enter_context(closing(Spool(_HELD_BYTES)))
        for report in reports:
            spool.put(pickle.dumps(report))
        return map(pickle.loads, iter(spool.get, None))

    def _note(self, report: Report) -> None:
        """A piece that is begun again does not take the progress back."""
        piece = report.piece
        before = self._seconds.get(piece, 0)
        self._seconds[piece] = max(report.end - max(piece.join, piece.start), before)
        self._tally.seconds_analysed += self._seconds[piece] - before

    def _until_truncated(self, reports: Iterable[Report]) -> Iterator[Report]:
        """A single pass would end there too."""
        for report in reports:
            self._tally.damaged += report.damaged
            self._tally.truncated = report.truncated
            self._tally.seconds_read = max(self._tally.seconds_read, report.end)
            yield report
            if report.truncated:
                return
