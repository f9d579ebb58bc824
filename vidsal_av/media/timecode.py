"""SMPTE timecodes. A semicolon marks drop-frame counting, which skips numbers to keep up with the clock."""

import math
import re
from fractions import Fraction

_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})")


def frames_of(timecode: str, rate: Fraction) -> int | None:
    """Frames since midnight. None if it is no timecode."""
    if not (found := _TIMECODE.fullmatch(timecode.strip())):
        return None
    hours, minutes, seconds, frames = (int(found[group]) for group in (1, 2, 3, 5))
    minutes += 60 * hours
    skipped = _skipped_a_minute(timecode, rate) * (minutes - minutes // 10)
    return (60 * minutes + seconds) * max(round(rate), 1) + frames - skipped


def drops_frames(timecode: str) -> bool:
    return ";" in timecode or "." in timecode


def later_timecode(timecode: str, seconds: float, rate: Fraction) -> str:
    """That of the first frame from `seconds` on."""
    if (count := frames_of(timecode, rate)) is None:
        return timecode
    count += math.ceil(seconds * rate - 1e-3)
    whole = max(round(rate), 1)
    skipped = _skipped_a_minute(timecode, rate)
    tens, rest = divmod(count, 600 * whole - 9 * skipped)
    count += skipped * (9 * tens + max(rest - skipped, 0) // (60 * whole - skipped))
    second, frame = divmod(count, whole)
    return f"{second // 3600 % 24:02}:{second // 60 % 60:02}:{second % 60:02}{';' if skipped else ':'}{frame:02}"


def _skipped_a_minute(timecode: str, rate: Fraction) -> int:
    return round(rate / 15) if drops_frames(timecode) else 0
