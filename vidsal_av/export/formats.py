"""The forms in which a crop path is saved, by the ending of the name."""

from vidsal_av.core.errors import OptionError
from vidsal_av.media.span import Span
from vidsal_av.reframe.path import CropPath

from .fcpxml import fcpxml_project
from .kdenlive import kdenlive_project
from .media import Media
from .mlt import mlt_project
from .timeline import timeline_of
from .xmeml import xmeml_project

PROJECTS = {"mlt": mlt_project, "kdenlive": kdenlive_project, "xml": xmeml_project, "fcpxml": fcpxml_project}
PATH_KINDS = ("json", *PROJECTS)
_PLAYED_BY_MLT = ("mlt", "kdenlive")
_MLT_IMAGES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".tga")


def check_project(kind: str, media: Media) -> None:
    """Refuses a source that the editor would not show as we do."""
    if kind in _PLAYED_BY_MLT:
        if media.stream is None and (media.path.suffix.lower() not in _MLT_IMAGES or "%" in str(media.path.parent)):
            raise OptionError(f"a .{kind} project cannot show images of this kind or in a folder with % in its name")
        return
    if not media.is_default_stream:
        raise OptionError(f".{kind} can show only a file's default video stream: choose that one with --stream")
    if media.flip or media.first_image is not None:
        trouble = "a mirrored picture" if media.flip else "numbered images"
        raise OptionError(f".{kind} cannot describe {trouble}: make a plain video with 'vidsal encode', and use that")


def project_text(path: CropPath, kind: str, media: Media, span: Span, end: float) -> str:
    """Of the part of the path within the span. The source's picture lasts until `end`."""
    if kind not in _PLAYED_BY_MLT:
        return PROJECTS[kind](timeline_of(path, media, span, media.rate, Span(0, end)))
    # MLT takes any rate, and shows a slower source's frames early.
    is_slow = media.steady_rate and media.steady_rate < 0.9 * media.rate
    rate = media.steady_rate if media.steady_rate and (is_slow or media.stream is None) else media.rate
    return PROJECTS[kind](timeline_of(path, media, span, rate, Span(media.mlt_zero, end)))
