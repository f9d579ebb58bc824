"""What a renderer is."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import av

from vidsal_av.core.frame import Frame
from vidsal_av.core.options import Options


class Renderer(Protocol):
    """One stream's rendering, which may hold frames back."""

    def push(self, frame: Frame) -> Iterable[av.VideoFrame]: ...

    def flush(self) -> Iterable[av.VideoFrame]: ...


@dataclass(frozen=True, kw_only=True)
class Look(Options):
    """Derive from this class to render frames your own way, with `draw` or a `Graph`. Write `render`."""

    def render(self, frame: Frame) -> av.VideoFrame:
        """Return the output picture for one analysed frame, with the timing of its `source`."""
        raise NotImplementedError

    def renderer(self) -> Renderer:
        return self

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        return [self.render(frame)]

    def flush(self) -> list[av.VideoFrame]:
        return []
