"""The teacher of attention, which is fitted to where viewers looked in stills."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.data.store import Layer
from training.network import layer
from vidsal_av.vision.arrays import Array, size_of, to_bytes

from . import teacher

_FINER = 3  # Cells of the map to a patch.
_EPOCHS = 7


class Viewer(teacher.Teacher):
    """Gives the log of the density of fixations, up to a constant.

    Viewers' habit of looking at the middle is fitted beside it and left out, so that its labels may be cropped.
    """

    def __init__(self) -> None:
        super().__init__()
        self.head = nn.Sequential(
            nn.Dropout2d(0.2),
            layer(teacher.CHANNELS, 64, 1),
            layer(64, 48),
            layer(48, 4 * _FINER**2),
            nn.PixelShuffle(_FINER),
            nn.Conv2d(4, 1, 5, padding=2, padding_mode="replicate"),
        )
        self.centre_pull = nn.Parameter(torch.ones(2))

    def forward(self, images: Tensor) -> Tensor:
        return self.head(self.features(images))[:, 0]

    def loss(self, sheets: Tensor) -> Tensor:
        logits = self(sheets[:, :3]).float()
        density, across, down = functional.adaptive_avg_pool2d(sheets[:, 3:], logits.shape[1:]).unbind(1)
        logits = logits - self.centre_pull[0] * across - self.centre_pull[1] * down
        wanted = functional.normalize(density.flatten(1), p=1)
        return functional.kl_div(logits.flatten(1).log_softmax(1), wanted, reduction="batchmean")

    def levels(self, logits: Tensor) -> Tensor:
        """The square root of the density over its peak."""
        return ((logits - logits.amax((1, 2), keepdim=True)) / 2).exp()


def label(work: Path, viewed: list[str], names: list[str]) -> None:
    """Fits on the `viewed` pictures, and labels the `names`."""
    images, viewer = Layer(work, "image"), Viewer()

    def sheets() -> list[Array]:
        return list(ThreadPoolExecutor().map(_sheet, images.all(viewed), Layer(work, "fixations").all(viewed)))

    teacher.tune(viewer, sheets, _EPOCHS, work / "attention-teacher.pt")
    teacher.label(viewer, images, Layer(work, "attention"), names)


def _sheet(image: Array, points: Array) -> Array:
    """RGB, the density of fixations, and the square of the way from the middle, across and down."""
    image = teacher.on_grid(image)
    width, height = size_of(image)
    counts = np.histogram2d(points[:, 1], points[:, 0], (height // 2, width // 2), [(0, 1), (0, 1)])[0]
    density = cv2.resize(cv2.GaussianBlur(counts.astype(np.float32), (0, 0), 2.4), (width, height))
    across, down = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in (width, height)))
    return np.dstack([image, *map(to_bytes, (density / density.max(), across, down))])
