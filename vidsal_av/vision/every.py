"""Lets work be done on a clock, whatever the frame rate."""

from math import inf

_SLACK_SECONDS = 1e-3  # Timestamps are rounded.


class Every:
    """Says yes so many times a second on average, starting with the first time that it is asked."""

    def __init__(self, per_second: float) -> None:
        self.per_second = per_second
        self._last = -inf

    def is_due(self, time: float) -> bool:
        period = 1 / self.per_second
        due = self._last + period
        if time < due - _SLACK_SECONDS:
            return False
        self._last = due if time < due + period else time
        return True
