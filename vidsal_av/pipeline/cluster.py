"""Runs tasks on a Dask cluster, which gives a dead worker's task to another."""

import itertools
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any

from vidsal_av.core.errors import OptionError, VidsalError
from vidsal_av.media.names import name_of

log = logging.getLogger(__name__)
_POLL_SECONDS = 0.1
_NO_WORKER_SECONDS = 3


class Cluster:
    def __init__(self, address: str) -> None:
        self.name = name_of(address)
        try:
            import distributed

            self.client: Any = distributed.Client(address, timeout=10, set_as_default=False)
        except ImportError:
            raise OptionError("a scheduler needs Dask: install this package's 'dask' extra") from None
        except (OSError, ValueError) as error:
            raise OptionError(f"cannot reach a Dask scheduler at {self.name}: {error}") from None
        self._staffed = time.monotonic()

    def room(self) -> int:
        """Says how many tasks to keep submitted, so that no worker waits for one."""
        if threads := sum(self.client.nthreads().values()):
            self._staffed = time.monotonic()
        elif time.monotonic() - self._staffed > _NO_WORKER_SECONDS:
            log.warning("the Dask cluster at %s has no worker: waiting for one", self.name)
            self._staffed = math.inf
        return 2 * threads + 1


def in_cluster[T](
    tasks: Sequence[Callable[[], Iterable[T]]], address: str, note: Callable[[T], None], check: Callable[[], None]
) -> Generator[list[T]]:
    """Gives all that each task yields, in the tasks' order. `note` gets each item first, and `check` may raise."""
    cluster, waiting, futures = Cluster(address), iter(tasks), deque[Any]()
    with cluster.client:
        for _ in tasks:
            while True:
                check()
                for task in itertools.islice(waiting, max(cluster.room() - len(futures), 0)):
                    futures.append(cluster.client.submit(_all_from, task, pure=False))
                if futures[0].done():
                    break
                time.sleep(_POLL_SECONDS)
            items = _result_of(futures.popleft(), cluster)
            for item in items:
                note(item)
            yield items


def _all_from[T](task: Callable[[], Iterable[T]]) -> list[T]:
    return list(task())


def _result_of(future: Any, cluster: Cluster) -> Any:
    try:
        return future.result()
    except VidsalError as error:
        raise type(error)(f"on the Dask cluster at {cluster.name}: {error}") from None
    except Exception as error:  # Dask's errors share no narrower base.
        raise VidsalError(f"the Dask cluster at {cluster.name} failed: {error!r}") from None
