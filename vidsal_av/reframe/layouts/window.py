"""One window that fills the output."""

import math
from collections.abc import Sequence

import numpy as np

from vidsal_av.reframe.room import Room
from vidsal_av.reframe.samples import Sample
from vidsal_av.reframe.shapes import largest_window
from vidsal_av.vision.box import WHOLE

from .layout import Layout
from .padded import fitted

_ZOOM_STEP = 1.3
_FACES_TO_A_WINDOW = 2.6  # Its height. Anything tighter than head and shoulders is too tight.


def propose(samples: Sequence[Sample], room: Room) -> list[Layout]:
    """The widest, and tighter ones as far as `--zoom` allows."""
    faces = [item.face.box.height for sample in samples for item in sample.items if item.face and item.share > 0.2]
    face_pixels = max(faces, default=0) * room.picture[1]
    most = max(min(room.zoom, room.widest[1] / max(_FACES_TO_A_WINDOW * face_pixels, 1)), 1)
    zooms = np.geomspace(1, most, 1 + math.ceil(math.log(most, _ZOOM_STEP)))
    sizes = [largest_window((room.widest[0] / zoom, room.widest[1] / zoom), room.ratio) for zoom in zooms[1:]]
    panes = [room.pane(size, room.stage) for size in (room.widest, *sizes)]
    if (
        room.safe != WHOLE
    ):  # A face at the top of the picture can be kept clear of an app's title bar only by shrinking.
        panes.append(fitted(room.widest, room))
    return [Layout("window", room, (pane,)) for pane in panes if pane]
