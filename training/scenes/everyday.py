"""Scenes whose subject is not known, which teach attention and faces."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.data.pool import Mixture, Pool
from vidsal_av.vision.arrays import Array, size_of

from .motion import gesture, invented_speed
from .pictures import EVERYTHING, NOTHING, SIZE, framing
from .priors import with_prior
from .scene import Scene, placed, seen_through


def viewed_scene(pictures: Pool | Mixture, random: Generator) -> Scene:
    """Any picture, nearly whole. It may hold text of its own."""
    scene = placed(pictures.any(random), None, random, zoom=np.exp(random.triangular(-0.1, 0.1, 0.45)))
    likely = _likely_subject(scene)
    movers = [gesture(likely if random.random() < 0.6 else EVERYTHING, random)] if random.random() < 0.7 else []
    speed = invented_speed(scene.image, movers, random, random.random() < 0.5, random.random() < 0.5)
    return with_prior(replace(scene, speed=speed, subject=likely, text_known=NOTHING), likely, random)


def face_scene(photos: Pool, random: Generator) -> Scene:
    """A photo at a scale that makes one of its faces anything from a speck to a close-up."""
    photo = photos.any(random)
    size = size_of(photo.image)
    whole = min(np.divide(SIZE, size))
    centre, scale = np.divide(size, 2), whole
    if len(photo.faces):
        corners = photo.faces[random.integers(len(photo.faces)), :4].reshape(2, 2) * size
        wanted = np.exp(random.triangular(np.log(6), np.log(9), np.log(130)))
        scale = np.clip(wanted / np.sqrt((corners[1] - corners[0]).prod() + 1), 0.9 * whole, 2.2)
        centre = corners.mean(axis=0) + random.uniform(-0.35, 0.35, 2) * SIZE / scale
    view = np.minimum(SIZE / scale, size)
    scene = seen_through(photo, None, framing(random, centre.clip(view / 2, size - view / 2), scale, tilt_degrees=8))
    speed = invented_speed(scene.image, [gesture(EVERYTHING, random)], random, False, random.random() < 0.6)
    return replace(scene, speed=speed)


def _likely_subject(scene: Scene) -> Array:
    """It stands in for the subject in the motion and the prior, and is no label."""
    return NOTHING if scene.attention is None else (cv2.blur(scene.attention, (31, 31)) > 0.15).astype(np.float32)
