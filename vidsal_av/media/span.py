"""A part of a video."""

import math
from dataclasses import dataclass

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import parse_time

_TYPED_SECONDS = 5.1e-4  # A frame's time may be given to the nearest millisecond.


@dataclass(frozen=True)
class Span:
    """From `start` to just before `end`, in seconds."""

    start: float = 0
    end: float = math.inf

    def __str__(self) -> str:
        return f"from {self.start:g} s to {'its end' if self.end == math.inf else f'{self.end:g} s'}"

    def __contains__(self, time: float) -> bool:
        return self.start <= time + _TYPED_SECONDS < self.end

    def length(self, duration: float | None) -> float | None:
        """Within a video of that duration, where it can be known."""
        length = min(self.end, duration or math.inf) - self.start
        return length if 0 < length < math.inf else None


ALL_OF_IT = Span()


def instant(time: float) -> Span:
    return Span(time, time + 1e-3)


def parse_span(name: str, text: str) -> Span:
    """FROM-TO, where either may be left out."""
    start, dash, end = (part.strip() for part in text.replace("\N{EN DASH}", "-").partition("-"))
    span = Span(parse_time(name, start or 0), parse_time(name, end) if end else math.inf)
    if not dash or span.start >= span.end:
        raise OptionError(f"{name} cannot be '{text}': write FROM-TO, as in 12-1:05")
    return span
