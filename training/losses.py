"""What the objectness network is taught by each scene."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from vidsal_av.vision.arrays import Array, pixel_grid

from .network import Logits
from .scenes.pictures import HEIGHT, NOTHING, WIDTH
from .scenes.scene import Scene
from .teachers.motion import MotionPull

CELL = 8
_SMALLEST_FACE = 4.5  # Pixels. Smaller ones are neither faces nor mistakes, and nor are those that are not sure.
_SURE_FACE = 0.75


class Examples(NamedTuple):
    """Scenes as tensors: the network's inputs, and then what it should give."""

    image: Tensor
    motion: Tensor
    prior: Tensor
    pick: Tensor
    maps: Tensor
    maps_known: Tensor
    faces: Tensor
    layout: Tensor
    attention: Tensor
    attention_known: Tensor

    @classmethod
    def of(cls, scenes: list[Scene], pull: MotionPull) -> Examples:
        columns = zip(*(_example(scene, pull) for scene in scenes), strict=True)
        image, *others = (torch.from_numpy(np.array(column)) for column in columns)
        return cls(image.permute(0, 3, 1, 2) / 255, *others)

    @property
    def inputs(self) -> tuple[Tensor, ...]:
        return self.image, self.motion, self.prior, self.pick


def _example(scene: Scene, pull: MotionPull) -> tuple[Array, ...]:
    is_viewed = scene.attention is not None
    return (
        *(scene.image, scene.speed[None], scene.prior[None], scene.pick[None]),
        _shrunk(2, scene.subject, scene.text),
        _shrunk(2, scene.subject_known, scene.text_known),
        _face_targets(scene.faces, _shrunk(CELL, scene.faces_known)[0] > 0.9),
        _shrunk(CELL, scene.caption, scene.inset, scene.screen),
        pull.applied(*_shrunk(4, scene.attention if is_viewed else NOTHING, scene.speed)),
        _shrunk(4, scene.faces_known * is_viewed)[0] > 0.9,
    )


def _shrunk(factor: int, *maps: Array) -> Array:
    size = WIDTH // factor, HEIGHT // factor
    return np.array([cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in maps], np.float32)


def _face_targets(faces: Array, known: Array) -> Array:
    """For each cell: how near a face's centre is, the way there, the log of its size, and whether the cell counts."""
    centres = pixel_grid((WIDTH // CELL, HEIGHT // CELL)) + 0.5
    targets = np.zeros((5, *known.shape), np.float32)
    targets[4] = known
    for x, y, size, sureness in faces / (CELL, CELL, CELL, 1):
        way = (x, y) - centres
        squared = (way**2).sum(axis=2)
        if size * CELL < _SMALLEST_FACE or sureness < _SURE_FACE or squared.min() > 0.5:
            targets[4, squared < 1 + (size / 3) ** 2] = 0
        else:
            nearness = np.exp((squared.min() - squared) / (2 * (0.4 + size / 8) ** 2))
            nearer = nearness > targets[0]
            targets[:3, nearer] = nearness[nearer], *way[nearer].T
            targets[3, nearer] = np.log(size)
    return targets


def losses(found: Logits, wanted: Examples) -> dict[str, Tensor]:
    """Cross-entropy keeps maps calibrated; overlap makes a small subject count as much as a large one."""
    entropy = functional.binary_cross_entropy_with_logits
    labels, known = wanted.maps, wanted.maps_known
    coarse_labels, coarse_known = (functional.avg_pool2d(each, 8) for each in (labels, known))
    calibration = 2 * entropy(found.maps, labels, known) + entropy(found.coarse_maps, coarse_labels, coarse_known)
    chances, labels = found.maps.sigmoid() * known, labels * known
    # A caption is told from a logo only where there is text, and from the scene wherever text is known.
    layout_known = torch.ones_like(wanted.layout)
    layout_known[:, 0] = functional.avg_pool2d(known[:, 1] * (1 + 8 * labels[:, 1]), CELL // 2)
    return {
        "calibration": calibration,
        "subject": 1 - _overlap(chances[:, 0].flatten(1), labels[:, 0].flatten(1)).mean(),
        # Most scenes have no text, so its overlap is taken over the whole batch.
        "text": 0.15 * (1 - _overlap(chances[:, 1].flatten(), labels[:, 1].flatten())),
        "faces": 0.12 * _face_loss(found.faces, wanted.faces),
        "layout": 0.6 * entropy(found.layout, wanted.layout, layout_known),
        "attention": 0.45
        * _divergence(found.attention.flatten(1), wanted.attention.flatten(1), wanted.attention_known.flatten(1)),
    }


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


def _divergence(logits: Tensor, density: Tensor, known: Tensor) -> Tensor:
    """Kullback and Leibler's, over the known part of each scene."""
    wanted = functional.normalize(density * known, p=1)
    found = logits.masked_fill(~known, -1e4).log_softmax(dim=1)
    return functional.kl_div(found, wanted, reduction="sum") / known.any(dim=1).sum().clamp(min=4)
