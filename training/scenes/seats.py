"""Puts seats behind people, since a seat that touches a person is the likeliest thing to be kept with them."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.data.pool import Pool
from vidsal_av.vision.arrays import Array, size_of

from .pictures import EVERYTHING, HEIGHT, NOTHING, SIZE, WIDTH, framing, noise, viewed
from .scene import Scene, pasted, seen_through, warped

# ImageNet's classes of sofas, chairs and pillows, by which pictures of DUTS are named.
SEAT_CLASSES = ("n04256520", "n04344873", "n03001627", "n04099969", "n03376595", "n02791124", "n03938244", "n02738535")


def seated(scene: Scene, seats: Pool, textures: Pool, random: Generator) -> Scene:
    left, top, width, height = cv2.boundingRect((scene.subject > 0.5).astype(np.uint8))
    if width < 30:
        return scene
    middle = np.array([left + width * random.normal(0.5, 0.2), top + height * random.uniform(0.6, 1)])
    extent = np.array([width * random.uniform(0.8, 2), height * random.uniform(0.6, 1.2)])
    seat, alpha = (
        _real_seat(middle, extent, seats, random)
        if random.random() < 0.5
        else _cushions(middle, extent, textures, random)
    )
    image = seat.image
    if random.random() < 0.45:  # The hardest seat has the colour of the clothes.
        clothes = cv2.mean(
            scene.image[top + height // 2 :], (scene.subject[top + height // 2 :] > 0.5).astype(np.uint8)
        )[:3]
        gain = (np.add(clothes, 8) * np.exp(random.normal(0, 0.2))) / np.add(
            cv2.mean(image, (alpha > 0.5).astype(np.uint8))[:3], 8
        )
        image = cv2.transform(image, np.diag(gain))
    shadow = 1 - random.uniform(0.1, 0.6) * cv2.blur(scene.subject, (13, 13))
    seat = Scene((image * shadow[..., None]).astype(np.uint8), NOTHING, EVERYTHING, faces_known=seat.faces_known)
    return replace(pasted(scene, seat, alpha * (1 - scene.subject)), subject=scene.subject, attention=scene.attention)


def _real_seat(middle: Array, extent: Array, seats: Pool, random: Generator) -> tuple[Scene, Array]:
    picture = seats.any(random)
    left, top, width, height = cv2.boundingRect(picture.subject)
    matrix = framing(
        random, np.array([left + width / 2, top + height / 2]), np.sqrt(extent.prod() / (width * height + 100))
    )
    matrix[:, 2] += middle - np.divide(SIZE, 2)
    return seen_through(picture, None, matrix), warped(picture.subject, matrix, cv2.BORDER_CONSTANT)


def _cushions(middle: Array, extent: Array, textures: Pool, random: Generator) -> tuple[Scene, Array]:
    """Rounded shapes with the weave of a patch of any picture, shaded at their edges."""
    alpha = np.zeros((HEIGHT, WIDTH), np.float32)
    for _ in range(random.integers(1, 3)):
        box = (middle + random.normal(0, 0.15, 2) * extent).tolist(), extent.tolist(), random.normal(0, 10)
        cv2.fillConvexPoly(alpha, cv2.boxPoints(box).astype(np.int32), 1)
    rounding = 2 * int(random.integers(5, 22)) + 1
    puffed = cv2.blur(alpha, (rounding, rounding))
    picture = textures.any(random).image
    weave = viewed(picture, framing(random, random.random(2) * size_of(picture), random.uniform(1, 3), tilt_degrees=30))
    weave = weave.astype(np.float32) - cv2.blur(weave, (15, 15))
    colour = random.uniform(15, 220) * np.exp(random.normal(0, 0.25 * random.random(), 3))
    shade = (0.55 + 0.45 * puffed) * (1 + 0.15 * noise(random, 5, size=SIZE))
    image = (colour * shade[..., None] + random.uniform(0.1, 0.8) * weave).clip(0, 255).astype(np.uint8)
    return Scene(image), np.clip(10 * puffed - 5, 0, 1)
