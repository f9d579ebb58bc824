"""Scenes that people lead. Each person is whole, with what they hold, and the seat and the room are no part of them."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from training.data.pool import Mixture, Picture, Pool
from vidsal_av.models.picking import pick_map
from vidsal_av.vision.arrays import Array, pixel_grid, size_of

from .motion import gesture, invented_speed
from .objects import any_object
from .pictures import EVERYTHING, HEIGHT, NOTHING, SIZE, WIDTH, blend, framing, noise
from .priors import spilt, with_prior
from .scene import Scene, emptied, faces_on, pasted, placed, seen_through, warped
from .seats import seated

_PASSER_BY = 0.12  # Of the largest person's area. Whether smaller people are subjects is left open.
_INLET = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))
_BROAD = np.ones((7, 7), np.uint8)  # Where a teacher is unsure of so much, it is not just an edge.
_SURE_FACE = 0.7


def people_scene(people: Mixture, objects: Pool, rooms: Pool, seats: Pool, random: Generator) -> Scene:
    """People who sit or stand. Each is a subject, whoever gestures."""
    scene = _in_a_setting(_any_people(people, random), objects, rooms, random)
    if random.random() < 0.22:
        scene = seated(scene, seats, objects, random)
    persons = [scene.subject]
    if random.random() < 0.15:
        other = placed(picture := people.any(random), picture.people, random, zoom=random.uniform(0.5, 0.9))
        scene, persons = pasted(scene, other, other.subject), [scene.subject * (1 - other.subject), other.subject]
    if random.random() < 0.25:
        scene = _holding(scene, objects, random)
    if random.random() < 0.12:
        scene = _in_the_dark(scene, random)
    return with_prior(_moving(scene, persons, random), spilt(scene.subject, random), random, spilling=0.12)


def pick_scene(people: Mixture, groups: Pool, random: Generator) -> Scene:
    """One person is pointed at among others who touch them, and is alone the subject."""
    scene, persons = _real_group(groups, random) if random.random() < 0.2 else _pasted_group(people, random)
    persons = [persons[index] for index in random.permutation(len(persons)) if persons[index].mean() > 0.01]
    if not persons:
        return scene
    chosen, *others = (_spot_on(person, scene, random) for person in persons)
    pick = pick_map(SIZE, [chosen], [spot for spot in others if random.random() < 0.7])
    scene = replace(_moving(scene, persons, random), subject=persons[0], pick=pick)
    return with_prior(scene, sum(persons).clip(0, 1), random, spilling=0.15)


def _any_people(people: Mixture, random: Generator) -> Scene:
    picture = people.any(random)
    zoom = np.exp(random.triangular(-0.45, 0.05, 0.4))
    if random.random() < 0.12 or picture.people.mean() < 0.12 * 255:
        scene = seen_through(picture, picture.people, _close_view(picture, picture.people, random))
    else:
        scene = placed(picture, picture.people, random, zoom)
    return replace(scene, subject_known=1 - _doubtful(scene.subject))


def _close_view(picture: Picture, mask: Array, random: Generator) -> Array:
    """The matrix of a view of the people alone, or of their upper part."""
    left, top, width, height = cv2.boundingRect((mask > 127).astype(np.uint8))
    height *= random.uniform(0.45, 1) if random.random() < 0.5 else 1
    whole = np.sqrt(WIDTH * HEIGHT / np.prod(size_of(picture.image)))
    scale = np.clip(HEIGHT / (height + 1) / random.uniform(1, 1.35), 0.8 * whole, max(1.5, whole))
    centre = np.array([left + width / 2, top + 0.45 * height]) + random.normal(0, (30, 5)) / scale
    return framing(random, centre, scale)


def _doubtful(people: Array) -> Array:
    """Labels leave out a cup or a microphone in front of the body, so their holes and inlets teach nothing."""
    marked = (people > 0.5).astype(np.uint8)
    outlines = cv2.findContours(marked, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    areas = [cv2.contourArea(each) for each in outlines]
    filled = cv2.drawContours(cv2.morphologyEx(marked, cv2.MORPH_CLOSE, _INLET), outlines, -1, 1, cv2.FILLED)
    passers_by = [each for each, area in zip(outlines, areas, strict=True) if area < _PASSER_BY * max(areas)]
    unsure = cv2.morphologyEx(((people > 0.05) & (people < 0.95)).view(np.uint8), cv2.MORPH_OPEN, _BROAD)
    return cv2.drawContours((filled - marked) | unsure, passers_by, -1, 1, cv2.FILLED).astype(np.float32)


def _in_a_setting(scene: Scene, objects: Pool, rooms: Pool, random: Generator) -> Scene:
    """Some people are moved among furniture, or before a large object that would be the subject without them."""
    if random.random() < 0.76:
        return scene
    if random.random() < 0.5:
        setting = placed(rooms.any(random), None, random, zoom=random.uniform(1.1, 2.2))
    else:
        setting = any_object(objects, random, zoom=random.uniform(1.1, 1.9))
        setting = emptied(setting) if len(faces_on(setting.subject, setting)) else setting
    return pasted(
        replace(setting, subject=NOTHING, subject_known=EVERYTHING),
        replace(scene, subject_known=EVERYTHING),
        scene.subject,
    )


def _holding(scene: Scene, objects: Pool, random: Generator) -> Scene:
    """A microphone, a sheet of paper or any small thing is in front of the body."""
    rows, columns = np.nonzero(cv2.erode(scene.subject, _INLET) > 0.9)
    if len(rows) < 1500:
        return scene
    pixel = random.integers(len(rows) // 3, len(rows))
    place = np.array([columns[pixel], rows[pixel]])
    size = np.sqrt(len(rows)) * random.uniform(0.25, 0.6)
    draw = [_microphone, _sheet, _small_object][random.integers(3)]
    thing, alpha = draw(place, size, objects, random)
    is_held = (alpha * scene.subject).sum() > 0.55 * alpha.sum()
    # What reaches in from outside, as a boom does, makes no hole, and the rest of it may stay or go.
    thing = replace(thing, subject=EVERYTHING, subject_known=EVERYTHING if is_held else scene.subject)
    return replace(pasted(scene, thing, alpha), attention=scene.attention)


def _microphone(place: Array, size: float, _: Pool, random: Generator) -> tuple[Scene, Array]:
    alpha = np.zeros((HEIGHT, WIDTH), np.uint8)
    heading = random.uniform(0, np.pi)
    along = np.array([np.cos(heading), np.sin(heading)])
    for length, width in ((0.3, 0.3), (0.8, random.uniform(0.12, 0.28)), (random.uniform(0.8, 4), 0.06)):
        cv2.line(
            alpha, place, (place + length * size * along).astype(int), 255, max(round(width * size), 1), cv2.LINE_AA
        )
    colour = random.uniform(10, 70) + (random.random() < 0.2) * random.uniform(0, 170, 3)
    sheen = 1 + 0.3 * noise(random, 30, size=SIZE)
    return Scene((colour * sheen[..., None]).clip(0, 255).astype(np.uint8)), alpha.astype(np.float32) / 255


def _sheet(place: Array, size: float, objects: Pool, random: Generator) -> tuple[Scene, Array]:
    corners = cv2.boxPoints((place.tolist(), (size * random.uniform(0.7, 1.7, 2)).tolist(), random.normal(0, 12)))
    corners += random.normal(0, 0.04 * size, corners.shape)
    alpha = cv2.fillConvexPoly(np.zeros((HEIGHT, WIDTH), np.uint8), corners.astype(np.int32), 255, cv2.LINE_AA)
    print_ = any_object(objects, random, zoom=0.5).image
    paper = np.full_like(print_, random.uniform(170, 250) + random.uniform(-6, 6, 3).clip(max=5))
    image = blend(paper, print_, EVERYTHING * np.float32(random.random() ** 3))
    return Scene(image, faces_known=NOTHING), alpha.astype(np.float32) / 255


def _small_object(place: Array, size: float, objects: Pool, random: Generator) -> tuple[Scene, Array]:
    picture = objects.any(random)
    left, top, width, height = cv2.boundingRect(picture.subject)
    matrix = framing(random, np.array([left + width / 2, top + height / 2]), size / max(width, height, 40), SIZE, 20)
    matrix[:, 2] += place - np.divide(SIZE, 2)
    return seen_through(picture, None, matrix), warped(picture.subject, matrix, cv2.BORDER_CONSTANT)


def _in_the_dark(scene: Scene, random: Generator) -> Scene:
    """Dark clothes on a dark set, with light on the faces alone."""
    light = blend(
        NOTHING + np.float32(random.uniform(0.1, 0.35)), NOTHING + np.float32(random.uniform(0.12, 0.4)), scene.subject
    )
    for x, y, size, _ in scene.faces:
        distance = np.linalg.norm(pixel_grid(SIZE) - np.float32([x, y]), axis=2)
        light = np.maximum(light, scene.subject * np.clip(2.2 - 2 * distance / size, 0, 1))
    return replace(scene, image=(scene.image * light[..., None]).astype(np.uint8))


def _moving(scene: Scene, persons: list[Array], random: Generator) -> Scene:
    movers = [gesture(persons[random.integers(len(persons))], random)] if random.random() < 0.75 else persons
    speed = invented_speed(scene.image, movers, random, brisk=random.random() < 0.5, steady=random.random() < 0.75)
    return replace(scene, speed=speed)


def _real_group(groups: Pool, random: Generator) -> tuple[Scene, list[Array]]:
    picture = groups.any(random)
    matrix = _close_view(picture, picture.people, random)
    numbers = np.unique(picture.persons[picture.persons > 0])
    persons = [warped(np.uint8(255) * (picture.persons == each), matrix, cv2.BORDER_CONSTANT) for each in numbers]
    scene = seen_through(picture, picture.people, matrix)
    return replace(scene, subject_known=scene.faces_known), persons


def _pasted_group(people: Mixture, random: Generator) -> tuple[Scene, list[Array]]:
    """Two or three people from different pictures, shoulder to shoulder or one before another."""
    scene, persons = None, []
    for _ in range(random.integers(2, 4)):
        picture = people.any(random)
        while (picture.faces[:, 4] > _SURE_FACE).sum() != 1:
            picture = people.any(random)
        matrix = _close_view(picture, picture.people, random)
        matrix[0, 2] += random.uniform(-0.33, 0.33) * WIDTH
        one = seen_through(picture, picture.people, matrix)
        alpha = one.subject * one.faces_known
        scene = (
            pasted(scene, one, alpha)
            if scene
            else replace(one, subject_known=np.maximum(one.faces_known, 1 - one.subject))
        )
        persons = [*(each * (1 - alpha) for each in persons), alpha]
    return scene, persons


def _spot_on(person: Array, scene: Scene, random: Generator) -> tuple[float, float, float]:
    """A face's centre and size in pixels, or else any spot on the body."""
    faces = faces_on(person, scene)
    if len(faces) and random.random() < 0.85:
        x, y, size, _ = faces[faces[:, 3].argmax()]
        return x + random.normal(0, 0.08 * size), y + random.normal(0, 0.08 * size), size
    rows, columns = np.nonzero(person > 0.5 * person.max())
    pixel = random.integers(len(rows))
    return columns[pixel], rows[pixel], 0
