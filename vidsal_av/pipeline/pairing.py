"""Gives decoded frames an analysis that was made apart from them."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame, Observation

_ROUNDING_SECONDS = 1e-4
_SPARE_SECONDS = 0.1


def paired(frames: Iterable[Frame], observations: Iterable[Observation], with_maps: bool) -> Iterator[Frame]:
    """Each frame gets the last observation at or before its time."""
    later, shot = iter(observations), None
    seen, following = next(later), next(later, None)
    for frame in frames:
        while following and following.time <= frame.time + _ROUNDING_SECONDS:
            seen, following = following, next(later, None)
        if not following and frame.time > (end := seen.time + seen.duration) + _SPARE_SECONDS:
            raise OptionError(f"the analysis covers the video up to {end:g} s, not the frame at {frame.time:g} s")
        map = seen.map_reader()() if with_maps else seen.map
        yield replace(
            frame, area=seen.area, starts_shot=seen.shot != shot, shot=seen.shot, map=map, signals=seen.signals
        )
        shot = seen.shot
