"""What each part of a picture is worth showing. `crop`, `encode` and `thumbnail` all go by it."""

from collections.abc import Sequence

import cv2
import numpy as np

from vidsal_av.core import attention
from vidsal_av.core.frame import FOLLOWED, Observation
from vidsal_av.core.subject import Subject
from vidsal_av.vision.arrays import Array, Size, bump, size_of
from vidsal_av.vision.box import WHOLE, Box

from .weights import Weights

_FAINT = 0.5  # Cells at full level. A map with less than this in all is not stretched to a worth of 1.
_PULL_UP_AND_DOWN = 0.25  # Of the pull across, since heads lie well above the middle.
_FACE_REACH = 0.3  # Of its size.
_PORTRAIT_REACH = 1.0  # Of a face's size: the picture that it is in draws the eye too.
_PORTRAIT_WORTH = 0.02
_INSET_GLOW = np.ones((7, 7), np.uint8)  # The attention on an inset spills over its edges by so many cells.
_BLANK_WORTH = 0.02  # It lies in the middle, so that a window with nothing to show goes there.


def worth_of(seen: Observation, weights: Weights, ignored: Sequence[Box] = ()) -> Array:
    """Coarse cells over the whole picture, which add up to about 1. Captions and print are counted apart."""
    size = attention.grid_size(seen.size)
    subject = attention.from_subject_map(seen.map_reader()(), seen.size)
    followed = seen.get(FOLLOWED, ())
    if followed:
        return np.mean([_normalised(_of_followed(each, subject)) for each in followed], axis=0)
    counts = _what_counts(seen, size, ignored)
    looked_at = (seen.attention_grid() * counts) ** np.float32(weights.attention_power)
    looked_at *= attention.centre_bias(size, (weights.centre_pull, _PULL_UP_AND_DOWN * weights.centre_pull))
    worth = _normalised(looked_at * (weights.off_subject + subject))
    worth += np.float32(weights.whole_subject * seen.confidence) * _normalised(subject * counts)
    for face, speaking in ((each.face, each.speaking) for each in seen.subjects if each.face and each.speaking):
        worth += np.float32(weights.speaker_worth * speaking) * _normalised(
            bump(size, face.box.edges, _FACE_REACH) * counts
        )
    worth = worth / np.float32(max(worth.sum(), 1)) + _BLANK_WORTH * _normalised(attention.centre_bias(size))
    return _shared_with_insets_and_screens(worth, seen, weights, ignored)


def share_in(box: Box, worth: Array) -> float:
    box = box.clipped(WHOLE)
    return float(box.of(worth).sum()) if box.area else 0


def _of_followed(target: Subject, subject: Array) -> Array:
    core = bump(size_of(subject), (target.face.box if target.face else target.box).edges, 0.3)
    return _normalised(core) + (0 if target.face else _normalised(subject * core**0.2))


def _what_counts(seen: Observation, size: Size, ignored: Sequence[Box]) -> Array:
    """Text and pictures of faces draw the eye, but are no reason to point the camera."""
    counts = np.ones(size[::-1], np.float32)
    for face in (each.face for each in seen.subjects if each.face and each.face.alive < 1):
        near = np.minimum(2 * bump(size, face.box.edges, _PORTRAIT_REACH), 1)
        counts *= _PORTRAIT_WORTH ** (near * np.float32(1 - face.alive))
    for box in (*ignored, *(each.box for each in seen.detections if each.kind in ("caption", "logo"))):
        box.clipped(WHOLE).of(counts)[:] = 0
    return counts


def _shared_with_insets_and_screens(worth: Array, seen: Observation, weights: Weights, ignored: Sequence[Box]) -> Array:
    """A face in an inset would take all the attention, though viewers came for the picture behind it."""
    faces = [each.face.box for each in seen.subjects if each.face and each.face.alive > 0.5]
    faces = [face for face in faces if not any(map(face.centred_in, ignored))]
    in_inset = np.zeros(worth.shape, bool)
    for region in seen.detections:
        if region.kind == "inset" and any(face.centred_in(region.box) for face in faces):
            region.box.clipped(WHOLE).of(in_inset)[:] = True
    if in_inset.any():
        is_near = cv2.dilate(in_inset.view(np.uint8), _INSET_GLOW) > 0
        inside, outside = (part / max(part.sum(), 1e-9) for part in (worth * in_inset, worth * ~is_near))
        worth = weights.inset_share * inside + (1 - weights.inset_share) * outside
    for region in (each for each in seen.detections if each.kind == "screen"):
        on_screen = np.zeros(worth.shape, bool)
        region.box.clipped(WHOLE).of(on_screen)[:] = True
        worth = np.where(on_screen & ~in_inset, worth * weights.off_print**region.score, worth)
    return worth.astype(np.float32)


def _normalised(values: Array) -> Array:
    return values / np.float32(max(values.sum(), _FAINT * min(values.max(), 1) + 1e-3))
