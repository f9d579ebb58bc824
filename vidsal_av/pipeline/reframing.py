"""Joins planners, which see only observations, to the frames that wait for them."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator, Sequence

from vidsal_av.analysis.chain import Chain
from vidsal_av.core.frame import Frame, Observation
from vidsal_av.core.keys import Key
from vidsal_av.reframe.planner import Planner
from vidsal_av.reframe.view import View

from .delay import DelayLine

VIEWS = Key[Sequence[View]]("views")
"""One from each planner."""
_CHAIN_SHARE = 1 / 3  # Of a limited look-ahead. The camera gains more from it than the chain does.


def chain_lookahead(total: float | None) -> float | None:
    return None if total is None else total * _CHAIN_SHARE


def planner_lookahead(total: float | None, chain: Chain) -> float | None:
    return None if total is None else max(total - chain.lookahead_seconds, 0)


def plan_all(planners: Sequence[Planner], observations: Iterable[Observation]) -> None:
    """Where only the paths are wanted, nothing needs to wait for them."""
    for seen in observations:
        for planner in planners:
            planner.push(seen)
    for planner in planners:
        planner.flush()


def planned(planners: Sequence[Planner], observations: Iterable[Observation]) -> Iterator[Observation]:
    """Gives each observation its VIEWS. It holds no picture, so no frame has to wait for the plan."""
    waiting: deque[Observation] = deque()
    for seen in itertools.chain(observations, [None]):
        waiting += [seen] if seen else []
        settled = [planner.push(seen) if seen else planner.flush() for planner in planners]
        for time in settled[0]:
            yield waiting.popleft().with_signal(VIEWS, [planner.view(time) for planner in planners])


class Reframer:
    """Frames come out later, with their VIEWS. The planners all have the same look-ahead."""

    def __init__(self, planners: Sequence[Planner], is_of_a_file: bool = False) -> None:
        self._planners, self._line = planners, DelayLine(is_of_a_file)

    def push(self, frame: Frame) -> Iterator[Frame]:
        self._line.put(frame)
        return self._released([planner.push(frame) for planner in self._planners])

    def flush(self) -> Iterator[Frame]:
        """One at a time: seconds of video are held."""
        return self._released([planner.flush() for planner in self._planners])

    def run(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        try:
            for frame in frames:
                yield from self.push(frame)
            yield from self.flush()
        finally:
            self._line.close()

    def _released(self, settled: list[list[float]]) -> Iterator[Frame]:
        for time in settled[0]:
            yield self._line.get().with_signal(VIEWS, [planner.view(time) for planner in self._planners])
