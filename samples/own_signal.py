"""Add a signal of your own: carried over skipped frames, stored, replayed, and drawn by your own renderer.

Usage: python own_signal.py IN FOLDER
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

import vidsal_av as vidsal

BRIGHTNESS = vidsal.Key("brightness", carry=vidsal.hold, stored_as=float)


class Brightness(vidsal.Step):
    adds = (BRIGHTNESS,)

    def apply(self, frame):
        return frame.with_signal(BRIGHTNESS, float(frame.image.mean()) / 255)


@dataclass(frozen=True)
class Meter(vidsal.Look):
    """A white bar along the top, as long as the picture is bright."""

    def render(self, frame):
        pixels = np.array(frame.source.to_ndarray(format="rgb24"))
        pixels[:8] = 0
        pixels[:8, : round(frame[BRIGHTNESS] * frame.source.width)] = 255
        drawn = av.VideoFrame.from_ndarray(pixels)
        drawn.pts, drawn.duration, drawn.time_base = frame.source.pts, frame.source.duration, frame.source.time_base
        return drawn


if __name__ == "__main__":
    video, folder = sys.argv[1], Path(sys.argv[2])
    filters = list(vidsal.Chain.load("fast").filters)
    # Ahead of the filter that fills in skipped frames, it runs only a few times a second.
    filters.insert([step.fills_skipped for step in filters].index(True), Brightness())
    vidsal.analyze(video, folder / "brightness.mkv", chain=vidsal.Chain(filters))
    vidsal.draw(video, folder / "meter.mp4", Meter(), analysis=folder / "brightness.mkv")
