"""The usual measures of salient-object detection, averaged over a clip's frames and then over clips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, resize, size_of

_BETA_SQUARED = 0.3
_VALUES = np.arange(256) / 255
_TINY = np.spacing(1)
type FrameMeasures = tuple[Array, tuple[float, float, float, float]]
"""A frame's curves; and its error, its S-measure, and the mean of its map and of its mask."""


@dataclass(frozen=True)
class Scores:
    """These scores compare subject maps with labelled masks."""

    max_f: float
    """This is the best F-measure over all thresholds. Higher is better."""
    mae: float
    """This is the mean absolute error. Lower is better."""
    s_measure: float
    """This is the structure measure. Higher is better."""
    roc_area: float
    """This is the area under the ROC curve. Higher is better."""
    flicker: float
    """Flicker is the change in the map's excess area from frame to frame, over the subject's area. Lower is better."""


@dataclass(frozen=True)
class Measures:
    curves: Array
    """(3, 256): precision, recall and false-positive rate, from the highest threshold down."""
    means: Array
    """MAE, S-measure and flicker."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[Array, Array]]) -> Measures | None:
        """From one clip's gray maps and boolean masks."""
        return cls.of_frames([measured(*pair) for pair in pairs])

    @classmethod
    def of_frames(cls, frames: Sequence[FrameMeasures]) -> Measures | None:
        if not frames:
            return None
        curves, figures = zip(*frames, strict=True)
        error, structure, predicted, true = np.transpose(figures)
        flicker = np.abs(np.diff(predicted - true)).mean() / true.mean() if len(true) > 1 else 0
        return cls(np.mean(curves, axis=0), np.array([error.mean(), structure.mean(), flicker]))

    @classmethod
    def mean(cls, clips: Sequence[Measures]) -> Measures:
        return cls(np.mean([clip.curves for clip in clips], axis=0), np.mean([clip.means for clip in clips], axis=0))

    def scores(self) -> Scores:
        precision, recall, false_positives = self.curves
        f = (1 + _BETA_SQUARED) * precision * recall / np.maximum(_BETA_SQUARED * precision + recall, _TINY)
        area = np.trapezoid(np.append(0, recall), np.append(0, false_positives))
        error, structure, flicker = self.means
        return Scores(*(round(float(value), 4) for value in (f.max(), error, structure, area, flicker)))


def measured(raw: Array, mask: Array) -> FrameMeasures:
    """The gray map is first stretched to 0..1, as is usual."""
    raw = resize(raw, size_of(mask))
    quadrants = _quadrant_counts(cv2.normalize(raw, np.empty_like(raw), 0, 255, cv2.NORM_MINMAX), mask)
    counts = quadrants.sum(axis=0)
    hits, marked = counts[1, ::-1].cumsum(), counts.sum(axis=0)[::-1].cumsum()
    curves = hits / np.maximum(marked, 1), hits / hits[-1], (marked - hits) / max(marked[-1] - hits[-1], 1)
    error = (counts[0] @ _VALUES + counts[1] @ (1 - _VALUES)) / mask.size
    return np.array(curves), (error, _s_measure(quadrants), cv2.mean(raw)[0] / 255, hits[-1] / mask.size)


def _quadrant_counts(levels: Array, mask: Array) -> Array:
    """Counts the pixels by quadrant about the subject's middle, by the mask and by level, as (4, 2, 256)."""
    marks = np.ascontiguousarray(mask).view(np.uint8)
    moments = cv2.moments(marks, True)
    x, y = (round(moments[name] / max(moments["m00"], 1)) + 1 for name in ("m10", "m01"))
    counts = np.zeros((4, 2, 256))
    for place, at in enumerate(product((slice(y), slice(y, None)), (slice(x), slice(x, None)))):
        if marks[at].size:
            counts[place] = cv2.calcHist([marks[at], levels[at]], [0, 1], None, [2, 256], [0, 2, 0, 256])
    return counts


def _s_measure(quadrants: Array) -> float:
    """Structure measure (Fan et al. 2017): half for the object against its background, half for four quadrants."""
    background, subject = counts = quadrants.sum(axis=0)
    share, mean = subject.sum() / counts.sum(), _mean_and_variance(background + subject)[0]
    if share in (0, 1):
        return mean if share else 1 - mean
    objects = share * _uniformly_high(subject) + (1 - share) * _uniformly_high(background[::-1])
    regions = sum(each.sum() / counts.sum() * _similarity(each) for each in quadrants if each.sum() > 1)
    return max(0.0, float(objects + regions) / 2)


def _uniformly_high(counts: Array) -> float:
    (mean, variance), count = _mean_and_variance(counts), counts.sum()
    return 2 * mean / (mean**2 + 1 + (variance * count / max(count - 1, 1)) ** 0.5)


def _similarity(counts: Array) -> float:
    (x, variance), y = _mean_and_variance(counts.sum(axis=0)), counts[1].sum() / counts.sum()
    joint = 4 * x * y * (counts[1] @ _VALUES / counts.sum() - x * y)
    apart = (x * x + y * y) * (variance + y * (1 - y))
    return joint / apart if apart > 1e-12 else 1.0


def _mean_and_variance(counts: Array) -> tuple[float, float]:
    mean = counts @ _VALUES / counts.sum()
    return mean, counts @ (_VALUES - mean) ** 2 / counts.sum()
