"""The usual measures of salient-object detection, averaged over a clip's frames and then over clips."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vidsal_av.vision.arrays import Array, resize, size_of

_BETA_SQUARED = 0.3
_TINY = np.spacing(1)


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
        """From one clip's gray maps and boolean masks. Each map is first stretched to 0..1, as is usual."""
        curves, figures = [], []
        for raw, mask in pairs:
            raw = resize(raw, size_of(mask))
            levels: Array = cv2.normalize(raw, np.empty_like(raw), 0, 255, cv2.NORM_MINMAX)
            hits, marked = (np.bincount(part, minlength=256)[::-1].cumsum() for part in (levels[mask], levels.ravel()))
            curves.append(
                (hits / np.maximum(marked, 1), hits / hits[-1], (marked - hits) / max(marked[-1] - hits[-1], 1))
            )
            values = levels / np.float32(255)
            figures.append((np.abs(values - mask).mean(), s_measure(values, mask), raw.mean() / 255, mask.mean()))
        if not curves:
            return None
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


def s_measure(values: Array, mask: Array) -> float:
    """Structure measure (Fan et al. 2017): half for the object against its background, half for four quadrants."""
    share = mask.mean()
    if share in (0, 1):
        return float(values.mean() if share else 1 - values.mean())
    objects = share * _uniformly_high(values[mask]) + (1 - share) * _uniformly_high(1 - values[~mask])
    y, x = (round(float(places.mean())) + 1 for places in np.nonzero(mask))
    quadrants = [(rows, columns) for rows in (slice(y), slice(y, None)) for columns in (slice(x), slice(x, None))]
    regions = sum(
        mask[at].size / mask.size * _similarity(values[at], mask[at]) for at in quadrants if mask[at].size > 1
    )
    return max(0.0, float(objects + regions) / 2)


def _uniformly_high(values: Array) -> float:
    mean = float(values.mean())
    return 2 * mean / (mean**2 + 1 + (float(values.std(ddof=1)) if len(values) > 1 else 0))


def _similarity(values: Array, mask: Array) -> float:
    x, y = float(values.mean()), float(mask.mean())
    joint = 4 * x * y * (float((values * mask).mean()) - x * y)
    apart = (x * x + y * y) * (float(values.var()) + y * (1 - y))
    return joint / apart if apart > 1e-12 else 1.0
