"""What jobs report."""

from dataclasses import dataclass

from vidsal_av.analysis.shot import Shot


@dataclass(frozen=True)
class Progress:
    """A file function passes this to its `progress` callback."""

    done: float
    """This many seconds of video are done, or files of a batch, or labelled clips."""
    total: float | None
    """The total is in the same unit, and is None where it is not known."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """A file function returns this, and `--json` prints it."""

    outputs: list[str]
    """These files were written."""
    frames: int
    """This many frames were read."""
    shots: list[Shot]
    """These shots were found."""
    damaged: int
    """This many damaged packets and frames were skipped or patched, as a player would."""
    warnings: list[str]
    """Each warning is a line that says what was lost or changed."""

    def summary(self) -> str:
        """Return the text that the command prints."""
        return ""
