"""`vidsal batch`: one command on many files, on this machine or a Dask cluster."""

import hashlib
import json
import logging
import os
import threading
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import KW_ONLY, asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from ..chain_file import built_in_chains
from ..errors import OptionError, OutputError, suggestion
from ..media.images import IMAGE_KINDS
from ..media.opening import name_of
from ..media.staging import Staging, remove_leftovers, writing
from ..options import FileName, Options, option
from .catalogue import VIDEO_JOBS, job_class
from .job import Job, as_function
from .result import Progress
from .workers import on_cluster, on_this_machine

log = logging.getLogger(__name__)
REPORT = "vidsal-report.jsonl"
_KEPT = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".gif")
_OTHER_VIDEOS = (
    ".3g2 .3gp .asf .avi .divx .dv .f4v .flv .h264 .h265 .hevc .ivf .m2t .m2ts .m2v .mod .mpeg .mpg .mts .mxf "
)
_OTHER_VIDEOS += ".nut .ogm .ogv .qt .rm .rmvb .tod .ts .vob .wmv .y4m"
_VIDEOS = {*_KEPT, *_OTHER_VIDEOS.split()}
_SIDE_OUTPUTS = ("save_path", "save_filter", "sheet", "preview")


@dataclass(frozen=True)
class Item:
    """One line of the report."""

    input: str
    status: str
    """done, skipped or failed."""
    outputs: list[str]
    key: str
    """Stands for the input's state and the options."""
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0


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
        jobs, report = self._jobs(), Path(self.folder, REPORT)
        with writing(report):
            report.parent.mkdir(parents=True, exist_ok=True)
            finished, items = _finished(report), []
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
            key, targets = _key(job), [Path(name_of(target)) for target in job.targets()]
            earlier = finished.get(name_of(job.input))
            if earlier and earlier.key == key and all(Path(name).exists() for name in earlier.outputs):
                yield replace(earlier, status="skipped", warnings=[], seconds=0)
                continue
            try:
                for target in targets:
                    Staging(job.overwrite).check(target)
                    with writing(target):
                        target.parent.mkdir(parents=True, exist_ok=True)
            except OutputError as error:
                yield Item(name_of(job.input), "failed", [], key, str(error))
            else:
                # The names are free now, so a second try after a worker's death may replace the first one's files.
                pending.append((replace(job, overwrite=True), key))
        work = [job for job, _ in pending]
        outcomes = (
            on_cluster(work, self.scheduler, self.cancel)
            if self.scheduler
            else on_this_machine(work, self.workers, self.cancel)
        )
        try:
            with closing(outcomes):
                for index, outcome in outcomes:
                    job, key = pending[index]
                    status = "failed" if outcome.error else "done"
                    yield Item(name_of(job.input), status, key=key, **asdict(outcome))
        finally:
            remove_leftovers([Path(name_of(target)) for job in work for target in job.targets()])

    def _jobs(self) -> list[Job[Any]]:
        """One for each input, with absolute paths, which mean the same to every worker."""
        if self.command not in VIDEO_JOBS:
            raise OptionError(f"there is no command '{self.command}' to batch: {suggestion(self.command, VIDEO_JOBS)}")
        kind, folder = job_class(self.command), Path(self.folder).resolve()
        known = {each.name: each.metadata for each in fields(kind) if each.metadata}
        if name := next((name for name in self.options if name not in known), None):
            raise OptionError(f"{self.command} has no option '{name}': {suggestion(name, known)}")
        files = {name: value for name, value in self.options.items() if value and known[name]["file"]}
        jobs = []
        for source, relative in self._sources(folder):
            target = (folder / relative).with_suffix(self._suffix(kind, source))
            options = dict(self.options)
            for name, value in files.items():
                if name in _SIDE_OUTPUTS:  # Each input needs its own: clip.plan.json beside clip.mp4.
                    options[name] = target.with_suffix(f".{Path(value).name}")
                elif name != "chain" or str(value).lower() not in built_in_chains():
                    options[name] = Path(value).resolve()
            jobs.append(kind(source, target, **options))
        if not jobs:
            raise OptionError(f"there are no videos in {', '.join(map(str, self.inputs))}")
        jobs[0].new_chain()
        _refuse_collisions(jobs)
        return jobs

    def _suffix(self, kind: type[Job[Any]], source: Path) -> str:
        if self.extension:
            return "." + self.extension.lstrip(".")
        own = source.suffix.lower()
        if own[1:] in IMAGE_KINDS and self.command not in ("analyze", "thumbnail"):
            return ".png" if kind.suffix else source.suffix
        return kind.suffix or (source.suffix if own in _KEPT else ".mp4")

    def _sources(self, folder: Path) -> Iterator[tuple[Path, Path]]:
        """Each input, and its place under the output folder."""
        names = [self.inputs] if isinstance(self.inputs, str | os.PathLike) else self.inputs
        others = set()
        for given in dict.fromkeys(Path(os.path.abspath(name)) for name in names):  # noqa: PTH100 - links keep their names.
            if not given.is_dir():
                yield given, Path(given.name)
            elif given.resolve() == folder:
                raise OptionError(f"{given} is both input and output: give another folder for the outputs")
            else:
                for path in sorted(given.rglob("*")):
                    relative = path.relative_to(given)
                    hidden = any(part.startswith(".") for part in relative.parts)
                    ours = folder.is_relative_to(given.resolve()) and path.resolve().is_relative_to(folder)
                    if path.is_file() and not (hidden or ours):
                        if path.suffix.lower() in _VIDEOS:
                            yield path, relative
                        else:
                            others.add(path.suffix.lower() or path.name)
        if others:
            log.info("passed over files that are not named as videos: %s", ", ".join(sorted(others)))


def _refuse_collisions(jobs: list[Job[Any]]) -> None:
    """Letter case is ignored, as some file systems ignore it."""
    owners = {str(Path(name_of(job.input)).resolve()).casefold() for job in jobs}
    taken: dict[str, str] = {}
    for job in jobs:
        for target in map(name_of, job.targets()):
            if target.casefold() in owners:
                raise OptionError(f"the output {target} would replace an input")
            if target.casefold() in taken:
                raise OptionError(f"{taken[target.casefold()]} and {job.input} would both be written to {target}")
            taken[target.casefold()] = name_of(job.input)


def _key(job: Job[Any]) -> str:
    options = {
        each.name: str(getattr(job, each.name)) for each in fields(job) if each.name not in ("overwrite", "threads")
    }
    states = [
        (state.st_size, state.st_mtime_ns)
        for name in job.files_read()
        if name and Path(name).exists() and (state := Path(name).stat())
    ]
    return hashlib.sha256(json.dumps([type(job).__name__, options, states]).encode()).hexdigest()[:16]


def _finished(report: Path) -> dict[str, Item]:
    """Each input's latest success. A line that an interruption cut short is passed over."""
    items = {}
    for line in report.read_bytes().splitlines() if report.exists() else ():
        with suppress(ValueError, TypeError):
            if (item := Item(**json.loads(line))).status == "done":
                items[item.input] = item
    return items


batch = as_function(BatchJob)
