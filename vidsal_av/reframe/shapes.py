"""Aspects, sizes and zones as people write them."""

import re

from vidsal_av.core.errors import OptionError
from vidsal_av.media.pixels.upright import LONGEST_SIDE, MOST_PIXELS
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box

_NUMBER = r"\s*(\d+\.?\d*|\.\d+)\s*"
_BY = "x\N{MULTIPLICATION SIGN}"


def parse_aspect(text: str) -> float:
    parts = re.fullmatch(f"{_NUMBER}(?:[:/{_BY}]{_NUMBER})?", text.lower())
    width, height = (float(parts[1]), float(parts[2] or 1)) if parts else (0, 0)
    if not height or not 0.02 <= width / height <= 50:
        raise OptionError(f"aspect cannot be '{text}': write width:height, as in 9:16, between 1:50 and 50:1")
    return width / height


def parse_size(text: str) -> Size:
    parts = re.fullmatch(rf"\s*(\d{{1,6}})\s*[:{_BY}]\s*(\d{{1,6}})\s*", text.lower())
    width, height = (int(parts[1]), int(parts[2])) if parts else (0, 0)
    if min(width, height) < 2 or max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
        raise OptionError(f"size cannot be '{text}': write it as 1080x1920, from 2x2 up to 16K")
    return width, height


def parse_zone(text: str, size: Size) -> Box:
    """'X,Y,WIDTH,HEIGHT', each in pixels of the shown picture or in percent."""
    parts = [re.fullmatch(rf"{_NUMBER}(%?)\s*", part) for part in text.split(",")]
    if len(parts) != 4 or not all(parts):
        raise OptionError(
            f"a zone cannot be '{text}': write X,Y,WIDTH,HEIGHT in pixels or percent, as in 0,80%,100%,20%"
        )
    x, y, width, height = (
        float(part[1]) / (100 if part[2] else side) for part, side in zip(parts, size * 2, strict=True) if part
    )
    _refuse_shares(text)
    if not (width and height) or max(x + width, y + height) > 1.001:
        raise OptionError(f"the zone '{text}' is empty or reaches outside the {size[0]}x{size[1]} picture")
    return Box(x, y, min(x + width, 1), min(y + height, 1))


def parse_point(text: str, size: Size) -> tuple[float, float]:
    """'X,Y' in pixels of the shown picture or in percent, as shares of it."""
    parts = [re.fullmatch(rf"{_NUMBER}(%?)\s*", part) for part in text.split(",")]
    if len(parts) != 2 or not all(parts):
        raise OptionError(f"a place cannot be '{text}': write X,Y in pixels or percent, as in 30%,50%")
    x, y = (float(part[1]) / (100 if part[2] else side) for part, side in zip(parts, size, strict=True) if part)
    _refuse_shares(text)
    if max(x, y) > 1:
        raise OptionError(f"the place '{text}' lies outside the {size[0]}x{size[1]} picture")
    return x, y


def _refuse_shares(text: str) -> None:
    """Nobody means a part of the first pixel."""
    if "%" not in text and "." in text and max(shares := [float(part) for part in text.split(",")]) <= 1:
        percents = ",".join(f"{100 * share:g}%" for share in shares)
        raise OptionError(f"'{text}' would be pixels: for shares of the picture, write {percents}")


def is_of_aspect(size: Size, aspect: float) -> bool:
    return abs(size[0] / size[1] / aspect - 1) <= 0.02


def largest_window(room: tuple[float, float], aspect: float) -> Size:
    """The largest even size of that aspect that fits."""
    width = min(room[0], room[1] * aspect)
    return even(width, room[0]), even(width / aspect, room[1])


def even(length: float, most: float) -> int:
    return int(max(min(2 * round(length / 2), most // 2 * 2), min(2, most)))
