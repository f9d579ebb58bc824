"""What one output frame shows."""

from dataclasses import dataclass

from msgspec import Struct

from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box

from .shapes import largest_window


class Window(Struct, frozen=True, forbid_unknown_fields=True):
    """In pixels of the picture as it is shown, or of the output."""

    x: float
    y: float
    width: int
    height: int

    @property
    def size(self) -> Size:
        return self.width, self.height

    def box(self, picture: Size) -> Box:
        width, height = picture
        return Box(self.x / width, self.y / height, (self.x + self.width) / width, (self.y + self.height) / height)

    def lies_in(self, picture: Size) -> bool:
        return min(self.size) > 0 and 0 <= self.x <= picture[0] - self.width and 0 <= self.y <= picture[1] - self.height


def centred_in(output: Size, aspect: float) -> Window:
    """The largest part of that shape, on even pixels."""
    width, height = largest_window(output, aspect)
    return Window((output[0] - width) // 4 * 2, (output[1] - height) // 4 * 2, width, height)


@dataclass(frozen=True)
class View:
    picture: Size
    output: Size
    panes: tuple[tuple[Window, Window], ...]
    """Each is a window on the picture, and its place in the output. Padding fills the rest."""

    @property
    def is_one_window(self) -> bool:
        return len(self.panes) == 1 and self.panes[0][1].size == self.output

    def at_size(self, output: Size | None) -> View:
        """The same view for a larger or smaller output."""
        if output is None or output == self.output:
            return self

        def scaled(place: float, axis: int) -> int:
            at_edge = place >= self.output[axis]
            return output[axis] if at_edge else 2 * round(place * output[axis] / self.output[axis] / 2)

        def moved(into: Window) -> Window:
            x, y = scaled(into.x, 0), scaled(into.y, 1)
            return Window(x, y, max(scaled(into.x + into.width, 0) - x, 1), max(scaled(into.y + into.height, 1) - y, 1))

        return View(self.picture, output, tuple((window, moved(into)) for window, into in self.panes))
