"""Says where a video's pieces fall. That depends on the file alone, so that every route gives the same analysis."""

import math
from dataclasses import dataclass
from itertools import pairwise

from vidsal_av.media.read.info import Reader
from vidsal_av.media.read.video import VideoReader
from vidsal_av.media.span import Span

WARM_UP_SECONDS = 3.0  # The filters remember about this much. Longer costs time, and shorter shows at the joins.
SHORTEST_VIDEO_SECONDS = 80.0  # A shorter one is done before more processes have paid for their start.
SHORTEST_PIECE_SECONDS = 25.0
_ROOMY_PIECE_SECONDS = 45.0  # Pieces grow to this, and so waste less on warming up, once there are enough of them.
_ENOUGH_PIECES = 16
_LONGEST_PIECE_SECONDS = 600  # A piece's analysis is held in memory.


@dataclass(frozen=True)
class Piece:
    """It is analysed from `start`, but only the frames from `join` to just before `end` are its own."""

    start: float
    join: float = -math.inf
    end: float = math.inf


def pieces_of(reader: Reader, span: Span) -> list[Piece]:
    """Each piece after the first starts at a keyframe. A video that cannot be divided is one piece."""
    starts = [time for time in _keyframes(reader) if span.start < time < span.end - WARM_UP_SECONDS]
    joins = [-math.inf, *(time + WARM_UP_SECONDS for time in starts), math.inf]
    return [Piece(start, *own) for start, own in zip([span.start, *starts], pairwise(joins), strict=True)]


def _keyframes(reader: Reader) -> list[float]:
    """The count of pieces is a power of two, since the count of cores mostly is."""
    duration = reader.info.duration or 0
    if duration < SHORTEST_VIDEO_SECONDS or reader.info.cut_short or not isinstance(reader, VideoReader):
        return []
    shortest = min(max(duration / _ENOUGH_PIECES, SHORTEST_PIECE_SECONDS), _ROOMY_PIECE_SECONDS)
    count = 2 ** min(math.floor(math.log2(duration / shortest)), 12)  # A header may state any duration.
    found = reader.keyframe_times(duration * number / count for number in range(1, count))
    times = sorted({time for time in found if WARM_UP_SECONDS < time < duration})
    is_even_enough = all(later - time < _LONGEST_PIECE_SECONDS for time, later in pairwise([0, *times, duration]))
    return times if is_even_enough else []
