"""Scores each place that a pane can take, as a sum of named terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from vidsal_av.vision.arrays import Array, Size, size_of
from vidsal_av.vision.box import WHOLE

from .room import PanePlan, Room
from .samples import Sample
from .weights import Weights

PLACES = 41  # Along the axis on which a pane is freest.
_PLACES_ACROSS = 9
_NEARLY_WHOLE = 0.75  # Of a region. With less of it in view, it earns nothing.
_SLIVER = 0.12  # An edge that cuts off less than this of a region, or leaves less, costs less.
_EYE_LINE = 1 / 3  # Of the window's height.
_EYES_IN_FACE = 0.42
_LOOK_ROOM = 0.11  # Of the window's width, ahead of a face in full profile.
_SHOWN_TWICE = 1.0  # The cost of all of what another pane shows.


def whole(covered: Array) -> Array:
    """How much of its worth a region earns with that share of it in view."""
    return np.square(np.clip((covered - _NEARLY_WHOLE) / (1 - _NEARLY_WHOLE), 0, 1))


def sliced(covered: Array) -> Array:
    """How plainly an edge runs through a region with that share of it in view."""
    return np.minimum(np.minimum(covered, 1 - covered) / _SLIVER, 1)


@dataclass(frozen=True, eq=False)
class Grid:
    """The places at which a pane is scored. Pairs hold x and then y."""

    places: tuple[Array, Array]
    """Of its near edges, in pixels."""
    lead: int
    """The axis that has `PLACES` of them."""
    near: tuple[Array, Array]
    far: tuple[Array, Array]
    """The edges of its safe part, in shares of the picture."""
    kernels: tuple[Array, Array]
    """(places, cells): how much each cell of worth counts."""


@lru_cache(maxsize=256)
def grid_of(pane: PanePlan, picture: Size, cells: Size, taper: float) -> Grid:
    freedoms = [(high - low) / side for (low, high), side in zip(pane.limits, pane.size, strict=True)]
    lead = int(freedoms[1] > freedoms[0])
    places, near, far, kernels = [], [], [], []
    for axis, (low, high) in enumerate(pane.limits):
        places.append(
            np.linspace(low, high, PLACES if axis == lead else _PLACES_ACROSS if high > low else 1, dtype=np.float32)
        )
        first, last = ((places[-1] + edge * pane.size[axis]) / picture[axis] for edge in pane.safe.span(axis))
        near.append(first)
        far.append(last)
        edges = np.linspace(0, 1, cells[axis] + 1, dtype=np.float32)
        covered = _covered(edges[:-1], edges[1:], first, last).T
        off_centre = ((edges[:-1] + edges[1:]) - (first + last)[:, None]) / (last - first)[:, None]
        # There is nothing to gain by centring along an axis that the pane spans.
        spans_it = pane.size[axis] > 0.8 * picture[axis]
        kernels.append(covered * (1 - (0 if spans_it and high == low else taper) * np.minimum(off_centre**2, 1)))
    return Grid((places[0], places[1]), lead, (near[0], near[1]), (far[0], far[1]), (kernels[0], kernels[1]))


@dataclass(frozen=True, eq=False)
class PaneScore:
    grid: Grid
    values: Array
    """(samples, places across the lead axis, places along it): the sum of the terms."""


class Scorer:
    """Scores panes on a run of samples, all at once. Each term is (samples, places down, places across)."""

    def __init__(self, samples: Sequence[Sample], weights: Weights) -> None:
        self._weights = weights
        self._worth = np.array([sample.worth for sample in samples])
        counted = [
            (place, item) for place, sample in enumerate(samples) for item in sample.items if item.worth or item.sliced
        ]
        items = [item for _, item in counted]
        self._owners = np.equal.outer(np.arange(len(samples)), [place for place, _ in counted]).astype(np.float32)
        columns = [(*item.box.edges, item.worth, item.sliced, item.least_scale) for item in items]
        *self._edges, self._item_worth, self._item_sliced, self._least_scale = (
            np.array(columns, np.float32).reshape(-1, 7).T
        )
        self._faces = [place for place, item in enumerate(items) if item.kind == "face"]
        faces = [(item.face, item.share) for item in items if item.kind == "face" and item.face]
        poses = [
            (face.box.centre[0], face.box.top + _EYES_IN_FACE * face.box.height, _LOOK_ROOM * np.sin(face.turn), share)
            for face, share in faces
        ]
        self._face_x, self._eyes_y, self._look, self._face_share = np.array(poses, np.float32).reshape(-1, 4).T

    def score(self, pane: PanePlan, room: Room) -> PaneScore:
        grid = grid_of(pane, room.picture, size_of(self._worth[0]), self._weights.taper)
        values = np.asarray(sum(self._terms(pane, grid, room).values()))
        return PaneScore(grid, values.swapaxes(1, 2) if grid.lead else values)

    def _terms(self, pane: PanePlan, grid: Grid, room: Room) -> dict[str, Array]:
        scale = room.scale_of(pane)
        covered = self._in_view(self._edges, grid)
        legible = np.minimum(scale / np.maximum(self._least_scale, 1e-6), 1)
        own, worth = np.ones_like(self._item_worth), self._worth
        terms = {}
        if elsewhere := pane.shown_elsewhere:
            x, y = ((self._edges[axis] + self._edges[axis + 2]) / 2 for axis in (0, 1))
            own[(elsewhere.left < x) & (x < elsewhere.right) & (elsewhere.top < y) & (y < elsewhere.bottom)] = 0
            worth = worth.copy()
            elsewhere.clipped(WHOLE).of(worth.transpose(1, 2, 0))[:] = 0
            terms["shown twice"] = -_SHOWN_TWICE * np.sqrt(self._in_view(np.array(elsewhere.edges)[:, None], grid))
        return terms | {
            "worth shown": grid.kernels[1] @ worth @ grid.kernels[0].T * self._size_factor(scale, room),
            "regions whole": self._summed(own * self._item_worth * legible, whole(covered)),
            "regions sliced": -self._summed(self._item_sliced, sliced(covered)),
            "composition": -self._off_best_place(covered[self._faces], pane, grid),
        }

    def _size_factor(self, scale: float, room: Room) -> float:
        if scale < 1:
            return float(scale**self._weights.size_power)
        return float(1 + self._weights.zoom_gain * np.log2(min(scale, room.zoom)))

    def _off_best_place(self, covered: Array, pane: PanePlan, grid: Grid) -> Array:
        """The faces in view are placed as one: in the middle with room to look into, and eyes on the upper third."""
        if not self._faces:
            return np.zeros((1, 1, 1), np.float32)
        owners = self._owners[:, self._faces]
        across = (self._face_x[:, None] - grid.near[0]) / (grid.far[0] - grid.near[0]) - 0.5 + self._look[:, None]
        down = (self._eyes_y[:, None] - grid.near[1]) / (grid.far[1] - grid.near[1]) - _EYE_LINE
        pull = covered * np.sqrt(self._face_share + 1e-4)[:, None, None]
        total = np.tensordot(owners, pull, 1) + 1e-6
        offsets = zip((across[:, None, :], down[:, :, None]), pane.limits, strict=True)
        squared = sum(
            (np.tensordot(owners, pull * offset, 1) / total) ** 2 for offset, (low, high) in offsets if high > low
        )
        return self._weights.composition * np.tensordot(owners * self._face_share, covered, 1) * squared

    def _summed(self, amounts: Array, shares: Array) -> Array:
        return np.tensordot(self._owners * amounts, shares, 1)

    @staticmethod
    def _in_view(edges: Sequence[Array] | Array, grid: Grid) -> Array:
        across, down = (_covered(edges[axis], edges[axis + 2], grid.near[axis], grid.far[axis]) for axis in (0, 1))
        return down[:, :, None] * across[:, None, :]


def _covered(lows: Array, highs: Array, near: Array, far: Array) -> Array:
    """(spans, places): the share of each span that lies between each pair of edges."""
    shared = np.minimum(highs[:, None], far) - np.maximum(lows[:, None], near)
    return np.clip(shared / (highs - lows)[:, None], 0, 1)
