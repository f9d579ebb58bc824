"""Proposes the layouts that may suit a stretch of one shot. The score chooses between them."""

from collections.abc import Sequence

from vidsal_av.reframe.samples import Sample
from vidsal_av.vision.box import Box

from . import padded, split, stand_ins, strip, window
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
    followed = [item.box for item in samples[0].of_kind("followed")]
    return (
        _showing(followed, layouts)
        or stand_ins.propose(room, followed)
        or _showing(followed, window.propose(samples, room))
        or padded.propose_whole(samples, room)
    )


def _showing(followed: Sequence[Box], layouts: Sequence[Layout]) -> list[Layout]:
    return [layout for layout in layouts if layout.can_show(followed)]
