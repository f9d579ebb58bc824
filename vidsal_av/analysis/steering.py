"""Lets a filter that changes the map steer the crop, which otherwise goes by the network's attention."""

from collections.abc import Iterator, Sequence

import numpy as np

from vidsal_av.core import attention
from vidsal_av.core.frame import ATTENTION, SALIENCY, Frame
from vidsal_av.core.keys import Key
from vidsal_av.vision.arrays import Array, ramp

from .step import Filter, Step

_MAP_BEFORE = Key[Array]("map_before")
_RETOUCHED = 0.1  # A filter that changes less of the map than this leaves the attention alone.
_REWRITTEN = 0.6


def with_steering(filters: Sequence[Filter]) -> Iterator[Filter]:
    """The filters, with two more around each that changes the map once there is attention."""
    has_attention = False
    for step in filters:
        adds = set(map(str, step.adds))
        changes_map = SALIENCY.name in adds and not (ATTENTION.name in adds or getattr(step, "keeps_attention", False))
        yield from (_NoteMap(), step, _Steer()) if has_attention and changes_map else (step,)
        has_attention |= ATTENTION.name in adds


class _NoteMap(Step):
    def apply(self, frame: Frame) -> Frame:
        return frame.with_signal(_MAP_BEFORE, _small_map(frame))


class _Steer(Step):
    """The more of the map has been changed, the more it takes the attention's place."""

    def apply(self, frame: Frame) -> Frame:
        if ATTENTION not in frame or _MAP_BEFORE not in frame:
            return frame
        before, after = frame[_MAP_BEFORE], _small_map(frame)
        changed = np.abs(after - before).sum() / max(np.maximum(after, before).sum(), 1e-6)
        share = ramp(changed, _RETOUCHED, _REWRITTEN)
        density = attention.unpacked(frame[ATTENTION])
        mixed = (1 - share) * density / max(density.sum(), 1e-6) + share * after / max(after.sum(), 1e-6)
        return frame.with_signal(ATTENTION, attention.packed(mixed)) if share else frame


def _small_map(frame: Frame) -> Array:
    return attention.over_whole_picture(frame.saliency, frame.area, frame.size)
