"""Makes the map and the crop follow what the user chose."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import cv2
import numpy as np

from vidsal_av.core.frame import CERTAINTY, FOLLOWED, PRESENCE, SUBJECTS, UNREAD_MAP, Frame, Observation
from vidsal_av.core.subject import Subject
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.media.span import Span
from vidsal_av.models.network import BUILT_IN, Model
from vidsal_av.vision.arrays import Array, resize, size_of
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.guided import steepen

Seen = TypeVar("Seen", bound=Observation)
_MARGIN = 0.08  # Of the subject's size: a finer chain's map may reach past its box.
_ON_THE_MAP = 0.2  # The map's mean over the box, below which the map does not show it.
_OUTLINE_SIDE = 192
_UNNUMBERED = 0


@dataclass(frozen=True)
class Trail:
    """Where something is during a span. Where it is not seen, it is taken to be where it was nearest in time."""

    span: Span
    times: Sequence[float]
    subjects: Sequence[Subject]

    def at(self, time: float) -> Subject:
        later = min(bisect_left(self.times, time), len(self.times) - 1)
        nearest = min(later, max(later - 1, 0), key=lambda index: abs(self.times[index] - time))
        return self.subjects[nearest]


class Follower:
    """Leaves only the followed subjects on the map. With `outlines`, the network outlines one that the map lacks."""

    def __init__(self, trails: Sequence[Trail], outlines: bool) -> None:
        self._trails = trails
        self._outlines = outlines
        self._sampler = PictureSampler()

    def __call__(self, seen: Seen) -> Seen:
        chosen = [trail.at(seen.time) for trail in self._trails if seen.time in trail.span]
        if not chosen:
            return seen
        subjects = [_among(seen.subjects, subject) for subject in chosen]
        others = tuple(each for each in seen.subjects if each.id not in {subject.id for subject in subjects})
        if seen.map.size:
            followed = replace(seen, map=self._map_of_all(subjects, seen))
        else:
            followed = seen.with_signal(UNREAD_MAP, lambda: self._map_of_all(subjects, seen))
        followed = followed.with_signal(SUBJECTS, (*subjects, *others))
        followed = followed.with_signal(PRESENCE, 1.0).with_signal(CERTAINTY, 1.0)
        return followed.with_signal(FOLLOWED, frozenset(subject.id for subject in subjects))

    def _map_of_all(self, subjects: Sequence[Subject], seen: Observation) -> Array:
        saliency = seen.map_reader()()
        return np.maximum.reduce([self._map_of(subject, saliency, seen) for subject in subjects])

    def _map_of(self, subject: Subject, saliency: Array, seen: Observation) -> Array:
        result = np.zeros_like(saliency)
        box = subject.box.clipped(WHOLE)
        if box.of(saliency).mean() >= _ON_THE_MAP:
            near = box.grown(_MARGIN * box.width, _MARGIN * box.height).clipped(WHOLE)
            for other in (each.box for each in seen.subjects if each.face and each.id != subject.id):
                near = _short_of(near, box, other)
            near.of(result)[:] = near.of(saliency)
        elif self._outlines and isinstance(seen, Frame):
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
        return steepen(model.predict(self._sampler.rgb(frame.source, around, size), prior, prior).saliency, 2)


def _among(subjects: Sequence[Subject], wanted: Subject) -> Subject:
    """The trail may come from another chain, whose numbers differ. A face that this frame lacks is the trail's."""
    if wanted.face:
        face = wanted.face.box
        same = next((each for each in subjects if each.face and each.face.box.overlap(face) > 0.3), None)
    else:
        same = next((each for each in subjects if each.box.overlap(wanted.box) > 0.5), None)
    return same or replace(wanted, id=_UNNUMBERED - wanted.id)


def _short_of(near: Box, own: Box, neighbour: Box) -> Box:
    """No margin is taken out of someone who stands right beside."""
    if neighbour.centre[0] > own.centre[0]:
        return replace(near, right=min(near.right, max(neighbour.left, own.right)))
    return replace(near, left=max(near.left, min(neighbour.right, own.left)))


def _oval(size: tuple[int, int]) -> Array:
    oval = np.zeros(size[::-1], np.float32)
    cv2.ellipse(oval, (((size[0] - 1) / 2, (size[1] - 1) / 2), size, 0), 1, -1)
    return oval
