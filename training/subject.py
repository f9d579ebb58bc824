"""Trains the objectness network, and exports it."""

from pathlib import Path

import torch
from torch import Tensor, nn

from .export import exported, one_by_one
from .loop import Batches, fit
from .losses import CELL, Examples, losses
from .material import Material
from .network import Objectness
from .quantise import quantise

STEPS = 12000
_INPUTS = ("image", "motion", "prior", "pick")
_OUTPUT_SHRINKS = {"saliency": 2, "text": 2, "faces": CELL, "layout": CELL, "attention": 4}


def train(material: Material, checkpoint: Path) -> Objectness:
    """From ImageNet's features."""
    torch.manual_seed(0)
    network = Objectness()
    pretrained = list(network.pretrained.parameters())
    new = [weight for weight in network.parameters() if all(weight is not each for each in pretrained)]
    fit(
        network, [(pretrained, 4e-4), (new, 1.5e-3)], Batches(material.batch), _losses, STEPS, checkpoint, compiled=True
    )
    return network


def _losses(network: nn.Module, examples: Examples) -> dict[str, Tensor]:
    return losses(network(*examples.inputs), examples)


class _Shipped(nn.Module):
    def __init__(self, network: Objectness) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor, motion: Tensor, prior: Tensor, pick: Tensor) -> tuple[Tensor, ...]:
        found = self.network(image, motion, prior, pick)
        return (
            found.maps[:, :1].sigmoid(),
            found.maps[:, 1:].sigmoid(),
            found.faces,
            found.layout.sigmoid(),
            found.attention,
        )


def save(network: Objectness, material: Material, path: Path) -> None:
    shrinks = dict.fromkeys(_INPUTS, 1) | _OUTPUT_SHRINKS
    axes = {name: {2: f"height/{shrink}", 3: f"width/{shrink}"} for name, shrink in shrinks.items()}
    typical = zip(*(Batches(material.batch)[step].inputs for step in range(8)), strict=True)
    inputs = dict(zip(_INPUTS, map(torch.cat, typical), strict=True))
    # The first layers are faster in floating point, and the last ones give smoother maps.
    quantise(
        exported(_Shipped(network), inputs, axes),
        one_by_one(inputs),
        r"/(to2|to4|motion\.0|prior|pick|fine|finds)/",
        path,
    )
