"""The forms in which a crop path is saved, by the ending of the name."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

from vidsal_av.media.read.info import SourceInfo
from vidsal_av.media.timecode import frames_of
from vidsal_av.reframe.path import CropPath

from .fcpxml import fcpxml_project
from .mlt import mlt_project
from .timeline import Media, Timeline, timeline_of
from .xmeml import xmeml_project

PROJECTS: dict[str, Callable[[Timeline], str]] = {"mlt": mlt_project, "xml": xmeml_project, "fcpxml": fcpxml_project}
PATH_KINDS = ("json", *PROJECTS)
_USUAL_RATES = [Fraction(whole * 1000, slower) for whole in (24, 30, 48, 60, 120) for slower in (1000, 1001)]


def path_text(path: CropPath, kind: str, source: SourceInfo, file: Path | None, end: float) -> str:
    """A project needs the source's `file`, and the time at which its picture ends."""
    if kind == "json":
        return path.to_json()
    assert file is not None
    return PROJECTS[kind](timeline_of(path, _media(source, file, end)))


def _media(source: SourceInfo, file: Path, end: float) -> Media:
    """A phone's uneven frame rate becomes the nearest that editing programs offer."""
    rate = min([Fraction(max(round(source.rate), 1)), *_USUAL_RATES], key=lambda usual: abs(usual - source.rate))
    tags = [source.container.metadata, *(stream.metadata for stream in source.streams)] if source.container else []
    timecodes = [value for each in tags for key, value in each.items() if key.lower() == "timecode"]
    sound = next((stream.codec_context for stream in source.streams if stream.type == "audio"), None)
    return Media(
        path=file.absolute(),
        rate=rate,
        frames=max(round(end * rate), 1),
        timecode=next((each for each in timecodes if frames_of(each, rate) is not None), None),
        sound_channels=sound.layout.nb_channels if sound else 0,
        sample_rate=sound.rate if sound else 48000,
    )
