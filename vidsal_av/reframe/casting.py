"""Chooses whom to show: those who fit together, and else whoever speaks."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf

import numpy as np

from vidsal_av.vision.box import WHOLE, Box, around_all
from vidsal_av.vision.viterbi import viterbi

from .samples import Person, Sample

Cast = frozenset[int]
NOBODY = Cast()
_SMALLEST_FACE, _LEADING_FACE = 0.04, 0.085  # Of the picture's height. One between the two leads only by speaking.
_OFF_THE_MAP_FACE = 0.14  # So large a face counts even where the map does not show it.
_ON_THE_MAP, _FAINT = 0.3, 0.05
_BRIEF_SIGHTINGS = 7  # Of someone in view now who will soon be gone.
_LEAST_OF_LARGEST, _PEER = 0.5, 0.7
_SEATED_SWAY = 2.5  # Face widths.
_SPEAKS, _PLAINLY_SPEAKS = 0.3, 0.6  # Mean chance over what is in sight.
_ROOM, _LEANING_ROOM = 0.97, 1.06  # Of the window, for heads that are to share it, and that do already.
_SWITCH_SECONDS = 0.38  # Of speech. A short "yes" would pay it twice.
_PRESENCE_GAIN, _PROMINENCE_GAIN = 0.5, 0.12  # Beside speech.
_LEAD_SECONDS = 0.15  # An editor cuts as the mouth opens.
_LEAST_EVIDENCE_SECONDS = 1.2  # With less look-ahead, the past makes it up.


def main_people(samples: Sequence[Sample]) -> list[Person]:
    """From left to right. None, if faces do not lead this shot."""
    if 3 * sum(sample.setting.play is not None for sample in samples) > len(samples):
        return []
    people = [each for each in typical_people(samples) if each.face.height > _SMALLEST_FACE]
    if not any(each.saliency > _ON_THE_MAP for each in people):  # They are the audience of whatever the map shows.
        return []
    people = [each for each in people if each.saliency > _FAINT or each.speaking > _PLAINLY_SPEAKS]
    shown = [each for each in people if each.saliency > _ON_THE_MAP or each.face.height > _OFF_THE_MAP_FACE]
    largest = max((each.face.height for each in shown), default=0)
    off_the_map = max(_LEADING_FACE, _PEER * largest)  # Lips in the dark background twitch with noise.
    speakers = [
        each for each in people if each.speaking > _SPEAKS and (each in shown or each.face.height > off_the_map)
    ]
    if largest < _LEADING_FACE and not any(stays_put(each, samples, _SEATED_SWAY) for each in speakers):
        return []
    main = {*speakers, *(each for each in shown if each.face.height > _LEAST_OF_LARGEST * largest)}
    return sorted(main, key=lambda person: person.face.centre)


def typical_people(samples: Sequence[Sample]) -> list[Person]:
    """Those who do not just flit by, each as they mostly are during the samples."""
    sightings = defaultdict(list)
    for sample in samples:
        for person in sample.people.values():
            sightings[person.id].append(person)
    lasting = {number for number, seen in sightings.items() if len(seen) > 0.3 * len(samples)}
    if not lasting & samples[0].people.keys():
        lasting |= {number for number in samples[0].people if len(sightings[number]) >= _BRIEF_SIGHTINGS}
    return [_typical(sightings[number]) for number in lasting]


def heads_of(people: Sequence[Person], cast: Cast) -> Box | None:
    return around_all([person.head for person in people if person.id in cast])


def stays_put(person: Person, samples: Sequence[Sample], face_widths: float = 1) -> bool:
    """As in a conversation, and unlike a passer-by."""
    places = [sample.people[person.id].face.centre[0] for sample in samples if person.id in sample.people]
    return len(places) > 0.8 * len(samples) and max(places) - min(places) < face_widths * person.face.width


def _typical(seen: Sequence[Person]) -> Person:
    middle = sorted(seen, key=lambda person: person.face.left + person.face.right)[len(seen) // 2]
    saliency = sum(each.saliency for each in seen) / len(seen)
    speaking = sum(each.speaking for each in seen) / len(seen)
    return Person(middle.id, middle.face, middle.turn, saliency, speaking)


class Caster:
    """For one shot. `window` is the widest window's width and height, in shares of the picture."""

    def __init__(self, window: tuple[float, float], min_hold: float, lookahead: float) -> None:
        self._window, self._min_hold, self._lookahead = window, min_hold, lookahead
        self.cast, self.since = NOBODY, -inf
        """Who is shown, and since when."""

    def choose(self, now: float, samples: Sequence[Sample], people: Sequence[Person], shot_end: float) -> Cast:
        casts = self.groups(people)
        staying = max(casts, key=lambda cast: len(cast & self.cast) - len(cast ^ self.cast) / 10, default=NOBODY)
        is_free = now - self.since >= self._min_hold - 1e-3 and shot_end - now >= self._min_hold
        present = staying if staying & self.cast else None
        if present and not (is_free and len(casts) > 1 and _others_speak(samples, present)):
            chosen = present
        else:
            chosen = self._best(now, samples, people, casts, present) if casts else NOBODY
        if chosen and (chosen != staying or not chosen & self.cast):
            self.since = now
        self.cast = chosen
        return chosen

    def groups(self, people: Sequence[Person]) -> list[Cast]:
        """The largest runs of neighbours that fit in the window. Those who share it already may lean apart a little."""
        groups: list[Cast] = []
        for first in range(len(people)):
            cast = Cast([people[first].id])
            for person in people[first + 1 :]:
                heads = heads_of(people, cast | {person.id})
                room = _LEANING_ROOM if cast | {person.id} <= self.cast else _ROOM
                if heads and self._fits(heads, room):
                    cast |= {person.id}
            if not any(cast <= group for group in groups):
                groups.append(cast)
        return groups

    def _fits(self, heads: Box, room: float) -> bool:
        return heads.width < room * self._window[0] and heads.clipped(WHOLE).height <= room * self._window[1] + 0.03

    def _best(
        self, now: float, samples: Sequence[Sample], people: Sequence[Person], casts: list[Cast], present: Cast | None
    ) -> Cast:
        past = max(_LEAST_EVIDENCE_SECONDS - self._lookahead, 0)
        samples = [sample for sample in samples if sample.time > now - past - 0.05] or samples[-1:]
        sizes = {
            person.id: person.face.height * (0.5 + person.saliency) * (1.5 - abs(person.face.centre[0] - 0.5))
            for person in people
        }
        prominence = np.array([sum(sizes[each] for each in cast) for cast in casts]) / sum(sizes.values())
        worths = np.array([[_worth(sample, cast) for cast in casts] for sample in samples])
        gains = (worths + _PROMINENCE_GAIN * prominence) * np.array([sample.seconds for sample in samples])[:, None]
        prices = (_SWITCH_SECONDS * (1 - np.eye(len(casts)))).astype(np.float32)
        start = np.zeros(len(casts)) if present is None else -prices[casts.index(present)]
        route = viterbi(gains, prices, start)
        # A new choice must last, so it is made for the middle of its first hold.
        wanted = now + (_LEAD_SECONDS if present else self._min_hold / 2)
        return casts[route[max(sum(sample.time <= wanted for sample in samples) - 1, 0)]]


def _others_speak(samples: Sequence[Sample], cast: Cast) -> bool:
    """Or the cast goes out of sight. Without either, no cut can pay for itself."""
    return any(not sample.speakers <= cast or not cast & sample.people.keys() for sample in samples)


def _worth(sample: Sample, cast: Cast) -> float:
    shown = [sample.people[each] for each in cast if each in sample.people]
    return sum(person.speaking for person in shown) + (_PRESENCE_GAIN if shown else 0)
