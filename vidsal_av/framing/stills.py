"""Which frames make good stills."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..frame import Frame
from ..media.planes import depth, planes
from ..vision.arrays import Array, fit_long_side, quantile, resize, size_of


@dataclass(frozen=True, eq=False)
class Candidate:
    frame: Frame
    score: float
    colours: Array
    """A histogram, by which frames of one shot know each other."""

    @classmethod
    def of(cls, frame: Frame) -> "Candidate":
        histogram = cv2.calcHist([frame.thumbnail], [0, 1, 2], None, [6, 6, 6], [0, 256] * 3).ravel()
        return cls(frame, _exposure(frame) * _sharpness(frame) * _subject(frame), histogram / histogram.sum())

    def likeness(self, other: "Candidate") -> float:
        """0 for another scene, 1 for the same picture."""
        shared = np.minimum(self.colours, other.colours).sum()
        first, second = (resize(each.frame.gray, (16, 9)).ravel().astype(float) for each in (self, other))
        first, second = first - first.mean(), second - second.mean()
        layout = first @ second / np.sqrt((first @ first + 1) * (second @ second + 1))
        scene = np.clip(max((shared - 0.55) / 0.35, (layout - 0.4) / 0.55), 0, 1)
        return float(scene * (0.85 + 0.05 * max(layout, 0) + 0.1 * np.exp(-abs(self.frame.time - other.frame.time))))


def ranked(candidates: Sequence[Candidate], count: int) -> list[Candidate]:
    """The best `count`, best first. Each choice marks down those like it."""
    worth, chosen = {candidate: candidate.score for candidate in candidates}, list[Candidate]()
    while worth and len(chosen) < count:
        best = max(worth, key=lambda candidate: worth[candidate])
        chosen.append(best)
        del worth[best]
        for other in worth:
            worth[other] = min(worth[other], other.score * (1 - 0.97 * best.likeness(other)))
    return chosen


def _exposure(frame: Frame) -> float:
    """Low for dark, washed-out and flat frames, which is what the middle of a fade is."""
    dark, bright = (quantile(frame.gray[::2, ::2], share) / 255 for share in (0.02, 0.99))
    level = frame.gray.mean() / 255
    return float((min((bright - dark) / 0.7, 1) ** 2 + 1e-6) * min(0.2 + level / 0.3, 1, 0.3 + (1 - level) / 0.3))


def _sharpness(frame: Frame) -> float:
    """Fine detail over coarse on the subject, in the worse direction, as motion blurs only one."""
    luma = frame.area.of(planes(frame.source)[0])
    luma = resize(luma, fit_long_side(*size_of(luma), min(640, max(luma.shape)))).astype(np.float32)
    luma /= 2 ** (depth(frame.source) - 8)
    weights = resize(frame.area.of(frame.map), size_of(luma)) + 0.03
    ratios = []
    for box in ((7, 1), (1, 7)):
        along = (1, 0) if box[0] > 1 else (0, 1)
        fine, coarse = (cv2.Sobel(image, cv2.CV_32F, *along) ** 2 for image in (luma, cv2.blur(luma, box)))
        ratios.append(1 - (np.vdot(coarse, weights) + 1) / (np.vdot(fine, weights) + 1))
    return float(max(min(ratios), 0.01))


def _subject(frame: Frame) -> float:
    """High for a sure subject that is neither a speck nor the whole frame, nor cut by the top or sides."""
    saliency = frame.area.of(frame.map)
    share = float(saliency.mean())
    decided = float((saliency**2).sum() / (saliency.sum() + 1e-6))
    cut_off = max(float(edge.mean()) for edge in (saliency[0], saliency[:, 0], saliency[:, -1]))
    size = np.interp(share, (0, 0.02, 0.1, 0.45, 0.8), (0.1, 0.55, 1, 1, 0.4))
    return float(0.15 + frame.confidence * decided * size * (1 - 0.6 * min(2 * cut_off, 1)))
