"""The one place that reads a frame's side data."""

import av
from av.sidedata.sidedata import SideDataContainer

from .lavfi import Lavfi


def side_data(frame: av.VideoFrame) -> dict[str, bytes]:
    """By FFmpeg's name for each kind, apart from a colour profile."""
    # PyAV 18 frees the notes on each entry that it lists, and FFmpeg then frees them again. Only a profile has any.
    (safe,) = Lavfi(frame, [("sidedata", "mode=delete:type=ICC_PROFILE")]).push(frame)
    # `frame.side_data` is cached in a reference cycle, which would keep the pixels until a collection.
    entries = SideDataContainer(safe)  # type: ignore[call-arg]
    return {entry.type.name: bytes(entry) for entry in entries[:]}
