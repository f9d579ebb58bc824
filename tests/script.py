"""Scripted observations, with no video: what the analysis would say of people, things and regions at each time."""

from dataclasses import dataclass

import numpy as np

from vidsal_av import Box, Crop, Face, Observation, Region, Subject
from vidsal_av.core import attention
from vidsal_av.core.frame import ATTENTION, SUBJECTS
from vidsal_av.pipeline.reframing import plan_all
from vidsal_av.reframe.planner import Planner
from vidsal_av.vision.arrays import bump
from vidsal_av.vision.box import WHOLE

WIDE, TALL = (1920, 1080), (1080, 1920)
RATE = 10


def at(x, y=0.5, width=0.12, height=0.3):
    return Box(x, y, x, y).grown(width / 2, height / 2).clipped(WHOLE)


@dataclass
class Person:
    x: float
    speaking: float = 0
    y: float = 0.35
    height: float = 0.18
    turn: float = 0
    alive: float = 1
    pull: float = 1
    """How much attention the face gets."""
    shape: float = 0.45
    """The face's width over its height, in shares of the picture."""

    @property
    def face(self):
        return at(self.x, self.y, self.shape * self.height, self.height)

    @property
    def box(self):
        return Box(self.face.left, self.face.top, self.face.right, 1).grown(0.4 * self.face.width, 0).clipped(WHOLE)


@dataclass
class Thing:
    box: Box
    pull: float = 1
    is_on_map: bool = True


def observations(script, seconds, size=WIDE, cuts=(), rate=RATE):
    """`script` is a list of people, things and regions, or a function that gives that for a time."""
    grid = attention.grid_size(size)
    for number in range(round(seconds * rate)):
        time = number / rate
        cast = script(time) if callable(script) else script
        saliency, looks, subjects = np.zeros(grid[::-1], np.float32), np.zeros(grid[::-1], np.float32), []
        for place, each in enumerate(cast, 1):
            if isinstance(each, Region):
                continue
            is_person = isinstance(each, Person)
            spot = bump(grid, (each.face if is_person else each.box).edges, 0.3)
            looks += each.pull * spot / spot.sum()
            if is_person or each.is_on_map:
                each.box.of(saliency)[:] = 1
                face = Face(each.face, each.turn, alive=each.alive) if is_person else None
                subjects.append(Subject(place, each.box, 1, face, each.speaking if is_person else 0))
        starts = number == 0 or any(abs(time - cut) < 0.5 / rate for cut in cuts)
        seen = Observation(number=number, time=time, duration=1 / rate, size=size, map=saliency, starts_shot=starts)
        seen = seen.with_signal(ATTENTION, attention.packed(looks)).with_signal(SUBJECTS, tuple(subjects))
        yield seen.with_regions(*(each for each in cast if isinstance(each, Region)))


def plan(script, seconds=3, size=WIDE, cuts=(), lookahead=None, **options):
    planner = Planner(Crop(**{"aspect": "9:16" if size[0] > size[1] else "16:9"} | options), lookahead)
    plan_all([planner], observations(script, seconds, size, cuts))
    return planner.path()


def windows(path, time):
    return [window.box(path.source.size) for window, _ in path.view(time).panes]


def share_shown(path, box, time):
    """Over all the panes, so it is more than 1 for something that shows twice."""
    return sum(box.clipped(window).area for window in windows(path, time)) / box.area


def shows(path, box, *times):
    return all(any(box.clipped(window).area > 0.995 * box.area for window in windows(path, time)) for time in times)


def in_output(path, box, time):
    """Where the pane that shows most of the box puts it."""
    view = path.view(time)
    window, into = max(view.panes, key=lambda pane: box.clipped(pane[0].box(view.picture)).area)
    return box.relative_to(window.box(view.picture)).within(into.box(view.output))


def times(start, end):
    return np.arange(start, end, 0.05).tolist()
