"""Invents a neighbouring frame and measures it as the product does, so that the flow's faults are real ones."""

import cv2
import numpy as np
from numpy.random import Generator

from training.data.clips import SEARCHES
from vidsal_av.vision.arrays import Array, pixel_grid, resize
from vidsal_av.vision.camera import camera_flow, relative_speed
from vidsal_av.vision.flow import dense_flow, length, warp

from .pictures import HALF, NOTHING, SIZE, blend, noise

_RATE = 24


def gesture(mask: Array, random: Generator) -> Array:
    """The part of an object that a hand or a head would be."""
    rows, columns = np.nonzero(mask > 0.5)
    if not len(rows):
        return mask
    part = np.zeros_like(mask)
    for pixel in random.integers(len(rows), size=random.integers(1, 3)):
        radii = np.sqrt(len(rows)) * random.uniform(0.08, 0.35, 2)
        cv2.ellipse(part, ((int(columns[pixel]), int(rows[pixel])), tuple(2 * radii), random.uniform(0, 180)), 1, -1)
    return mask * part


def invented_speed(image: Array, movers: list[Array], random: Generator, brisk: bool, steady: bool = False) -> Array:
    """Relative speed, when those masks move. `brisk` movers outrun the clutter; a `steady` camera has none."""
    if not brisk and random.random() < (0.05 if movers else 0.35):
        return NOTHING
    gray = resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), HALF)
    pace = np.exp(random.uniform(-1.8, 0.9))
    background = np.zeros((*gray.shape, 2), np.float32) if steady else _background_flow(gray, pace, random)
    other = warp(gray, background)
    for mask in movers:
        heading = random.uniform(0, 2 * np.pi)
        travel = np.array([np.cos(heading), 0.6 * np.sin(heading)]) * random.uniform(0.1, 2)
        limbs = random.uniform(0.1, 0.8) * noise(random, random.integers(3, 10), 2)
        own_pace = max(pace, random.uniform(1, 3) / max(np.linalg.norm(travel), 0.7)) if brisk else pace
        own = (background.mean((0, 1)) + own_pace * (travel + limbs)).astype(np.float32)
        other = blend(other, warp(gray, own), warp(resize(mask, HALF), own).clip(0, 1))
    other = cv2.add(other, random.normal(0, random.uniform(0, 2), other.shape), dtype=cv2.CV_8U)
    flow = dense_flow(gray, other, SEARCHES[random.choice(3, p=(0.6, 0.15, 0.25))])
    speed = length(flow - camera_flow(flow)) * np.float32(_RATE / HALF[0])
    return resize(relative_speed(cv2.GaussianBlur(speed, (0, 0), random.uniform(0.2, 1.2))), SIZE)


def _background_flow(gray: Array, pace: float, random: Generator) -> Array:
    place = pixel_grid(HALF) / HALF[0] - np.float32([0.5, 0.375])
    camera = random.normal(0, pace, 2) + place @ random.normal(0, 0.6 * pace, (2, 2))
    flow = (camera * (random.random() < 0.75)).astype(np.float32)
    for _ in range(random.integers(4)):  # Parallax, water, leaves and passers-by.
        shade = cv2.GaussianBlur(gray, (0, 0), 2) / np.float32(50)
        field = noise(random, random.integers(2, 7)) + random.normal() * shade + random.normal(0, 4) * place[..., 1]
        patch = field > np.quantile(field[::4, ::4], random.uniform(0.6, 0.98))
        drift = random.normal(0, 0.5, 2) + random.uniform(0, 0.5) * noise(random, 10, 2)
        flow += (patch[..., None] * drift * pace * random.random()).astype(np.float32)
    return flow
