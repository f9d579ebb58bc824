"""Scores the attention map against where viewers looked."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import msgspec
import numpy as np

from vidsal_av.analysis.chain import Chain
from vidsal_av.core.errors import InputError, reason
from vidsal_av.core.options import FileName
from vidsal_av.vision.arrays import Array, size_of

from .clips import analysed_video

_LEAST_VIEWERS = 10  # Fewer say little about a frame.
_BLUR = 1 / 40  # Of the width: about a degree of sight.


@dataclass(frozen=True)
class GazeScores:
    """These scores compare attention maps with viewers' fixations. Higher is better."""

    nss: float
    """NSS is the map's value at the fixations, in standard deviations above its mean."""
    cc: float
    """CC is the map's correlation with the blurred fixations."""


class _Labels(msgspec.Struct):
    fixations: list[tuple[int, float, float, float, float]]
    """Viewer, start and end in seconds, and x and y in pixels."""


def find_watched(data: FileName) -> dict[Path, Array]:
    """Each video that has fixations, with them."""
    watched: dict[Path, Array] = {}
    for labels in [*Path(data).glob("people.json"), *sorted(Path(data).glob("*/people.json"))]:
        try:
            fixations = msgspec.json.decode(labels.read_bytes(), type=_Labels).fixations
        except (OSError, msgspec.DecodeError) as error:
            raise InputError(f"cannot read {labels}: {reason(error)}") from None
        watched |= {video: np.array(fixations) for video in labels.parent.glob("video.*") if fixations}
    if not watched:
        raise InputError(f"{data} has no fixations: expected CLIP/video.mp4 with CLIP/people.json")
    return watched


def frame_scores(video: Path, fixations: Array, chain: Chain) -> Iterator[tuple[float, float]]:
    is_scored = False
    for frame in analysed_video(video, chain):
        places = fixations[(fixations[:, 1] <= frame.time) & (frame.time < fixations[:, 2]), 3:]
        if len(places) >= _LEAST_VIEWERS:
            is_scored = True
            yield gaze_scores(frame.attention, places / frame.size)
    if not is_scored:
        raise InputError(f"no frame of {video} has {_LEAST_VIEWERS} fixations")


def gaze_scores(attention: Array, places: Array) -> tuple[float, float]:
    """NSS and CC, for (x, y) `places` in shares of the picture."""
    size = np.array(size_of(attention))
    standard = (attention - attention.mean()) / max(attention.std(), 1e-6)
    density = np.zeros_like(attention)
    columns, rows = np.clip(places * size, 0, size - 1).astype(int).T
    np.add.at(density, (rows, columns), 1)
    density = cv2.GaussianBlur(density, (0, 0), _BLUR * size[0])
    return float(standard[rows, columns].mean()), float((standard * density).mean() / density.std())
