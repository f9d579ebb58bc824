"""The sprite sheets and WebVTT file that players show while scrubbing."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from urllib.parse import quote

import av
import numpy as np

from vidsal_av.core.options import FileName
from vidsal_av.media.names import name_of, renamed
from vidsal_av.media.pixels.planes import time_of
from vidsal_av.media.pixels.upright import shown_size, upright
from vidsal_av.media.write import webvtt
from vidsal_av.media.write.images import ImageEncoder
from vidsal_av.pipeline.session import Session
from vidsal_av.vision.arrays import Array, fit_long_side

_SIDE, _COLUMNS, _ROWS = 160, 10, 10
_STEPS_SECONDS, _MOST_TILES = (1, 2, 5, 10, 20, 30, 60), 400
_SEEKING_SECONDS = 10  # Tiles this far apart are taken from keyframes.


def write_storyboard(session: Session, name: FileName) -> None:
    """board.vtt gets board-1.jpg and so on beside it."""
    step = next((each for each in _STEPS_SECONDS if (session.length or 0) / each <= _MOST_TILES), _STEPS_SECONDS[-1])
    encoder = ImageEncoder("jpg", session.info.colour_profile)
    tiles = _tiles(session, step)
    cues = list[str]()
    for number in itertools.count(1):
        if not (batch := list(itertools.islice(tiles, _COLUMNS * _ROWS))):
            break
        height, width = batch[0].shape[:2]
        columns = min(len(batch), _COLUMNS)
        sheet = np.zeros((math.ceil(len(batch) / columns) * height, columns * width, 3), np.uint8)
        file = f"{Path(name_of(name)).stem}-{number}.jpg"
        for place, tile in enumerate(batch):
            x, y = place % columns * width, place // columns * height
            sheet[y : y + height, x : x + width] = tile
            cues.append(f"{quote(file)}#xywh={x},{y},{width},{height}")
        session.staging.write(renamed(name, file), encoder.encoded(sheet))
    end = session.length or session.reader.seconds_read - session.span.start
    times = [*(step * index for index in range(len(cues))), max(end, step * (len(cues) - 1) + 0.001)]
    blocks = [webvtt.cue(*shown, text) for shown, text in zip(itertools.pairwise(times), cues, strict=True)]
    session.staging.write(name, webvtt.document(blocks))


def _tiles(session: Session, step: int) -> Iterator[Array]:
    """For each step, the picture nearest its middle."""
    start, encoder = session.span.start, ImageEncoder("jpg")
    count = max(math.ceil(session.length / step - 0.01), 1) if session.length else math.inf
    made = 0
    frames = session.reader.frames(session.span, every_frame=False)
    if step >= _SEEKING_SECONDS and session.info.indexed:
        frames = session.reader.keyframes(start + step * (index + 0.5) for index in range(int(count)))
    last: tuple[av.VideoFrame, Fraction] | None = None

    def small(frame: av.VideoFrame, aspect: Fraction) -> Array:
        return encoder.pixels(frame, fit_long_side(*shown_size(frame, aspect), _SIDE, 2))

    for frame, aspect in upright(frames, session.info.pixel_aspect):
        session.stages.check()
        while time_of(frame) > start + step * (made + 0.5) and made < count:
            made += 1
            yield small(*(last or (frame, aspect)))
        last = frame, aspect
    while last and (made < count if session.length else not made or time_of(last[0]) > start + step * made):
        made += 1
        yield small(*last)
