"""Typed names for what filters add to a frame."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from vidsal_av.vision.arrays import Array


@dataclass(frozen=True)
class Key[T]:
    """Names one signal. The filter that adds it declares it, in any package; keys of one name are the same key."""

    name: str
    carry: Callable[[T, Any], T] | None = field(default=None, compare=False, repr=False)
    """Gives a skipped frame its value, from the value of the frame before and the skipped `Frame` itself."""
    stored_as: Any = field(default=None, compare=False, repr=False)
    """Its type, if it belongs in a stored analysis: any that msgspec takes, with NumPy arrays among them."""

    def __str__(self) -> str:
        return self.name


class Feature(Key[Array]):
    """One value for each region, mostly within 0..1, which the integrator weighs by its name."""


def hold[T](value: T, _frame: object) -> T:
    """The carry of a signal that stays as it is until it is measured again."""
    return value
