"""DINOv2's features of each picture. Two teachers read them, so they are worked out once and stored."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import Dinov2Model

from training.data.store import Layer
from vidsal_av.vision.arrays import Array, Size, size_of

PATCH = 14
CHANNELS = 3 * 384
_MODEL = "facebook/dinov2-small"
_DEPTHS = (4, 8, 12)
_GRIDS = ((23, 13), (20, 15), (17, 17), (14, 21))  # Patches across and down. Few shapes make batches easy.
_LEVELS = 24  # To a standard deviation, as the features are stored in 8 bits.


def grid_of(image: Array) -> Size:
    width, height = size_of(image)
    return min(_GRIDS, key=lambda grid: abs(np.log(grid[0] / grid[1] * height / width)))


def on_grid(array: Array, grid: Size, cell: int) -> Array:
    """The array with that many pixels to a patch."""
    size = grid[0] * cell, grid[1] * cell
    return cv2.resize(array, size, interpolation=cv2.INTER_AREA if size[0] < array.shape[1] else cv2.INTER_CUBIC)


def as_tensor(stored: list[Array]) -> Tensor:
    """A batch of stored features, as (pictures, channels, rows, columns)."""
    return torch.from_numpy(np.stack(stored)).permute(0, 3, 1, 2) / _LEVELS


@torch.inference_mode()
def extract(work: Path, names: list[str]) -> None:
    images, features = Layer(work, "image"), Layer(work, "features")
    # Integer arithmetic is half again as fast, and the teachers are fitted on what it gives.
    eight_bits = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
    model = torch.ao.quantization.quantize_dynamic(Dinov2Model.from_pretrained(_MODEL).eval(), eight_bits)
    for name in features.missing(names):
        image = images[name]
        columns, rows = grid = grid_of(image)
        normal = (on_grid(image, grid, PATCH) / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
        states = model(torch.from_numpy(normal).float().permute(2, 0, 1)[None], output_hidden_states=True).hidden_states
        joined = torch.cat([functional.layer_norm(states[depth][0, 1:], [384]) for depth in _DEPTHS], dim=1)
        features[name] = (joined * _LEVELS).round().clamp(-127, 127).to(torch.int8).view(rows, columns, -1).numpy()
