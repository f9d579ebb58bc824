"""Scenes whose subject is any object, which motion may single out."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.data.clips import Clip
from training.data.pool import Mixture, Pool
from vidsal_av.vision.arrays import Array, size_of

from .motion import gesture, invented_speed
from .pictures import EVERYTHING, HEIGHT, NOTHING, SIZE, WIDTH, framing, viewed
from .priors import remembered, spilt, with_prior
from .scene import Scene, emptied, pasted, placed, seen_through, warped

BYSTANDER = 0.1  # The label of an object that stands still beside one that moves briskly.


def any_object(objects: Pool, random: Generator, zoom: float) -> Scene:
    picture = objects.any(random)
    return placed(picture, picture.subject, random, zoom)


def object_scene(stills: Pool, random: Generator) -> Scene:
    """Any objects. Motion chooses between whole ones, and the prior remembers the choice."""
    scene = any_object(stills, random, zoom=np.exp(random.triangular(-1.0, 0.1, 0.5)))
    objects = [scene.subject]
    for _ in range(random.choice(3, p=(0.77, 0.17, 0.06))):
        other = any_object(stills, random, zoom=random.uniform(0.35, 0.9))
        scene = pasted(scene, other, other.subject)
        objects = [*(each * (1 - other.subject) for each in objects), other.subject]
    # Any of them may be the mover, so that a pasted edge tells the network nothing.
    objects = [objects[index] for index in random.permutation(len(objects)) if objects[index].mean() > 0.002]
    everything = sum(objects, NOTHING)
    if len(objects) > 1 and random.random() < 0.6:
        scene = replace(scene, subject=objects[0] + BYSTANDER * (everything - objects[0]))
        if random.random() < 0.2:  # The mover has paused.
            speed = invented_speed(scene.image, [], random, False)
            return replace(scene, speed=speed, prior=remembered(objects[0], random))
        movers, is_brisk = objects[:1], True
    elif random.random() < 0.03:
        scene, movers, is_brisk = blank(scene, random), [], False
    else:
        scene = replace(scene, subject=everything)
        movers = objects if random.random() < 0.75 else []
        movers = [gesture(movers[0], random)] if movers and random.random() < 0.3 else movers
        is_brisk = bool(movers) and random.random() < 0.3
    scene = replace(scene, speed=invented_speed(scene.image, movers, random, is_brisk))
    if random.random() < 0.12:
        scene = _behind_posts(scene, any_object(stills, random, zoom=1.5).image, random)
    return with_prior(scene, everything, random)


def crowd_scene(photos: Pool, objects: Pool, people: Mixture, random: Generator) -> Scene:
    """Something moves briskly, as a whole, before onlookers. They are no subject, even if the prior says so."""
    photo = photos.any(random)
    while len(photo.faces) < 3 or (photo.faces[:, 3] - photo.faces[:, 1]).max() > 0.13:
        photo = photos.any(random)
    size = size_of(photo.image)
    matrix = framing(random, np.divide(size, 2), max(np.divide(SIZE, size)) * random.uniform(1, 1.2))
    scene = replace(seen_through(photo, None, matrix), subject_known=EVERYTHING)
    for _ in range(random.integers(3)):  # Some are pasted too, so that a pasted edge tells the network nothing.
        other = any_object(objects, random, zoom=random.uniform(0.3, 0.6))
        scene = pasted(scene, other, other.subject)
    if random.random() < 0.3:
        mover = placed(person := people.any(random), person.people, random, zoom=random.uniform(0.4, 0.55))
    else:
        mover = any_object(objects, random, zoom=random.uniform(0.4, 0.95))
    everything = np.maximum(scene.subject, spilt(mover.subject, random))
    scene = pasted(scene, mover, mover.subject)
    speed = invented_speed(scene.image, [mover.subject], random, True, random.random() < 0.5)
    return with_prior(replace(scene, subject=mover.subject, speed=speed), everything, random, spilling=0.25)


def clip_scene(clip: Clip, random: Generator) -> Scene:
    """A real frame with its real motion: nearly whole, or around the subject as the second look cuts it."""
    image, mask, speeds = clip[random.integers(len(clip))]
    size = np.array(size_of(mask))
    left, top, width, height = cv2.boundingRect(mask)
    centre = np.array([left + width / 2, top + height / 2])
    scale = max(SIZE / size) * np.exp(random.uniform(-0.15, 0.4))
    if width and random.random() < 0.4:
        scale = np.clip(min(WIDTH / width, HEIGHT / height) / random.uniform(1.1, 1.9), scale, 2.5)
    view = SIZE / scale
    centre += random.uniform(-0.5, 0.5, 2) * np.maximum(view - (width, height), 0.1 * view)
    matrix = framing(random, np.clip(centre, np.minimum(view, size) / 2, size - np.minimum(view, size) / 2), scale)
    speed = cv2.resize(speeds[random.choice(3, p=(0.6, 0.15, 0.25))], size_of(mask))
    speed = cv2.warpAffine(speed, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)
    image, subject = viewed(image, matrix), warped(mask, matrix)
    if random.random() < 0.3:  # So few clips would be known by their colours.
        image = np.ascontiguousarray(image[..., random.permutation(3)])
    return with_prior(Scene(image, subject, speed=speed, faces_known=NOTHING), subject, random)


def blank(scene: Scene, random: Generator) -> Scene:
    """A picture with no subject: a plain colour or an out-of-focus background."""
    if random.random() < 0.4:
        return Scene(np.full_like(scene.image, random.integers(256, size=3) * random.random()))
    return Scene(cv2.GaussianBlur(emptied(scene).image, (0, 0), random.uniform(1, 6)), faces_known=NOTHING)


def _behind_posts(scene: Scene, texture: Array, random: Generator) -> Scene:
    """Trunks, poles and rails pass in front."""
    posts = np.zeros((HEIGHT, WIDTH), np.float32)
    for _ in range(random.integers(1, 4)):
        middle = random.uniform(0.1, 0.9, 2) * SIZE
        lean = random.normal(0, 0.15) + (random.random() < 0.2) * np.pi / 2
        ends = [(middle + side * np.array([np.sin(lean), np.cos(lean)])).astype(int) for side in (-WIDTH, WIDTH)]
        cv2.line(posts, *ends, 1, int(random.integers(2, 14)))
    posts = cv2.blur(posts, (2, 2))
    speed = scene.speed + cv2.blur(posts, (7, 7)) * (random.random() - scene.speed)
    return replace(pasted(scene, Scene(texture), posts), speed=speed.astype(np.float32))
