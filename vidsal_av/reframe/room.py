"""How large a window can be in a picture, and where it may go."""

from collections.abc import Sequence

from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box, around_all

from .shapes import even, largest_window

_ROUNDING_PIXELS = 3  # So little freedom comes only from even sizes, and is not worth planning for.
Range = tuple[int, int]


class Room:
    """For one picture area. Pairs hold x and then y, in pixels of the picture as shown."""

    def __init__(self, picture: Size, area: Box, ratio: float | None, kept: Sequence[Box]) -> None:
        self.picture, self.kept = picture, around_all(kept)
        self._ranges = _between_bars(area, picture)
        for axis, (low, high) in enumerate(self._spans(self.kept)):  # A caption may lie in a bar.
            self._ranges[axis] = min(self._ranges[axis][0], low), max(self._ranges[axis][1], high)
        width, height = (high - low for low, high in self._ranges)
        self.ratio = ratio or width / height
        self.widest = largest_window((width, height), self.ratio)
        self.whole = even(width, width), even(height, height)

    @property
    def widest_share(self) -> tuple[float, float]:
        return self.widest[0] / self.picture[0], self.widest[1] / self.picture[1]

    def share_of(self, box: Box | None) -> float:
        """How much of the widest window it takes up, along the tighter axis."""
        return max(
            ((high - low) / side for (low, high), side in zip(self._spans(box), self.widest, strict=False)), default=0
        )

    def limits(self, window: Size, kept: Box | None = None) -> tuple[Range, ...]:
        """The lowest and highest place of the window's near edges, with the zones to keep, and `kept`, inside it."""
        limits = []
        for axis, ((low, high), side) in enumerate(zip(self._ranges, window, strict=True)):
            least, most = (low, high - side) if side <= high - low else (0, self.picture[axis] - side)
            limits.append((least, most if most - least > _ROUNDING_PIXELS else least))
        for box in (kept, self.kept):
            for axis, (low, high) in enumerate(self._spans(box)):
                least, most = limits[axis]
                lowest = high - window[axis]
                limits[axis] = min(max(least, lowest), most), max(min(most, max(low, lowest)), least)
        return tuple(limits)

    def _spans(self, box: Box | None) -> list[Range]:
        if box is None:
            return []
        x, y, width, height = box.pixels(self.picture)
        return [(x, x + width), (y, y + height)]


def _between_bars(area: Box, picture: Size) -> list[Range]:
    """Less the soft line where each bar ends, and starting on an even pixel."""
    x, y, width, height = area.pixels(picture)
    ranges = []
    for start, length in ((x, width), (y, height)):
        trim = 2 - start % 2 if start and length > 8 else 0
        ranges.append((start + trim, start + length - trim))
    return ranges
