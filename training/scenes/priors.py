"""What the network is told of its last map."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from vidsal_av.vision.arrays import Array, pixel_grid, resize

from .pictures import HALF, SIZE, WIDTH, noise
from .scene import Scene


def with_prior(scene: Scene, everything: Array, random: Generator, spilling: float = 0.07) -> Scene:
    """Half the scenes start a shot. In some of the rest the prior is wrong, lest the network only copy it."""
    chance = random.random()
    if chance < 0.5:
        return scene
    if chance < 0.55:
        return replace(scene, prior=np.roll(remembered(everything, random), random.integers(WIDTH), axis=1))
    return replace(scene, prior=remembered(everything if chance < 0.55 + spilling else scene.subject, random))


def spilt(mask: Array, random: Generator) -> Array:
    """The mask, and patches of what lies around it."""
    near = cv2.blur(mask, (71, 71)) > 0
    return np.maximum(mask, near * (noise(random, 6, size=SIZE) > 0.3)).astype(np.float32)


def remembered(mask: Array, random: Generator) -> Array:
    """A map as the network and the flow leave it: bent, soft, with parts missing and parts to spare."""
    prior = resize(mask, HALF)
    reach = 0.05 * np.sqrt(prior.sum()) + 1
    bend = random.uniform(0.2, 1) * reach * noise(random, 5, 2)
    prior = cv2.remap(prior, (bend + pixel_grid(HALF)).astype(np.float32), None, cv2.INTER_LINEAR)
    if random.random() < 0.45:
        prior = prior * np.clip(1.5 * noise(random, random.integers(3, 12)) + 1.2, 0, 1)
    if random.random() < 0.45:
        near = cv2.blur(prior, (31, 31)) > 0 if random.random() < 0.6 else 1
        prior = np.maximum(prior, near * np.clip(1.5 * noise(random, random.integers(5, 14)) - 1.3, 0, 1))
    prior = cv2.GaussianBlur(prior.astype(np.float32), (0, 0), random.uniform(0.5, 2.5))
    return resize(prior, SIZE) * np.float32(random.triangular(0.5, 1, 1))
