"""Works through clips side by side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from msgspec import Meta

from vidsal_av.core.options import Options, option
from vidsal_av.jobs.job import Watching
from vidsal_av.pipeline.processes import in_processes, watched, worker_count
from vidsal_av.pipeline.threads import check_cancel, single_threaded_libraries

_CLIPS_A_WORKER = 2  # With fewer, a worker would take longer to start than to work.


@dataclass(frozen=True, kw_only=True)
class ClipWorkers(Options):
    workers: Annotated[int, Meta(ge=1, le=256)] | None = option(
        None, "The most processes that analyse the clips; by default one a core."
    )

    def results[T](self, tasks: Sequence[Callable[[], Iterable[T]]], watching: Watching) -> Iterator[list[T]]:
        """Gives all that each clip's task yields, in order."""
        check = partial(check_cancel, watching.cancel)
        tasks = [partial(_on_one_thread, task) for task in tasks]
        if (count := min(worker_count(self.workers), len(tasks) // _CLIPS_A_WORKER)) > 1:
            results = in_processes(tasks, count, lambda _: None, check)
        else:
            results = (list(watched(task(), lambda _: None, check)) for task in tasks)
        with closing(results):
            for done, result in enumerate(results, 1):
                watching.report(done, len(tasks))
                yield result


def _on_one_thread[T](task: Callable[[], Iterable[T]]) -> Iterator[T]:
    with single_threaded_libraries():
        yield from task()
