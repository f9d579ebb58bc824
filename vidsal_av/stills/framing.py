"""Frames a single picture."""

from dataclasses import replace

from vidsal_av.core.frame import Observation
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.planner import Planner
from vidsal_av.reframe.view import View
from vidsal_av.reframe.weights import Weights

# A still needs no room for its subject to move in, nor the body below a face.
_WEIGHTS = Weights(zoom_gain=0.8, whole_subject=0.05)


def still_view(seen: Observation, framing: Framing) -> View:
    """The layout that scores best, in the source's own pixels."""
    planner = Planner(replace(framing, fit="crop", layout=("auto",)), weights=_WEIGHTS)
    planner.push(replace(seen, starts_shot=True))
    planner.flush()
    return planner.view(seen.time)
