"""The teacher of people, which is fitted to published masks."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from training.data.store import Layer
from training.network import double, layer
from vidsal_av.vision.arrays import Array

from . import teacher

_FINER = 8  # Pixels of the mask to a patch.
_EPOCHS = 8


class Outliner(teacher.Teacher):
    """Gives the logit that each pixel is of a person."""

    def __init__(self) -> None:
        super().__init__()
        self.meaning = nn.Sequential(
            nn.Dropout2d(0.1), layer(teacher.CHANNELS, 128, 1), layer(128, 4 * 48), nn.PixelShuffle(2)
        )
        self.detail1, self.detail2, self.detail4 = layer(3, 16), layer(16, 32, 4, 2), layer(32, 48, 4, 2)
        self.at4, self.at2, self.at1 = layer(48, 32), layer(32, 16), nn.Conv2d(16, 1, 3, padding=1)

    def forward(self, images: Tensor) -> Tensor:
        by1 = self.detail1(2 * _at_mask_size(images) - 1)
        by2 = self.detail2(by1)
        up = self.at4(self.meaning(self.features(images)) + self.detail4(by2))
        return self.at1(double(self.at2(double(up) + by2)) + by1)[:, 0]

    def loss(self, sheets: Tensor) -> Tensor:
        wanted = _at_mask_size(sheets[:, 3:])[:, 0]
        return functional.binary_cross_entropy_with_logits(self(sheets[:, :3]).float(), wanted)

    def levels(self, logits: Tensor) -> Tensor:
        return double(logits[:, None])[:, 0].sigmoid()


def label(work: Path, masked: list[str], empty: list[str], names: list[str]) -> None:
    """Fits on the `masked` pictures and on `empty` rooms, and labels the `names`."""
    images, people, outliner = Layer(work, "image"), Layer(work, "people"), Outliner()

    def sheets() -> list[Array]:
        pairs = [*zip(images.all(masked), people.all(masked), strict=True)]
        pairs += [(room, np.zeros_like(room[..., 0])) for room in images.all(empty)]
        return [teacher.on_grid(np.dstack(pair)) for pair in pairs]

    teacher.tune(outliner, sheets, _EPOCHS, work / "people-teacher.pt")
    teacher.label(outliner, images, people, names)


def _at_mask_size(maps: Tensor) -> Tensor:
    size = [side // teacher.PATCH * _FINER for side in maps.shape[2:]]
    return functional.interpolate(maps, size, mode="bilinear", antialias=True)
