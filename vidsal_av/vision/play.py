"""Finds the play in a wide shot of sport."""

from collections.abc import Sequence

import cv2
import numpy as np

from .arrays import Array, quantile, resize, size_of
from .box import WHOLE, Box
from .subjects import Part, parts_of

_GROUND_ROWS = 0.8  # A pitch or court is sought below this share of the height.
_LEAST_GROUND, _SAME_COLOUR, _PITCH_CHROMA = 0.3, 9, 30  # The last two are distances in Lab's a and b.
_LARGEST_FIGURE, _FAR_FIGURE = 0.06, 0.25  # Of the picture's area, and of its height.
_MOVING, _RUNNING = 0.025, 0.12  # Long sides a second.
_BARE_LEVELS, _DETAIL_LEVELS = 14, 25
_SMALLEST_MOVER, _LEAST_PLAYERS = 0.0006, 3
_BUSY_WIDTH, _BUSY_HEIGHT = 0.2, 0.06  # A team that runs fills so much of the picture's width, this high.
_STANDING = 0.3  # A figure's weight beside one that runs.
_PLAY_WIDTH, _CLOSE_WIDTH, _STRAY = 0.16, 0.45, 0.03  # The last is a share of the players, to each side.
_FIXED_SPREAD, _AIMED_SPREAD = 0.45, 0.2  # How near the middle the play is likely to be, in widths.


def activity_in(speed: Array, gray: Array, graphics: Sequence[Box]) -> Array:
    """0..1: what moves against the background. Flow on bare ground is noise, and a pan makes graphics seem to move."""
    speed = resize(speed, size_of(gray))
    activity = np.minimum(speed / _RUNNING, 1) * ((_detail(gray) > _DETAIL_LEVELS) & (speed > _MOVING))
    for box in graphics:
        box.grown(0.02, 0.03).clipped(WHOLE).of(activity)[:] = 0
    return activity


def looks_like_sport(thumbnail: Array, gray: Array, saliency: Array, activity: Array, camera_is_still: bool) -> bool:
    """Whether several small figures stand on a court, run far off on a pitch, or run all over a floor."""
    parts = parts_of(saliency, 0.5)
    chroma = _ground_chroma(thumbnail)
    if chroma is None or any(part.share > _LARGEST_FIGURE for part in parts):
        return False
    if camera_is_still and _busy_width(activity, parts[:1]) > _BUSY_WIDTH:
        return True
    shape = saliency.shape[0] / saliency.shape[1]
    figures = [part for part in parts if part.box.height * shape > 1.2 * part.box.width]
    is_court = len(figures) > 1 and figures[1].share > 0.2 * parts[0].share
    is_mown = quantile(_detail(gray[int(_GROUND_ROWS * len(gray)) :]), 0.3) < _BARE_LEVELS
    is_pitch = is_mown and chroma > _PITCH_CHROMA and all(part.box.height < _FAR_FIGURE for part in parts)
    return (is_court or is_pitch) and len(figures) + len(parts_of(activity, 0, _SMALLEST_MOVER)) >= _LEAST_PLAYERS


def gathering(activity: Array, saliency: Array) -> Array:
    """How much of the players each pixel holds. One near the camera counts for little more than one far off."""
    weights = activity + _STANDING * resize(saliency, size_of(activity))
    return weights / np.sqrt(weights.sum(axis=0) + 1)


def play_in(players: Array, is_aimed: bool) -> Box:
    """Where a `gathering` is densest. A camera that is being aimed has the play near its middle."""
    across, down = ((np.arange(side) + 0.5) / side for side in size_of(players))
    players = players * _bell(across - 0.5, _AIMED_SPREAD if is_aimed else _FIXED_SPREAD) + 1e-9
    density = cv2.GaussianBlur(
        players.sum(axis=0)[None], (0, 1), _PLAY_WIDTH * len(across), None, 0, cv2.BORDER_CONSTANT
    )
    crowd = players * _bell(across - across[density.argmax()], _PLAY_WIDTH)
    x, y = float(crowd.sum(axis=0) @ across / crowd.sum()), float(crowd.sum(axis=1) @ down / crowd.sum())
    return Box(x, y, x, y).grown(_PLAY_WIDTH / 2, _PLAY_WIDTH)


def _detail(gray: Array) -> Array:
    return cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))


def around_players(players: Array) -> Box | None:
    """All of a `gathering` but its strays, or None if it is spread far."""
    spans = []
    for profile in (players.sum(axis=0), players.sum(axis=1)):
        totals = np.cumsum(profile + 1e-9)
        first, last = np.searchsorted(totals / totals[-1], (_STRAY, 1 - _STRAY)).tolist()
        spans.append((first / len(profile), (last + 1) / len(profile)))
    (left, right), (top, bottom) = spans
    return Box(left, top, right, bottom).grown(0.02, 0.02) if right - left < _CLOSE_WIDTH else None


def _bell(offsets: Array, spread: float) -> Array:
    return np.exp(-0.5 * (offsets / spread) ** 2)


def _ground_chroma(thumbnail: Array) -> float | None:
    """None, unless a floor of one colour fills much of the lower part."""
    lower = thumbnail[int(_GROUND_ROWS * len(thumbnail)) :]
    chroma = cv2.cvtColor(lower, cv2.COLOR_RGB2Lab)[..., 1:].reshape(-1, 2).astype(np.float32) - 128
    usual = np.median(chroma[::7], axis=0)
    share = (np.abs(chroma - usual).max(axis=1) < _SAME_COLOUR).mean()
    return float(np.hypot(*usual)) if share > _LEAST_GROUND else None


def _busy_width(activity: Array, apart_from: Sequence[Part]) -> float:
    busy = (activity > 0).mean(axis=0, keepdims=True) > _BUSY_HEIGHT
    for part in apart_from:
        part.box.grown(0.3 * part.box.width, 1).clipped(WHOLE).of(busy)[:] = False
    return float(busy.mean())
