"""Trains the objectness network: the subject, overlaid text, and where faces may be."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from vidsal_av.vision.arrays import Array, pixel_grid, resize

from .datasets import Clip, FacePhotos, Stills
from .export import blend, exported, one_by_one, restore
from .loop import Batch, Batches, fit
from .network import Objectness
from .pictures import HALF, HEIGHT, WIDTH
from .quantise import quantise
from .scenes import clip_scene, crowd_scene, face_scene, finished, object_scene, people_scene

OBJECTS, CROWDS, CLIPS, PEOPLE, FACES = 5, 2, 4, 3, 2  # Scenes of each kind in a batch.
CELL = 8
SMALLEST_FACE = 4.5  # Pixels. Smaller ones are neither faces nor mistakes.
START_SHARE = 0.4  # A mean of the weights before and after a run scores better than either.
TALKING_SHARE = 0.08  # Of the scenes of people, those that are frames of talking clips.


class Material:
    def __init__(self, data: Path, labelled_people: Path, talking_clips: list[str]) -> None:
        self._objects = Stills(data.glob("stills/*.zip"))
        self._people = [Stills([data / "people/portraits.zip"]), Stills([labelled_people])]
        self._clips = [Clip(video.parent) for video in sorted(data.glob("video/train/*/video.mp4"))]
        self._talking = [Clip(data / "people/presenters" / name) for name in talking_clips]
        self._faces = FacePhotos(data / "people/faces.zip")

    def batch(self, random: Generator) -> Batch:
        scenes = [object_scene(self._objects, random) for _ in range(OBJECTS)]
        scenes += [crowd_scene(self._faces, self._objects, self._people[1], random) for _ in range(CROWDS)]
        scenes += [clip_scene(self._clips[index], random) for index in random.integers(len(self._clips), size=CLIPS)]
        for _ in range(PEOPLE):
            if self._talking and random.random() < TALKING_SHARE:
                scenes.append(clip_scene(self._talking[random.integers(len(self._talking))], random))
            else:
                scenes.append(people_scene(self._people[random.integers(2)], self._objects, random))
        scenes += [face_scene(self._faces, random) for _ in range(FACES)]
        scenes = [finished(scene, random) for scene in scenes]
        parts = (
            [scene.image for scene in scenes],
            [scene.speed[None] for scene in scenes],
            [scene.prior[None] for scene in scenes],
            [(resize(scene.subject, HALF), resize(scene.text, HALF)) for scene in scenes[:-FACES]],
            [_face_targets(scene.faces) for scene in scenes[-FACES:]],
        )
        return [torch.from_numpy(np.array(part)) for part in parts]


def _face_targets(faces: Array) -> Array:
    """For each cell: how near a face's centre is, the way there, the log of its size, and whether the cell counts."""
    centres = pixel_grid((WIDTH // CELL, HEIGHT // CELL)) + 0.5
    targets = np.zeros((5, *centres.shape[:2]), np.float32)
    targets[4] = 1
    for x, y, size in faces / CELL:
        way = (x, y) - centres
        squared = (way**2).sum(axis=2)
        if size * CELL < SMALLEST_FACE:
            targets[4, squared < 1] = 0
        elif squared.min() <= 0.5:
            nearness = np.exp((squared.min() - squared) / (2 * (0.4 + size / 8) ** 2))
            nearer = nearness > targets[0]
            targets[:3, nearer] = nearness[nearer], *way[nearer].T
            targets[3, nearer] = np.log(size)
    return targets


def _map_loss(fine: Tensor, coarse: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy keeps maps calibrated; overlap makes a small subject count as much as a large one."""
    entropy = functional.binary_cross_entropy_with_logits
    calibration = 2 * entropy(fine, labels) + entropy(coarse, functional.avg_pool2d(labels, 8))
    subject, text = fine.sigmoid().unbind(1)
    # Most scenes have no text, so its overlap is taken over the whole batch.
    missed_text = 1 - _overlap(text.flatten(), labels[:, 1].flatten())
    return calibration + 1 - _overlap(subject.flatten(1), labels[:, 0].flatten(1)).mean() + 0.1 * missed_text


def _overlap(found: Tensor, truth: Tensor) -> Tensor:
    return (torch.minimum(found, truth).sum(-1) + 10) / (torch.maximum(found, truth).sum(-1) + 10)


def _face_loss(found: Tensor, targets: Tensor) -> Tensor:
    """CenterNet's (Zhou et al. 2019): a focal loss that forgives near misses, and an L1 loss on place and size."""
    logit, nearness, counts = found[:, 0], targets[:, 0], targets[:, 4]
    centre = nearness == 1
    missed = -functional.logsigmoid(logit) * logit.neg().sigmoid() ** 2
    false = -functional.logsigmoid(-logit) * logit.sigmoid() ** 2 * (1 - nearness) ** 4 * counts
    error = (found[:, 1:] - targets[:, 1:4]).abs()
    misplaced = error[:, :2].sum(dim=1) / targets[:, 3].exp().clamp(min=1) + error[:, 2]
    near = nearness * (nearness > 0.4)
    return torch.where(centre, missed, false).sum() / (centre.sum() + 2) + (misplaced * near).sum() / (near.sum() + 1)


def _inputs(batch: Batch) -> Batch:
    return batch[0].permute(0, 3, 1, 2) / 255, batch[1], batch[2]


def _loss(network: nn.Module, batch: Batch) -> Tensor:
    fine, coarse, faces = (output.float() for output in network(*_inputs(batch)))
    return _map_loss(fine[:-FACES], coarse[:-FACES], batch[3]) + 0.08 * _face_loss(faces[-FACES:], batch[4])


class _Shipped(nn.Module):
    def __init__(self, network: Objectness) -> None:
        super().__init__()
        self.network = network

    def forward(self, image: Tensor, motion: Tensor, prior: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        maps, _, faces = self.network(image, motion, prior)
        return maps[:, :1].sigmoid(), maps[:, 1:].sigmoid(), faces


def save(network: Objectness, material: Material, start: Path | None, path: Path) -> None:
    shrinks = {"image": 1, "motion": 1, "prior": 1, "saliency": 2, "text": 2, "faces": CELL}
    axes = {name: {2: f"height/{shrink}", 3: f"width/{shrink}"} for name, shrink in shrinks.items()}
    inputs = dict(zip(("image", "motion", "prior"), _typical_inputs(material), strict=True))
    model = exported(_Shipped(network), inputs, axes)
    if start:
        blend(model, start, START_SHARE)
    # The first layers are faster in floating point, and the last ones give smoother maps.
    quantise(model, one_by_one(inputs), r"/(to2|to4|motion\.0|prior|fine|faces)/", path)


def _typical_inputs(material: Material) -> Batch:
    batches = (Batches(material.batch)[step] for step in range(8))
    return _inputs([torch.cat(parts) for parts in zip(*batches, strict=True)])


def train(material: Material, steps: int, checkpoint: Path, start: Path | None) -> Objectness:
    """From ImageNet's features, or on from the exported network `start`."""
    torch.manual_seed(0)
    network, batches = Objectness(), Batches(material.batch)
    if start:
        restore(network, start, _typical_inputs(material))
    pretrained = set(network.pretrained.parameters())
    new = [weight for weight in network.parameters() if weight.requires_grad and weight not in pretrained]
    fit(network, [(list(network.pretrained.parameters()), 3e-4), (new, 1.5e-3)], batches, _loss, steps, checkpoint)
    return network
