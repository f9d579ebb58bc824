"""`vidsal batch`: one command on many files, on this machine or a Dask cluster."""

import logging
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from vidsal_av.core.errors import OutputError
from vidsal_av.core.options import FileName, Options, argument, group, option, python_option
from vidsal_av.jobs.job import Job, Watching
from vidsal_av.media.cores import cores
from vidsal_av.media.names import file_name, is_url, name_of, path_of, renamed
from vidsal_av.media.write.scratch import remove_leftovers
from vidsal_av.media.write.staging import Staging

from .fingerprints import first_key_of
from .index import write_index
from .planning import plan_jobs
from .report import BatchItem, Report, key_of
from .workers import on_cluster, on_this_machine

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BatchResult:
    """`batch` returns this."""

    items: list[BatchItem]
    """Each input has an item."""
    report: str
    """The report was written to this file."""
    index: str | None = None
    """This page lists the clips' review pages, if they have any."""

    @property
    def failed(self) -> list[BatchItem]:
        """These inputs failed."""
        return [item for item in self.items if item.status == "failed"]

    def notes(self) -> list[str]:
        """Return the lines that a terminal is told."""
        return [f"to check the clips, open {self.index}"] if self.index else []

    def summary(self) -> str:
        """Return the numbers of inputs that were done, were skipped and failed."""
        return ", ".join(f"{sum(item.status == s for item in self.items)} {s}" for s in ("done", "skipped", "failed"))


@dataclass(frozen=True, kw_only=True)
class BatchJob(Options):
    """Run a command on many files and folders, keeping the folder structure. A rerun skips what is finished.

    Example: vidsal batch crop clips/ -o shorts/ --aspect 9:16
    """

    command: str = argument("The name of a command that takes one video.")
    inputs: Sequence[FileName] = argument("Files, and folders to search for videos.")
    folder: FileName = argument("The folder to write into.")
    options: Mapping[str, Any] | None = python_option(None, "The command's own options.")
    extension: str | None = option(
        None, "The outputs' extension, such as webm; by default the command's usual one.", "EXT"
    )
    workers: Annotated[int, Meta(ge=1, le=256)] | None = option(None, "Worker processes; by default one a core.")
    scheduler: str | None = option(None, "Run on the Dask cluster whose scheduler is at this address.", "ADDRESS")
    watching: Watching = group(Watching())

    def run(self) -> BatchResult:
        folder = self._whole_folder
        jobs = plan_jobs(self.command, self.inputs, folder, self.options or {}, self.extension)
        report, items = Report(self.folder), list[BatchItem]()
        with ExitStack() as ending, closing(self._items([(job, key_of(job, folder)) for job in jobs], report)) as each:
            ending.callback(lambda: report.close(is_complete=len(items) == len(jobs)))
            for item in each:
                items.append(item)
                report.add(item)
                for message in [*item.warnings, *filter(None, [item.error])]:
                    log.warning(message)
                self.watching.report(len(items), len(jobs))
        index = write_index(jobs, items, folder)
        return BatchResult(sorted(items, key=lambda item: item.input), report.name, index)

    @property
    def _whole_folder(self) -> str | Path:
        return str(self.folder).rstrip("/") if is_url(self.folder) else Path(self.folder).resolve()

    def _older_keys(self, job: Job[Any]) -> list[str]:
        """Before 0.3.0 the default fit was `crop`, so a report's key then names `auto` where it was asked for."""
        keys = (
            key_of(job, self._whole_folder, also_given=["fit"]),
            first_key_of(job),
            first_key_of(job, old_default_fit=False),
        )
        return [key for key in keys if key]

    def _items(self, jobs: list[tuple[Job[Any], str]], report: Report) -> Generator[BatchItem]:
        pending = []
        for job, key in jobs:
            earlier = next(filter(None, map(report.finished, (key, *self._older_keys(job)))), None)
            if item := _unchanged(earlier, job, key) or _blocked(job, key, report.may_have_written(job, key)):
                yield item
            else:
                # The names are free now, so a second try after a worker's death may replace the first one's files.
                pending.append((replace(job, overwrite=True), key))
        yield from self._worked(pending, report)

    def _worked(self, pending: list[tuple[Job[Any], str]], report: Report) -> Iterator[BatchItem]:
        def begun() -> Iterator[Job[Any]]:
            for job, key in pending:
                report.begin(key)
                yield job

        if self.scheduler:
            outcomes = on_cluster(begun(), self.scheduler, self.watching.cancel)
        else:
            outcomes = on_this_machine(begun(), len(pending), self.workers or cores(), self.watching.cancel)
        try:
            with closing(outcomes):
                for index, outcome in outcomes:
                    job, key = pending[index]
                    status = "failed" if outcome.error else "done"
                    yield BatchItem(name_of(job.input), status, key=key, **asdict(outcome))
        finally:
            remove_leftovers(path for job, _ in pending for target in job.targets() if (path := path_of(target)))


def _unchanged(earlier: BatchItem | None, job: Job[Any], key: str) -> BatchItem | None:
    """What to report where an earlier run's outputs still stand, though their folder may have moved."""
    if earlier is None:
        return None
    outputs = [name_of(renamed(job.output, file_name(name))) for name in earlier.outputs]
    if not all(map(Staging(False).exists, outputs)):
        return None
    status = "failed" if earlier.error else "skipped"
    return replace(earlier, input=name_of(job.input), status=status, outputs=outputs, key=key, warnings=[], seconds=0)


def _blocked(job: Job[Any], key: str, is_ours: bool) -> BatchItem | None:
    """Makes the job's folders, and gives the failure if its outputs cannot go there."""
    staging = Staging(job.overwrite or is_ours)
    try:
        for target in job.targets():
            staging.check(target)
            staging.make_folder(target)
    except OutputError as error:
        return BatchItem(name_of(job.input), "failed", [], key, str(error))
    return None
