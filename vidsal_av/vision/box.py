"""A rectangle in a picture."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, Size, size_of


@dataclass(frozen=True)
class Box:
    """Edges as shares of the picture's width and height, so that one box fits every resolution."""

    left: float = 0
    top: float = 0
    right: float = 1
    bottom: float = 1

    @classmethod
    def around(cls, marked: Array) -> "Box | None":
        """The smallest box that holds every marked pixel."""
        columns, rows = np.flatnonzero(marked.any(axis=0)), np.flatnonzero(marked.any(axis=1))
        if not len(rows):
            return None
        height, width = marked.shape
        return cls(
            *map(float, (columns[0] / width, rows[0] / height, (columns[-1] + 1) / width, (rows[-1] + 1) / height))
        )

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def pixels(self, size: Size) -> tuple[int, int, int, int]:
        """X, y, width and height in a picture of that size; never empty."""
        x, y = min(round(self.left * size[0]), size[0] - 1), min(round(self.top * size[1]), size[1] - 1)
        return x, y, max(1, round(self.right * size[0]) - x), max(1, round(self.bottom * size[1]) - y)

    def of(self, image: Array) -> Array:
        """A view of this part of an image."""
        x, y, width, height = self.pixels(size_of(image))
        return image[y : y + height, x : x + width]

    def centred_in(self, other: "Box") -> bool:
        x, y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        return other.left <= x <= other.right and other.top <= y <= other.bottom

    def within(self, outer: "Box") -> "Box":
        """This box, given inside `outer`, as a box of the whole picture."""
        left, right = (outer.left + edge * outer.width for edge in (self.left, self.right))
        top, bottom = (outer.top + edge * outer.height for edge in (self.top, self.bottom))
        return Box(left, top, right, bottom)


WHOLE = Box()
