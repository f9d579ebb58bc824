"""`vidsal batch`: one command on many files, on this machine or a Dask cluster."""

import json
import logging
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from ...errors import OutputError
from ...media.opening import name_of
from ...media.staging import Staging, remove_leftovers, writing
from ...options import FileName, Options, option
from ..job import Job, as_function
from ..result import Progress
from .planning import plan_jobs
from .report import Item, finished_items, key_of
from .workers import on_cluster, on_this_machine

log = logging.getLogger(__name__)
REPORT = "vidsal-report.jsonl"


@dataclass(frozen=True)
class BatchResult:
    items: list[Item]
    report: str

    @property
    def failed(self) -> list[Item]:
        return [item for item in self.items if item.status == "failed"]

    def summary(self) -> str:
        return ", ".join(f"{sum(item.status == s for item in self.items)} {s}" for s in ("done", "skipped", "failed"))


@dataclass(frozen=True)
class BatchJob(Options):
    """Run a command on many files and folders, keeping the folder structure. A rerun skips what is finished.

    Example: vidsal batch crop clips/ -o shorts/ --aspect 9:16
    """

    command: str
    inputs: Sequence[FileName]
    folder: FileName
    options: Mapping[str, Any] = field(default_factory=dict)
    """The command's own options."""
    _: KW_ONLY
    extension: str | None = option(
        None, "The outputs' ending, such as webm; by default the command's usual one.", "EXT"
    )
    workers: Annotated[int, Meta(ge=1, le=256)] | None = option(None, "Worker processes; by default one a core.")
    scheduler: str | None = option(None, "Run on the Dask cluster whose scheduler is at this address.", "ADDRESS")
    progress: Callable[[Progress], None] | None = None
    cancel: threading.Event | None = None

    def run(self) -> BatchResult:
        jobs = plan_jobs(self.command, self.inputs, Path(self.folder).resolve(), self.options, self.extension)
        report = Path(self.folder, REPORT)
        with writing(report):
            report.parent.mkdir(parents=True, exist_ok=True)
            finished, items = finished_items(report), []
            lines = report.open("a", encoding="utf-8")
        with lines, closing(self._items(jobs, finished)) as each:
            for item in each:
                items.append(item)
                with writing(report):
                    print(json.dumps(asdict(item)), file=lines, flush=True)
                for message in [*item.warnings, *filter(None, [item.error])]:
                    log.warning(message)
                if self.progress:
                    self.progress(Progress(len(items), len(jobs)))
        return BatchResult(sorted(items, key=lambda item: item.input), str(report))

    def _items(self, jobs: list[Job[Any]], finished: dict[str, Item]) -> Generator[Item, None, None]:
        pending = []
        for job in jobs:
            key = key_of(job)
            if item := _unchanged(finished.get(name_of(job.input)), key) or _blocked(job, key):
                yield item
            else:
                # The names are free now, so a second try after a worker's death may replace the first one's files.
                pending.append((replace(job, overwrite=True), key))
        yield from self._worked(pending)

    def _worked(self, pending: list[tuple[Job[Any], str]]) -> Iterator[Item]:
        work = [job for job, _ in pending]
        if self.scheduler:
            outcomes = on_cluster(work, self.scheduler, self.cancel)
        else:
            outcomes = on_this_machine(work, self.workers, self.cancel)
        try:
            with closing(outcomes):
                for index, outcome in outcomes:
                    job, key = pending[index]
                    status = "failed" if outcome.error else "done"
                    yield Item(name_of(job.input), status, key=key, **asdict(outcome))
        finally:
            remove_leftovers([target for job in work for target in _targets(job)])


def _targets(job: Job[Any]) -> list[Path]:
    return [Path(name_of(target)) for target in job.targets()]


def _unchanged(earlier: Item | None, key: str) -> Item | None:
    """What to report where an earlier run's outputs still stand."""
    if earlier is None or earlier.key != key or not all(Path(name).exists() for name in earlier.outputs):
        return None
    return replace(earlier, status="failed" if earlier.error else "skipped", warnings=[], seconds=0)


def _blocked(job: Job[Any], key: str) -> Item | None:
    """Makes the job's folders, and gives the failure if its outputs cannot go there."""
    try:
        for target in _targets(job):
            Staging(job.overwrite).check(target)
            with writing(target):
                target.parent.mkdir(parents=True, exist_ok=True)
    except OutputError as error:
        return Item(name_of(job.input), "failed", [], key, str(error))
    return None


batch = as_function(BatchJob)
