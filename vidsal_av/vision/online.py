"""Importance-aware online updates for the hinge loss (Karampatziakis and Langford 2011)."""

import numpy as np

from .arrays import Array


def hinge_update(weights: Array, example: Array, label: float, importance: float) -> Array:
    """One step towards classifying `example` as `label` (1 or -1). However important, it stops at the margin."""
    shortfall = max(0.0, 1 - label * (weights @ example))
    return weights + label * example * min(importance, shortfall / (example @ example))


def balanced(areas: Array, subject: Array) -> Array:
    """Importances by area, such that subject and background each weigh one half."""
    return areas / 2 / np.where(subject, areas[subject].sum(), areas[~subject].sum())
