"""Finds the play in a wide shot of sport."""

import cv2
import numpy as np

from .arrays import Array, resize, size_of
from .box import Box
from .subjects import parts_of

_GROUND_ROWS = 0.8  # A pitch or court is sought below this share of the height.
_LEAST_GROUND, _SAME_COLOUR, _PITCH_CHROMA = 0.3, 9, 30  # The last two are distances in Lab's a and b.
_LARGEST_FIGURE, _FAR_FIGURE = 0.06, 0.25  # Of the picture's area, and of its height.
_STANDING_WEIGHT = 0.25  # About that of a player who walks.
_MOVING = 0.025  # Long sides a second.
_LARGEST_PLAYER = 0.09  # Of the picture.
_PLAY_WIDTH = 0.16
_FIXED_SPREAD, _AIMED_SPREAD = 0.45, 0.2  # How near the middle the play is likely to be, in widths.


def players_in(thumbnail: Array, saliency: Array, speed: Array, gray: Array) -> list[tuple[Box, float]]:
    """With their weights, where several small figures stand on a court, or run far off on a pitch."""
    parts, chroma = parts_of(saliency, 0.5), _ground_chroma(thumbnail)
    if chroma is None or any(part.share > _LARGEST_FIGURE for part in parts):
        return []
    shape = saliency.shape[0] / saliency.shape[1]
    figures = [part for part in parts if part.box.height * shape > 1.2 * part.box.width]
    is_court = len(figures) > 1 and figures[1].share > 0.2 * parts[0].share
    is_pitch = chroma > _PITCH_CHROMA and all(part.box.height < _FAR_FIGURE for part in parts)
    return _movers(speed, gray) + [(each.box, _STANDING_WEIGHT) for each in figures] if is_court or is_pitch else []


def _ground_chroma(thumbnail: Array) -> float | None:
    """None, unless a floor of one colour fills much of the lower part."""
    lower = thumbnail[int(_GROUND_ROWS * len(thumbnail)) :]
    chroma = cv2.cvtColor(lower, cv2.COLOR_RGB2Lab)[..., 1:].reshape(-1, 2).astype(np.float32) - 128
    usual = np.median(chroma[::7], axis=0)
    share = (np.abs(chroma - usual).max(axis=1) < _SAME_COLOUR).mean()
    return float(np.hypot(*usual)) if share > _LEAST_GROUND else None


def _movers(speed: Array, gray: Array) -> list[tuple[Box, float]]:
    """Each small thing that moves against the background, with a weight that grows only slowly with its size."""
    # Flow on bare ground is noise.
    detailed = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) > 25
    parts = parts_of(resize(speed, size_of(gray)) * detailed, _MOVING, 0.0006)
    return [
        (part.box, part.share**0.35 * min(part.level / _MOVING, 5)) for part in parts if part.share < _LARGEST_PLAYER
    ]


def play_among(players: list[tuple[Box, float]], is_aimed: bool) -> Box:
    """Where they are densest. A camera that is being aimed has the play near its middle."""
    centres, weights = np.array([box.centre for box, _ in players]), np.array([weight for _, weight in players])
    weights *= np.exp(-0.5 * ((centres[:, 0] - 0.5) / (_AIMED_SPREAD if is_aimed else _FIXED_SPREAD)) ** 2)
    near = np.exp(-0.5 * (np.subtract.outer(centres[:, 0], centres[:, 0]) / _PLAY_WIDTH) ** 2) * weights
    crowd = near[near.sum(axis=1).argmax()]
    x, y = (crowd @ centres / crowd.sum()).tolist()
    return Box(x, y, x, y).grown(_PLAY_WIDTH / 2, _PLAY_WIDTH)
