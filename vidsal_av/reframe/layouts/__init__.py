"""Proposes the layouts that may suit a stretch of one shot. The score chooses between them."""

from collections.abc import Sequence

from vidsal_av.reframe.samples import Sample

from . import padded, split, strip, window
from .layout import Layout

_PROPOSERS = {
    "window": window.propose,
    "pad": padded.propose,
    "whole": padded.propose_whole,
    "split": split.propose,
    "strip": strip.propose,
}


def propose(samples: Sequence[Sample]) -> list[Layout]:
    """Where none of the kinds that are allowed is possible, a window stands in, or else the whole picture."""
    room = samples[0].room
    layouts = [
        layout for kind, proposer in _PROPOSERS.items() if kind in room.kinds for layout in proposer(samples, room)
    ]
    return layouts or window.propose(samples, room) or padded.propose_whole(samples, room)
