"""Writes the index of a batch's review pages."""

from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

import msgspec

from vidsal_av.core.declarations import flat_values
from vidsal_av.core.options import FileName
from vidsal_av.export.review.index import IndexEntry, index_page
from vidsal_av.jobs.job import Job
from vidsal_av.media.names import file_name, kind_of, name_of
from vidsal_av.media.write.staging import Staging
from vidsal_av.reframe.path import Doubt

from .planning import inside
from .report import BatchItem

INDEX = "vidsal-review.html"


def write_index(jobs: Iterable[Job[Any]], items: Iterable[BatchItem], folder: FileName) -> str | None:
    """Gives its name, or None if the jobs make no review pages."""
    by_input = {item.input: item for item in items}
    entries = [_entry(job, by_input[name_of(job.input)], folder) for job in jobs if flat_values(job).get("review")]
    if not entries:
        return None
    with Staging(overwrite=True) as staging:
        staging.write(index := inside(folder, INDEX), index_page(entries).encode(errors="replace"))
    return name_of(index)


def _entry(job: Job[Any], item: BatchItem, folder: FileName) -> IndexEntry:
    def relative(name: Any) -> PurePath:
        return PurePath(name_of(name).removeprefix(name_of(folder)).lstrip("/\\"))

    review = relative(flat_values(job)["review"])
    pages = [relative(name) for name in item.outputs if kind_of(name) in ("html", "htm")]
    labelled = {page.stem.removeprefix(review.stem).lstrip("-"): page.as_posix() for page in pages}
    name = review.with_name(file_name(job.input)).as_posix()
    return IndexEntry(name, labelled, msgspec.convert(item.doubts, list[Doubt]), item.error)
