"""What every filter promises the chain."""

from dataclasses import fields, is_dataclass
from functools import cache

import numpy as np
import pytest
from footage import as_frames, sliding

from vidsal_av import Chain
from vidsal_av.analysis.chain_file import build_filter, built_in_filters
from vidsal_av.analysis.filters.flow import FLOW, FrameFlow

NAMES = list(built_in_filters())
RATE = 24


def make(name):
    return build_filter({"name": name} | ({"weights": {"colour": 2}} if name == "integrator" else {}))


@cache
def shot(ground):
    """Frames that already hold all that any filter needs."""
    steps = ["flow", "camera", "tracker", "flow_histograms", "graph", "colour", "geodesic", "paint"]
    steps += ["network", "faces", "speaker"]
    return list(Chain(map(make, steps)).run(as_frames(sliding(14, ground=ground)[0], RATE)))


def through(step, frames):
    return [out for frame in frames for out in step.push(frame)] + step.flush()


def contents(value):
    """Everything in a frame but its source, in a form that compares by value."""
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if is_dataclass(value):
        return [contents(getattr(value, field.name)) for field in fields(value) if field.name != "source"]
    if isinstance(value, dict | tuple):
        return [contents(each) for each in (value.values() if isinstance(value, dict) else value)]
    return value


@pytest.mark.parametrize("name", NAMES)
def test_each_frame_comes_out_once_in_order_within_the_declared_look_ahead(name):
    step, out = make(name), []
    for count, frame in enumerate(shot("grass"), 1):
        out += step.push(frame)
        assert count - len(out) <= step.lookahead_frames + np.ceil(step.lookahead_seconds * RATE)
    out += step.flush()
    assert [(frame.source, frame.time) for frame in out] == [(frame.source, frame.time) for frame in shot("grass")]


@pytest.mark.parametrize("name", NAMES)
def test_a_shot_of_one_frame(name):
    assert [
        frame.number
        for frame in through(
            make(name), [shot("grass")[0].with_signal(FLOW, FrameFlow(shot("grass")[0][FLOW].offsets))]
        )
    ] == [0]


@pytest.mark.parametrize("name", NAMES)
def test_nothing_is_carried_across_a_cut(name):
    step = make(name)
    through(step, shot("grass"))
    assert list(map(contents, through(step, shot("gravel")))) == list(
        map(contents, through(make(name), shot("gravel")))
    )
