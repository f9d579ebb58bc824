"""Scenes of slides and software, and of a camera's picture inset in another picture."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.data.pool import Mixture, Pool
from vidsal_av.vision.arrays import Array, size_of

from .everyday import viewed_scene
from .graphics import Graphics
from .motion import gesture, invented_speed
from .pictures import EVERYTHING, HEIGHT, NOTHING, SIZE, WIDTH, viewed
from .scene import Scene, pasted, placed, seen_through


def screen_scene(screens: Mixture, rooms: Pool, people: Mixture, footage: Pool, random: Generator) -> Scene:
    chance = random.random()
    if chance < 0.3:
        return _with_inset(viewed_scene(footage, random), people, random)
    screen = _drawn_slide(random) if random.random() < 0.3 else _screenshot(screens, random)
    if chance < 0.45:  # A window on a desktop.
        wallpaper = Scene(placed(footage.any(random), None, random, 1.2).image, text_known=NOTHING, screen=EVERYTHING)
        screen = pasted(replace(wallpaper, faces_known=NOTHING), *_shrunk(screen, random.uniform(0.45, 0.9), random))
    elif chance < 0.62:  # A slide in a hall, or on a plain ground.
        hall = placed(rooms.any(random), None, random, 1.2).image * random.uniform(0.15, 1)
        ground = hall if random.random() < 0.5 else np.zeros_like(hall) + random.integers(256, size=3) * random.random()
        screen = pasted(Scene(ground.astype(np.uint8)), *_shrunk(screen, random.uniform(0.5, 0.85), random))
    return _with_inset(screen, people, random) if random.random() < 0.4 else screen


def _screenshot(screens: Mixture, random: Generator) -> Scene:
    image = screens.any(random).image
    size = np.array(size_of(image))
    scale = max(SIZE / size) * random.uniform(1, 1.25)
    matrix = np.column_stack([scale * np.eye(2), (SIZE - scale * size) * random.random(2)])
    image = viewed(image, matrix)
    image = 255 - image if random.random() < 0.2 else image
    return Scene(image, text_known=NOTHING, screen=EVERYTHING, faces_known=NOTHING)


def _drawn_slide(random: Generator) -> Scene:
    paper = random.integers(256, size=3) if random.random() < 0.3 else np.repeat(random.choice([15, 240, 255]), 3)
    graphics = Graphics(np.full((HEIGHT, WIDTH, 3), paper, np.uint8), random)
    graphics.slide(tuple(paper))
    return Scene(graphics.image(), text=graphics.text, screen=EVERYTHING)


def _shrunk(scene: Scene, scale: float, random: Generator) -> tuple[Scene, Array]:
    """A screen made smaller and put anywhere, and the part of the frame that it covers."""
    matrix = np.column_stack([scale * np.eye(2), np.multiply(SIZE, 1 - scale) * random.random(2)])
    text, alpha = (cv2.warpAffine(each, matrix, SIZE) for each in (scene.text, EVERYTHING))
    return replace(scene, image=viewed(scene.image, matrix), text=text), alpha


def _with_inset(scene: Scene, people: Mixture, random: Generator) -> Scene:
    """A presenter's camera, mostly in a corner."""
    picture = people.any(random)
    while not (picture.faces[:, 4] > 0.7).any():
        picture = people.any(random)
    own_size = np.array(size_of(picture.image))
    face = picture.faces[picture.faces[:, 4].argmax(), :4].reshape(2, 2) * own_size
    extent = random.uniform(36, 90) * np.array([random.uniform(0.8, 1.8), 1])
    margin = random.uniform(0, 12, 2) * (random.random() < 0.7)
    corner = margin + (SIZE - extent - 2 * margin) * np.where(
        random.random(2) < 0.88, random.integers(2, size=2), random.random(2)
    )
    scale = max(*extent / own_size, random.uniform(0.15, 0.45) * extent[1] / (face[1, 1] - face[0, 1]))
    start = (scale * face.mean(axis=0) - extent * (0.5, 0.42)).clip(0, np.maximum(scale * own_size - extent, 0))
    camera = seen_through(picture, picture.people, np.column_stack([scale * np.eye(2), corner - start]))
    alpha, edges = NOTHING.copy(), (corner.astype(int), (corner + extent).astype(int))
    if random.random() < 0.12:
        cv2.circle(alpha, (corner + extent / 2).astype(int), int(extent.min() / 2), 1, cv2.FILLED)
    else:
        cv2.rectangle(alpha, *edges, 1, cv2.FILLED)
        if random.random() < 0.35:
            cv2.rectangle(camera.image, *edges, random.integers(256, size=3).tolist(), int(random.integers(1, 4)))
    scene = pasted(scene, replace(camera, inset=EVERYTHING), alpha)
    speed = invented_speed(scene.image, [gesture(camera.subject * alpha, random)], random, False, True)
    return replace(scene, speed=np.maximum(scene.speed * (1 - alpha), speed))
