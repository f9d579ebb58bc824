"""Muon (Jordan et al. 2024), which learns more from each example than AdamW. PyTorch's own takes no convolutions."""

import torch
from torch import Tensor

_MOMENTUM = 0.95
_ADAM_STEP = 0.2  # The usual size of AdamW's steps, so that both optimisers can share their rates (Liu et al. 2025).
_QUINTIC = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: list[dict], weight_decay: float) -> None:
        super().__init__(groups, {"lr": 0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - _MOMENTUM)
                direction = _orthogonalised(weight.grad.lerp(momentum, _MOMENTUM).flatten(1))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(
                    direction.reshape(weight.shape), alpha=group["lr"] * _ADAM_STEP * max(direction.shape) ** 0.5
                )


def _orthogonalised(matrix: Tensor) -> Tensor:
    """With all its singular values near 1, by Newton and Schulz's iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
