"""A stream's picture must not pause. Players stall at a gap, and servers hang up."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

_LOWEST_FLUID_RATE = 12
_NEAR_SECONDS = Fraction(1, 20)  # No repeat comes so near to a frame of the source.
_UNNOTICED_SECONDS = Fraction(1, 10)  # Players pass over so much missing picture at the start or the end.


@dataclass(frozen=True)
class Showing:
    """When a picture is shown, in seconds of the output."""

    start: Fraction
    duration: Fraction


def is_slow(rate: Fraction) -> bool:
    """Slow video is encoded without B-frames, which would be decoded long before they show."""
    return rate < _LOWEST_FLUID_RATE


class PauseFiller[Picture]:
    """Repeats a picture until the next one comes, on a grid that the keyframes' times lie on.

    A pause may last for hours, so `checkpoint` is called at each repeat, and may raise to stop the job.
    """

    def __init__(self, rate: Fraction, checkpoint: Callable[[], None]) -> None:
        self._step = Fraction(1) if is_slow(rate) else Fraction(1, _LOWEST_FLUID_RATE)
        self._longest = self._step + _UNNOTICED_SECONDS
        self._checkpoint = checkpoint
        self._last: tuple[Picture, Showing] | None = None

    def push(self, picture: Picture, showing: Showing) -> Iterator[tuple[Picture, Showing]]:
        if self._last:
            yield from self._repeats(self._last[0], self._last[1].start + _NEAR_SECONDS, showing.start)
        elif showing.start > _UNNOTICED_SECONDS:  # The sound starts first.
            yield from self._repeats(picture, Fraction(0), showing.start)
        self._last = picture, showing
        yield picture, Showing(showing.start, min(showing.duration, self._longest))

    def flush(self, until: Fraction = Fraction(0)) -> Iterator[tuple[Picture, Showing]]:
        """The last picture stays for its own time, and at least until then."""
        if self._last:
            picture, showing = self._last
            end = max(showing.start + showing.duration, until)
            if end > showing.start + min(showing.duration, self._longest) + _UNNOTICED_SECONDS:
                yield from self._repeats(picture, showing.start + _NEAR_SECONDS, end)

    def _repeats(self, picture: Picture, start: Fraction, end: Fraction) -> Iterator[tuple[Picture, Showing]]:
        for number in range(math.ceil(start / self._step), math.ceil((end - _NEAR_SECONDS) / self._step)):
            self._checkpoint()
            yield picture, Showing(number * self._step, min(end - number * self._step, self._longest))
