"""The mean histogram of optical flows (Fu et al. 2014, Eq. 3)."""

import numpy as np

from .arrays import Array
from .flow import length


def flow_histograms(flow: Array, labels: Array, count: int, bins: int = 9) -> Array:
    """(count, bins): each region's flow length per direction, divided by its area.

    Bins span the full circle, and a vector is shared between its two nearest.
    """
    turn = np.arctan2(flow[..., 1], flow[..., 0]).ravel() * (bins / (2 * np.pi))
    lower, speed = np.floor(turn).astype(int), length(flow).ravel()
    upper_share, rows = turn - lower, labels.ravel() * bins
    totals = np.bincount(rows + lower % bins, speed * (1 - upper_share), count * bins)
    totals += np.bincount(rows + (lower + 1) % bins, speed * upper_share, count * bins)
    return totals.reshape(count, bins) / np.maximum(np.bincount(labels.ravel(), minlength=count), 1)[:, None]
