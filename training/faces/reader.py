"""The face reader: given a small gray crop, it says whether that holds a face, where, and with what expression."""

from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from training.export import exported, one_by_one
from training.loop import Batch, Batches, fit
from training.network import layer
from training.quantise import quantise
from vidsal_av.models.faces import FACE, SIDE
from vidsal_av.vision.arrays import Array

from . import crops
from .examples import PAIRS, Examples

_FIRST_STEPS = 600  # In these, all crops are drawn alike.
_SECOND_STEPS = 2500  # In these, the hard ones are drawn more often.
_PEAK_RATE = 3e-3
_EASIEST_WEIGHT = 0.04
_HARDEST_WEIGHT = 0.3  # No more, since some of the hardest are wrongly labelled.
_MEASURED_WEIGHT = 0.1  # A photo whose expression is known is worth so much more.
# Each measure of expression is learnt as (value - middle) / spread. The columns are the middle, spread and weight.
_EXPRESSION = torch.tensor(
    [
        (0.07, 0.06, 0.6),  # The gap between the lips.
        (0.58, 0.08, 0.2),  # The mouth's width.
        (0.27, 0.07, 0.3),  # The height of both lips.
        (0.83, 0.07, 0.2),  # From nose to chin.
        (0.27, 0.12, 0.35),  # The eyes' height.
        (0.00, 0.70, 0.4),  # The turn.
    ]
)
_MIDDLES, _SPREADS, _WEIGHTS = _EXPRESSION.T
_FACE_WEIGHT = 2.5
_CHANGE_WEIGHT = 1.5


class FaceReader(nn.Module):
    """Gives the logit of a face, its offset and the log of its width and height in `FACE`s, and its expression."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(
            *(layer(1, 16, 5, 2), layer(16, 32, 3, 2), layer(32, 32), layer(32, 64, 3, 2), layer(64, 64)),
            *(layer(64, 96, 3, 2), nn.Flatten(), nn.Linear(96 * (SIDE // 16) ** 2, 128), nn.ReLU()),
        )
        self.head = nn.Linear(128, 5 + len(_EXPRESSION))

    def forward(self, gray: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        margin = (SIDE - FACE) // 2
        middle = gray[..., margin:-margin, margin:-margin]
        level = middle.mean((2, 3), keepdim=True)
        contrast = (middle - level).abs().mean((2, 3), keepdim=True) + 0.01
        found = self.head(self.features(((gray - level) / contrast).clamp(-5, 5)))
        return found[:, 0], found[:, 1:5], found[:, 5:] * _SPREADS + _MIDDLES


def train(work: Path, output: Path) -> None:
    """Writes faces.onnx into `output`, from the crops that `negatives` and `teachers.mesh` have stored."""
    torch.manual_seed(0)
    network, examples = FaceReader(), Examples(work)
    rates, batches = [(list(network.parameters()), _PEAK_RATE)], Batches(examples.batch)
    fit(network, rates, batches, _losses, _FIRST_STEPS, work / "faces/first.pt")
    photos, others = (_face_chances(network, examples.stored[kind][0]) for kind in ("photos", "negatives"))
    for kind, errors in (("photos", 1 - photos), ("negatives", others)):
        examples.weights[kind] = _EASIEST_WEIGHT + errors.clip(0, _HARDEST_WEIGHT)
    examples.weights["photos"] += _MEASURED_WEIGHT * np.isfinite(examples.stored["photos"][1][:, -1])
    fit(network, rates, batches, _losses, _SECOND_STEPS, work / "faces/second.pt")
    inputs = {"gray": batches[0][0]}
    model = exported(network, inputs, {name: {0: "faces"} for name in ("gray", "logit", "box", "expression")})
    # Only the inner layers are quantised, which keeps small movements of the lips.
    quantise(model, one_by_one(inputs), r"features\.[078]/|head|^/[A-Z]", output / "faces.onnx")


def _losses(network: nn.Module, batch: Batch) -> dict[str, Tensor]:
    (logits, places, expressions), targets = network(batch[0]), batch[1]
    is_face = targets[:, 0].isfinite().float()
    errors = (expressions - targets[:, 4:]) / _SPREADS
    return {
        "face": _FACE_WEIGHT * functional.binary_cross_entropy_with_logits(logits, is_face),
        "place": _mean_known(places - targets[:, :4]).sum(),
        "expression": _mean_known(errors) @ _WEIGHTS,
        # Speech shows in how lips change, whatever their shape at rest.
        "change": _CHANGE_WEIGHT * _mean_known(errors[:PAIRS, :4] - errors[PAIRS : 2 * PAIRS, :4]) @ _WEIGHTS[:4],
    }


def _mean_known(errors: Tensor) -> Tensor:
    return errors.nan_to_num().abs().sum(dim=0) / errors.isfinite().sum(dim=0).clamp(min=1)


@torch.no_grad()
def _face_chances(network: FaceReader, stored: Array) -> Array:
    margin = round((crops.SIDE - SIDE * crops.FACE / FACE) / 2)
    views = np.array([cv2.resize(each[margin:-margin, margin:-margin], (SIDE, SIDE)) for each in stored])
    logits = [network.eval()(part[:, None] / 255)[0] for part in torch.from_numpy(views).split(64)]
    return torch.cat(logits).sigmoid().numpy()
