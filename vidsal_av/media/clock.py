"""Timestamps that always rise."""


class Clock:
    """Repairs one stream's missing, repeated and backward timestamps, and leaves sound ones alone.

    All values are ticks, of which there are `second` to a second.
    """

    def __init__(self, second: float, step: int) -> None:
        self._second, self._step = second, max(step, 1)
        self._offset = 0
        self._given: int | None = None
        self._last: int | None = None

    def repair(self, given: int | None, duration: int | None = None) -> int:
        last, step = self._last, self._step
        if last is None:
            time = given or 0
        elif given is None or given == self._given:
            time = last + step
        else:
            time = given + self._offset
            leap = given - (given if self._given is None else self._given)
            step = min(step, leap) if leap > 0 and not duration else step  # Where none is stated, learn it.
            if leap < -self._second / 4 and time <= last:
                self._offset += last + step - time
                time = last + step
            elif time <= last:  # Short steps let the true clock catch up, so sound stays in sync.
                time = last + max(step // 2, 1)
        self._given = given
        self._last = time
        self._step = duration or step
        return time
