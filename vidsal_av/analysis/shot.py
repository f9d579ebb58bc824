"""A video's shots, as results and stored analyses list them."""

from dataclasses import dataclass

from vidsal_av.core.frame import Observation
from vidsal_av.vision.box import Box


@dataclass
class Shot:
    """A shot is the video between two cuts."""

    first_frame: int
    """It starts at the frame of this number."""
    frames: int
    """It has this many frames."""
    start: float
    """It starts at this time, in seconds."""
    end: float
    """It ends at this time, in seconds."""
    confidence: float
    """Confidence tells how sure the chain is that the shot has a subject and that its maps are right, from 0 to 1."""
    area: Box
    """The area is the part of the picture between any black bars."""


def extend_shots(shots: list[Shot], seen: Observation) -> None:
    if seen.starts_shot:
        shots.append(Shot(seen.number, 0, seen.time, seen.time, 0, seen.area))
    shot = shots[-1]
    shot.frames += 1
    shot.end = seen.time + seen.duration
    shot.confidence += (seen.confidence - shot.confidence) / shot.frames
