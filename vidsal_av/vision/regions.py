"""A picture divided into superpixels."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from .arrays import Array, resize, size_of


@dataclass(frozen=True, eq=False)
class Regions:
    """The picture is divided into N superpixels, in chains that have a `tracker` or `superpixels` filter."""

    labels: Array
    """The labels, of shape (height, width), give each pixel's superpixel, from 0 to N - 1."""
    ids: Array
    """Each has an identity, which a tracker keeps from frame to frame and never reuses within a shot."""
    areas: Array
    """Each has an area, as a fraction of the picture."""
    centres: Array
    """The centres, of shape (N, 2), are x and y in units of the picture's long side."""
    colours: Array
    """The colours, of shape (N, 3), are mean Lab values divided by 100."""
    touching: Array
    """This matrix, of shape (N, N), tells whether two superpixels share a border."""

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def sides(self) -> Array:
        """This array, of shape (4, N), tells whether each touches the picture's top, bottom, left and right."""
        rims = self.labels[0], self.labels[-1], self.labels[:, 0], self.labels[:, -1]
        return np.array([np.bincount(rim, minlength=len(self)) > 0 for rim in rims])

    def mean(self, values: Array) -> Array:
        """Return each superpixel's mean of a one-channel map of any size."""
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
