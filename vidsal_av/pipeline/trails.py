"""Turns what the user asked to follow into trails, with a first pass over the analysis."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import av
import numpy as np

from vidsal_av.analysis.following import Sighting, Trail
from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Observation
from vidsal_av.core.subject import Subject
from vidsal_av.media.pixels.planes import time_of
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.media.span import ALL_OF_IT, Span
from vidsal_av.reframe.shapes import parse_point
from vidsal_av.vision.arrays import Array, Size, fit_long_side
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.tracking import track_point

from .wishes import Click, Number

_TRACKING_SIDE = 256
_THING_SIZE = 0.06  # Half the side of something that is no subject, as a share of the picture's long side.
_SMALL_SUBJECT = 0.3  # Of the picture's long side. A point on it moves with its box, which is surer than tracking.
_MOST_BEHIND = 1800  # Frames before a click that are tracked. They are held, to be gone through backwards.
type Pictures = Callable[[Span], Iterable[av.VideoFrame]]
type Point = tuple[float, float]


@dataclass(frozen=True)
class Moment:
    """As much of an observation as a trail needs."""

    time: float
    duration: float
    size: Size
    area: Box
    subjects: tuple[Subject, ...]

    def subject(self, number: int) -> Subject | None:
        return next((each for each in self.subjects if each.id == number), None)


def shots_of(observations: Iterable[Observation]) -> list[list[Moment]]:
    shots: list[list[Moment]] = []
    for seen in observations:
        shots += [[]] if seen.starts_shot or not shots else []
        shots[-1].append(Moment(seen.time, seen.duration, seen.size, seen.area, seen.subjects))
    return shots


def trails_of(wishes: Sequence[Number | Click], shots: Sequence[Sequence[Moment]], pictures: Pictures) -> list[Trail]:
    """In rising order of precedence: those with no time, and then the rest as they were given."""
    starts = [min(shots[0][0].time, 0), *(shot[0].time for shot in shots[1:])]
    ends = [*starts[1:], shots[-1][-1].time + max(shots[-1][-1].duration, 1e-3)]
    trails = []
    for wish in sorted(wishes, key=lambda wish: wish.when != ALL_OF_IT):
        found: list[Trail] = []
        for shot, whole in zip(shots, map(Span, starts, ends, strict=False), strict=True):
            span = _span_in(wish, whole, wishes)
            moments = [moment for moment in shot if moment.time in span]
            if moments and isinstance(wish, Number):
                found += [trail_of_subject(wish.id, shot, span)] if any(each.subject(wish.id) for each in shot) else []
            elif moments and isinstance(wish, Click):
                moment = min(moments, key=lambda each: abs(each.time - wish.time))
                place = _last_place(found[-1], moment) if found else _clicked_place(wish, moment)
                found.append(_of_point(place, moment, moments, span, pictures))
        if not found and isinstance(wish, Click):
            raise OptionError(f"there is no frame at {wish.time:g} s to follow anything in")
        if not found and isinstance(wish, Number):
            raise OptionError(f"there is no subject {wish.id} {wish.span}: 'vidsal subjects' lists them")
        trails += [replace(trail, when=wish.when) for trail in found]
    return trails


def _span_in(wish: Number | Click, shot: Span, wishes: Sequence[Number | Click]) -> Span:
    """Of several clicks in one shot, each takes over from the one before at its own time."""
    if isinstance(wish, Number) or wish.span:
        span = wish.span or ALL_OF_IT
        return Span(max(shot.start, span.start), min(shot.end, span.end))
    times = [each.time for each in wishes if isinstance(each, Click) and not each.span and each.time in shot]
    if wish.time not in shot:
        return Span(0, 0)
    start = wish.time if min(times) < wish.time else shot.start
    return Span(start, min((time for time in times if time > wish.time), default=shot.end))


def trail_of_subject(number: int, moments: Sequence[Moment], span: Span) -> Trail:
    seen = [(moment.time, each) for moment in moments if (each := moment.subject(number))]
    return Trail(span, [time for time, _ in seen], [Sighting(each, each) for _, each in seen])


def _clicked_place(click: Click, moment: Moment) -> Point:
    place = parse_point(click.place, moment.size)
    if not Box(*place, *place).centred_in(moment.area):
        raise OptionError(f"the place '{click.place}' lies in the black bars at {moment.time:g} s")
    return place


def _last_place(trail: Trail, moment: Moment) -> Point:
    """After a cut, a click's stretch goes on with whatever is where the thing last was."""
    target = trail.sightings[-1].target
    return _clamped((target.face or target).box.centre, moment.area)


def _of_point(place: Point, moment: Moment, moments: Sequence[Moment], span: Span, pictures: Pictures) -> Trail:
    """A point on a face at that moment follows that person. Any other keeps that very point."""
    point = Box(*place, *place)
    for person in moment.subjects:
        if person.face and point.centred_in(person.face.box):
            return trail_of_subject(person.id, moments, span)
    around = [each for each in moment.subjects if point.centred_in(each.box)]
    owner = min(around, key=lambda each: each.box.area, default=None)
    owners = trail_of_subject(owner.id, moments, span) if owner else None
    if owner and owners and max(owner.box.pixels(moment.size)[2:]) < _SMALL_SUBJECT * max(moment.size):
        inside = point.relative_to(owner.box)
        places = {each.time: inside.within(owners.at(each.time).subject.box).centre for each in moments}
    else:
        places = _tracked_both_ways(moments, moment, place, pictures)
    times, sightings = sorted(places), []
    for time in times:
        thing = thing_at(_clamped(places[time], moment.area.grown(-0.01, -0.01)), moment.size)
        sightings.append(Sighting(owners.at(time).subject if owners else thing, thing))
    return Trail(span, times, sightings)


def thing_at(place: Point, size: Size) -> Subject:
    """What stands for a point that is followed."""
    return Subject(0, Box(*place, *place).grown(*(_THING_SIZE * max(size) / side for side in size)), 0)


def _tracked_both_ways(
    moments: Sequence[Moment], clicked: Moment, place: Point, pictures: Pictures
) -> dict[float, Point]:
    first = moments[max(moments.index(clicked) - _MOST_BEHIND, 0)].time
    sampler, size = PictureSampler(), fit_long_side(*clicked.size, _TRACKING_SIDE, 2)
    frames = pictures(Span(first, moments[-1].time + max(moments[-1].duration, 1e-3)))
    small = ((time_of(frame), sampler.rgb(frame, WHOLE, size)) for frame in frames)
    behind = []
    for timed in small:
        behind.append(timed)
        if timed[0] >= clicked.time - 1e-4:
            break
    return dict(_tracked(behind[::-1], place)) | dict(_tracked(itertools.chain(behind[-1:], small), place))


def _tracked(timed: Iterable[tuple[float, Array]], place: Point) -> Iterator[tuple[float, Point]]:
    for_times, for_pictures = itertools.tee(timed)
    places = track_point((picture for _, picture in for_pictures), place)
    return zip((time for time, _ in for_times), places, strict=True)


def _clamped(place: Point, box: Box) -> Point:
    x, y = np.clip(place, (box.left, box.top), (box.right, box.bottom)).tolist()
    return x, y
