"""Plans other ways to frame each shot of a crop path, and the mend of each doubt, for a person to choose from."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from vidsal_av.analysis.following import Follower, Sighting, Trail
from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import FOLLOWED, Observation
from vidsal_av.export.review.facts import Offer, letter_of
from vidsal_av.media.span import ALL_OF_IT, Span
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.path import SLACK_SECONDS, CropPath, Doubt, ShotPath
from vidsal_av.reframe.planner import Planner
from vidsal_av.reframe.shapes import parse_point
from vidsal_av.reframe.view import View
from vidsal_av.stills.roster import ListedSubject, roster_of, seconds_shown

from .reframing import plan_all
from .trails import shots_of, thing_at, trail_of_subject

_MOST_SUBJECTS = 4
_LASTING = 0.25  # Of a shot. A subject that shows for less is not offered.
_ALIKE = 0.8  # The overlap of windows that a person would take for the same.
_ALIKE_ELSEWHERE = 0.5  # A window on no subject in particular must differ more to be worth a look.
_COMPARISONS = 5
_BRIEFEST_SECONDS = 1.0
_LAYOUT_NAMES = {"window": "One window", "split": "Split", "strip": "Strip", "pad": "Padded"}
_MEND_NAMES = {"window": "use one window", "split": "use a split", "strip": "put the text in a strip"}
_MEND_NAMES |= {"pad": "show the whole picture"}


class RunnersUp:
    """`seen` holds a few observations a second, of the part of the video that is to be reviewed."""

    def __init__(self, path: CropPath, framing: Framing, seen: Sequence[Observation]) -> None:
        self._path = path
        self._framing = replace(framing, aspect=(), size=("{}x{}".format(*path.output.size),), fit="auto")
        self._seen = seen
        self._times = [each.time for each in seen]
        self._edges = [*(shot.start for shot in path.shots), math.inf]

    def of_shot(self, number: int) -> list[Offer]:
        """Those that look unlike the shot and each other."""
        span = Span(*self._edges[number : number + 2])
        seen = self._during(span)
        times = [each.time for each in seen[:: max(len(seen) // _COMPARISONS, 1)]]
        known = [[self._path.view(time) for time in times]]
        offers = []
        for name, path in self._plans(self._path.shots[number], seen) if seen else ():
            views = [path.view(time) for time in times]
            most = _ALIKE_ELSEWHERE if name == "Elsewhere" else _ALIKE
            if all(min(map(_overlap, views, other, strict=True)) <= most for other in known):
                known.append(views)
                offers.append(Offer(name, span.start, span.end, path.shots))
        return offers

    def mend_of(self, doubt: Doubt) -> Offer | None:
        """What the doubt's option would do. With no pixels to track it by, a point to follow is held where it is."""
        span = self._without_slivers(doubt)
        flag, _, value = doubt.mend.partition("@")[0].partition(" ")
        if not (seen := self._during(span)):
            return None
        try:
            if flag == "--layout":
                name, path = _MEND_NAMES.get(value, "choose again"), self._planned(seen, layout=value)
            elif flag == "--follow":
                thing = thing_at(parse_point(value, seen[0].size), seen[0].size)
                trail = Trail(ALL_OF_IT, [span.start], [Sighting(thing, thing)])
                name, path = "show the marked part", self._following(trail, seen)
            else:
                return None
        except OptionError:  # A person may have written the doubt.
            return None
        return Offer(name, span.start, span.end, path.shots) if path else None

    def _plans(self, shot: ShotPath, seen: list[Observation]) -> Iterator[tuple[str, CropPath]]:
        moments = [moment for each in shots_of(seen) for moment in each]
        for subject in _main_subjects(seen):
            if path := self._following(trail_of_subject(subject.id, moments, ALL_OF_IT), seen):
                yield f"{'Person' if subject.is_person else 'Object'} {letter_of(subject.id)}", path
        is_one_window = self._path.view(shot.start).is_one_window
        if is_one_window and (path := self._elsewhere(seen)):
            yield "Elsewhere", path
        has_text = any(region.kind == "caption" for each in seen for region in each.detections)
        for layout in ["window"] * (not is_one_window) + ["split"] + ["strip"] * has_text + ["pad"]:
            if path := self._planned(seen, layout):
                yield _LAYOUT_NAMES[layout], path

    def _following(self, trail: Trail, seen: list[Observation]) -> CropPath | None:
        """One window may not reach both it and the zones to keep."""
        followed = list(map(Follower([trail], isolates=False), seen))
        return self._planned(followed, "auto" if self._framing.keep else "window")

    def _elsewhere(self, seen: list[Observation]) -> CropPath | None:
        """The best window, were there nothing to see in the one that was chosen."""
        chosen = self._path.window(seen[len(seen) // 2].time)
        zone = f"{chosen.x:.0f},{chosen.y:.0f},{chosen.width},{chosen.height}"
        return self._planned([each.with_signal(FOLLOWED, ()) for each in seen], "window", ignore=[zone])

    def _planned(self, seen: list[Observation], layout: str, ignore: Sequence[str] = ()) -> CropPath | None:
        """None where the zones to keep leave no room for that layout."""
        try:
            planner = Planner(replace(self._framing, layout=(layout,), ignore=(*self._framing.ignore, *ignore)))
            plan_all([planner], seen)
        except OptionError:
            return None
        return planner.path()

    def _during(self, span: Span) -> list[Observation]:
        """The first is the last one known when the span starts."""
        first = max(bisect_right(self._times, span.start + SLACK_SECONDS) - 1, 0)
        seen = self._seen[first : bisect_left(self._times, span.end - SLACK_SECONDS)]
        if not seen or seen[0].size != self._path.source.size or span.start > self._times[-1] + _BRIEFEST_SECONDS:
            return []
        return [replace(seen[0], time=max(span.start, seen[0].time), starts_shot=True), *seen[1:]]

    def _without_slivers(self, doubt: Doubt) -> Span:
        """Each end moves to a cut that is near, so that no shot is left that would only flash by."""
        middle = (doubt.start + doubt.end) / 2

        def snapped(time: float, cuts: Sequence[float]) -> float:
            distances = [(abs(min(cut, self._times[-1]) - time), cut) for cut in cuts]
            return min([*distances, (_BRIEFEST_SECONDS, time)])[1]

        place = bisect_right(self._edges, middle)
        return Span(snapped(doubt.start, self._edges[:place]), snapped(doubt.end, self._edges[place:]))


def _main_subjects(seen: Sequence[Observation]) -> list[ListedSubject]:
    """People are preferred, and then what shows longest."""
    roster = roster_of(replace(each, number=number) for number, each in enumerate(seen))
    lasting = [each for each in roster if seconds_shown(each) >= _LASTING * (seen[-1].time - seen[0].time)]
    best = sorted(lasting, key=lambda each: (each.is_person, seconds_shown(each)), reverse=True)[:_MOST_SUBJECTS]
    return sorted(best, key=lambda each: each.id)


def _overlap(first: View, second: View) -> float:
    """That of the windows which differ most."""
    if len(first.panes) != len(second.panes):
        return 0
    return min(
        ours.box(first.picture).overlap(theirs.box(first.picture))
        for (ours, _), (theirs, _) in zip(first.panes, second.panes, strict=True)
    )
