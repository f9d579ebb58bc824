"""WebVTT files."""

from collections.abc import Sequence
from fractions import Fraction


def cue(start: float | Fraction, end: float | Fraction, text: str, placing: str = "") -> str:
    """A blank line or an arrow would end the cue, so its text has neither."""
    timing = " ".join([_stamp(start), "-->", _stamp(end), *placing.split()])
    return "\n".join([timing, *filter(str.strip, text.replace("-->", "--&gt;").splitlines())])


def document(cues: Sequence[str], header: str = "") -> bytes:
    return "\n\n".join([f"WEBVTT\n{header}".strip(), *cues]).encode() + (b"\n" if cues else b"\n\n")


def _stamp(seconds: float | Fraction) -> str:
    whole, milliseconds = divmod(round(1000 * seconds), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"
