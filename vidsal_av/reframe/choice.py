"""Proposes, scores and chooses for the samples in sight."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from vidsal_av.vision.arrays import Array

from .constraints import Constraint, constraints_of
from .framing import Framing
from .layouts import propose
from .layouts.layout import Layout
from .samples import Sample
from .score import PLACES, PaneScore, Scorer
from .search import IMPOSSIBLE, Moment, State, best_route
from .weights import Weights

_TAIL_SECONDS = 1.2  # What is last in sight is taken to go on for this long.
_TAIL_SAMPLES = 3
_TRACKING_PAN_SHARE = 0.1  # Of a pan's price, when the camera is told to track.


@dataclass(frozen=True)
class Choice:
    layout: Layout
    place: int
    held_since: float
    constraints: Sequence[Sequence[Constraint]]
    """For each pane, along x and y."""


def choose(
    samples: Sequence[Sample],
    past: Sequence[Sample],
    last: Choice | None,
    end: float,
    framing: Framing,
    weights: Weights,
) -> list[Choice]:
    """A choice for each sample, going on from the `last`. `end` is when the stream ends, if that is known."""
    everything = [*past[1 - _TAIL_SAMPLES :], *samples]
    layouts = list(dict.fromkeys([*([last.layout] if last else []), *_proposals(samples)]))
    scorer = Scorer(everything, weights)
    scores = [[scorer.score(pane, layout.room) for pane in layout.panes] for layout in layouts]
    rates = np.array([_rates(layout, panes, weights) for layout, panes in zip(layouts, scores, strict=True)]).swapaxes(
        0, 1
    )
    gains = rates[-len(samples) :] * np.array([sample.seconds for sample in samples])[:, None, None]
    if end == math.inf:
        cuts = [place for place, sample in enumerate(everything) if sample.is_cut]
        gains[-1] += _TAIL_SECONDS * rates[max([len(everything) - _TAIL_SAMPLES, 0, *cuts]) :].mean(axis=0)
    gains[np.array([[layout.room != sample.room for layout in layouts] for sample in samples])] = IMPOSSIBLE / 10
    if framing.camera == "track":
        weights = replace(weights, pan_price=weights.pan_price * _TRACKING_PAN_SHARE)
    strides = [math.inf if framing.camera == "still" else _stride(layout) for layout in layouts]
    start = State(0, last.place, last.held_since) if last else None
    route = best_route(gains, _moments(samples, end, framing), strides, start, framing.min_hold, weights)
    choices, first = [], len(everything) - len(samples)
    for (number, since), group in groupby(route, lambda state: (state.layout, state.held_since)):
        places = [state.place for state in group]
        run = slice(first, first + len(places))
        panes = [
            constraints_of(
                everything[run],
                pane,
                replace(score, values=score.values[run]),
                layouts[number].room,
                None if order else places,
            )
            for order, (pane, score) in enumerate(zip(layouts[number].panes, scores[number], strict=True))
        ]
        choices += [Choice(layouts[number], place, since, asked) for place, *asked in zip(places, *panes, strict=True)]
        first = run.stop
    return choices


def _proposals(samples: Sequence[Sample]) -> list[Layout]:
    """Each shot proposes its own."""
    starts = [place for place, sample in enumerate(samples) if sample.is_cut or not place]
    return [layout for first, last in pairwise([*starts, len(samples)]) for layout in propose(samples[first:last])]


def _rates(layout: Layout, panes: Sequence[PaneScore], weights: Weights) -> Array:
    """(samples, places): the score a second, with the other axis and the other panes at their best."""
    first, *others = (pane.values.max(axis=1) for pane in panes)
    return first + sum(each.max(axis=1, keepdims=True) for each in others) - layout.price(weights)


def _moments(samples: Sequence[Sample], end: float, framing: Framing) -> list[Moment]:
    """No cut of ours comes just before one of the source's."""
    moments, next_cut = [], end
    for sample in reversed(samples):
        may_cut = framing.camera != "still" and next_cut - sample.time >= framing.min_hold
        moments.append(Moment(sample.time, sample.seconds, sample.is_cut, may_cut))
        next_cut = sample.time if sample.is_cut else next_cut
    return moments[::-1]


def _stride(layout: Layout) -> float:
    pane = layout.panes[0]
    return max((high - low) / side for (low, high), side in zip(pane.limits, pane.size, strict=True)) / (PLACES - 1)
