"""A crop path as filters for the user's own ffmpeg command."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from ..errors import OptionError
from ..options import FileName
from .path import EASE_SECONDS, SLACK_SECONDS, CropPath, ShotPath

Piece = tuple[float, str]
"""From this time on, the expression holds."""


def ffmpeg_filters(path: CropPath | FileName) -> list[tuple[str, dict[str, str]]]:
    """Each filter's name and arguments. Nothing but numbers from the path goes into them."""
    path = path if isinstance(path, CropPath) else CropPath.load(path)
    first = path.shots[0]
    if any(shot.pad or (shot.width, shot.height) != (first.width, first.height) for shot in path.shots):
        raise OptionError("ffmpeg can only crop at one size, but this path zooms, pads, or meets changing black bars")
    crop = {"w": str(first.width), "h": str(first.height), "exact": "1"}
    for axis, name in enumerate("xy"):
        # Variable 0 keeps the first frame's time, as ffmpeg's clock may start anywhere; 1 is the path's time.
        clock = f"if(eq(n,0),st(0,t));st(1,t-ld(0)+{first.start:.6f})"
        pieces = [piece for shot in path.shots for piece in _pieces(shot, axis)]
        pieces = [piece for before, piece in pairwise([(0.0, ""), *pieces]) if piece[1] != before[1]]
        crop[name] = f"{clock};floor({_search(pieces)}+0.5003)"
    # The first scale makes pixels square, and does nothing where they are.
    source, output = ({"w": str(each.width), "h": str(each.height)} for each in (path.source, path.output))
    return [("scale", source), ("crop", crop), ("scale", output), ("setsar", {"sar": "1"})]


def ffmpeg_script(path: CropPath | FileName) -> str:
    """Text for `ffmpeg -filter_script:v FILE` (`-/filter:v FILE` from ffmpeg 7)."""
    steps = [
        f"{name}=" + ":".join(f"{key}='{value}'" for key, value in args.items()) for name, args in ffmpeg_filters(path)
    ]
    return ",\n".join(steps) + "\n"


def apply_crop(stream: Any, path: CropPath | FileName) -> Any:
    """An ffmpeg-python video stream, cropped along the path."""
    for name, arguments in ffmpeg_filters(path):
        stream = stream.filter(name, **arguments)
    return stream


def apply_mask(stream: Any, mask: Any) -> Any:
    """An ffmpeg-python video stream with a sidecar mask, a file name or a stream, as its alpha."""
    import ffmpeg  # The optional extra.

    if not isinstance(mask, ffmpeg.Stream):
        mask = ffmpeg.input(f"file:{mask}").video
    return ffmpeg.filter([stream, mask], "alphamerge")


def _pieces(shot: ShotPath, axis: int) -> list[Piece]:
    """Between the ends of its rounded corners, the path is a parabola, which three points fix."""
    corners = {round(key.time + side * EASE_SECONDS / 2, 6) for key in shot.keyframes for side in (-1, 1)}
    times = [shot.start, *sorted(time for time in corners if time > shot.start)]
    pieces = []
    for start, end in pairwise([*times, times[-1] + 1]):
        span = end - start
        first, middle, last = (shot.position(start + span * part)[axis] for part in (0, 0.5, 1))
        curve, slope = 2 * (first - 2 * middle + last) / span**2, (4 * middle - 3 * first - last) / span
        formula = f"{first:.5f}"
        if max(abs(middle - first), abs(last - first)) > 1e-6:
            formula += f"+(ld(1)-{start:.6f})*({slope:.7f}+{curve:.7f}*(ld(1)-{start:.6f}))"
        pieces.append((start - SLACK_SECONDS * (start == shot.start), formula))
    return pieces


def _search(pieces: Sequence[Piece]) -> str:
    """A balanced tree, so that ffmpeg parses and evaluates hours of path quickly."""
    if len(pieces) == 1:
        return pieces[0][1]
    half = len(pieces) // 2
    return f"if(lt(ld(1),{pieces[half][0]:.6f}),{_search(pieces[:half])},{_search(pieces[half:])})"
