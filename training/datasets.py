"""The labelled material, as docs/model.md lays it out."""

import json
import zipfile
from collections.abc import Iterable
from pathlib import Path

import av
import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, fit_long_side, resize, size_of
from vidsal_av.vision.camera import camera_flow, relative_speed
from vidsal_av.vision.flow import Search, dense_flow, length

SEARCHES = Search(False, 4, 2, 4, False), Search(False, 4, 3, 12, False), Search()  # Those of the built-in chains.
HELD_OUT_EVERY = 10
_GRAY_SIDE, _CLIP_SIDE = 160, 640


def _decoded(data: bytes, flags: int = cv2.IMREAD_COLOR_RGB) -> Array:
    return cv2.imdecode(np.frombuffer(data, np.uint8), flags)


class Stills:
    """The `images/NAME.webp` and `masks/NAME.png` pairs in zip files."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._pairs = []
        for path in sorted(paths):
            with zipfile.ZipFile(path) as archive:
                for name in sorted(n for n in archive.namelist() if n.endswith(".webp")):
                    self._pairs.append((archive.read(name), archive.read(f"masks/{Path(name).stem}.png")))
        if not self._pairs:
            raise SystemExit("found no zip file with images and masks")

    def __len__(self) -> int:
        return len(self._pairs)

    def __getitem__(self, index: int) -> tuple[Array, Array]:
        image, mask = self._pairs[index]
        return _decoded(image), _decoded(mask, cv2.IMREAD_GRAYSCALE)


class FacePhotos:
    """Photos, and their faces as rows of left, top, right and bottom. Every tenth is kept for scoring."""

    def __init__(self, path: Path, held_out: bool = False) -> None:
        with zipfile.ZipFile(path) as archive:
            boxes = json.loads(archive.read("boxes.json"))
            names = [name for place, name in enumerate(sorted(boxes), 1) if (place % HELD_OUT_EVERY == 0) == held_out]
            self._photos = [(archive.read(f"images/{name}.webp"), boxes[name]) for name in names]

    def __len__(self) -> int:
        return len(self._photos)

    def __getitem__(self, index: int) -> tuple[Array, Array]:
        image, boxes = self._photos[index]
        return _decoded(image), np.array(boxes, np.float32).reshape(-1, 4)


class Clip:
    """The labelled frames of `video.mp4`, each with its mask and its real speed against the background."""

    def __init__(self, folder: Path) -> None:
        with av.open(folder / "video.mp4") as container:
            stream = container.streams.video[0]
            size, rate = fit_long_side(stream.width, stream.height, _CLIP_SIDE, 4), float(stream.guessed_rate)
            frames = [resize(frame.to_ndarray(format="rgb24"), size) for frame in container.decode(stream)]
        self._labelled = []
        for path in sorted(folder.glob("masks/*.png")):
            number = int(path.stem)
            mask = resize(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), size)
            speeds = [_speed(frames[number], frames[abs(number - 1)], rate, search) for search in SEARCHES]
            self._labelled.append((frames[number], mask, speeds))

    def __len__(self) -> int:
        return len(self._labelled)

    def __getitem__(self, index: int) -> tuple[Array, Array, list[Array]]:
        """The speed comes once for each of `SEARCHES`."""
        return self._labelled[index]


def _speed(frame: Array, other: Array, rate: float, search: Search) -> Array:
    size = fit_long_side(*size_of(frame), _GRAY_SIDE, 2)
    flow = dense_flow(*(cv2.cvtColor(resize(each, size), cv2.COLOR_RGB2GRAY) for each in (frame, other)), search)
    return relative_speed(length(flow - camera_flow(flow)) * np.float32(rate / _GRAY_SIDE))
