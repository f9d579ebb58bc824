"""Where in a picture a window may go, and where in the output it may be shown."""

from dataclasses import dataclass
from functools import cached_property

from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import WHOLE, Box, around_all

from .shapes import even, largest_window
from .view import Window

_ROUNDING_PIXELS = 3  # So little freedom comes only from even sizes, and is not worth planning for.
type Range = tuple[int, int]


@dataclass(frozen=True)
class PanePlan:
    """A window of one size, and how far it may move. Pairs hold x and then y, in pixels of the picture as shown."""

    size: Size
    limits: tuple[Range, Range]
    """The lowest and highest place of its near edges."""
    into: Window
    safe: Box = WHOLE
    """The part of the window in which faces and text are to lie."""
    shown_elsewhere: Box | None = None
    """What another pane shows, and this one should not."""

    def reach(self, picture: Size) -> Box:
        """All that it can show."""
        (left, right), (top, bottom) = self.limits
        return Box(left, top, right + self.size[0], bottom + self.size[1]).relative_to(Box(0, 0, *picture))


@dataclass(frozen=True)
class Room:
    picture: Size
    area: Box
    """The part of the picture that windows may show."""
    output: Size
    stage: Window
    """The part of the output that they may fill."""
    ratio: float
    """The stage's width over its height, before that was rounded to pixels."""
    safe: Box = WHOLE
    """The part of the output that no app covers."""
    kept: Box | None = None
    """Around the zones that must show."""
    kinds: frozenset[str] = frozenset()
    """Of the layouts that may be used."""
    zoom: float = 1
    is_by_request: bool = False
    """Whether `--layout` names the kind."""

    @cached_property
    def whole(self) -> Size:
        """The size of a window on all of the area."""
        return self.size_of(self.area)

    @cached_property
    def widest(self) -> Size:
        """The size of the largest window that fills the stage."""
        return largest_window(self.whole, self.ratio)

    def size_of(self, part: Box) -> Size:
        """The size of the largest window in that part of the area."""
        width, height = (high - low for low, high in self._spans(part))
        least = min(self.picture[0], 2), min(self.picture[1], 2)
        return even(width, max(width, least[0])), even(height, max(height, least[1]))

    def scale_of(self, pane: PanePlan) -> float:
        """How large the pane shows things, beside the widest window."""
        return pane.into.width / pane.size[0] * self.widest[0] / self.stage.width

    def pane(self, size: Size, into: Window, part: Box | None = None, keeps: bool = True) -> PanePlan | None:
        """A pane that stays in that part of the area. None if it `keeps` the zones and cannot hold them."""
        limits = []
        for axis, (low, high) in enumerate(self._spans(part or self.area)):
            least = min(low, self.picture[axis] - size[axis])
            most = high - size[axis] if high - size[axis] - least > _ROUNDING_PIXELS else least
            if keeps and self.kept:
                near, far = _pixels(self.kept, self.picture)[axis]
                least, most = max(least, far - size[axis]), min(max(most, high - size[axis]), near)
            if least > most:
                return None
            limits.append((least, most))
        safe = self.safe.relative_to(into.box(self.output)).clipped(WHOLE)
        return PanePlan(size, (limits[0], limits[1]), into, safe if safe.area else WHOLE)

    def _spans(self, part: Box) -> list[Range]:
        """Less the soft line where a bar or another picture ends, and starting on an even pixel."""
        spans = []
        for (low, high), side in zip(_pixels(part, self.picture), self.picture, strict=True):
            is_long = high - low > 8
            spans.append(
                (low + (2 - low % 2) * (low > 0 and is_long), high - (2 - high % 2) * (high < side and is_long))
            )
        return spans


def area_with(area: Box, kept: Box | None, picture: Size) -> Box:
    """The area, grown to take in zones that lie in its bars."""
    if kept is None:
        return area
    trimmed = 4 / picture[0], 4 / picture[1]
    return (around_all([area, kept.grown(*trimmed)]) or area).clipped(WHOLE)


def _pixels(box: Box, picture: Size) -> tuple[Range, Range]:
    x, y, width, height = box.pixels(picture)
    return (x, x + width), (y, y + height)
