"""Train the objectness network on labelled stills and export it. Run it again to resume."""

import argparse
import time
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from export import export
from network import Objectness
from scenes import Stills, scene
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

BATCH = 16
STEPS_PER_CHECKPOINT = 200


@dataclass
class Batches(Dataset[tuple[Tensor, Tensor, Tensor]]):
    """A batch depends on the seed and step alone, so a resumed run sees the same data."""

    stills: Stills
    seed: int
    steps: int

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor, Tensor]:
        epoch, place = divmod(step, len(self.stills) // BATCH)
        order = np.random.default_rng([self.seed, 0, epoch]).permutation(len(self.stills))
        random = np.random.default_rng([self.seed, 1, step])
        crowded = step >= self.steps / 2  # Plain scenes come first, while the decoder learns outlines.
        scenes = [scene(self.stills, index, random, crowded) for index in order[place * BATCH :][:BATCH]]
        images, speeds, labels = (torch.from_numpy(np.stack(part)) for part in zip(*scenes, strict=True))
        return images, speeds[:, None], labels


def loss_of(fine: Tensor, coarse: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy keeps maps calibrated; overlap makes a small subject count as much as a large one."""
    subject, truth = fine[:, 0].sigmoid(), labels[:, 0]
    overlap = (torch.minimum(subject, truth).sum((1, 2)) + 10) / (torch.maximum(subject, truth).sum((1, 2)) + 10)
    entropy = functional.binary_cross_entropy_with_logits
    return 2 * entropy(fine, labels) + entropy(coarse, functional.avg_pool2d(labels, 8)) + 1 - overlap.mean()


def train(stills: Stills, checkpoint: Path, steps: int, seed: int) -> Objectness:
    torch.manual_seed(seed)
    network = Objectness().to(memory_format=torch.channels_last)
    pretrained = set(network.pretrained.parameters())
    new = [weight for weight in network.parameters() if weight.requires_grad and weight not in pretrained]
    groups = [{"params": list(network.pretrained.parameters()), "peak": 4e-4}, {"params": new, "peak": 2e-3}]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.05, fused=True)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        first = saved["step"]
    compiled, losses, started = torch.compile(network.train()), [], time.perf_counter()
    batches = DataLoader(Batches(stills, seed, steps), batch_size=None, sampler=range(first, steps), num_workers=1)
    for step, (images, speeds, labels) in enumerate(batches, first):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min((step + 1) / 200, 1 - step / steps)
        loss = loss_of(*compiled(images.permute(0, 3, 1, 2) / 255, speeds), labels)
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        losses.append(loss.item())
        if (step + 1) % STEPS_PER_CHECKPOINT == 0 or step + 1 == steps:
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step + 1}
            torch.save(state, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            print(f"step {step + 1} loss {np.mean(losses):.4f} at {time.perf_counter() - started:.0f} s", flush=True)
            losses.clear()
    return network.eval()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stills", type=Path, help="a folder of zip files with images/NAME.webp and masks/NAME.png")
    parser.add_argument("-o", "--output", type=Path, default=Path("vidsal_av/models/objectness.onnx"))
    parser.add_argument("--checkpoint", type=Path, default=Path("objectness.pt"))
    parser.add_argument("--steps", type=int, default=31000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    export(train(Stills(options.stills), options.checkpoint, options.steps, options.seed), options.output)


if __name__ == "__main__":
    main()
