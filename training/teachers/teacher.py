"""What the teachers of attention and of people share: DINOv2, tuned under a small head, and then run on the store."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Dinov2Model

from training.data.store import Layer, packed
from training.device import DEVICE, mixed_precision
from vidsal_av.vision.arrays import Array, size_of

PATCH = 14
CHANNELS = 3 * 384
_MODEL = "facebook/dinov2-small"
_DEPTHS = (4, 8, 12)
_GRIDS = ((28, 16), (25, 19), (21, 21), (17, 26))  # Patches across and down. Few shapes make batches easy.
_BATCH = 32
_HELD_OUT_EVERY = 20
_PICTURES_AT_ONCE = 2000
_MOST_ZOOM = 1.5


class Teacher(nn.Module):
    """A sheet is a picture's RGB with its labels as further channels, so that all can be cropped together."""

    def __init__(self) -> None:
        super().__init__()
        self.dino = Dinov2Model.from_pretrained(_MODEL)
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1))
        self.register_buffer("std", torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1))

    def features(self, images: Tensor) -> Tensor:
        states = self.dino((images - self.mean) / self.std, output_hidden_states=True).hidden_states
        joined = torch.cat([functional.layer_norm(states[depth][:, 1:], [384]) for depth in _DEPTHS], dim=2)
        return joined.unflatten(1, [side // PATCH for side in images.shape[2:]]).permute(0, 3, 1, 2)

    def loss(self, sheets: Tensor) -> Tensor:
        raise NotImplementedError

    def levels(self, logits: Tensor) -> Tensor:
        """What is stored of its logits, from 0 to 1."""
        raise NotImplementedError


def on_grid(sheet: Array) -> Array:
    width, height = size_of(sheet)
    columns, rows = min(_GRIDS, key=lambda grid: abs(np.log(grid[0] / grid[1] * height / width)))
    return cv2.resize(sheet, (columns * PATCH, rows * PATCH))


def tune(teacher: Teacher, sheets_of: Callable[[], list[Array]], epochs: int, path: Path) -> None:
    """Fits the teacher, or reads it from `path`."""
    teacher.to(DEVICE)
    if not path.exists():
        sheets, random = sheets_of(), np.random.default_rng(0)
        held_out = sheets[::_HELD_OUT_EVERY]
        del sheets[::_HELD_OUT_EVERY]
        rounds = [list(_batches(sheets, random)) for _ in range(epochs)]
        head = [weight for name, weight in teacher.named_parameters() if not name.startswith("dino.")]
        groups = [{"params": teacher.dino.parameters()}, {"params": head}]
        optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [1.5e-5, 4e-3], sum(map(len, rounds)), pct_start=0.15)
        for epoch, batches in enumerate(rounds, 1):
            teacher.train()
            for batch in batches:
                varied = _varied(_as_tensor(sheets, batch))
                with mixed_precision():
                    loss = teacher.loss(varied)
                loss.backward()
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            print(f"{path.stem}: epoch {epoch}, held-out loss {_mean_loss(teacher, held_out):.4f}", flush=True)
        torch.save(teacher.state_dict(), path)
    teacher.load_state_dict(torch.load(path, DEVICE))
    teacher.eval()


@torch.inference_mode()
def label(teacher: Teacher, images: Layer, labels: Layer, names: list[str]) -> None:
    """From the mean of its logits for the picture and for its mirror image."""
    for some in batched(labels.lacking(names), _PICTURES_AT_ONCE, strict=False):
        with ThreadPoolExecutor() as threads:
            pictures, packing = list(threads.map(on_grid, images.all(some))), {}
            for batch in _batches(pictures, np.random.default_rng(0)):
                rgb = _as_tensor(pictures, batch)
                with mixed_precision():
                    plain, mirrored = teacher(torch.cat([rgb, rgb.flip(3)])).float().chunk(2)
                maps = (255 * teacher.levels((plain + mirrored.flip(2)) / 2)).round().byte().cpu().numpy()
                packing |= {some[index]: threads.submit(packed, each) for index, each in zip(batch, maps, strict=True)}
        for name, data in packing.items():
            labels[name] = data.result()
        labels.commit()


@torch.no_grad()
def _mean_loss(teacher: Teacher, sheets: list[Array]) -> float:
    batches = _batches(sheets, np.random.default_rng(0))
    with mixed_precision():
        return sum(len(each) * teacher.eval().loss(_as_tensor(sheets, each)).item() for each in batches) / len(sheets)


def _batches(sheets: list[Array], random: np.random.Generator) -> Iterator[tuple[int, ...]]:
    """The places of sheets that are of one shape."""
    by_shape = defaultdict(list)
    for index in random.permutation(len(sheets)):
        by_shape[sheets[index].shape].append(index)
    batches = [batch for places in by_shape.values() for batch in batched(places, _BATCH, strict=False)]
    return (batches[index] for index in random.permutation(len(batches)))


def _as_tensor(sheets: list[Array], places: tuple[int, ...]) -> Tensor:
    return torch.from_numpy(np.stack([sheets[index] for index in places])).to(DEVICE).permute(0, 3, 1, 2) / 255


def _varied(sheets: Tensor) -> Tensor:
    """Each is cropped, mirrored half the time, and given another exposure."""
    chance = torch.rand(6, len(sheets), device=DEVICE)
    share = _MOST_ZOOM ** -(chance[0] ** 2)
    matrices = torch.zeros(len(sheets), 2, 3, device=DEVICE)
    matrices[:, 0, 0] = torch.where(chance[1] < 0.5, share, -share)
    matrices[:, 1, 1] = share
    matrices[:, :, 2] = ((1 - share) * (2 * chance[2:4] - 1)).T
    grid = functional.affine_grid(matrices, list(sheets.shape), align_corners=False)
    sheets = functional.grid_sample(sheets, grid, padding_mode="border", align_corners=False)
    gain, gamma = (1 - 0.6 * chance[4] ** 3).view(-1, 1, 1, 1), (0.7 + 0.7 * chance[5]).view(-1, 1, 1, 1)
    return torch.cat([gain * sheets[:, :3] ** gamma, sheets[:, 3:]], dim=1)
