"""A batch's record, by which a rerun knows what is finished."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from ..job import Job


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


def key_of(job: Job[Any]) -> str:
    names = [each.name for each in fields(job) if each.name not in ("overwrite", "threads")]
    options = {name: str(getattr(job, name)) for name in names}
    files = [Path(name) for name in job.files_read() if name]
    states = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    return hashlib.sha256(json.dumps([type(job).__name__, options, states]).encode()).hexdigest()[:16]


def finished_items(report: Path) -> dict[str, Item]:
    """Each input's latest line that left outputs, as a truncated input's does too."""
    items = {}
    for line in report.read_bytes().splitlines() if report.exists() else ():
        with suppress(ValueError, TypeError):  # An interruption may have cut the line short.
            if (item := Item(**json.loads(line))).outputs:
                items[item.input] = item
    return items
