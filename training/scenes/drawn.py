"""Scenes drawn from random shapes and public-domain photographs, so that they carry no data set's terms."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from skimage import data

from vidsal_av.vision.arrays import Array, pixel_grid

from .motion import invented_speed
from .pictures import HEIGHT, SIZE, WIDTH, blend, degrade, framing, noise, viewed
from .scene import Scene

# scikit-image lists each of these as public domain or CC0.
_PHOTOGRAPHS = ("astronaut", "brick", "camera", "chelsea", "coffee", "grass", "gravel", "rocket")
_PLACES = pixel_grid(SIZE) / np.float32(SIZE)


def drawn_scene(random: Generator) -> Scene:
    image, subjects = _background(random), []
    for _ in range(random.choice((1, 2), p=(0.85, 0.15))):
        image, mask = _with_figure(image, random)
        subjects.append(mask)
    image = cv2.GaussianBlur(image, (0, 0), random.uniform(0.4, 0.9))
    movers = subjects if random.random() < 0.85 else []
    speed = invented_speed(image, movers, random, brisk=bool(movers) and random.random() < 0.4)
    return Scene(degrade(image, random), np.max(subjects, axis=0), speed=speed)


def _background(random: Generator) -> Array:
    """Ground, bands such as sky and hedges, and clutter that stays away from the lower middle."""
    colour = _colour(random, vividness=0.35)
    image = _surface(colour, random, 1)
    for horizon in np.sort(random.uniform(0.05, 0.75, random.integers(3)))[::-1]:
        rough = random.uniform(0, 0.08) * noise(random, random.integers(2, 14), size=SIZE)
        above = _PLACES[..., 1] + random.normal(0, 0.08) * _PLACES[..., 0] + rough < horizon
        image = blend(image, _surface(_colour(random, 0.35), random, 1), above.astype(np.float32))
    for _ in range(int(random.exponential(7))):
        patch = np.zeros((HEIGHT, WIDTH), np.float32)
        centre = random.uniform(0, 1) * WIDTH, random.triangular(-0.1, 0.15, 1.1) * HEIGHT
        box = centre, tuple(np.exp(random.uniform(1.2, 4.3, 2))), random.normal(0, 12)
        cv2.fillConvexPoly(patch, cv2.boxPoints(box).astype(np.int32), 1)
        image = blend(image, _surface(_colour(random, 0.4), random, 0.6), patch * random.uniform(0.3, 1))
    return cv2.GaussianBlur(image, (0, 0), random.uniform(0.8, 3)) if random.random() < 0.4 else image


def _with_figure(image: Array, random: Generator) -> tuple[Array, Array]:
    """A body with limbs, in a few colours, near the middle as photographers put it."""
    radius = np.exp(random.triangular(2.4, 3.6, 4.15))
    centre = SIZE * random.normal((0.5, 0.54), (0.11, 0.08))
    stretch = np.exp(random.normal(0, 0.35))
    axes = radius * np.array([stretch, 1 / stretch])
    surfaces = [_surface(_colour(random, 0.6), random, 1.1) for _ in range(random.integers(1, 4))]
    whole = np.zeros((HEIGHT, WIDTH), np.float32)
    for number in range(random.integers(2, 9)):
        heading = random.uniform(0, 2 * np.pi)
        reach = axes * (np.cos(heading), np.sin(heading)) * random.uniform(0.3, 1.1)
        limb = tuple(centre + reach), tuple(radius * random.uniform((0.6, 0.15), (1.5, 0.8))), np.degrees(heading)
        body = tuple(centre), tuple(2 * axes), random.normal(0, 20)
        part = cv2.ellipse(np.zeros_like(whole), limb if number else body, 1, -1)
        image, whole = blend(image, surfaces[random.integers(len(surfaces))], part), np.maximum(whole, part)
    return image, whole


def _colour(random: Generator, vividness: float) -> Array:
    hue = random.normal(0.1, 0.13) if random.random() < 0.6 else random.random()
    hsv = np.float32([[[360 * (hue % 1), min(random.exponential(vividness), 1), random.beta(1.6, 1.4)]]])
    return 255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0]


def _surface(colour: Array, random: Generator, roughness: float) -> Array:
    """That colour, shaded smoothly and patterned by a photograph."""
    photograph = _photograph(_PHOTOGRAPHS[random.integers(len(_PHOTOGRAPHS))])
    view = framing(random, random.uniform(0, 400, 2), np.exp(random.uniform(-0.5, 1)), tilt_degrees=40)
    pattern = viewed(photograph, view).astype(np.float32)
    pattern = (pattern - cv2.blur(pattern, (41, 41))) * roughness * random.beta(1.2, 2)
    shade = 1 + random.uniform(0.02, 0.2) * noise(random, random.integers(2, 9), size=SIZE)
    return (colour * shade[..., None] + pattern).clip(0, 255).astype(np.uint8)


@cache
def _photograph(name: str) -> Array:
    image = getattr(data, name)()
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
