"""A rectangle in a picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Size, size_of


@dataclass(frozen=True)
class Box:
    """A box is a rectangle in fractions of the picture's width and height, so that it fits every resolution."""

    left: float = 0
    """The left edge is 0 at the left of the picture."""
    top: float = 0
    """The top edge is 0 at the top of the picture."""
    right: float = 1
    """The right edge is 1 at the right of the picture."""
    bottom: float = 1
    """The bottom edge is 1 at the bottom of the picture."""

    @classmethod
    def around(cls, marked: Array) -> Box | None:
        """Return the smallest box that holds every marked pixel, or None if there is none."""
        columns, rows = np.flatnonzero(marked.any(axis=0)), np.flatnonzero(marked.any(axis=1))
        if not len(rows):
            return None
        height, width = marked.shape
        return cls(
            *map(float, (columns[0] / width, rows[0] / height, (columns[-1] + 1) / width, (rows[-1] + 1) / height))
        )

    @property
    def width(self) -> float:
        """The width is a fraction of the picture's."""
        return self.right - self.left

    @property
    def height(self) -> float:
        """The height is a fraction of the picture's."""
        return self.bottom - self.top

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """The edges come in the order left, top, right, bottom."""
        return self.left, self.top, self.right, self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        """The centre is given as x and y."""
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    @property
    def area(self) -> float:
        """The area is a fraction of the picture's, and 0 for an empty box."""
        return max(self.width, 0) * max(self.height, 0)

    def span(self, axis: int) -> tuple[float, float]:
        """Return its two edges along x, which is axis 0, or along y."""
        return (self.top, self.bottom) if axis else (self.left, self.right)

    def pixels(self, size: Size) -> tuple[int, int, int, int]:
        """Return its x, y, width and height in a picture of that size. It is at least one pixel."""
        x, y = min(round(self.left * size[0]), size[0] - 1), min(round(self.top * size[1]), size[1] - 1)
        return x, y, max(1, round(self.right * size[0]) - x), max(1, round(self.bottom * size[1]) - y)

    def of(self, image: Array) -> Array:
        """Return a view of this part of an image."""
        x, y, width, height = self.pixels(size_of(image))
        return image[y : y + height, x : x + width]

    def centred_in(self, other: Box) -> bool:
        """Tell whether its centre lies in the other box."""
        x, y = self.centre
        return other.left <= x <= other.right and other.top <= y <= other.bottom

    def within(self, outer: Box) -> Box:
        """Convert a box that is given inside `outer` to a box of the whole picture."""
        left, right = (outer.left + edge * outer.width for edge in (self.left, self.right))
        top, bottom = (outer.top + edge * outer.height for edge in (self.top, self.bottom))
        return Box(left, top, right, bottom)

    def relative_to(self, outer: Box) -> Box:
        """Convert a box of the whole picture to a box inside `outer`."""
        left, right = ((edge - outer.left) / outer.width for edge in (self.left, self.right))
        top, bottom = ((edge - outer.top) / outer.height for edge in (self.top, self.bottom))
        return Box(left, top, right, bottom)

    def grown(self, across: float, down: float) -> Box:
        """Return it with a margin on each side, given in fractions of the picture."""
        return Box(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def shifted(self, across: float, down: float) -> Box:
        """Return it moved by those fractions of the picture."""
        return Box(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def towards(self, other: Box, share: float) -> Box:
        """Return the box that lies that fraction of the way to the other."""
        return Box(*(ours + share * (theirs - ours) for ours, theirs in zip(self.edges, other.edges, strict=True)))

    def clipped(self, outer: Box) -> Box:
        """Return the part of it that lies in `outer`, which has no area if they do not meet."""
        low = max(self.left, outer.left), max(self.top, outer.top)
        return Box(*low, min(self.right, outer.right), min(self.bottom, outer.bottom))

    def overlap(self, other: Box) -> float:
        """Return the two boxes' intersection over their union."""
        shared = self.clipped(other).area
        return shared / (self.area + other.area - shared + 1e-12)

    def rounded(self) -> Box:
        """Round its edges to four decimals, which is within a pixel of 8K and short to store."""
        return Box(*(round(float(edge), 4) for edge in self.edges))


WHOLE = Box()


def around_all(boxes: Sequence[Box]) -> Box | None:
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*(box.edges for box in boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))
