"""Manifold ranking (Yang et al. 2013). See docs/methods.md before commercial use."""

import numpy as np

from .arrays import Array, stretch


def manifold_saliency(affinities: Array, sides: Array, spread: float = 0.99) -> Array:
    """Rank against each side of the picture, then against the regions that are least like them all."""
    degrees = affinities.sum(axis=1, dtype=np.float64) + 1e-9
    influence = np.linalg.inv(np.diag(degrees) - spread * affinities)
    np.fill_diagonal(influence, 0)  # A query must not rank itself.
    unlike_sides = stretch(np.prod([1 - stretch(influence @ side) for side in sides], axis=0))
    return stretch(influence @ (unlike_sides >= unlike_sides.mean()))
