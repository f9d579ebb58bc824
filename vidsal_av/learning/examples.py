"""Gathers what an integrator is fitted to. Workers import this, and so do not wait for scikit-learn."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.filters.regions.integrator import subject_regions
from vidsal_av.vision.arrays import Array

from .clips import Clip


@dataclass(frozen=True)
class Examples:
    """One frame's regions."""

    features: Array
    subject: Array
    areas: Array


def examples_of(clip: Clip, chain: Chain, wanted: set[str]) -> Iterator[tuple[list[str], Examples]]:
    """Gives each labelled frame's examples, with the names of those `wanted` features that it has."""
    for frame, mask in clip.labelled(chain):
        if len(frame.regions):
            names = [name for name in frame.features if name in wanted]
            features = np.column_stack([frame.feature(name) for name in names])
            yield names, Examples(features, subject_regions(frame, mask), frame.regions.areas)
