"""Output sizes as people write them: a size, a height alone, or a ladder of heights and bit rates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vidsal_av.core.errors import OptionError
from vidsal_av.media.pixels.upright import LONGEST_SIDE, MOST_PIXELS
from vidsal_av.vision.arrays import Size

from .encoding import parse_bitrate

_USUAL_SHORT_SIDES = (2160, 1080, 720, 360)
_BITS_AT_1080P, _BITS_EXPONENT = 5e6, 0.8  # Larger pictures need fewer bits for each pixel.
_MOST_RUNGS = 12


@dataclass(frozen=True)
class Scaling:
    """With no width, the picture keeps its shape."""

    height: int
    width: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Scaling":
        found = re.fullmatch(r"\s*(?:(\d{1,6})\s*[:x\N{MULTIPLICATION SIGN}]\s*)?(\d{1,6})p?\s*", text.lower())
        width, height = (int(found[1] or 2), int(found[2])) if found else (0, 0)
        if not found or min(width, height) < 2 or max(width, height) > LONGEST_SIDE or width * height > MOST_PIXELS:
            raise OptionError(f"size cannot be '{text}': write it as 1280x720 or 720, from 2 up to 16K")
        return cls(height, width if found[1] else None)

    def __str__(self) -> str:
        return f"{self.width}x{self.height}" if self.width else str(self.height)

    def of(self, picture: Size) -> Size:
        exact = self.height * picture[0] / picture[1]
        if self.width and abs(self.width - exact) > max(0.02 * exact, 2):
            mend = "give a height alone, or use 'vidsal crop'"
            raise OptionError(f"size {self} would stretch the {picture[0]}x{picture[1]} picture: {mend}")
        if exact * self.height > MOST_PIXELS:
            raise OptionError(f"size {self} is past the limit of 16K for this picture")
        return self.width or max(2 * round(exact / 2), 2), self.height


@dataclass(frozen=True)
class Rung:
    scaling: Scaling
    bits_per_second: int | None = None


def parse_ladder(text: str) -> tuple[Rung, ...]:
    parts = [part.partition(":") for part in text.split(",")]
    rungs = tuple(Rung(Scaling.parse(size), parse_bitrate(rate) if rate else None) for size, _, rate in parts)
    if len(rungs) > _MOST_RUNGS:
        raise OptionError(f"a ladder has at most {_MOST_RUNGS} steps")
    return rungs


def renditions(rungs: Sequence[Rung], picture: Size) -> list[tuple[Size, int]]:
    """Each one's size and bit rate, largest first. Steps above the picture give way to one of its own size."""
    own = Scaling(picture[1] // 2 * 2 or 2)
    if not rungs:
        lower = [
            round(side * picture[1] / min(picture) / 2) * 2 for side in _USUAL_SHORT_SIDES if side < 0.85 * min(picture)
        ]
        rungs = [Rung(own), *(Rung(Scaling(height)) for height in lower or [max(own.height // 4 * 2, 2)])]
    steps = [(rung.scaling.of(picture), rung.bits_per_second) for rung in rungs]
    fitting = [(size, bits or _usual_bits(size)) for size, bits in steps if size[1] <= picture[1]]
    too_large = sorted((size, bits or _usual_bits(size)) for size, bits in steps if size[1] > picture[1])
    if too_large and not any(size[1] >= 0.95 * picture[1] for size, _ in fitting):
        size, bits = too_large[0]
        top = min(own.of(picture)[0], picture[0] // 2 * 2 or 2), own.height
        fitting.append((top, round(bits * _usual_bits(top) / _usual_bits(size))))
    return sorted(set(fitting), reverse=True)


def _usual_bits(size: Size) -> int:
    return max(round(_BITS_AT_1080P * (size[0] * size[1] / (1920 * 1080)) ** _BITS_EXPONENT), 20_000)
