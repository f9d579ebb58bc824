"""The built-in filters, one a file. A file's name is the filter's name in chain files."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from msgspec import Meta

from ..frame import Frame

RegionCount: TypeAlias = Annotated[int, Meta(ge=4, le=1000)]
Compactness: TypeAlias = Annotated[float, Meta(ge=5, le=100)]
Rounds: TypeAlias = Annotated[int, Meta(ge=1, le=20)]
Positive: TypeAlias = Annotated[float, Meta(gt=0, le=1e6)]


class Step:
    """A base for filters that hold nothing back. Write `apply`, and `forget` if it remembers earlier frames."""

    needs: Sequence[str] = ()
    adds: Sequence[str] = ()
    lookahead_frames = 0
    lookahead_seconds = 0.0

    def __post_init__(self) -> None:
        self.forget()

    def push(self, frame: Frame) -> list[Frame]:
        return [frame if frame.skipped else self.apply(frame)]

    def flush(self) -> list[Frame]:
        self.forget()
        return []

    def apply(self, frame: Frame) -> Frame:
        raise NotImplementedError

    def forget(self) -> None:
        """Start afresh, as at a cut."""
