"""The camera's own motion, and the motion that is left without it."""

from functools import lru_cache

import numpy as np

from .arrays import Array, Size, pixel_grid, quantile, size_of

_SAMPLES_ACROSS = 20
_ROUNDS = 5
_FLOW_NOISE_PIXELS = 0.05
_SLOWEST_SUBJECT = 0.04  # Long sides per second; motion below this stays faint.


@lru_cache(maxsize=8)
def _planar_basis(size: Size) -> tuple[Array, Array, Array, Array]:
    """The eight flow fields whose sums are the motions of a plane, and a sparse sample of them."""
    x, y = np.moveaxis((pixel_grid(size) - np.array(size, np.float32) / 2) / max(size), 2, 0)
    one, zero = np.ones_like(x), np.zeros_like(x)
    fields = [(one, zero), (zero, one), (x, zero), (y, zero), (zero, x), (zero, y), (x * x, x * y), (x * y, y * y)]
    basis = np.stack([np.dstack(field) for field in fields]).reshape(8, -1, 2)
    step = max(1, min(max(size) // _SAMPLES_ACROSS, min(size)))
    chosen = np.arange(x.size).reshape(x.shape)[step // 2 :: step, step // 2 :: step].ravel()
    # Subjects keep to the middle, so the rim says most about the camera.
    rim = np.maximum(np.abs(x) / np.abs(x).max(), np.abs(y) / np.abs(y).max()).ravel()[chosen]
    return basis.reshape(8, -1), chosen, basis[:, chosen].reshape(8, -1).astype(np.float64), 0.05 + rim**2


def camera_flow(flow: Array) -> Array:
    """The part of `flow` that pan, zoom, roll and tilt explain, by reweighted least squares."""
    basis, chosen, sampled, prior = _planar_basis(size_of(flow))
    seen = flow.reshape(-1, 2)[chosen].astype(np.float64)
    middle = len(seen) // 2
    rim = np.sort(seen[prior >= prior.mean()], axis=0)
    error = seen - rim[len(rim) // 2]
    for _ in range(_ROUNDS):
        squared = error[:, 0] ** 2 + error[:, 1] ** 2
        scale = 2 * np.partition(squared, middle)[middle] + _FLOW_NOISE_PIXELS**2
        weighted = sampled * np.repeat(prior / (1 + squared / scale) ** 2, 2)
        model = np.linalg.solve(weighted @ sampled.T + 1e-6 * np.eye(8), weighted @ seen.ravel())
        error = seen - (model @ sampled).reshape(-1, 2)
    explained: Array = model.astype(np.float32) @ basis
    return explained.reshape(flow.shape)


def relative_speed(speed: Array) -> Array:
    """Speed in long sides per second, as 0..1 of the frame's fast parts."""
    return np.minimum(speed / (quantile(speed[::3, ::3], 0.985) + _SLOWEST_SUBJECT), 1)
