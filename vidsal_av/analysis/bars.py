"""Follows a stream's black bars."""

import av

from vidsal_av.vision.arrays import Array, Size, size_of
from vidsal_av.vision.bars import bars_hold, picture_area
from vidsal_av.vision.box import WHOLE, Box

_SAME_PIXELS = 4  # Of the small picture.
_SUDDEN = 0.08  # Of a side, from one frame to the next.
_SETTLING_SECONDS = 1


class Bars:
    """Bars last for as long as they stay black, so a dark shot of a letterboxed film keeps them.

    New bars count at once if they come suddenly. Those of a zoom over black come bit by bit, and must settle.
    """

    def __init__(self) -> None:
        self._area = WHOLE
        self._last_found: Box | None = None
        self._settling: tuple[Box, float] = WHOLE, 0
        """What has been found, and since when."""

    def area(self, source: av.VideoFrame, gray: Array, time: float) -> Box:
        """The picture between the bars. `gray` is the source at a small size."""
        size, found, last = size_of(gray), picture_area(gray), self._last_found
        self._last_found = found
        if self._area != WHOLE and not bars_hold(gray, self._area):
            self._area = WHOLE
        if _is_smaller(found, self._settling[0], size) or _is_smaller(self._settling[0], found, size):
            self._settling = found, time
        is_sudden = last is None or max(abs(found.width - last.width), abs(found.height - last.height)) > _SUDDEN
        if _is_smaller(found, self._area, size) and (is_sudden or time - self._settling[1] > _SETTLING_SECONDS):
            # The small picture says that there are bars; only the full one says where they end.
            exact = picture_area(source.reformat(format="gray", threads=1).to_ndarray())
            self._area = exact if _is_smaller(exact, self._area, size) else self._area
        return self._area


def _is_smaller(found: Box, area: Box, size: Size) -> bool:
    narrower, lower = (area.width - found.width) * size[0], (area.height - found.height) * size[1]
    return max(narrower, lower) > _SAME_PIXELS and min(narrower, lower) > -_SAME_PIXELS
