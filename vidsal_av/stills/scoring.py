"""Which frames make good stills."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vidsal_av.analysis.intake import GRAY, THUMBNAIL
from vidsal_av.core.frame import Frame
from vidsal_av.core.subject import Face
from vidsal_av.media.pixels.planes import depth, planes
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.weights import Weights
from vidsal_av.reframe.worth import share_in, worth_of
from vidsal_av.vision.arrays import Array, fit_long_side, quantile, ramp, resize, size_of

from .framing import still_view

_PADDED = 0.4
_MAIN_FACE = 0.07  # Of the picture's height.
_WEIGHTS = Weights()
_FACELESS = 0.3  # What a frame with no face counts for in a video of people: it shows a back, a blur or a hidden face.
_LED_BY_FACES = (0.03, 0.25)  # The mean share of the worth on faces, from a video of things to one of people.


@dataclass(frozen=True, eq=False)
class Candidate:
    frame: Frame
    score: float
    on_faces: float
    """The share of its worth that lies on its main faces."""
    colours: Array
    """A histogram, by which frames of one shot know each other."""
    layout: Array
    """A tiny picture without its mean, of about unit length."""

    @classmethod
    def of(cls, frame: Frame, framing: Framing) -> Candidate:
        histogram = cv2.calcHist([frame[THUMBNAIL]], [0, 1, 2], None, [6, 6, 6], [0, 256] * 3).ravel()
        layout = resize(frame[GRAY], (16, 9)).ravel() - frame[GRAY].mean()
        layout -= layout.mean()
        worth = worth_of(frame, _WEIGHTS)
        on_faces = sum(share_in(face.box, worth) for face in _main_faces(frame))
        score = _exposure(frame) * _sharpness(frame, worth)
        score *= max(_subject(frame), _portrait(frame)) * _expression(frame)
        score *= _PADDED if _may_need_padding(frame, framing) and not still_view(frame, framing).is_one_window else 1
        return cls(frame, score, on_faces, histogram / histogram.sum(), layout / np.sqrt(layout @ layout + 1))


def ranked(candidates: Sequence[Candidate], count: int, on_faces: float) -> list[Candidate]:
    """The best `count`, best first. Each choice marks down those like it. `on_faces` is the whole video's mean."""
    faceless = np.interp(on_faces, _LED_BY_FACES, (1, _FACELESS))
    scores = np.array([each.score * (1 if each.on_faces else faceless) for each in candidates])
    colours = np.array([each.colours for each in candidates])
    layouts = np.array([each.layout for each in candidates])
    times = np.array([each.frame.time for each in candidates])
    worth, chosen = scores.copy(), list[Candidate]()
    for _ in range(min(count, len(candidates))):
        best = int(worth.argmax())
        chosen.append(candidates[best])
        likeness = _likeness(
            np.minimum(colours, colours[best]).sum(axis=1), layouts @ layouts[best], abs(times - times[best])
        )
        worth = np.minimum(worth, scores * (1 - 0.97 * likeness))
        worth[best] = -1
    return chosen


def _likeness(shared_colours: Array, shared_layout: Array, seconds_apart: Array) -> Array:
    """0 for another scene, 1 for the same picture."""
    same_scene = np.clip(np.maximum((shared_colours - 0.55) / 0.35, (shared_layout - 0.4) / 0.55), 0, 1)
    return same_scene * (0.85 + 0.05 * np.maximum(shared_layout, 0) + 0.1 * np.exp(-seconds_apart))


def _may_need_padding(frame: Frame, framing: Framing) -> bool:
    return bool(framing.ratio and (frame.detections or len(frame.subjects) > 1))


def _main_faces(frame: Frame) -> list[Face]:
    faces = [each.face for each in frame.subjects if each.face and each.face.box.height > _MAIN_FACE]
    faces = [face for face in faces if face.alive > 0.5]
    return [face for face in faces if face.box.height > 0.6 * max(each.box.height for each in faces)]


def _portrait(frame: Frame) -> float:
    """A face is a good subject, even where its owner fills the frame."""
    return max((0.9 + 0.4 * ramp(face.box.height, _MAIN_FACE, 0.25) for face in _main_faces(frame)), default=0)


def _expression(frame: Frame) -> float:
    """1 for whole faces with open eyes and mouths at rest, turned to the camera; and for no faces."""
    merits = [
        (0.25 + 0.75 * face.eyes_open)
        * (1 - 0.4 * ramp(face.mouth_open, 0.05, 0.2))
        * (1 - 0.5 * ramp(abs(face.turn), 0.2, 1))
        * (1 - 0.8 * ramp(face.box.clipped(frame.area).area / face.box.area, 1, 0.85))
        for face in _main_faces(frame)
    ]
    return (min(merits) + sum(merits) / len(merits)) / 2 if merits else 1


def _exposure(frame: Frame) -> float:
    """Low for dark, washed-out and flat frames, which is what the middle of a fade is."""
    dark, bright = (quantile(frame[GRAY][::2, ::2], share) / 255 for share in (0.02, 0.99))
    level = frame[GRAY].mean() / 255
    return float((min((bright - dark) / 0.7, 1) ** 2 + 1e-6) * min(0.2 + level / 0.3, 1, 0.3 + (1 - level) / 0.3))


def _sharpness(frame: Frame, worth: Array) -> float:
    """Fine detail over coarse where the worth lies, in the worse direction, as motion blurs only one."""
    luma = frame.area.of(planes(frame.source)[0])
    luma = resize(luma, fit_long_side(*size_of(luma), min(640, max(luma.shape)))).astype(np.float32)
    luma /= 2 ** (depth(frame.source) - 8)
    weights = resize(np.sqrt(frame.area.of(worth) / worth.max()), size_of(luma)) + 0.01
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
    return float(0.15 + frame.presence * decided * size * (1 - 0.6 * min(2 * cut_off, 1)))
