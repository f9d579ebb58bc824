"""A picture divided into superpixels."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .arrays import Array, resize, size_of


@dataclass(frozen=True, eq=False)
class Regions:
    labels: Array
    """(height, width): each pixel's region, 0 to N - 1."""
    ids: Array
    """(N,): identities. A tracker keeps them from frame to frame and never reuses one within a shot."""
    areas: Array
    """(N,): shares of the picture."""
    centres: Array
    """(N, 2): x and y in units of the long side."""
    colours: Array
    """(N, 3): mean Lab divided by 100."""
    touching: Array
    """(N, N): whether two regions share a border."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def sides(self) -> Array:
        """(4, N): whether a region touches the top, bottom, left and right of the picture."""
        rims = self.labels[0], self.labels[-1], self.labels[:, 0], self.labels[:, -1]
        return np.array([np.bincount(rim, minlength=len(self)) > 0 for rim in rims])

    def mean(self, values: Array) -> Array:
        """Each region's mean of a one-channel map of any size."""
        pixels = resize(values, size_of(self.labels)).ravel()
        return np.bincount(self.labels.ravel(), pixels, len(self)) / (self.areas * self.labels.size)

    def paint(self, values: Array) -> Array:
        """A map in which each pixel has its region's value."""
        return values.astype(np.float32).take(self.labels)

    def places_in(self, earlier: Regions) -> Array:
        """Each region's index among `earlier`, or -1 if it is new."""
        _, here, there = np.intersect1d(self.ids, earlier.ids, assume_unique=True, return_indices=True)
        places = np.full(len(self), -1)
        places[here] = there
        return places


def distances(first: Array, second: Array) -> Array:
    """The Euclidean distance from each row of `first` to each row of `second`."""
    first, second = (np.ascontiguousarray(rows, np.float32) for rows in (first, second))
    squared = np.zeros((len(first), len(second)), np.float32)
    for ours, theirs in zip(first.T, second.T, strict=True):
        cv2.accumulateSquare(np.subtract.outer(ours, theirs), squared)
    return np.sqrt(squared)


NO_REGIONS = Regions(*[np.empty(0)] * 6)
