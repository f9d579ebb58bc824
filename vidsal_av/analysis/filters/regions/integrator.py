"""Fuses the features into one score for each region."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from vidsal_av.analysis.step import Positive, Step
from vidsal_av.core.frame import REGIONS, Frame
from vidsal_av.core.keys import Feature
from vidsal_av.vision.arrays import Array, sigmoid
from vidsal_av.vision.online import balanced, hinge_update

from . import SCORES

Weight = Annotated[float, Meta(ge=-1e6, le=1e6)]


@dataclass
class Integrator(Step):
    """This filter scores each superpixel by a linear SVM over its features (Singh et al., Eq. 7 to 9).

    The score is sigmoid(slope * margin + shift).
    """

    weights: Annotated[dict[str, Weight], Meta(min_length=1)]
    """Each feature has a weight, by its name."""
    bias: Weight = 0
    """The bias is added to the margin."""
    slope: Positive = 1
    """The slope makes the sigmoid steeper."""
    shift: Weight = 0
    """The shift moves the sigmoid."""
    adds = (SCORES,)

    def __post_init__(self) -> None:
        self.needs = (REGIONS, *map(Feature, self.weights))
        self._updates = 0

    def examples(self, frame: Frame) -> Array:
        """Return the features as (superpixels, features), in the order of the weights.

        :meta private:
        """
        return np.column_stack([frame.feature(name) for name in self.weights])

    def margins(self, examples: Array) -> Array:
        """Return the SVM's margin for each row of features.

        :meta private:
        """
        return examples @ list(self.weights.values()) + self.bias

    def apply(self, frame: Frame) -> Frame:
        """Return the frame with a score for each superpixel."""
        return frame.with_signal(SCORES, sigmoid(self.slope * self.margins(self.examples(frame)) + self.shift))

    def partial_fit(self, frame: Frame, mask: Array, rate: float = 2) -> None:
        """Learn from a frame that the chain gave and the user's mask of the whole picture, nonzero on the subject."""
        if len(frame.regions):
            self.update(self.examples(frame), subject_regions(frame, mask), frame.regions.areas, rate)

    def update(self, examples: Array, subject: Array, areas: Array, rate: float = 2) -> None:
        """Learn from one frame's superpixels. The rate decays from frame to frame.

        :meta private:
        """
        self._updates += 1
        vector = np.array([*self.weights.values(), self.bias])
        importances = balanced(areas, subject) * rate / np.sqrt(self._updates)
        for index in np.random.default_rng(self._updates).permutation(len(subject)):
            vector = hinge_update(
                vector, np.append(examples[index], 1), 1 if subject[index] else -1, importances[index]
            )
        self.weights = dict(zip(self.weights, vector[:-1].tolist(), strict=True))
        self.bias = float(vector[-1])


def subject_regions(frame: Frame, mask: Array) -> Array:
    """Which regions are more than half subject."""
    return frame.regions.mean((frame.area.of(mask) > 0).astype(np.float32)) > 0.5
