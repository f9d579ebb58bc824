"""Turns what the user asked to follow into trails, with a first pass over the analysis."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import av

from vidsal_av.analysis.following import Trail
from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Observation
from vidsal_av.core.options import parse_time
from vidsal_av.core.subject import Subject
from vidsal_av.media.pixels.planes import time_of
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.media.span import ALL_OF_IT, Span, parse_span
from vidsal_av.reframe.shapes import parse_point
from vidsal_av.vision.arrays import Array, fit_long_side
from vidsal_av.vision.box import WHOLE, Box
from vidsal_av.vision.tracking import track_point

_TRACKING_SIDE = 256
_THING_SIZE = 0.06  # Half the side of something that is no subject, as a share of the picture's long side.
_MOST_BEHIND = 1800  # Frames before a click that are tracked. They are held, to be gone through backwards.
Pictures = Callable[[Span], Iterable[av.VideoFrame]]


@dataclass(frozen=True)
class Number:
    id: int
    span: Span


@dataclass(frozen=True)
class Click:
    place: str
    time: float


def parse_follow(text: str) -> Number | Click:
    what, at, when = (part.strip() for part in text.partition("@"))
    if re.fullmatch(r"#?\d{1,9}", what):
        return Number(int(what.lstrip("#")), parse_span("follow's time", when) if at else ALL_OF_IT)
    if not at or what.count(",") != 1:
        raise OptionError(f"follow cannot be '{text}': write X,Y@TIME, or a subject's number N or N@FROM-TO")
    parse_point(what, (10**6, 10**6))
    return Click(what, parse_time("follow's time", when))


def trails_of(wishes: Sequence[Number | Click], shots: Iterable[list["Moment"]], pictures: Pictures) -> list[Trail]:
    trails: dict[Number | Click, list[Trail]] = {wish: [] for wish in wishes}
    for shot in shots:
        span = Span(shot[0].time, shot[-1].time + max(shot[-1].duration, 1e-3))
        for wish in wishes:
            if isinstance(wish, Number):
                shared = Span(max(span.start, wish.span.start), min(span.end, wish.span.end))
                trails[wish] += filter(None, [_of_subject(wish.id, shot, shared)] if shared.start < shared.end else [])
            elif wish.time in span or (shot[0].number == 0 and wish.time < span.start < wish.time + 1):
                trails[wish].append(_of_click(wish, shot, span, pictures))
    for wish in (wish for wish, found in trails.items() if not found):
        if isinstance(wish, Click):
            raise OptionError(f"there is no frame at {wish.time:g} s to follow anything in")
        raise OptionError(f"there is no subject {wish.id} {wish.span}: 'vidsal subjects' lists them")
    return [trail for found in trails.values() for trail in found]


@dataclass(frozen=True)
class Moment:
    """As much of an observation as a trail needs."""

    number: int
    time: float
    duration: float
    size: tuple[int, int]
    subjects: tuple[Subject, ...]


def shots_of(observations: Iterable[Observation]) -> Iterator[list[Moment]]:
    shot: list[Moment] = []
    for seen in observations:
        if seen.starts_shot and shot:
            yield shot
            shot = []
        shot.append(Moment(seen.number, seen.time, seen.duration, seen.size, seen.subjects))
    yield shot


def _of_subject(number: int, shot: Sequence[Moment], span: Span) -> Trail | None:
    sightings = [(moment.time, each) for moment in shot for each in moment.subjects if each.id == number]
    return Trail(span, [time for time, _ in sightings], [each for _, each in sightings]) if sightings else None


def _of_click(click: Click, shot: Sequence[Moment], span: Span, pictures: Pictures) -> Trail:
    moment = min(shot, key=lambda each: abs(each.time - click.time))
    x, y = parse_point(click.place, moment.size)
    point = Box(x, y, x, y)
    hit = [each for each in moment.subjects if each.face and point.centred_in(each.face.box.grown(0.01, 0.02))]
    hit = hit or sorted(
        (each for each in moment.subjects if point.centred_in(each.box)), key=lambda each: each.box.area
    )
    if hit and (trail := _of_subject(hit[0].id, shot, span)):
        return trail
    first = shot[max(shot.index(moment) - _MOST_BEHIND, 0)].time
    sampler = PictureSampler()
    size = fit_long_side(*moment.size, _TRACKING_SIDE, 2)
    small = ((time_of(frame), sampler.rgb(frame, WHOLE, size)) for frame in pictures(Span(first, span.end)))
    behind = []
    for timed in small:
        behind.append(timed)
        if timed[0] >= moment.time - 1e-4:
            break
    places = dict(_tracked(behind[::-1], (x, y))) | dict(_tracked(itertools.chain(behind[-1:], small), (x, y)))
    reach = [_THING_SIZE * max(moment.size) / side for side in moment.size]
    times = sorted(places)
    return Trail(span, times, [Subject(0, Box(*places[time], *places[time]).grown(*reach), 0) for time in times])


def _tracked(
    timed: Iterable[tuple[float, Array]], place: tuple[float, float]
) -> Iterator[tuple[float, tuple[float, float]]]:
    for_times, for_pictures = itertools.tee(timed)
    return zip(
        (time for time, _ in for_times), track_point((picture for _, picture in for_pictures), place), strict=True
    )
