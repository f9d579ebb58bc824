"""The teacher of people: a decoder of DINOv2's features and MediaPipe's opinion, fitted to published masks."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.data.store import Layer
from training.network import double, layer
from vidsal_av.vision.arrays import Array, size_of, to_bytes

from .features import CHANNELS, as_tensor, grid_of, on_grid
from .readout import fitted

_FINER = 8  # Pixels of the mask to a patch.
_EPOCHS = 6


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.meaning = nn.Sequential(nn.Dropout2d(0.1), layer(CHANNELS, 96, 1), layer(96, 4 * 24), nn.PixelShuffle(2))
        self.detail1, self.detail2, self.detail4 = layer(4, 8), layer(8, 16, 4, 2), layer(16, 24, 4, 2)
        self.at4, self.at2, self.at1 = layer(24, 16), layer(16, 8), nn.Conv2d(8, 1, 3, padding=1)

    def forward(self, features: Tensor, picture: Tensor) -> Tensor:
        """`picture` is RGB and MediaPipe's opinion. The result is logits, at its size."""
        by1 = self.detail1(picture)
        by2 = self.detail2(by1)
        up = self.at4(self.meaning(features) + self.detail4(by2))
        return self.at1(double(self.at2(double(up) + by2)) + by1)[:, 0]


def label(work: Path, masked: list[str], names: list[str]) -> None:
    """Fits on the `masked` pictures, and gives the others the chance that each pixel is of a person."""
    images, features, selfies, people = (Layer(work, each) for each in ("image", "features", "selfie", "people"))
    decoder = Decoder().to(memory_format=torch.channels_last)

    def logits_of(batch: list[str], mirrored: bool) -> Tensor:
        grid = grid_of(images[batch[0]])
        pictures = [np.dstack([on_grid(each[name], grid, _FINER) for each in (images, selfies)]) for name in batch]
        inputs = (
            as_tensor([features[name] for name in batch]),
            torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 128 - 1,
        )
        return decoder(*(each.flip(3) for each in inputs)).flip(2) if mirrored else decoder(*inputs)

    def loss_of(batch: list[str], mirrored: bool) -> Tensor:
        logits, grid = logits_of(batch, mirrored), grid_of(images[batch[0]])
        wanted = torch.from_numpy(np.stack([on_grid(people[name], grid, _FINER) for name in batch])) / 255
        return functional.binary_cross_entropy_with_logits(logits, wanted)

    fitted(decoder, work, masked, loss_of, _EPOCHS, work / "people-teacher.pt")

    @torch.inference_mode()
    def chances(name: str) -> Array:
        logits = cv2.resize(logits_of([name], False)[0].numpy(), size_of(images[name]), interpolation=cv2.INTER_CUBIC)
        return to_bytes(torch.from_numpy(logits).sigmoid().numpy())

    people.fill(names, chances)
