"""What stands for a job's files and options in a report."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any

from vidsal_av.analysis.chain import Chain
from vidsal_av.core import storage
from vidsal_av.core.declarations import flat_values, parameters_of
from vidsal_av.jobs.job import Job
from vidsal_av.media.names import file_name, status_of

# The first release hashed these options, in this order.
_SHARED = "chain model progress cancel input output analysis start end stream input_format lookahead"
_ENCODING = "format codec crf preset bitrate codec_option keep_location"
_FIRST_OPTIONS = {
    "OverlayJob": f"colormap opacity style {_SHARED} {_ENCODING}",
    "HeatmapJob": f"colormap {_SHARED} {_ENCODING}",
    "MaskJob": f"threshold {_SHARED} {_ENCODING} track",
    "AnalyzeJob": _SHARED,
    "CropJob": f"aspect size zoom camera fit pad keep ignore preview {_SHARED} {_ENCODING} "
    "strength save_path save_filter path",
    "ThumbnailJob": f"{_SHARED} aspect size count sheet preview format",
    "EncodeJob": f"strength {_SHARED} {_ENCODING} report",
    "CutoutJob": f"background {_SHARED} {_ENCODING}",
    "InspectJob": f"{_SHARED} time count",
}


def state_of(file: Any) -> object:
    """A file's size and time, or else just its name; or a chain's filters."""
    if isinstance(file, Chain):
        return [repr(step) if is_dataclass(step) else type(step).__qualname__ for step in file.filters]
    if storage.is_stored(file):
        with suppress(OSError):  # The job will say what is wrong.
            return storage.state_of(file)
    status = status_of(file)
    return (status.st_size, status.st_mtime_ns) if status else file_name(file)


def first_key_of(job: Job[Any], old_default_fit: bool = True) -> str | None:
    """The key that a report of release 0.1 has for this job. None if the job uses a newer option."""
    kind = type(job).__name__
    parameters = parameters_of(type(job))
    values = flat_values(job)
    names = _FIRST_OPTIONS.get(kind, "").split()
    others = values.keys() - {*names, "overwrite", "threads", "workers"}
    if any(values[name] != parameters[name].default for name in others):
        return None
    if kind == "CropJob":  # It took one size.
        values |= {"size": " ".join(values["size"]) or None, "strength": values["strength"] or 0.0}
        values["fit"] = "crop" if old_default_fit and values["fit"] == "auto" else values["fit"]
    if values["chain"] == parameters["chain"].default:
        values["chain"] = "default"
    files = [Path(name) for name in job.files_read() if isinstance(name, str | os.PathLike)]
    states = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    facts = [kind, {name: str(values[name]) for name in names}, states]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:16]
