"""A video's shots, as results and stored analyses list them."""

from dataclasses import dataclass

from vidsal_av.core.frame import Observation
from vidsal_av.vision.box import Box


@dataclass
class Shot:
    first_frame: int
    frames: int
    start: float
    end: float
    confidence: float
    """0..1: how sure the chain is that the shot has a subject, and that its maps are right."""
    area: Box
    """The picture between black bars."""


def extend_shots(shots: list[Shot], seen: Observation) -> None:
    if seen.starts_shot:
        shots.append(Shot(seen.number, 0, seen.time, seen.time, 0, seen.area))
    shot = shots[-1]
    shot.frames += 1
    shot.end = seen.time + seen.duration
    shot.confidence += (seen.confidence - shot.confidence) / shot.frames
