"""Adds the cuts that a user has named."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf

from vidsal_av.core.frame import Frame, Observation
from vidsal_av.core.keys import Key

from .step import Step

ADDED_CUT = Key[bool]("added_cut")
"""Subjects keep their numbers across such a cut."""
_EARLY_SECONDS = 0.005  # A frame's time may be typed to the nearest hundredth.


class Cuts(Step):
    """A shot starts at the first frame from each of the `times` on."""

    def __init__(self, times: Sequence[float]) -> None:
        self._times = sorted(time - _EARLY_SECONDS for time in times)
        self._last = inf

    def apply(self, frame: Frame) -> Frame:
        return self._marked(frame)

    def added_to(self, observations: Iterable[Observation]) -> Iterator[Observation]:
        """For an analysis that is finished already, and so has numbered its shots."""
        shot = -1
        for seen in map(self._marked, observations):
            shot += seen.starts_shot
            yield seen if seen.shot == shot else replace(seen, shot=shot)

    def _marked[Seen: Observation](self, seen: Seen) -> Seen:
        is_cut = bisect_right(self._times, self._last) < bisect_right(self._times, seen.time)
        self._last = seen.time
        return replace(seen, starts_shot=True).with_signal(ADDED_CUT, True) if is_cut and not seen.starts_shot else seen
