"""The training loop that both networks share. Run again, it resumes from its checkpoint."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

STEPS_PER_CHECKPOINT, WARM_UP_STEPS = 200, 200
Batch = Sequence[Tensor]


@dataclass
class Batches(Dataset[Batch]):
    """A batch depends on its step alone, so a resumed run sees the same data."""

    make: Callable[[Generator], Batch]

    def __getitem__(self, step: int) -> Batch:
        return self.make(np.random.default_rng(step))


def fit(
    network: nn.Module,
    peak_rates: list[tuple[list[nn.Parameter], float]],
    batches: Batches,
    loss_of: Callable[[nn.Module, Batch], Tensor],
    steps: int,
    checkpoint: Path,
) -> None:
    """One core trains, and part of another makes the batches."""
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    network.to(memory_format=torch.channels_last)
    groups = [{"params": weights, "peak": peak} for weights, peak in peak_rates]
    optimiser, first = torch.optim.AdamW(groups, weight_decay=0.05, fused=True), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    compiled, losses, started = torch.compile(network.train()), [], time.perf_counter()
    loader = DataLoader(batches, batch_size=None, sampler=range(first, steps), num_workers=1, prefetch_factor=16)
    for step, batch in enumerate(loader, first + 1):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(step / WARM_UP_STEPS, 1 - (step - 1) / steps)
        with torch.autocast("cpu", torch.bfloat16):
            loss = loss_of(compiled, batch)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if step % STEPS_PER_CHECKPOINT == 0 or step == steps:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            print(f"step {step} loss {np.mean(losses):.4f} at {time.perf_counter() - started:.0f} s", flush=True)
            losses.clear()
