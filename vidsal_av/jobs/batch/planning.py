"""From files and folders to one job for each video."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.chain_file import built_in_chains
from vidsal_av.core import storage
from vidsal_av.core.declarations import from_flat, parameters_of
from vidsal_av.core.errors import InputError, OptionError, reason, suggestion
from vidsal_av.core.options import FileName
from vidsal_av.jobs.catalogue import VIDEO_JOBS, job_class
from vidsal_av.jobs.job import Job
from vidsal_av.media.names import PlainPath, PlainUrl, file_name, is_url, name_of, renamed
from vidsal_av.media.write.images import IMAGE_KINDS

log = logging.getLogger(__name__)
_KEPT = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".gif"}
_VIDEOS = _KEPT | {".3g2", ".3gp", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv", ".h264", ".h265", ".hevc", ".ivf"}
_VIDEOS |= {".m2t", ".m2ts", ".m2v", ".mod", ".mpeg", ".mpg", ".mts", ".mxf", ".nut", ".ogm", ".ogv", ".qt", ".rm"}
_VIDEOS |= {".rmvb", ".tod", ".ts", ".vob", ".wmv", ".y4m"}
BATCH_OWN = ("workers", "scheduler")  # A batch spreads the files, and shares its workers out among them.
SIDE_OUTPUTS = ("save_path", "save_filter", "sheet", "preview", "review", "storyboard")


def plan_jobs(
    command: str, inputs: Sequence[FileName], folder: FileName, options: Mapping[str, Any], extension: str | None
) -> list[Job[Any]]:
    """Their paths are absolute, and so mean the same to every worker."""
    if command not in VIDEO_JOBS:
        raise OptionError(f"there is no command '{command}' to batch: {suggestion(command, VIDEO_JOBS)}")
    kind = job_class(command)
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    known = {name: each for name, each in parameters_of(kind).items() if not (each.python_only or name in BATCH_OWN)}
    if name := next((name for name in options if name not in known), None):
        raise OptionError(f"{command} has no option '{name}': {suggestion(name, known)}")
    files = {name: value for name, value in options.items() if value and known[name].file}
    jobs = []
    for source, relative in _sources(names, folder):
        target = inside(
            folder, relative.with_suffix(f".{extension.lstrip('.')}" if extension else _suffix(command, relative))
        )
        own_files = {name: _file_for(name, value, target) for name, value in files.items()}
        jobs.append(from_flat(kind, {**options, **own_files, "input": source, "output": target}))
    if not jobs:
        raise OptionError(f"there are no videos in {', '.join(map(name_of, names))}")
    jobs[0].analysing.new_chain()  # A wrong chain should fail once, not for each file.
    _refuse_collisions(jobs)
    return jobs


def _file_for(option: str, value: Any, target: FileName) -> Any:
    if option in SIDE_OUTPUTS:  # Each input needs its own: clip.plan.json beside clip.mp4.
        return renamed(target, f"{Path(file_name(target)).stem}.{Path(value).name}")
    if isinstance(value, Chain):
        return value.copy()
    is_built_in_chain = option == "chain" and str(value).lower() in built_in_chains()
    is_word = is_built_in_chain or (option == "background" and not Path(value).exists())
    return value if is_word or is_url(value) else Path(value).resolve()


def _suffix(command: str, source: Path) -> str:
    usual, own = job_class(command).suffix, source.suffix.lower()
    if own[1:] in IMAGE_KINDS and command not in ("analyze", "thumbnail", "subjects"):
        return ".png" if usual else source.suffix
    return usual or (source.suffix if own in _KEPT else ".mp4")


def inside(folder: FileName, relative: PurePath | str) -> FileName:
    if is_url(folder):
        key = relative if isinstance(relative, str) else relative.as_posix()
        return PlainUrl(f"{str(folder).removesuffix('/')}/{key}")
    return PlainPath(folder, relative)


def _sources(names: Sequence[FileName], folder: FileName) -> Iterator[tuple[FileName, Path]]:
    """Each input, and its place under the output folder."""
    others = set()
    absolute = (name if is_url(name) else Path(os.path.abspath(name)) for name in names)  # noqa: PTH100 - links keep their names.
    for given in dict.fromkeys(absolute):
        if (found := _contents(given, folder)) is None:
            yield (PlainUrl if is_url(given) else PlainPath)(given), Path(file_name(given))
        for name in found or ():
            relative = Path(name.lstrip("/"))  # A key may hold "//", which is no way out of the output folder.
            if relative.suffix.lower() in _VIDEOS:
                yield inside(given, name), relative
            else:
                others.add(relative.suffix.lower() or relative.name)
    if others:
        log.info("passed over files that are not named as videos: %s", ", ".join(sorted(others)))


def _contents(given: FileName, outputs: FileName) -> list[str] | None:
    """None if it is no folder."""
    if _identity(given) == _identity(outputs):
        raise OptionError(f"{name_of(given)} is both input and output: give another folder for the outputs")
    if isinstance(given, Path):
        return [str(path.relative_to(given)) for path in _files_under(given, outputs)] if given.is_dir() else None
    try:
        names = storage.objects_under(str(given).removesuffix("/")) if storage.is_stored(given) else []
    except OSError as error:
        raise InputError(f"cannot read {name_of(given)}: {reason(error)}") from None
    shown = [name for name in names if not any(part.startswith(".") for part in Path(name).parts)]
    if not names:
        return None
    return [name for name in shown if not str(inside(given, name)).startswith(f"{_identity(outputs)}/")]


def _identity(name: Any) -> str:
    return name_of(name).rstrip("/") if is_url(name) else str(Path(name).resolve())


def _files_under(root: Path, outputs: FileName) -> Iterator[Path]:
    """All but hidden files and our own outputs. Linked folders are searched, unless they lead in a circle."""
    for folder, folders, files in os.walk(root, followlinks=True):
        above = {parent.resolve() for parent in (Path(folder), *Path(folder).parents)}
        inside = [(name, Path(folder, name).resolve()) for name in sorted(folders) if not name.startswith(".")]
        folders[:] = [name for name, real in inside if real not in above and real != outputs]
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(Path.is_file, paths)


def _refuse_collisions(jobs: list[Job[Any]]) -> None:
    """Letter case is ignored, as some file systems ignore it."""
    owners = {_identity(job.input).casefold() for job in jobs}
    taken: dict[str, str] = {}
    for job in jobs:
        for target in map(name_of, job.targets()):
            if target.casefold() in owners:
                raise OptionError(f"the output {target} would replace an input")
            if target.casefold() in taken:
                raise OptionError(
                    f"{taken[target.casefold()]} and {name_of(job.input)} would both be written to {target}"
                )
            taken[target.casefold()] = name_of(job.input)
