"""The training loop that all the networks share. Run again, it resumes from its checkpoint."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from .optimiser import Muon

_STEPS_PER_CHECKPOINT = 100
_WARM_UP_STEPS = 150
_COOLING_SHARE = 0.4  # Over this last share of the steps, the rate falls to nothing.
_AVERAGED_STEPS = 300
_WEIGHT_DECAY = 0.05
_LEAST_MATRIX_SIDE = 16
Batch = Sequence[Tensor]


@dataclass
class Batches:
    """A batch depends on its step alone, so a resumed run sees the same data."""

    make: Callable[[Generator], Batch]

    def __getitem__(self, step: int) -> Batch:
        return self.make(np.random.default_rng(step))


def fit(
    network: nn.Module,
    peak_rates: list[tuple[list[nn.Parameter], float]],
    batches: Batches,
    loss_of: Callable[[nn.Module, Batch], dict[str, Tensor]],
    steps: int,
    checkpoint: Path,
    compiled: bool = False,
) -> None:
    """Trains on one core on the sum of the losses, and leaves the network with the mean of its recent weights."""
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last)
    optimisers = _optimisers(peak_rates)
    averaged = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(1 - 1 / _AVERAGED_STEPS), use_buffers=True)
    parts, done = {"network": network, "averaged": averaged, **optimisers}, 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        done = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])
    running = torch.compile(network.train()) if compiled else network.train()
    history, started = defaultdict(list), time.process_time()
    for step in range(done + 1, steps + 1):
        losses = loss_of(running, batches[step])
        sum(losses.values()).backward()
        for optimiser in optimisers.values():
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(step / _WARM_UP_STEPS, 1, (1 - (step - 1) / steps) / _COOLING_SHARE)
            optimiser.step()
            optimiser.zero_grad()
        averaged.update_parameters(network)
        for name, loss in losses.items():
            history[name].append(loss.item())
        if step % _STEPS_PER_CHECKPOINT == 0 or step == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save({**state, "step": step}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            means = " ".join(f"{name} {np.mean(history.pop(name)):.4f}" for name in losses)
            print(f"{checkpoint.stem}: step {step} {means} after {time.process_time() - started:.0f} s", flush=True)
    network.load_state_dict(averaged.module.state_dict())


def _optimisers(peak_rates: list[tuple[list[nn.Parameter], float]]) -> dict[str, torch.optim.Optimizer]:
    def groups(of_matrices: bool) -> list[dict]:
        return [
            {
                "params": [each for each in weights if each.requires_grad and _is_matrix(each) == of_matrices],
                "peak": peak,
            }
            for weights, peak in peak_rates
        ]

    return {
        "muon": Muon(groups(True), _WEIGHT_DECAY),
        "adam": torch.optim.AdamW(groups(False), weight_decay=0, fused=True),
    }


def _is_matrix(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.flatten(1).shape) >= _LEAST_MATRIX_SIDE
