"""Observations in brief, ten times a second: all that the planner looks at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vidsal_av.core.frame import BAR_MARKS, FOLLOWED, SETTING, Observation
from vidsal_av.core.setting import Setting
from vidsal_av.core.subject import Subject
from vidsal_av.vision.arrays import Array, ramp, resize
from vidsal_av.vision.box import WHOLE, Box, around_all

SAMPLE_SECONDS = 0.1
READABLE_WIDTH = 0.72  # Of a screen. More of it would be too small on a phone.
_UNSURE, _SURE = 0.3, 0.8  # A map's peak.
_MAY_SPEAK = 0.15
_OTHER_PLAYERS = 0.45  # Beside the play.
_HEAD_WEIGHT = 0.8
_HEAD_SHARE, _BODY_SHARE = 0.2, 0.4  # Of a subject's mass from the top: all head up to the first, none past the second.
_FACE_SHARE = 0.15  # Of all the weight, for a face on the map that is too small to lead.
_MOST_ABOVE_A_FACE = 1.5  # In its heights.
_LOGO_WIDTH, _LOGO_OFFSET = 0.3, 0.22  # Narrower text, farther from the middle, is a logo or score box.


@dataclass(frozen=True, eq=False)
class Person:
    id: int
    face: Box
    turn: float
    saliency: float
    speaking: float

    @cached_property
    def head(self) -> Box:
        """With hair and ears."""
        return self.face.grown(0.2 * self.face.width, 0.25 * self.face.height).shifted(0, -0.12 * self.face.height)


@dataclass(frozen=True, eq=False)
class Sample:
    time: float
    seconds: float
    """How long it stands for."""
    read_map: Callable[[], Array]
    presence: float
    confidence: float
    people: dict[int, Person]
    titles: tuple[Box, ...]
    logos: tuple[Box, ...]
    kept: tuple[Box, ...]
    """The zones that must show just now."""
    ignored: tuple[Box, ...]
    setting: Setting
    followed: frozenset[int]
    """The subjects that the user chose."""
    bar_marks: bool

    @cached_property
    def speakers(self) -> frozenset[int]:
        """Those who may be speaking."""
        return frozenset(number for number, person in self.people.items() if person.speaking > _MAY_SPEAK)

    @cached_property
    def _attention(self) -> tuple[Array, float]:
        """Worked out only when it is needed, which it is not while the window follows faces."""
        full = self.read_map()
        saliency = resize(full, (full.shape[1] // 2, full.shape[0] // 2))
        presence = self.presence
        if not self.followed and (boxes := self._instead_of_map()) is not None:
            saliency[:], presence = 0, 1
            if self.setting.players:
                self.setting.players.clipped(WHOLE).of(saliency)[:] = _OTHER_PLAYERS
            for box in boxes:
                box.clipped(WHOLE).of(saliency)[:] = 1
        for zone in (*self.ignored, *(() if self.followed or self.setting.play else self.logos)):
            zone.clipped(WHOLE).of(saliency)[:] = 0
        weights = _subject_weights(saliency)
        for person in (each for each in self.people.values() if each.saliency > 0.5 and not self.followed):
            face = person.face.clipped(WHOLE).of(weights)
            face += _FACE_SHARE * weights.sum() / face.size / len(self.people)
        return weights, ramp(min(presence, saliency.max()), _UNSURE, _SURE) ** 2

    @property
    def weights(self) -> Array:
        """Small, over the whole picture."""
        return self._attention[0]

    @property
    def sureness(self) -> float:
        """0..1: how far its weights are to be followed."""
        return self._attention[1]

    @cached_property
    def profiles(self) -> tuple[Array, Array]:
        """The weights summed onto x, and onto y."""
        return self.weights.sum(axis=0), self.weights.sum(axis=1)

    @cached_property
    def worked_on(self) -> Box | None:
        """Where a screen changes, with all its text, or else the lines there, as far as that can be read."""
        if not (self.setting.screen and (change := self.setting.change)):
            return None
        page = [line for line in (*self.titles, *self.logos) if line.centred_in(self.setting.screen)]
        touched = [line for line in page if line.clipped(change).area]
        wider = (around_all([change, *lines]) or change for lines in (page, touched))
        return next((box for box in wider if box.width < READABLE_WIDTH), change)

    def _instead_of_map(self) -> Sequence[Box] | None:
        if self.setting.screen:
            return [self.worked_on] if self.worked_on else []
        if self.setting.play:
            return [self.setting.play]
        return self.titles if self.titles and self.presence < _SURE else None


def sample_of(seen: Observation, seconds: float, kept: Sequence[Box], ignored: Sequence[Box]) -> Sample:
    def counts(box: Box) -> bool:
        return not any(map(box.centred_in, ignored))

    people = {each.id: _person(each) for each in seen.subjects if each.face and _heads(each) and counts(each.face.box)}
    text = tuple(filter(counts, seen.text_lines))
    setting = seen.get(SETTING, Setting())
    logos = tuple(line for line in text if line.width < _LOGO_WIDTH and abs(line.centre[0] - 0.5) > _LOGO_OFFSET)
    logos = text if setting.play else logos  # Hoardings and scores are not worth shrinking the play for.
    return Sample(
        time=seen.time,
        seconds=seconds,
        read_map=seen.map_reader(),
        presence=seen.presence,
        confidence=seen.confidence,
        people=people,
        titles=tuple(line for line in text if line not in logos),
        logos=logos,
        kept=tuple(kept),
        ignored=tuple(ignored),
        setting=setting if setting.change is None or counts(setting.change) else replace(setting, change=None),
        followed=seen.get(FOLLOWED, frozenset()),
        bar_marks=seen.get(BAR_MARKS, False),
    )


def _heads(subject: Subject) -> bool:
    """A face that hangs low on its subject, as a dog's may, is no reason to leave the rest out of the window."""
    assert subject.face is not None
    face, body = subject.face.box, subject.box
    return face.centre[1] < body.centre[1] or face.top - body.top < _MOST_ABOVE_A_FACE * face.height


def _person(subject: Subject) -> Person:
    assert subject.face is not None
    return Person(subject.id, subject.face.box, subject.face.turn, subject.saliency, subject.speaking)


def _subject_weights(saliency: Array) -> Array:
    """The sure part of a map, with the top of the subject counting more: that is where heads are."""
    weights = np.clip(saliency / max(saliency.max(), _UNSURE) * 2 - 0.5, 0, 1)
    above = np.cumsum(weights.sum(axis=1))
    headness = np.interp(above / max(above[-1], 1e-6), (_HEAD_SHARE, _BODY_SHARE), (1, 0)).astype(np.float32)
    return weights * (1 + _HEAD_WEIGHT * headness)[:, None]
