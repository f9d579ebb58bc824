"""SLIC superpixels (Achanta et al. 2012) that can start from given centres, as a tracker needs."""

import cv2
import numpy as np

from .arrays import Array, Size, size_of
from .jit import compiled
from .regions import Regions

SMALLEST = 0.2  # A piece under this share of the usual area joins a neighbour.


def lab_planes(rgb: Array) -> Array:
    """(3, height, width) CIE Lab, undoing OpenCV's 8-bit scaling."""
    planes = np.array(cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)), np.float32)
    planes[0] *= 100 / 255
    planes[1:] -= 128
    return planes


def spacing(size: Size, count: int) -> float:
    """The side of an average region, in pixels."""
    return max(2.0, float(np.sqrt(size[0] * size[1] / count)))


def grid_points(size: Size, count: int) -> Array:
    """About `count` evenly spread (x, y) pixel positions."""
    across = [max(1, round(side / spacing(size, count))) for side in size]
    axes = [(np.arange(n) + 0.5) * side / n for n, side in zip(across, size, strict=True)]
    return np.dstack(np.meshgrid(*axes)).reshape(-1, 2)


def seeds_at(lab: Array, points: Array) -> Array:
    """Rows of x, y, L, a, b."""
    x, y = points.astype(int).T
    return np.column_stack([points, lab[:, y, x].T])


def slic(lab: Array, seeds: Array, count: int, compactness: float, rounds: int) -> Regions:
    """Connected regions grown from the seeds. A region's id is its seed's row, or -1 if it split off."""
    size = size_of(lab[0])
    step = spacing(size, count)
    for _ in range(rounds):
        labels = _assign(lab, seeds.astype(np.float32), step, compactness)
        sums = _sums(lab, labels, len(seeds))
        seeds = np.where(sums[:, 5:] > 0, sums[:, :5] / np.maximum(sums[:, 5:], 1), seeds)
    labels, sources, sizes = _connect(labels, int(SMALLEST * step * step))
    # A seed whose pixels fell apart lives on in its largest piece.
    by_size = np.argsort(-sizes, kind="stable")
    heirs = by_size[np.unique(sources[by_size], return_index=True)[1]]
    ids = np.full(len(sources), -1)
    ids[heirs] = sources[heirs]
    sums = _sums(lab, labels, len(ids))
    means = sums[:, :5] / sums[:, 5:]
    touching = np.zeros((len(ids), len(ids)), bool)
    _mark_touching(labels, touching)
    return Regions(labels, ids, sums[:, 5] / labels.size, means[:, :2] / max(size), means[:, 2:] / 100, touching)


@compiled
def _assign(lab: Array, seeds: Array, step: float, compactness: float) -> Array:
    """Each pixel's nearest seed in colour and place, or -1 if none is within reach."""
    _, height, width = lab.shape
    labels = np.full((height, width), -1, np.int32)
    best = np.full((height, width), 1e30, np.float32)
    weight = np.float32((compactness / step) ** 2)
    reach = 1.15 * step
    for seed in range(len(seeds)):
        cx, cy, cl, ca, cb = seeds[seed, 0], seeds[seed, 1], seeds[seed, 2], seeds[seed, 3], seeds[seed, 4]
        left = max(0, int(cx - reach))
        right = min(width, int(cx + reach) + 1)
        for y in range(max(0, int(cy - reach)), min(height, int(cy + reach) + 1)):
            down = (np.float32(y) - cy) ** 2
            # Unsigned indices spare Numba its wrap-around checks, so the loop is vectorised.
            for x in range(np.uint32(left), np.uint32(right)):
                colour = (lab[0, y, x] - cl) ** 2 + (lab[1, y, x] - ca) ** 2 + (lab[2, y, x] - cb) ** 2
                cost = colour + weight * ((np.float32(x) - cx) ** 2 + down)
                labels[y, x] = seed if cost < best[y, x] else labels[y, x]
                best[y, x] = min(cost, best[y, x])
    return labels


@compiled
def _sums(lab: Array, labels: Array, count: int) -> Array:
    """Each label's totals of x, y, L, a, b and 1."""
    sums = np.zeros((count, 6))
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            label = labels[y, x]
            if label >= 0:
                sums[label, 0] += x + 0.5
                sums[label, 1] += y + 0.5
                for channel in range(3):
                    sums[label, 2 + channel] += lab[channel, y, x]
                sums[label, 5] += 1
    return sums


@compiled
def _connect(labels: Array, smallest: int) -> tuple[Array, Array, Array]:
    """Number the connected pieces, merging small ones away. Also gives each one's old label and size."""
    height, width = labels.shape
    pieces = np.full((height, width), -1, np.int32)
    found = np.empty((height * width, 2), np.int32)
    sources, sizes = np.empty(height * width, np.int32), np.empty(height * width, np.int32)
    count = 0
    for top in range(height):
        for left in range(width):
            if pieces[top, left] >= 0:
                continue
            pieces[top, left], found[0, 0], found[0, 1] = count, top, left
            label, done, size = labels[top, left], 0, 1
            while done < size:
                cy, cx = found[done, 0], found[done, 1]
                done += 1
                for y, x in ((cy, cx - 1), (cy, cx + 1)):
                    if 0 <= x < width and pieces[y, x] < 0 and labels[y, x] == label:
                        pieces[y, x], found[size, 0], found[size, 1] = count, y, x
                        size += 1
                for y2, x2 in ((cy - 1, cx), (cy + 1, cx)):
                    if 0 <= y2 < height and pieces[y2, x2] < 0 and labels[y2, x2] == label:
                        pieces[y2, x2], found[size, 0], found[size, 1] = count, y2, x2
                        size += 1
            if size < smallest and count:
                neighbour = pieces[top, left - 1] if left else pieces[top - 1, left]
                for index in range(size):
                    pieces[found[index, 0], found[index, 1]] = neighbour
            else:
                sources[count], sizes[count] = label, size
                count += 1
    return pieces, sources[:count], sizes[:count]


@compiled
def _mark_touching(labels: Array, touching: Array) -> None:
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            here = labels[y, x]
            for other in (labels[max(y - 1, 0), x], labels[y, max(x - 1, 0)]):
                if other != here:
                    touching[here, other] = touching[other, here] = True
