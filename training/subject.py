"""Trains the objectness network, and exports it."""

from pathlib import Path

import torch
from torch import Tensor, nn

from .device import mixed_precision
from .export import exported, one_by_one
from .loop import Batches, fit
from .losses import CELL, Examples, losses
from .material import Material
from .network import Logits, Objectness
from .quantise import quantise

STEPS = 16000
_INPUTS = ("image", "motion", "prior", "pick")
_OUTPUT_SHRINKS = {"saliency": 2, "text": 2, "faces": CELL, "layout": CELL, "attention": 4}


def train(material: Material, checkpoint: Path) -> Objectness:
    """From ImageNet's features."""
    torch.manual_seed(0)
    network = Objectness()
    pretrained = network.pretrained_weights()
    new = [weight for weight in network.parameters() if all(weight is not each for each in pretrained)]
    fit(network, [(pretrained, 5e-4), (new, 2e-3)], Batches(material.batch), _losses, STEPS, checkpoint)
    return network


def _losses(network: nn.Module, examples: Examples) -> dict[str, Tensor]:
    examples = examples.as_floats()
    with mixed_precision():
        found = network(*examples.inputs)
    return losses(Logits(*(each.float() for each in found)), examples)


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
    typical = Batches(material.batch)[0].as_floats().inputs
    mixed = torch.randperm(len(typical[0]), generator=torch.Generator().manual_seed(0))
    inputs = {name: batch[mixed] for name, batch in zip(_INPUTS, typical, strict=True)}
    # The first layers are faster in floating point, and the last ones give smoother maps.
    quantise(
        exported(_Shipped(network), inputs, axes),
        one_by_one(inputs),
        r"/(to2|to4|motion\.0|prior|pick|fine|finds)/",
        path,
    )
