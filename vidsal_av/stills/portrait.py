"""A picture by which a person can tell which subject a number stands for."""

import av
import cv2
import numpy as np

from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.vision.arrays import Array, Size, size_of
from vidsal_av.vision.box import WHOLE, Box

WIDTH, HEIGHT = 220, 344
_SURROUNDINGS = 1.3  # The close view's side, beside the subject's longer one.
_CLOSEST = 0.25  # Of the picture's short side. A closer view is only a blur.
_YELLOW, _BLACK, _GROUND = (255, 210, 0), (0, 0, 0), 24


def portrait(number: int, box: Box, frame: av.VideoFrame, shown: Size, sampler: PictureSampler) -> Array:
    """A close view above the whole picture, with the subject outlined in both."""
    tile = np.full((HEIGHT, WIDTH, 3), _GROUND, np.uint8)
    for place, part in ((tile[:WIDTH], _close_view(box, shown)), (tile[WIDTH + 2 :], WHOLE)):
        picture = sampler.rgb(frame, part, size := _fitted(part.pixels(shown)[2:], size_of(place)))
        picture = np.ascontiguousarray(picture)
        for colour, thickness in ((_BLACK, 3), (_YELLOW, 1)):
            cv2.rectangle(picture, box.relative_to(part).clipped(WHOLE).pixels(size), colour, thickness)
        place[(len(place) - size[1]) // 2 :, (WIDTH - size[0]) // 2 :][: size[1], : size[0]] = picture
    cv2.rectangle(tile, (0, 0, 12 + 16 * len(str(number)), 30), _YELLOW, -1)
    cv2.putText(tile, str(number), (6, 23), cv2.FONT_HERSHEY_SIMPLEX, 0.75, _BLACK, 2, cv2.LINE_AA)
    return tile


def _close_view(box: Box, shown: Size) -> Box:
    """A square around the box, as far as the picture has room for one."""
    side = max(_SURROUNDINGS * max(box.pixels(shown)[2:]), _CLOSEST * min(shown))
    width, height = (min(side / whole, 1) for whole in shown)
    left = min(max(box.centre[0] - width / 2, 0), 1 - width)
    top = min(max(box.centre[1] - height / 2, 0), 1 - height)
    return Box(left, top, left + width, top + height)


def _fitted(size: Size, room: Size) -> Size:
    scale = min(room[0] / size[0], room[1] / size[1])
    width, height = (max(2 * round(scale * side / 2), 2) for side in size)
    return width, height
