"""Chains of FFmpeg's own filters."""

from collections.abc import Iterable
from fractions import Fraction

import av
from av.filter import Graph

LavfiFilter = tuple[str, str]
"""A filter's name and arguments."""


class Lavfi:
    """The steps, set up for frames like `model`."""

    def __init__(self, model: av.VideoFrame, steps: Iterable[LavfiFilter]) -> None:
        self._graph = graph = Graph()
        graph.threads = 1
        source = graph.add(
            "buffer",
            video_size=f"{model.width}x{model.height}",
            pix_fmt=model.format.name,
            time_base=str(model.time_base or Fraction(1, 1000)),
            pixel_aspect="1/1",
            colorspace=str(model.colorspace),
            range=str(model.color_range),
        )
        graph.link_nodes(
            source, *(graph.add(name, arguments or None) for name, arguments in steps), graph.add("buffersink")
        )
        graph.configure()

    def push(self, frame: av.VideoFrame | None) -> list[av.VideoFrame]:
        """The frames that are ready after this one. None drains."""
        self._graph.vpush(frame)
        ready = []
        try:
            while True:
                ready.append(self._graph.vpull())
        except av.BlockingIOError, av.EOFError:
            return ready
