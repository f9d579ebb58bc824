"""A batch's record, by which a rerun knows what is finished."""

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vidsal_av.core.declarations import flat_values, parameters_of
from vidsal_av.core.options import FileName
from vidsal_av.jobs.job import Job
from vidsal_av.media.names import file_name, name_of

from .fingerprints import state_of
from .journal import Journal
from .planning import SIDE_OUTPUTS, inside

REPORT, _BEGUN = "vidsal-report.jsonl", "vidsal-begun.txt"
_NO_MATTER = ("input", "output", "overwrite", "threads", "workers")


@dataclass(frozen=True)
class BatchItem:
    """An item is one input's line in a batch's report."""

    input: str
    """This is the input's name."""
    status: str
    """The status is done, skipped or failed."""
    outputs: list[str]
    """These files were written for it."""
    key: str
    """The key is a hash of the input's state, the options, and the output's place in the folder."""
    error: str | None = None
    """This says why it failed, if it did."""
    warnings: list[str] = field(default_factory=list)
    """Each warning is a line that says what was lost or changed."""
    seconds: float = 0
    """The job took this many seconds."""
    doubts: list[dict[str, Any]] = field(default_factory=list)
    """A crop lists its doubts here, each with the fields of a `Doubt`."""


def key_of(job: Job[Any], folder: FileName, also_given: Collection[str] = ()) -> str:
    """Without the folders' places and options at their defaults, so that no move or release changes it."""
    parameters, values = parameters_of(type(job)), flat_values(job)
    given = {
        name: value
        for name, value in values.items()
        if name in also_given or (name not in _NO_MATTER and value != parameters[name].default)
    }
    options = {
        name: _option_state(name, value) if parameters[name].file else str(value) for name, value in given.items()
    }
    facts = [type(job).__name__, name_of(job.output).removeprefix(name_of(folder)), options, state_of(job.input)]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


def _option_state(name: str, file: Any) -> object:
    return file_name(file) if name in SIDE_OUTPUTS else state_of(file)


class Report:
    """The report, and beside it the keys of the jobs that have begun. That list goes when a run has ended well."""

    def __init__(self, folder: FileName) -> None:
        self._lines, self._keys = (Journal(inside(folder, Path(name))) for name in (REPORT, _BEGUN))
        self.name = self._lines.name
        earlier = self._lines.read() or b""
        self._begun = set((self._keys.read() or b"").decode().split()) if self._lines.read() is not None else set()
        self._was_cut = bool(earlier) and not earlier.endswith(b"\n")
        self._items: dict[str, BatchItem] = {}
        self._inputs: set[str] = set()
        for line in earlier.splitlines():
            with suppress(ValueError, TypeError):  # An interruption may have cut the line short.
                self._inputs.add((item := BatchItem(**json.loads(line))).input)
                if item.outputs:
                    self._items[item.key] = item
        self._lines.append("\n" if self._was_cut else "", at_once=True)

    def finished(self, key: str) -> BatchItem | None:
        """The latest line with that key that left outputs, as a truncated input's does too."""
        return self._items.get(key)

    def may_have_written(self, job: Job[Any], key: str) -> bool:
        """Whether an earlier run was stopped between making this job's outputs and reporting them."""
        may_be_in_the_cut_line = self._was_cut and name_of(job.input) not in self._inputs
        return key not in self._items and (key in self._begun or may_be_in_the_cut_line)

    def begin(self, key: str) -> None:
        self._keys.append(key + "\n", at_once=True)

    def add(self, item: BatchItem) -> None:
        self._lines.append(json.dumps(asdict(item)) + "\n")

    def close(self, is_complete: bool) -> None:
        self._lines.append("", at_once=True)
        if is_complete:
            self._keys.remove()
