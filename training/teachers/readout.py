"""Fits a small network on stored features."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from training.data.store import Layer

from .features import grid_of

_BATCH = 16
HELD_OUT_EVERY = 20


def fitted(
    readout: nn.Module,
    work: Path,
    names: list[str],
    loss_of: Callable[[list[str], bool], Tensor],
    epochs: int,
    path: Path,
) -> nn.Module:
    """The readout, fitted or else read from `path`. `loss_of` takes a batch of names, and whether to mirror them."""
    if not path.exists():
        images, random = Layer(work, "image"), np.random.default_rng(0)
        grids = {name: grid_of(images[name]) for name in names}
        held_out = {name: grids.pop(name) for name in names[::HELD_OUT_EVERY]}
        rounds = [list(_batches(grids, random)) for _ in range(epochs)]
        optimiser = torch.optim.AdamW(readout.parameters(), weight_decay=0.1)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, sum(map(len, rounds)), pct_start=0.1)
        for epoch, batches in enumerate(rounds, 1):
            readout.train()
            for batch in batches:
                loss_of(batch, random.random() < 0.5).backward()
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            readout.eval()
            with torch.no_grad():
                total = sum(len(batch) * loss_of(batch, False).item() for batch in _batches(held_out, random))
            print(f"{path.stem}: epoch {epoch}, held-out loss {total / len(held_out):.4f}", flush=True)
        torch.save(readout.state_dict(), path)
    readout.load_state_dict(torch.load(path))
    return readout.eval()


def _batches(grids: dict[str, tuple[int, int]], random: np.random.Generator) -> Iterator[list[str]]:
    """Each batch is of one shape."""
    by_grid = defaultdict(list)
    for name in random.permutation(list(grids)).tolist():
        by_grid[grids[name]].append(name)
    batches = [names[first : first + _BATCH] for names in by_grid.values() for first in range(0, len(names), _BATCH)]
    return (batches[index] for index in random.permutation(len(batches)))
