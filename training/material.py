"""What the objectness network is shown."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from .data.clips import Clip
from .data.pool import Mixture, Pool
from .data.sources import Folders
from .data.store import Layer
from .losses import Examples
from .scenes.everyday import face_scene, viewed_scene
from .scenes.graphics import with_graphics
from .scenes.objects import blank, clip_scene, crowd_scene, object_scene
from .scenes.people import people_scene, pick_scene
from .scenes.pictures import degrade
from .scenes.scene import Scene
from .scenes.screens import screen_scene
from .scenes.seats import SEAT_CLASSES
from .teachers.motion import MotionPull

PRESENTERS = ("dialog1b", "full1", "half2", "half5", "head1", "prompt2", "side2")
VIEWED = ("osie", "eyecrowd", "sun", "mit")
"""The sets with fixations."""
_IN_THE_WILD = ("coco-single", "coco-tiny", "coco-mini", "pedestrians")
_POSED = ("portraits", "selfies", "clothing")
MASKED = _IN_THE_WILD + _POSED
"""The sets with published masks of people."""
SEATED_HELD_OUT_EVERY = 20
_LEAST_PEOPLE = 0.03  # Of the picture.
_MOST_DOUBT = 0.42  # Of the people's area, where the teacher is not sure.
_LEADING_FACE = 0.09  # Of the picture's height.
_MOST_LEADING_FACES = 4
_SHARPNESS = 1.8  # Real gaze is so spread out that its peaks, which crops go by, would teach little.
_BATCH = 16
_GRAPHICS_SHARE = 0.24
Maker = Callable[[Generator], Scene]


def names_in(work: Path, *sets: str) -> list[str]:
    images = Layer(work, "image")
    return [name for each in sets for name in images.names(each)]


def led_by_people(work: Path, *sets: str) -> list[str]:
    """The pictures that show a few people from near."""
    faces, names = Layer(work, "faces"), []
    for name in names_in(work, *sets):
        heights = [bottom - top for _, top, _, bottom, score in faces[name] if score > 0.7]
        names += [name] if 0 < len(heights) <= _MOST_LEADING_FACES and max(heights) > _LEADING_FACE else []
    return names


def for_people_teacher(work: Path) -> list[str]:
    return names_in(work, "seated") + led_by_people(work, "everyday", "wider")


def for_attention_teacher(work: Path) -> list[str]:
    return names_in(work, *MASKED, "everyday", "things") + for_people_teacher(work) + names_in(work, "duts")[::3]


class Material:
    def __init__(self, folders: Folders) -> None:
        work = folders.work
        self._pull = replace(MotionPull.read(work), sharpness=_SHARPNESS)
        clips = [Clip(folder) for folder in sorted(folders.data.glob("video/train/*/"))]
        talking = [Clip(folders.data / "people/presenters" / name, fills_holes=True) for name in PRESENTERS]
        stills = names_in(work, "duts")
        objects = Pool(work, stills, "subject", "attention")
        seats = Pool(work, [name for name in stills if name.removeprefix("duts/").startswith(SEAT_CLASSES)], "subject")
        photos = Pool(work, names_in(work, "wider"))
        rooms = Pool(work, names_in(work, "rooms"))
        screens = Mixture((Pool(work, names_in(work, "software")), 4), (Pool(work, names_in(work, "slides")), 1))
        several = _surely_outlined(work, names_in(work, "coco-tiny", "coco-mini", "pedestrians"))
        groups = Pool(work, several, "people", "persons")
        people = _people(work)
        footage = Pool(work, names_in(work, "everyday"), "attention")
        viewed = Mixture((Pool(work, names_in(work, *VIEWED, "things"), "attention"), 1), (footage, 2))
        self._shares: dict[Maker, float] = {
            _sometimes_with_graphics(partial(object_scene, objects)): 0.25,
            _sometimes_with_graphics(partial(crowd_scene, photos, objects, people)): 0.055,
            _sometimes_with_graphics(partial(_any_clip_scene, clips)): 0.17,
            _sometimes_with_graphics(partial(_any_clip_scene, talking)): 0.01,
            _sometimes_with_graphics(partial(people_scene, people, objects, rooms, seats)): 0.24,
            _sometimes_with_graphics(partial(viewed_scene, viewed)): 0.14,
            partial(face_scene, photos): 0.04,
            partial(screen_scene, screens, rooms, people, footage): 0.03,
            partial(pick_scene, people, groups): 0.065,
        }

    def batch(self, random: Generator) -> Examples:
        """Evenly spaced draws give each kind of scene its share, as nearly as one batch can."""
        draws = (np.arange(_BATCH) + random.random()) / _BATCH
        makers, ends = list(self._shares), np.cumsum(list(self._shares.values()))
        scenes = [makers[kind](random) for kind in np.searchsorted(ends / ends[-1], draws)]
        return Examples.of([replace(scene, image=degrade(scene.image, random)) for scene in scenes], self._pull)


def _people(work: Path) -> Mixture:
    def pool(names: list[str], may_hold_text: bool = False) -> Pool:
        sure = _surely_outlined(work, names)
        return Pool(work, sure, "people", "attention", may_hold_text=may_hold_text, is_soft=True)

    seated = [name for place, name in enumerate(names_in(work, "seated")) if place % SEATED_HELD_OUT_EVERY]
    return Mixture(
        (pool(names_in(work, *_IN_THE_WILD)), 10),
        (pool(names_in(work, *_POSED)), 19),
        (pool(seated), 47),
        (pool(led_by_people(work, "wider")), 8),
        (pool(led_by_people(work, "everyday"), may_hold_text=True), 16),
    )


def _surely_outlined(work: Path, names: list[str]) -> list[str]:
    people, sure = Layer(work, "people"), []
    for name in names:
        chances = people[name][::2, ::2] / 255
        doubt = np.mean((chances > 0.15) & (chances < 0.85))
        sure += [name] if chances.mean() > _LEAST_PEOPLE and doubt < _MOST_DOUBT * chances.mean() else []
    return sure


def _any_clip_scene(clips: list[Clip], random: Generator) -> Scene:
    return clip_scene(clips[random.integers(len(clips))], random)


def _sometimes_with_graphics(make: Maker) -> Maker:
    def scene_of(random: Generator) -> Scene:
        scene = make(random)
        if random.random() > _GRAPHICS_SHARE:
            return scene
        is_card = random.random() < 0.06 and scene.subject_known.any()
        return with_graphics(blank(scene, random) if is_card else scene, random)

    return scene_of
