"""What the objectness network is shown, in each stage of its training."""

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
MASKED = ("portraits", "selfies", "clothing", "coco-single", "coco-tiny", "coco-mini", "pedestrians")
"""The sets with published masks of people."""
_LEAST_PEOPLE = 0.03  # Of the picture.
_MOST_DOUBT = 0.42  # Of the people's area, where the teacher is not sure.
_LEADING_FACE = 0.09  # Of the picture's height.
_MOST_LEADING_FACES = 4
_SHARPNESS = 1.8  # Real gaze is so spread out that its peaks, which crops go by, would teach little.
_GRAPHICS_SHARE = 0.24
_TALKING_SHARE = 0.04  # Of the scenes of people, those that are frames of talking clips.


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
    """The first stage needs only published labels and the faces, so it can run while the teachers work."""

    def __init__(self, folders: Folders) -> None:
        work = self._work = folders.work
        self._pull = MotionPull.read(work)
        self._clips = [Clip(video.parent) for video in sorted(folders.data.glob("video/train/*/video.mp4"))]
        self._talking = [Clip(folders.data / "people/presenters" / name) for name in PRESENTERS]
        self._objects = Pool(work, names_in(work, "duts"), "subject")
        self._faces = Pool(work, names_in(work, "wider"))
        self._rooms = Pool(work, names_in(work, "rooms"))
        self._screens = Mixture((Pool(work, names_in(work, "software")), 4), (Pool(work, names_in(work, "slides")), 1))
        self._groups = Pool(work, self._showing_people("coco-tiny", "coco-mini", "pedestrians"), "people", "persons")
        self._people = Mixture((Pool(work, self._showing_people(*MASKED), "people"), 1))
        self._viewed = Mixture((Pool(work, names_in(work, *VIEWED), "attention"), 1))
        self._footage = Mixture((Pool(work, names_in(work, "everyday")), 1))

        self._seats: Pool | None = None
        self._stage = 1

    def add_teachers_labels(self) -> None:
        """Begins the second stage."""
        work, sure = self._work, self._surely_outlined(for_people_teacher(self._work))

        def people(names: list[str], may_hold_text: bool = False) -> Pool:
            return Pool(work, names, "people", "attention", may_hold_text=may_hold_text, is_soft=True)

        self._objects = Pool(work, names_in(work, "duts"), "subject", "attention")
        self._people = Mixture(
            (people(self._showing_people("coco-single", "coco-tiny", "coco-mini", "pedestrians")), 11),
            (people(self._showing_people("portraits", "selfies", "clothing")), 19),
            (people([name for name in sure if name.startswith("seated/")]), 47),
            (people([name for name in sure if name.startswith("wider/")]), 8),
            (people([name for name in sure if name.startswith("everyday/")], may_hold_text=True), 15),
        )
        self._footage = Mixture((Pool(work, names_in(work, "everyday"), "attention"), 1))
        self._viewed = Mixture(
            (self._viewed, 2), (self._footage, 6), (Pool(work, names_in(work, "things"), "attention"), 1)
        )
        self._stage = 2

    def add_decoys(self) -> None:
        """Begins the third stage, with what the network is seen to get wrong: seats, and marks that are no captions.

        Attention is also made sharper.
        """
        names = [name for name in names_in(self._work, "duts") if name.removeprefix("duts/").startswith(SEAT_CLASSES)]
        self._seats = Pool(self._work, names, "subject")
        self._pull = replace(self._pull, sharpness=_SHARPNESS)
        self._stage = 3

    def batch(self, random: Generator) -> Examples:
        viewed = 1 if self._stage == 1 else 2
        scenes = [object_scene(self._objects, random) for _ in range(6 - viewed)]
        scenes += [crowd_scene(self._faces, self._objects, self._people, random)]
        scenes += [clip_scene(self._clips[index], random) for index in random.integers(len(self._clips), size=3)]
        scenes += [self._people_scene(random) for _ in range(4)]
        scenes += [viewed_scene(self._viewed, random) for _ in range(viewed)]
        scenes = [self._with_any_graphics(scene, random) for scene in scenes]
        face = partial(face_scene, self._faces)
        pick = partial(pick_scene, self._people, self._groups)
        screen = partial(screen_scene, self._screens, self._rooms, self._people, self._footage)
        if self._stage == 1:
            scenes += [face(random), (pick if random.random() < 0.5 else screen)(random)]
        else:
            scenes += [(face if random.random() < 0.55 else screen)(random), pick(random)]
        return Examples.of([replace(scene, image=degrade(scene.image, random)) for scene in scenes], self._pull)

    def _people_scene(self, random: Generator) -> Scene:
        if random.random() < _TALKING_SHARE:
            return clip_scene(self._talking[random.integers(len(self._talking))], random)
        return people_scene(self._people, self._objects, self._rooms, self._seats, random)

    def _with_any_graphics(self, scene: Scene, random: Generator) -> Scene:
        if random.random() > _GRAPHICS_SHARE:
            return scene
        is_card = random.random() < 0.06 and scene.subject_known.any()
        return with_graphics(blank(scene, random) if is_card else scene, random, self._stage == 3)

    def _showing_people(self, *sets: str) -> list[str]:
        people = Layer(self._work, "people")
        return [name for name in names_in(self._work, *sets) if np.mean(people[name]) > 255 * _LEAST_PEOPLE]

    def _surely_outlined(self, names: list[str]) -> list[str]:
        people, sure = Layer(self._work, "people"), []
        for name in names:
            chances = people[name] / 255
            doubt = np.mean((chances > 0.15) & (chances < 0.85))
            sure += [name] if chances.mean() > _LEAST_PEOPLE and doubt < _MOST_DOUBT * chances.mean() else []
        return sure
