"""What jobs report."""

from dataclasses import dataclass

from vidsal_av.analysis.shot import Shot


@dataclass(frozen=True)
class Progress:
    done: float
    total: float | None
    """Seconds of video, or a count of files or clips; None where it is not known."""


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
