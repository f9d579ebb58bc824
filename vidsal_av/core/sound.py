"""Sound as filters get it."""

from dataclasses import dataclass
from typing import ClassVar

from vidsal_av.vision.arrays import Array


@dataclass(frozen=True, eq=False)
class Sound:
    """This is the audio that is heard while one frame shows.

    Where audio arrives later than its picture, it is what has arrived so far.
    """

    start: float
    """The samples start at this time, in seconds on the clock of `Frame.time`."""
    samples: Array
    """The samples are mono float32, from -1 to 1."""
    rate: ClassVar[int] = 16000
    """There are always 16,000 samples a second."""
