"""Finds faces with YuNet (Wu, Peng and Yu 2023), from its authors' repository."""

from pathlib import Path

import cv2
import numpy as np

from training.data.repository import Repository
from training.data.store import Layer
from vidsal_av.vision.arrays import Array, fit_long_side, size_of

_YUNET = Repository("ShiqiYu/libfacedetection.train", "0047ac24afb1")
_SIDE = 384
_LEAST_SCORE = 0.4  # What scores less is taken for no face at all.


class FaceFinder:
    def __init__(self, work: Path, least_score: float = _LEAST_SCORE, side: int = _SIDE) -> None:
        self._side = side
        model = np.frombuffer(_YUNET.opened(work)["onnx/yunet_n_dynamic.onnx"], np.uint8)
        self._detector = cv2.FaceDetectorYN.create("onnx", model, np.empty(0, np.uint8), (side, side), least_score)

    def faces(self, rgb: Array) -> Array:
        """Rows of left, top, right and bottom in shares of the picture, and the score."""
        size = fit_long_side(*size_of(rgb), self._side, 32)
        self._detector.setInputSize(size)
        found = self._detector.detect(cv2.resize(rgb[..., ::-1], size, interpolation=cv2.INTER_AREA))[1]
        found = np.empty((0, 15)) if found is None else found
        corners = found[:, :2] / size
        return np.column_stack([corners, corners + found[:, 2:4] / size, found[:, -1]]).astype(np.float32)


def label(work: Path, names: list[str]) -> None:
    images, finder = Layer(work, "image"), FaceFinder(work)
    Layer(work, "faces").fill(names, lambda name: finder.faces(images[name]))
