"""Colour dissimilarity (Singh et al. 2015, Eq. 1 and 2)."""

import numpy as np

from .arrays import Array
from .regions import Regions, distances


def colour_dissimilarity(regions: Regions, position_factor: float = 1) -> Array:
    """1 - exp(-G), where G is a region's mean colour distance to all others, less for far ones."""
    colour, place = distances(regions.colours, regions.colours), distances(regions.centres, regions.centres)
    return 1 - np.exp(-(colour / (1 + position_factor * place)) @ regions.areas)
