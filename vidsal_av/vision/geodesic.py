"""Geodesic saliency (Wei et al. 2012): how much must change on the way from the background."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .arrays import Array
from .regions import Regions


def geodesic_distances(regions: Regions, distances: Array, starts: Array) -> Array:
    """The cheapest path to each region, for each row of `starts`, which holds the cost of entering at a region.

    Steps no larger than the usual one between like neighbours are free, so that they do not add up.
    """
    count = len(regions)
    first, second = np.nonzero(regions.touching)
    usual = np.where(regions.touching, distances, 1).min(axis=1).mean()
    source, entry = np.nonzero(np.isfinite(starts))
    # SciPy takes a cost of zero for a missing edge.
    costs = np.concatenate([np.maximum(distances[first, second] - usual, 0), starts[source, entry]]) + 1e-9
    ends = np.concatenate([first, count + source]), np.concatenate([second, entry])
    nodes = count + len(starts)
    graph = csr_array((costs, np.array(ends, np.int32)), (nodes, nodes))  # Older SciPy takes no wider indices.
    return dijkstra(graph, indices=np.arange(count, nodes))[:, :count]


def border_costs(regions: Regions, distances: Array) -> Array:
    """The cost of entering at each region: high where it stands out from the border, as a cut-off subject does."""
    border = np.flatnonzero(regions.sides.any(axis=0))
    likeness = np.sort(distances[np.ix_(border, border)], axis=1)[:, : max(2, len(border) // 4)]
    costs = np.full(len(regions), np.inf)
    costs[border] = likeness.mean(axis=1)
    return costs - costs.min()
