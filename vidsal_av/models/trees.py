"""Runs boosted decision trees, stored as plain arrays so that loading them needs no scikit-learn."""

from functools import cache
from pathlib import Path

import numpy as np

from ..vision.arrays import Array, sigmoid
from ..vision.cues import Cues
from ..vision.jit import compiled

BUILT_IN = Path(__file__).with_name("trees.npz")


def predict(cues: Cues) -> Array:
    """Each region's chance of being subject. The second set of trees also sees what the first one thinks."""
    first, second = _stages()
    return sigmoid(_margins(cues.with_context(sigmoid(_margins(cues.table, *first))), *second))


@cache
def _stages() -> list[tuple[Array, Array]]:
    with np.load(BUILT_IN) as stored:
        return [(stored[f"links{stage}"], stored[f"values{stage}"]) for stage in (0, 1)]


@compiled
def _margins(table: Array, links: Array, values: Array) -> Array:
    """`links` is (trees, nodes, 3): column, left and right. `values` are thresholds, or results where left is 0."""
    margins = np.zeros(len(table))
    for tree in range(len(links)):
        for row in range(len(table)):
            node = 0
            while links[tree, node, 1]:
                node = int(links[tree, node, 1 + (table[row, links[tree, node, 0]] > values[tree, node])])
            margins[row] += values[tree, node]
    return margins
