"""A batch's record, by which a rerun knows what is finished."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from vidsal_av.core.declarations import flat_values, parameters_of
from vidsal_av.jobs.job import Job
from vidsal_av.media.names import name_of
from vidsal_av.media.write.staging import writing

from .fingerprints import state_of

REPORT, _BEGUN = "vidsal-report.jsonl", "vidsal-begun.txt"
_NO_MATTER = ("input", "output", "overwrite", "threads")


@dataclass(frozen=True)
class Item:
    """One line of the report."""

    input: str
    status: str
    """done, skipped or failed."""
    outputs: list[str]
    key: str
    """Stands for the input's state, the options, and the output's place in the folder."""
    error: str | None = None
    warnings: list[str] = field(default_factory=list)
    seconds: float = 0


def key_of(job: Job[Any], folder: Path) -> str:
    """Without the folders' places and options at their defaults, so that no move or release changes it."""
    parameters, values = parameters_of(type(job)), flat_values(job)
    given = {
        name: value for name, value in values.items() if name not in _NO_MATTER and value != parameters[name].default
    }
    options = {name: state_of(value) if parameters[name].file else str(value) for name, value in given.items()}
    facts = [type(job).__name__, str(Path(name_of(job.output)).relative_to(folder)), options, state_of(job.input)]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


class Report:
    """The report, and beside it the keys of the jobs that have begun. That list goes when a run has ended well."""

    def __init__(self, folder: Path) -> None:
        self.path, self._begun_path = folder / REPORT, folder / _BEGUN
        with writing(self.path):
            folder.mkdir(parents=True, exist_ok=True)
            earlier = self.path.read_bytes() if self.path.exists() else b""
            resumes = self.path.exists() and self._begun_path.exists()
            self._begun = set(self._begun_path.read_text().split()) if resumes else set()
        self._was_cut = bool(earlier) and not earlier.endswith(b"\n")
        self._items: dict[str, Item] = {}
        self._inputs: set[str] = set()
        for line in earlier.splitlines():
            with suppress(ValueError, TypeError):  # An interruption may have cut the line short.
                self._inputs.add((item := Item(**json.loads(line))).input)
                if item.outputs:
                    self._items[item.key] = item
        self._append(self.path, "\n" if self._was_cut else "")

    def finished(self, key: str) -> Item | None:
        """The latest line with that key that left outputs, as a truncated input's does too."""
        return self._items.get(key)

    def may_have_written(self, job: Job[Any], key: str) -> bool:
        """Whether an earlier run was stopped between making this job's outputs and reporting them."""
        return key not in self._items and (
            key in self._begun or (self._was_cut and name_of(job.input) not in self._inputs)
        )

    def begin(self, key: str) -> None:
        self._append(self._begun_path, key + "\n")

    def add(self, item: Item) -> None:
        self._append(self.path, json.dumps(asdict(item)) + "\n")

    def end(self) -> None:
        with writing(self._begun_path):
            self._begun_path.unlink(missing_ok=True)

    def _append(self, path: Path, text: str) -> None:
        with writing(path), path.open("a", encoding="utf-8") as file:
            file.write(text)
