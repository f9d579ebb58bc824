"""What jobs report."""

from dataclasses import dataclass

from ..frame import Frame
from ..vision.box import Box


@dataclass(frozen=True)
class Progress:
    done: float
    total: float | None
    """Seconds of video, or a count of files or clips; None where it is not known."""


@dataclass
class Shot:
    first_frame: int
    frames: int
    start: float
    end: float
    confidence: float
    """0..1: how sure the chain is that the shot has a subject."""
    area: Box
    """The picture between black bars."""


def extend_shots(shots: list[Shot], frame: Frame) -> None:
    if frame.starts_shot:
        shots.append(Shot(frame.number, 0, frame.time, frame.time, 0, frame.area))
    shot = shots[-1]
    shot.frames += 1
    shot.end = frame.time + frame.source.duration * float(frame.source.time_base or 0)
    shot.confidence += (frame.confidence - shot.confidence) / shot.frames


@dataclass(frozen=True, kw_only=True)
class Result:
    outputs: list[str]
    frames: int
    shots: list[Shot]
    damaged: int
    """Damaged packets and frames, which were skipped or patched as a player would."""
    warnings: list[str]

    def summary(self) -> str:
        """What the command prints."""
        return ""
