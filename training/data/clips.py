"""Clips with masks, and the real motion in them."""

from pathlib import Path

import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, fit_long_side, resize, size_of
from vidsal_av.vision.camera import camera_flow, relative_speed
from vidsal_av.vision.flow import Search, dense_flow, length

SEARCHES = Search(False, 4, 2, 4, False), Search(False, 4, 3, 12, False), Search()  # Those of the built-in chains.
_GRAY_SIDE = 160
_CLIP_SIDE = 640


class Clip:
    """The labelled frames of `video.mp4`, each with its mask and its real speed against the background."""

    def __init__(self, folder: Path, fills_holes: bool = False) -> None:
        """With `fills_holes`, a microphone that a mask leaves out is put back."""
        frames, rate = frames_of(folder / "video.mp4")
        self._labelled = []
        for path in sorted(folder.glob("masks/*.png")):
            number = int(path.stem)
            mask = resize(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), size_of(frames[0]))
            if fills_holes:
                outlines = cv2.findContours((mask > 127).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
                cv2.drawContours(mask, outlines, -1, 255, cv2.FILLED)
            speeds = [speed_of(frames[number], frames[abs(number - 1)], rate, search) for search in SEARCHES]
            self._labelled.append((frames[number], mask, speeds))

    def __len__(self) -> int:
        return len(self._labelled)

    def __getitem__(self, index: int) -> tuple[Array, Array, list[Array]]:
        """The speed comes once for each of `SEARCHES`."""
        return self._labelled[index]


def frames_of(path: Path) -> tuple[list[Array], float]:
    """All of a short video's frames in RGB, and their rate."""
    capture, frames = cv2.VideoCapture(str(path)), []
    while (frame := capture.read()[1]) is not None:
        frames.append(cv2.cvtColor(resize(frame, fit_long_side(*size_of(frame), _CLIP_SIDE, 4)), cv2.COLOR_BGR2RGB))
    return frames, capture.get(cv2.CAP_PROP_FPS)


def speed_of(frame: Array, other: Array, rate: float, search: Search = SEARCHES[0]) -> Array:
    """The network's motion input, measured as the product does."""
    size = fit_long_side(*size_of(frame), _GRAY_SIDE, 2)
    flow = dense_flow(*(cv2.cvtColor(resize(each, size), cv2.COLOR_RGB2GRAY) for each in (frame, other)), search)
    return relative_speed(length(flow - camera_flow(flow)) * (rate / _GRAY_SIDE))
