"""The teacher of attention: a readout of DINOv2's features, fitted to where viewers looked in stills."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from training.data.store import Layer
from training.network import layer
from vidsal_av.vision.arrays import Array, Size, to_bytes

from .features import CHANNELS, as_tensor
from .readout import fitted

_FINER = 3  # Cells of the map to a patch.
_EPOCHS = 8


class Readout(nn.Module):
    """Gives the log of the density of fixations, up to a constant."""

    def __init__(self) -> None:
        super().__init__()
        self.content = nn.Sequential(
            *(
                nn.Dropout2d(0.2),
                layer(CHANNELS, 64, 1),
                layer(64, 48),
                layer(48, 4 * _FINER**2),
                nn.PixelShuffle(_FINER),
            ),
            nn.Conv2d(4, 1, 5, padding=2, padding_mode="replicate"),
        )
        self.centre_pull = nn.Parameter(torch.ones(2))

    def forward(self, features: Tensor) -> Tensor:
        """With viewers' habit of looking at the middle. `content` leaves that out, so that labels may be cropped."""
        logits = self.content(features)[:, 0]
        down, across = (torch.linspace(-1, 1, side) ** 2 for side in logits.shape[1:])
        return logits - self.centre_pull[0] * across - self.centre_pull[1] * down[:, None]


def label(work: Path, viewed: list[str], names: list[str]) -> None:
    """Fits on the `viewed` pictures. A label is the square root of the density over its peak."""
    features, fixations, readout = Layer(work, "features"), Layer(work, "fixations"), Readout()

    def loss_of(batch: list[str], mirrored: bool) -> Tensor:
        inputs = as_tensor([features[name] for name in batch])
        logits = readout(inputs.flip(3)).flip(2) if mirrored else readout(inputs)
        wanted = np.stack([_density(fixations[name], (logits.shape[2], logits.shape[1])) for name in batch])
        return nn.functional.kl_div(
            logits.flatten(1).log_softmax(1), torch.from_numpy(wanted).flatten(1), reduction="batchmean"
        )

    fitted(readout, work, viewed, loss_of, _EPOCHS, work / "attention-teacher.pt")

    @torch.inference_mode()
    def attention(name: str) -> Array:
        inputs = as_tensor([features[name]])
        logits = (readout.content(inputs) + readout.content(inputs.flip(3)).flip(3))[0, 0] / 2
        return to_bytes(((logits - logits.max()) / 2).exp().numpy())

    Layer(work, "attention").fill(names, attention)


def _density(points: Array, size: Size) -> Array:
    counts = np.histogram2d(points[:, 1], points[:, 0], size[::-1], [(0, 1), (0, 1)])[0].astype(np.float32)
    density = cv2.GaussianBlur(counts, (0, 0), 0.8)
    return density / density.sum()
