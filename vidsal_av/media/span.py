"""A part of a video."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """From `start` to just before `end`, in seconds."""

    start: float = 0
    end: float = math.inf

    def __str__(self) -> str:
        return f"from {self.start:g} s to {'its end' if self.end == math.inf else f'{self.end:g} s'}"

    def length(self, duration: float | None) -> float | None:
        """Within a video of that duration, where it can be known."""
        length = min(self.end, duration or math.inf) - self.start
        return length if 0 < length < math.inf else None


ALL_OF_IT = Span()
