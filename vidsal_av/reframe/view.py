"""What one output frame shows."""

from dataclasses import dataclass

from msgspec import Struct

from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box

from .shapes import largest_window


class Window(Struct, frozen=True, forbid_unknown_fields=True):
    """A window is a rectangle in pixels, either of the source as it is displayed or of the output."""

    x: float
    """The left edge is at this pixel."""
    y: float
    """The top edge is at this pixel."""
    width: int
    """It is this many pixels wide."""
    height: int
    """It is this many pixels high."""

    @property
    def size(self) -> Size:
        """The size is the width and the height."""
        return self.width, self.height

    def box(self, picture: Size) -> Box:
        """Convert it to fractions of a picture of that size."""
        width, height = picture
        return Box(self.x / width, self.y / height, (self.x + self.width) / width, (self.y + self.height) / height)

    def lies_in(self, picture: Size) -> bool:
        """Tell whether it lies wholly in a picture of that size, and is not empty."""
        return min(self.size) > 0 and 0 <= self.x <= picture[0] - self.width and 0 <= self.y <= picture[1] - self.height


def centred_in(output: Size, aspect: float) -> Window:
    """The largest part of that shape, on even pixels."""
    width, height = largest_window(output, aspect)
    return Window((output[0] - width) // 4 * 2, (output[1] - height) // 4 * 2, width, height)


@dataclass(frozen=True)
class View:
    """A view is all that one frame of a crop shows."""

    picture: Size
    """The source is displayed at this size."""
    output: Size
    """The output has this size."""
    panes: tuple[tuple[Window, Window], ...]
    """Each pane is a window on the source, with its place in the output. Padding fills the rest."""

    @property
    def is_one_window(self) -> bool:
        """This is true if one window fills the output."""
        return len(self.panes) == 1 and self.panes[0][1].size == self.output

    def at_size(self, output: Size | None) -> View:
        """Return the same view for a larger or smaller output."""
        if output is None or output == self.output:
            return self

        def scaled(place: float, axis: int) -> int:
            at_edge = place >= self.output[axis]
            return output[axis] if at_edge else 2 * round(place * output[axis] / self.output[axis] / 2)

        def moved(into: Window) -> Window:
            x, y = scaled(into.x, 0), scaled(into.y, 1)
            return Window(x, y, max(scaled(into.x + into.width, 0) - x, 1), max(scaled(into.y + into.height, 1) - y, 1))

        return View(self.picture, output, tuple((window, moved(into)) for window, into in self.panes))
