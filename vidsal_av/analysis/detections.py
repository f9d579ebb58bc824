"""Turns the network's maps of text and layout into regions."""

import cv2
import numpy as np

from vidsal_av.core.frame import Frame
from vidsal_av.core.region import Region, RegionKind
from vidsal_av.models.network import Prediction
from vidsal_av.vision.arrays import Array, resize, size_of
from vidsal_av.vision.box import Box
from vidsal_av.vision.screens import snapped_to_edges
from vidsal_av.vision.subjects import parts_of

_TEXT_LEVEL = 0.85
_FAINT_TEXT_LEVEL = 0.25  # A sure line's ends are often less sure.
_SMALLEST_TEXT = 0.002  # Of the picture, like the next two.
_SMALLEST_INSET = 0.015
_SMALLEST_SCREEN = 0.15
_WORD_GAP = np.ones((1, 7), np.uint8)
_LEAST_CAPTION = 0.35
_LEAST_FILL = 0.7  # Of its box. Insets and screens are rectangles or discs.


def regions_in(found: Prediction, frame: Frame) -> list[Region]:
    """Text on a screen is no logo: it is counted among that screen's print."""
    insets = _rectangles("inset", found.layout.inset, _SMALLEST_INSET, frame) if found.layout else []
    screens = _rectangles("screen", found.layout.screen, _SMALLEST_SCREEN, frame)[:1] if found.layout else []
    text = []
    for line in _text_lines(found.text) if found.text is not None else ():
        if (chance := _caption_chance(line, found)) > _LEAST_CAPTION:
            text.append(_region("caption", line, chance, frame))
        elif not any(line.within(frame.area).centred_in(screen.box) for screen in screens):
            text.append(_region("logo", line, 1, frame))
    return text + insets + screens


def _text_lines(text: Array) -> list[Box]:
    if text.max() < _TEXT_LEVEL:
        return []
    joined = cv2.morphologyEx(text, cv2.MORPH_CLOSE, _WORD_GAP)
    boxes = [part.box for part in parts_of(joined, _FAINT_TEXT_LEVEL, _SMALLEST_TEXT)]
    return [box for box in boxes if box.of(joined).max() > _TEXT_LEVEL]


def _caption_chance(line: Box, found: Prediction) -> float:
    """All the text of a model that does not tell captions from logos is to be read."""
    if found.layout is None or found.text is None:
        return 1
    caption = line.of(resize(found.layout.caption, size_of(found.text)))
    # The coarse map of captions says how much of each cell they fill, so it is compared with text that is as blurred.
    text = line.of(resize(resize(found.text, size_of(found.layout.caption)), size_of(found.text)))
    return min(float(caption.sum() / (text.sum() + 1e-6)), 1)


def _rectangles(kind: RegionKind, chances: Array, smallest: float, frame: Frame) -> list[Region]:
    if chances.max() < 0.5:
        return []
    gray = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
    parts = [part for part in parts_of(chances, 0.5, smallest) if part.marked.mean() > _LEAST_FILL]
    return [_region(kind, snapped_to_edges(part.box, gray), part.level, frame) for part in parts]


def _region(kind: RegionKind, box: Box, score: float, frame: Frame) -> Region:
    return Region(kind, box.within(frame.area).rounded(), round(score, 2))
