"""Sound as filters get it."""

from dataclasses import dataclass
from typing import ClassVar

from vidsal_av.vision.arrays import Array


@dataclass(frozen=True, eq=False)
class Sound:
    """What is heard while a frame shows. Where sound comes later than its picture, it is what has come so far."""

    start: float
    """Seconds, on the clock of `Frame.time`."""
    samples: Array
    """Mono float32, from -1 to 1."""
    rate: ClassVar[int] = 16000
