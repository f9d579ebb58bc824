"""The filter protocol, and a base for simple filters."""

from collections.abc import Sequence
from typing import Annotated, Any, Protocol, runtime_checkable

from msgspec import Meta

from vidsal_av.core.frame import Frame
from vidsal_av.core.keys import Key

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Keys = Sequence[Key[Any] | str]
"""Keys, or their names."""
SKIPPED = Key[bool]("skipped")
"""Costly filters pass such a frame by, and a later one fills it in."""
STARTS_SHOT = Key[bool]("starts_shot")
"""Stands for the field of that name."""


@runtime_checkable
class Filter(Protocol):
    """A streaming step. It gives back each frame once and in order, and remembers nothing past `flush`.

    It may also have `fills_skipped`, `keeps_attention` and `starts_thread`, as `Step` describes them.
    """

    @property
    def needs(self) -> Keys:
        """What earlier filters must add."""

    @property
    def adds(self) -> Keys: ...

    @property
    def lookahead_frames(self) -> int:
        """It holds back at most this many frames, and `lookahead_seconds` of video besides."""

    @property
    def lookahead_seconds(self) -> float: ...

    def push(self, frame: Frame) -> list[Frame]: ...

    def flush(self) -> list[Frame]:
        """The shot is over: give back what is held."""


class Step:
    """A base for filters that hold nothing back. Write `apply`, and `forget` if it remembers earlier frames."""

    needs: Keys = ()
    adds: Keys = ()
    lookahead_frames = 0
    lookahead_seconds = 0.0
    fills_skipped = False
    """Whether it gives skipped frames their saliency and their carried signals."""
    keeps_attention = False
    """Whether it only tidies the map. Otherwise, what it changes in the map also changes where the crop goes."""
    starts_thread = False
    """Whether it is costly enough that it and those after it get a thread of their own."""

    def __post_init__(self) -> None:
        self.forget()

    def push(self, frame: Frame) -> list[Frame]:
        return [frame if frame.get(SKIPPED, False) else self.apply(frame)]

    def flush(self) -> list[Frame]:
        self.forget()
        return []

    def apply(self, frame: Frame) -> Frame:
        raise NotImplementedError

    def forget(self) -> None:
        """Start afresh, as at a cut."""
