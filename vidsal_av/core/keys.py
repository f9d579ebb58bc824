"""Typed names for what filters add to a frame."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from vidsal_av.vision.arrays import Array


@dataclass(frozen=True)
class Key[T]:
    """A key names one signal that a filter adds to frames. Any package can declare one."""

    name: str
    """Keys of one name are the same key."""
    carry: Callable[[T, Any], T] | None = field(default=None, compare=False, repr=False)
    """This function gives a skipped frame its value, from the value of the frame before and the skipped `Frame`."""
    stored_as: Any = field(default=None, compare=False, repr=False)
    """A signal is kept in a stored analysis if it has a type here: any that msgspec takes, or a NumPy array."""

    def __str__(self) -> str:
        return self.name


class Feature(Key[Array]):
    """One value for each region, mostly within 0..1, which the integrator weighs by its name."""


def hold[T](value: T, _frame: object) -> T:
    """Keep a signal's value unchanged over skipped frames. Give this function as a key's `carry`."""
    return value
