"""The stored crops that the face reader learns from. MediaPipe's environment imports this too."""

import re
from pathlib import Path

import cv2
import numpy as np

from training.data.store import Layer

SIDE = 96  # Pixels of a stored crop.
FACE = 46  # Pixels of the face in its middle.
LABELS = ("aspect", "mouth_x", "mouth_y", "lip_gap", "mouth_width", "lips_height", "jaw_drop", "eye_height", "turn")
_ANIMAL_SYNSETS = range(1_400_000, 2_660_000)


def crop(image: np.ndarray, centre: np.ndarray, size: float, zoom: int = 1) -> np.ndarray:
    scale = zoom * FACE / size
    if scale < 0.6:
        image = cv2.GaussianBlur(image, (0, 0), 0.3 / scale)
    matrix = np.column_stack([scale * np.eye(2), zoom * SIDE / 2 - scale * centre])
    return cv2.warpAffine(image, matrix, (zoom * SIDE,) * 2, flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def gray(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def places(faces: np.ndarray, image: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The centres and sizes in pixels, and width over height, of the rows of the store's layer `faces`."""
    corners = faces[:, :4].reshape(-1, 2, 2) * image.shape[1::-1]
    sides = np.maximum(corners[:, 1] - corners[:, 0], 1)
    return corners.mean(axis=1), np.sqrt(sides.prod(axis=1)), sides[:, 0] / sides[:, 1]


def shows_an_animal(name: str) -> bool:
    """ImageNet's pictures are named after their class."""
    synset = re.search(r"/n(\d{8})_", name)
    return synset is not None and int(synset[1]) in _ANIMAL_SYNSETS


class Crops:
    """All the gray crops of one kind from each picture or clip, and any labels of theirs."""

    def __init__(self, work: Path, kind: str) -> None:
        self._pixels = Layer(work / "faces", kind)
        self._labels = Layer(work / "faces", f"{kind}-labels")
        self.missing = self._labels.missing

    def store(self, name: str, crops: list[np.ndarray], labels: list[list[float]] | None = None) -> None:
        if crops:
            self._pixels[name] = np.vstack(crops)
            self._pixels.commit()
        self._labels[name] = np.array(labels or np.full((len(crops), len(LABELS)), np.nan), np.float32)

    def load(self) -> tuple[np.ndarray, np.ndarray]:
        names = [name for name in self._labels.names("*") if len(self._labels[name])]
        pixels = np.concatenate([self._pixels[name] for name in names]).reshape(-1, SIDE, SIDE)
        return pixels, np.concatenate([self._labels[name] for name in names])
