"""Smoothing over a graph that spans two frames (Fu et al. 2014, Eq. 5 to 7)."""

import numpy as np

from .arrays import Array
from .graph import COLOUR_FLOOR, SHARPNESS
from .regions import Regions, distances


def links_across(current: Regions, previous: Regions) -> Array:
    """Colour affinities to the previous frame's regions within two spacings. Tracked regions look where they were."""
    places = current.places_in(previous)
    centres = np.where(places[:, None] >= 0, previous.centres[places], current.centres)
    height, width = current.labels.shape
    radius = 2 * np.sqrt(height * width / len(current)) / max(height, width)
    near = distances(centres, previous.centres) < radius
    colour = distances(current.colours, previous.colours) * near
    return np.exp(-SHARPNESS * colour / max(colour.max(), COLOUR_FLOOR)) * near


def smooth(scores: Array, trust: Array, affinities: Array, strength: float) -> Array:
    """The x that minimises sum trust (x - scores)^2 + strength x'Lx, by solving (M + strength L) x = M scores."""
    system = -strength * affinities.astype(np.float64)
    np.fill_diagonal(system, trust - system.sum(axis=1))
    return np.linalg.solve(system, trust * scores)
