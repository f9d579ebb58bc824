"""Turns labelled material into what the network meets in video."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from numpy.random import Generator

from vidsal_av.vision.arrays import Array, resize, size_of

from .datasets import Clip, FacePhotos, Stills
from .graphics import Graphics
from .motion import STILLNESS, gesture, invented_speed
from .pictures import HALF, HEIGHT, SIZE, WIDTH, blend, degrade, framing, noise, place, viewed, without_subject

BYSTANDER = 0.1  # The label of an object that stands still beside one that moves briskly.
CLOSE_UP_SHARE = 0.08


@dataclass(frozen=True)
class Scene:
    """Maps are float32 from 0 to 1, at the image's size."""

    image: Array
    speed: Array
    subject: Array | None
    """None where only the faces are known."""
    prior: Array = field(default_factory=lambda: STILLNESS)
    """The map that the network gave before."""
    text: Array = field(default_factory=lambda: STILLNESS)
    faces: Array | None = None
    """Rows of x, y and size in pixels, or None where they are not known."""


def object_scene(stills: Stills, random: Generator) -> Scene:
    """Any objects. Motion chooses between whole ones, and the prior remembers the choice."""
    image, mask = place(*_any(stills, random), random, zoom=np.exp(random.triangular(-1.0, 0.1, 0.5)))
    objects = [mask]
    for _ in range(random.choice(3, p=(0.77, 0.17, 0.06))):
        other, cutout = place(*_any(stills, random), random, zoom=random.uniform(0.35, 0.9))
        image, objects = blend(image, other, cutout), [*(each * (1 - cutout) for each in objects), cutout]
    # Any of them may be the mover, so that a pasted edge tells the network nothing.
    objects = [objects[index] for index in random.permutation(len(objects)) if objects[index].mean() > 0.002]
    everything = sum(objects, 0 * mask)
    if len(objects) > 1 and random.random() < 0.6:
        subject = objects[0] + BYSTANDER * (everything - objects[0])
        if random.random() < 0.2:  # The mover has paused.
            return Scene(image, invented_speed(image, [], random, False), subject, _remembered(objects[0], random))
        scene = Scene(image, invented_speed(image, objects[:1], random, True), subject)
    elif random.random() < 0.03:
        image = _nothing(image, everything, random)
        scene = Scene(image, invented_speed(image, [], random, False), 0 * mask)
    else:
        movers = objects if random.random() < 0.75 else []
        movers = [gesture(movers[0], random)] if movers and random.random() < 0.3 else movers
        scene = Scene(image, invented_speed(image, movers, random, bool(movers) and random.random() < 0.3), everything)
    if random.random() < 0.12:
        scene = _behind_posts(scene, place(*_any(stills, random), random, zoom=1.5)[0], random)
    return _with_prior(scene, everything, random)


def people_scene(people: Stills, backgrounds: Stills, random: Generator) -> Scene:
    """People who sit or stand. Each is whole and a subject, whoever gestures."""
    zoom = random.uniform(1.4, 2.4) if random.random() < CLOSE_UP_SHARE else np.exp(random.triangular(-0.7, 0, 0.3))
    image, mask = place(*_any(people, random), random, zoom)
    if random.random() < 0.25:
        image = blend(without_subject(*place(*_any(backgrounds, random), random, zoom=1.6)), image, mask)
    persons = [mask]
    if random.random() < 0.2:
        other, cutout = place(*_any(people, random), random, zoom=random.uniform(0.5, 0.8))
        image, persons = blend(image, other, cutout), [mask * (1 - cutout), cutout]
    mover = persons[random.integers(len(persons))]
    movers = [gesture(mover, random)] if random.random() < 0.75 else persons
    speed = invented_speed(image, movers, random, brisk=random.random() < 0.5, steady=random.random() < 0.75)
    return _with_prior(Scene(image, speed, sum(persons)), mask, random)


def crowd_scene(photos: FacePhotos, objects: Stills, people: Stills, random: Generator) -> Scene:
    """Something moves briskly, as a whole, before onlookers. They are no subject, even if the prior says so."""
    photo, boxes = photos[random.integers(len(photos))]
    while len(boxes) < 3 or (boxes[:, 3] - boxes[:, 1]).max() > 0.13 * len(photo):
        photo, boxes = photos[random.integers(len(photos))]
    scale = max(np.divide(SIZE, size_of(photo))) * random.uniform(1, 1.2)
    image, onlookers = viewed(photo, framing(random, np.divide(size_of(photo), 2), scale)), STILLNESS
    for _ in range(random.integers(3)):  # Some are pasted too, so that a pasted edge tells the network nothing.
        other, cutout = place(*_any(objects, random), random, zoom=random.uniform(0.3, 0.6))
        image, onlookers = blend(image, other, cutout), np.maximum(onlookers, cutout)
    source, largest = (people, 0.55) if random.random() < 0.3 else (objects, 0.95)
    other, mask = place(*_any(source, random), random, zoom=random.uniform(0.4, largest))
    image = blend(image, other, mask)
    scene = Scene(image, invented_speed(image, [mask], random, True, random.random() < 0.5), mask)
    near = cv2.blur(mask, (71, 71)) > 0
    spill = np.maximum(onlookers, near * (noise(random, 6, size=SIZE) > 0.3)).astype(np.float32)
    return _with_prior(scene, np.maximum(mask, spill), random, spilling=0.25)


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
    speed, subject = (cv2.warpAffine(each, matrix, SIZE, borderMode=cv2.BORDER_REFLECT) for each in (speed, mask))
    image, subject = viewed(image, matrix), subject.astype(np.float32) / 255
    if random.random() < 0.3:  # So few clips would be known by their colours.
        image = np.ascontiguousarray(image[..., random.permutation(3)])
    return _with_prior(Scene(image, speed, subject), subject, random)


def face_scene(photos: FacePhotos, random: Generator) -> Scene:
    """A photo at a scale that makes one of its faces anything from a speck to a close-up."""
    image, boxes = photos[random.integers(len(photos))]
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, np.sqrt((boxes[:, 2:] - boxes[:, :2]).prod(axis=1))
    whole = min(np.divide(SIZE, size_of(image)))
    centre, scale = np.divide(size_of(image), 2), whole
    if len(boxes):
        chosen = random.integers(len(boxes))
        scale = np.clip(np.exp(random.uniform(np.log(6), np.log(130))) / sizes[chosen], 0.6 * whole, 2.2)
        centre = centres[chosen] + random.uniform(-0.35, 0.35, 2) * SIZE / scale
    matrix = framing(random, centre, scale, tilt_degrees=8)
    image = viewed(image, matrix, border=cv2.BORDER_CONSTANT)
    faces = np.column_stack([centres @ matrix[:, :2].T + matrix[:, 2], sizes * scale])
    mover = gesture(STILLNESS + 1, random)
    return Scene(image, invented_speed(image, [mover], random, False, random.random() < 0.6), None, faces=faces)


def finished(scene: Scene, random: Generator) -> Scene:
    """With graphics now and then, which are never the subject, and as a codec leaves it."""
    if scene.subject is not None and random.random() < 0.25:
        if random.random() < 0.1:
            scene = Scene(_nothing(scene.image, scene.subject, random), STILLNESS, STILLNESS)
        graphics = Graphics(scene.image, random)
        image, clear = graphics.drawn(), 1 - graphics.cover
        scene = replace(
            scene, image=image, speed=scene.speed * clear, subject=scene.subject * clear, text=graphics.text
        )
    return replace(scene, image=degrade(scene.image, random))


def _any(stills: Stills, random: Generator) -> tuple[Array, Array]:
    return stills[random.integers(len(stills))]


def _with_prior(scene: Scene, everything: Array, random: Generator, spilling: float = 0.07) -> Scene:
    """Half the scenes start a shot. In some of the rest the prior is wrong, lest the network only copy it."""
    chance = random.random()
    if chance < 0.5:
        return scene
    if chance < 0.55:
        return replace(scene, prior=np.roll(_remembered(everything, random), random.integers(WIDTH), axis=1))
    return replace(scene, prior=_remembered(everything if chance < 0.55 + spilling else scene.subject, random))


def _remembered(mask: Array, random: Generator) -> Array:
    """A map as the network and the flow leave it: bent, soft, with parts missing and parts to spare."""
    prior = resize(mask, HALF)
    reach = 0.05 * np.sqrt(prior.sum()) + 1
    bend = random.uniform(0.2, 1) * reach * noise(random, 5, 2)
    prior = cv2.remap(prior, bend + np.dstack(np.meshgrid(*map(np.arange, HALF))).astype(np.float32), None, 1)
    if random.random() < 0.45:
        prior = prior * np.clip(1.5 * noise(random, random.integers(3, 12)) + 1.2, 0, 1)
    if random.random() < 0.45:
        near = cv2.blur(prior, (31, 31)) > 0 if random.random() < 0.6 else 1
        prior = np.maximum(prior, near * np.clip(1.5 * noise(random, random.integers(5, 14)) - 1.3, 0, 1))
    prior = cv2.GaussianBlur(prior.astype(np.float32), (0, 0), random.uniform(0.5, 2.5))
    return resize(prior, SIZE) * np.float32(random.triangular(0.5, 1, 1))


def _behind_posts(scene: Scene, texture: Array, random: Generator) -> Scene:
    """Trunks, poles and rails pass in front."""
    posts = np.zeros((HEIGHT, WIDTH), np.float32)
    for _ in range(random.integers(1, 4)):
        middle, lean = random.uniform(0.1, 0.9, 2) * SIZE, random.normal(0, 0.15) + (random.random() < 0.2) * np.pi / 2
        ends = [(middle + side * np.array([np.sin(lean), np.cos(lean)])).astype(int) for side in (-WIDTH, WIDTH)]
        cv2.line(posts, *ends, 1, int(random.integers(2, 14)))
    posts = cv2.blur(posts, (2, 2))
    speed = scene.speed + cv2.blur(posts, (7, 7)) * (random.random() - scene.speed)
    return Scene(blend(scene.image, texture, posts), speed.astype(np.float32), scene.subject * (1 - posts))


def _nothing(image: Array, mask: Array, random: Generator) -> Array:
    """A picture with no subject: a plain colour or an out-of-focus background."""
    if random.random() < 0.4:
        return np.full_like(image, random.integers(256, size=3) * random.random())
    return cv2.GaussianBlur(without_subject(image, mask), (0, 0), random.uniform(1, 6))
