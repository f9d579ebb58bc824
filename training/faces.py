"""Trains the face reader: given a small gray cutting, whether it holds a face, where, and its expression."""

from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from vidsal_av.vision.arrays import Array

from .export import exported, one_by_one
from .loop import Batch, Batches, fit
from .network import layer
from .quantise import quantise
from .scenes.pictures import framing

SIDE, FACE = 80, 48  # Pixels of the input, and of a face that fills it as it should.
_STORED_SIDE, _STORED_FACE = 128, 56
COUNTS = {"photos": 48, "frames": 24, "others": 32}  # In a batch.
# Lip gap, mouth width, eye opening and turn are learnt as (value - middle) / spread.
_MIDDLES, _SPREADS = torch.tensor([0.08, 0.58, 0.27, 0]), torch.tensor([0.08, 0.12, 0.12, 0.7])


class FaceReader(nn.Module):
    """Gives the logit of a face, its offset and the log of its width and height in `FACE`s, and its expression."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            *(layer(1, 16, 5, 2), layer(16, 32, 3, 2), layer(32, 32), layer(32, 64, 3, 2), layer(64, 64)),
            *(layer(64, 96, 3, 2), layer(96, 64), nn.Flatten(), nn.Linear(64 * 5 * 5, 160), nn.ReLU()),
        )
        self.head = nn.Linear(160, 9)

    def forward(self, gray: Tensor) -> Tensor:
        middle = gray[..., 16:-16, 16:-16]
        level = middle.mean((2, 3), keepdim=True)
        contrast = (middle - level).abs().mean((2, 3), keepdim=True) + 0.015
        return self.head(self.features(((gray - level) / contrast).clamp(-5, 5)))


class Cuttings:
    """What training/teachers/faces.py wrote."""

    def __init__(self, path: Path) -> None:
        self._arrays = dict(np.load(path))
        self._arrays["others_labels"] = np.full((len(self._arrays["others"]), 5), np.nan)

    def batch(self, random: Generator) -> Batch:
        examples = [
            _example(self._arrays[kind][index], self._arrays[f"{kind}_labels"][index], random)
            for kind, count in COUNTS.items()
            for index in random.integers(len(self._arrays[kind]), size=count)
        ]
        return [torch.from_numpy(np.array(part, np.float32)) for part in zip(*examples, strict=True)]


def _example(stored: Array, labels: Array, random: Generator) -> tuple[Array, Array]:
    """A view as a tracker gets it, or as loose as a first proposal is. Labels that are not known are NaN."""
    looseness = 1 if random.random() < 0.5 else 0.35
    zoom = np.exp(random.normal(0, 0.18 * looseness))
    centre = _STORED_SIDE / 2 + random.normal(0, 0.13 * looseness, 2) * _STORED_FACE
    matrix = framing(random, centre, zoom * FACE / _STORED_FACE, (SIDE, SIDE), tilt_degrees=9)
    view = _spoilt(cv2.warpAffine(stored, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE), random)
    shape, *expression, turn = labels
    offset = (matrix @ (_STORED_SIDE / 2, _STORED_SIDE / 2, 1) - SIDE / 2) / FACE
    sides = np.linalg.norm(matrix[:, :2], axis=0) * _STORED_FACE / FACE * np.array([shape**0.5, shape**-0.5])
    mirrored = np.sign(np.linalg.det(matrix[:, :2]))
    return view[None] / 255, np.array([*offset + 0 * shape, *np.log(sides), *expression, mirrored * turn])


def _spoilt(view: Array, random: Generator) -> Array:
    if random.random() < 0.15:  # A microphone or a hand.
        centre, axes = random.uniform((10, 55), (70, 85)), random.uniform(8, 30, 2)
        cv2.ellipse(view, (tuple(centre), tuple(axes), random.uniform(0, 180)), int(random.integers(200)), -1)
    if random.random() < 0.25:
        side = int(random.integers(28, 64))
        view = cv2.resize(cv2.resize(view, (side, side), interpolation=cv2.INTER_AREA), (SIDE, SIDE))
    light = cv2.resize(random.normal(1, 0.12, (2, 2)).astype(np.float32), (SIDE, SIDE)) * random.triangular(0.2, 1, 1.2)
    view = 255 * (view / np.float32(255)) ** np.float32(np.exp(random.normal(0, 0.25))) * light
    return (view + random.uniform(0, 2) * random.standard_normal(view.shape, np.float32)).clip(0, 255).round()


def _loss(network: nn.Module, batch: Batch) -> dict[str, Tensor]:
    found, labels = network(batch[0]).float(), batch[1]
    is_face, wanted = (
        labels[:, 0].isfinite().float(),
        torch.cat([labels[:, :4], (labels[:, 4:] - _MIDDLES) / _SPREADS], 1),
    )
    errors = functional.smooth_l1_loss(found[:, 1:], wanted.nan_to_num(), reduction="none", beta=0.03)
    errors = (errors * wanted.isfinite()).sum(dim=0) / wanted.isfinite().sum(dim=0).clamp(min=1)
    weights = torch.tensor([1, 1, 0.7, 0.7, 1.2, 0.3, 0.5, 0.5])  # The lips tell who speaks.
    return {
        "face": functional.binary_cross_entropy_with_logits(found[:, 0], is_face),
        "shape": (weights * errors).sum(),
    }


class _Shipped(nn.Module):
    def __init__(self, network: FaceReader) -> None:
        super().__init__()
        self.network = network

    def forward(self, gray: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        found = self.network(gray)
        return found[:, 0], found[:, 1:5], found[:, 5:] * _SPREADS + _MIDDLES


def save(network: FaceReader, cuttings: Cuttings, path: Path) -> None:
    axes = {name: {0: "faces"} for name in ("gray", "logit", "box", "expression")}
    inputs = {"gray": Batches(cuttings.batch)[0][0]}
    model = exported(_Shipped(network), inputs, axes)
    quantise(model, one_by_one(inputs), r"features\.[08]/|head|^/(network/)?[A-Z]", path)  # Only its inner layers.


def train(cuttings: Cuttings, steps: int, checkpoint: Path) -> FaceReader:
    torch.manual_seed(0)
    network = FaceReader()
    fit(network, [(list(network.parameters()), 3e-3)], Batches(cuttings.batch), _loss, steps, checkpoint)
    return network
