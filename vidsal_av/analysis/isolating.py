"""Leaves only chosen subjects on the map."""

from collections.abc import Sequence

import cv2
import numpy as np

from vidsal_av.core.frame import Frame, Observation
from vidsal_av.core.subject import Subject
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.models.network import BUILT_IN, Model
from vidsal_av.models.picking import Spot, pick_map
from vidsal_av.vision.arrays import Array, Size, resize, size_of
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.guided import fit_to_edges, steepen
from vidsal_av.vision.subjects import parts_of

_PICKING_SIDE = 352
_OUTLINE_SIDE = 192
_MEMORY = 0.5  # Of the last pick, as the network's prior.
_STEADYING = 0.35  # Of the last pick, in the next.
_ON_THE_MAP = 0.2  # The map's mean over a box, below which the map does not show it.
_OWN_PART = 0.3  # A part of the map is a subject's if this much of the smaller of their boxes lies in the other.


class Isolator:
    """People who touch are one part of the map, so the network is told whom to pick, and edges part what it leaves."""

    def __init__(self) -> None:
        self._sampler = PictureSampler()
        self._last: dict[int, Array] = {}

    def map_of(self, subjects: Sequence[Subject], others: Sequence[Subject], seen: Observation) -> Array:
        saliency = seen.map_reader()()
        last, self._last = {} if seen.starts_shot else self._last, {}
        maps = []
        for place, subject in enumerate(subjects):
            if subject.face and isinstance(seen, Frame):
                neighbours = [each for each in (*subjects, *others) if each.face and each is not subject]
                self._last[place] = picked = self._picked(subject, neighbours, seen, last.get(place))
                maps.append(_with_edges_of(saliency, picked, subject.face.box))
            else:
                maps.append(self._own_parts(subject.box.clipped(WHOLE), saliency, seen))
        return np.maximum.reduce(maps)

    def _picked(self, person: Subject, neighbours: Sequence[Subject], frame: Frame, last: Array | None) -> Array:
        model = Model(str(BUILT_IN))
        size = model.input_size(frame.size, _PICKING_SIDE)
        rgb = self._sampler.rgb(frame.source, WHOLE, size)
        pick = pick_map(size, [_spot(person, size)], [_spot(each, size) for each in neighbours])
        hints = {} if last is None else {"prior": last * np.float32(_MEMORY)}
        found = model.predict(rgb, pick=pick, **hints).saliency
        if faces := [each.face.box for each in (person, *neighbours) if each.face and neighbours]:
            from vidsal_av.vision.parting import share_of_first  # SciPy is slow to load, and seldom needed.

            found *= share_of_first(resize(rgb, size_of(found)), found, faces)
        picked = fit_to_edges(found, cv2.split(rgb), 255, size_of(frame.map), 1, 2e-4, 1.5)
        return picked if last is None or last.shape != picked.shape else picked + _STEADYING * (last - picked)

    def _own_parts(self, box: Box, saliency: Array, seen: Observation) -> Array:
        """What the map lacks is outlined by the network, or else drawn as an oval."""
        result = np.zeros_like(saliency)
        if box.of(saliency).mean() >= _ON_THE_MAP:
            for part in parts_of(saliency, 0.5):
                if part.box.clipped(box).area > _OWN_PART * min(part.box.area, box.area):
                    part.box.of(result)[part.marked] = 1
            result = saliency * cv2.dilate(result, np.ones((5, 5), np.uint8))
        elif isinstance(seen, Frame):
            around = box.grown(0.4 * box.width, 0.4 * box.height).clipped(WHOLE)
            around.of(result)[:] = resize(self._outline(seen, around, box), size_of(around.of(result)))
        if box.of(result).mean() < _ON_THE_MAP / 2:
            box.of(result)[:] = _oval(size_of(box.of(result)))
        return result

    def _outline(self, frame: Frame, around: Box, box: Box) -> Array:
        model = Model(str(BUILT_IN))
        size = model.input_size((around.width * frame.size[0], around.height * frame.size[1]), _OUTLINE_SIDE)
        prior = np.zeros(size[::-1], np.float32)
        inner = box.relative_to(around).of(prior)
        inner[:] = _oval(size_of(inner))
        return steepen(
            model.predict(self._sampler.rgb(frame.source, around, size), motion=prior, prior=prior).saliency, 2
        )


def _with_edges_of(saliency: Array, picked: Array, face: Box) -> Array:
    """The chain's map has the finer edges against the background, if it shows the person at all."""
    if face.clipped(WHOLE).of(saliency).mean() < 0.5:
        return picked
    return np.minimum(saliency, np.clip(2.5 * picked - 0.25, 0, 1))


def _spot(person: Subject, size: Size) -> Spot:
    box = person.face.box if person.face else person.box
    return box.centre[0] * size[0], box.centre[1] * size[1], float(np.sqrt(box.area * size[0] * size[1]))


def _oval(size: Size) -> Array:
    oval = np.zeros(size[::-1], np.float32)
    cv2.ellipse(oval, (((size[0] - 1) / 2, (size[1] - 1) / 2), size, 0), 1, -1)
    return oval
