"""Frames a single picture."""

from dataclasses import replace

from vidsal_av.core.frame import Observation
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.planner import Planner
from vidsal_av.reframe.view import View


def still_view(seen: Observation, framing: Framing) -> View:
    """The layout that scores best, in the source's own pixels."""
    planner = Planner(replace(framing, fit="crop", layout=("auto",)))
    planner.push(replace(seen, starts_shot=True))
    planner.flush()
    return planner.view(seen.time)
