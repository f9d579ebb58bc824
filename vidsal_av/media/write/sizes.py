"""Output sizes as people write them, and the bit rates that suit them."""

import re
from dataclasses import dataclass

from vidsal_av.core.errors import OptionError
from vidsal_av.media.pixels.upright import LONGEST_SIDE, MOST_PIXELS
from vidsal_av.vision.arrays import Size

_BITS_AT_1080P = 5_000_000
_BITS_EXPONENT = 0.8  # Larger pictures need fewer bits for each pixel.
_FEWEST_BITS = 20_000


@dataclass(frozen=True)
class Scaling:
    """With no width, the picture keeps its shape."""

    height: int
    width: int | None = None

    @classmethod
    def parse(cls, text: str) -> Scaling:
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


def scaled_bits(bits: int, size: Size, new_size: Size) -> int:
    """The bits a second that give a picture of another size about the same quality."""
    return max(round(bits * (new_size[0] * new_size[1] / (size[0] * size[1])) ** _BITS_EXPONENT), _FEWEST_BITS)


def usual_bits(size: Size) -> int:
    """For a stream of that size."""
    return scaled_bits(_BITS_AT_1080P, (1920, 1080), size)
