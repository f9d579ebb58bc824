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
    """A filter is one stage of a chain. It gives back each frame once and in order, and forgets all at `flush`.

    It may also have `fills_skipped`, `keeps_attention`, `finishes_map` and `starts_thread`, as `Step` describes them.
    """

    @property
    def needs(self) -> Keys:
        """Earlier filters must add these keys, or keys of these names."""

    @property
    def adds(self) -> Keys:
        """The filter adds these keys, or keys of these names."""

    @property
    def lookahead_frames(self) -> int:
        """The filter holds back at most this many frames, on top of `lookahead_seconds`."""

    @property
    def lookahead_seconds(self) -> float:
        """The filter holds back at most this much video, on top of `lookahead_frames`."""

    def push(self, frame: Frame) -> list[Frame]:
        """Take the next frame, and return those that are ready."""

    def flush(self) -> list[Frame]:
        """Return the frames that are held, and forget the shot. It is called at each cut and at the end."""


class Step:
    """Derive from this class to make a filter that holds no frames back.

    Write `apply`, and also `forget` if it remembers earlier frames.
    """

    needs: Keys = ()
    """Earlier filters must add these keys, or keys of these names."""
    adds: Keys = ()
    """The step adds these keys, or keys of these names."""
    lookahead_frames = 0
    """A step holds back no frames."""
    lookahead_seconds = 0.0
    """A step holds back no video."""
    fills_skipped = False
    """Set this if the filter gives skipped frames their saliency and their carried signals."""
    keeps_attention = False
    """Set this if the filter only tidies the map. Otherwise, a change to the map also moves the crop."""
    finishes_map = False
    """Set this if the filter changes only the map and remembers nothing. Last in a chain, it skips unwanted maps."""
    starts_thread = False
    """Set this if the filter is so costly that it and those after it need a thread of their own."""

    def __post_init__(self) -> None:
        self.forget()

    def push(self, frame: Frame) -> list[Frame]:
        """Call `apply`, unless the frame is one that the chain skips."""
        return [frame if frame.get(SKIPPED, False) else self.apply(frame)]

    def flush(self) -> list[Frame]:
        """Call `forget`, and return no frames."""
        self.forget()
        return []

    def apply(self, frame: Frame) -> Frame:
        """Return the frame with this filter's additions. Frames are frozen, so return a copy."""
        raise NotImplementedError

    def forget(self) -> None:
        """Start afresh, as at a cut."""
