"""Runs boosted decision trees, stored as plain arrays so that loading them needs no scikit-learn."""

from functools import cache
from pathlib import Path

import numpy as np

from vidsal_av.vision.arrays import Array, sigmoid
from vidsal_av.vision.cues import Columns, Cues, table_of
from vidsal_av.vision.jit import compiled

BUILT_IN = Path(__file__).with_name("trees.npz")


def predict(cues: Cues) -> Array:
    """Each region's chance of being subject. The second set of trees also sees what the first one thinks."""
    first, second = _stages()
    return _chances(cues.with_context(_chances(cues.columns, *first)), *second)


def _chances(columns: Columns, names: Array, links: Array, values: Array) -> Array:
    return sigmoid(_margins(table_of(columns, names), links, values))


@cache
def _stages() -> list[list[Array]]:
    with np.load(BUILT_IN) as stored:
        return [[stored[f"{part}{stage}"] for part in ("cues", "links", "values")] for stage in (0, 1)]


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
