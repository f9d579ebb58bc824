"""From a frame and its map to a new frame. Sources are drawn on in their own format and depth."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

import av

from ..options import Options
from ..vision.arrays import Array
from ..vision.box import Box


class Analysed(Protocol):
    """What rendering needs of a `Frame`."""

    @property
    def source(self) -> av.VideoFrame: ...
    @property
    def pixel_aspect(self) -> Fraction: ...
    @property
    def map(self) -> Array: ...
    @property
    def confidence(self) -> float: ...
    @property
    def time(self) -> float: ...
    @property
    def starts_shot(self) -> bool: ...
    @property
    def area(self) -> Box: ...
    @property
    def text(self) -> Box | None: ...


class Renderer(Protocol):
    """One stream's rendering, which may hold frames back."""

    def push(self, frame: Analysed) -> list[av.VideoFrame]: ...

    def flush(self) -> Iterable[av.VideoFrame]: ...


@dataclass(frozen=True, kw_only=True)
class Look(Options):
    """Options for a rendering that needs nothing but the frame in hand."""

    def render(self, frame: Analysed) -> av.VideoFrame:
        raise NotImplementedError

    def renderer(self) -> Renderer:
        return self

    def push(self, frame: Analysed) -> list[av.VideoFrame]:
        return [self.render(frame)]

    def flush(self) -> list[av.VideoFrame]:
        return []
