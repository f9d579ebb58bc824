"""Every exception that the package raises on purpose, each with the command line's exit code."""

from collections.abc import Iterable
from difflib import get_close_matches


class VidsalError(Exception):
    """All of the package's errors derive from this one. The message is one line that names the cause.

    An error's `outputs` lists the files that were written all the same.
    """

    exit_code = 1
    """The command line exits with this code."""

    def __init__(self, message: str, outputs: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.outputs = list(outputs)
        """The files that were written all the same."""


class OptionError(VidsalError, ValueError):
    """An option, chain file, crop path, model or stored analysis is wrong."""

    exit_code = 2


class InputError(VidsalError):
    """The input cannot be read as video."""

    exit_code = 3


class OutputError(VidsalError):
    """The output cannot be written."""

    exit_code = 4


class TruncatedError(InputError):
    """The input ends early. The output was written, and holds all that could be read."""

    exit_code = 5


class CancelledError(VidsalError):
    """The job was stopped. It wrote nothing, unless its input was live: then the outputs hold what had come."""

    exit_code = 130


def suggestion(wrong: str, choices: Iterable[str]) -> str:
    """The likely mend for a name that is not among the choices."""
    names = sorted(choices)
    if close := get_close_matches(wrong, names, 1):
        return f"did you mean '{close[0]}'?"
    return f"choose from {', '.join(names)}" if names else "there are none to set"


def reason(error: BaseException) -> str:
    """What the system or FFmpeg said, without its error number and file name."""
    return str(getattr(error, "strerror", None) or error)
