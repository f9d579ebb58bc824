"""What the file holds beside its maps. docs/formats.md describes it."""

import msgspec

from vidsal_av.analysis.shot import Shot
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box

VERSION = 3
TAG, ATTACHMENT = "VIDSAL_ANALYSIS", "signals.jsonl.gz"
NULL = msgspec.Raw(b"null")


class Facts(msgspec.Struct, omit_defaults=True):
    version: int
    fingerprint: str
    shots: list[Shot]
    size: Size | None = None
    """Of the source as it is shown."""
    span: tuple[float, float | None] | None = None
    """The start and end that were asked for. Version 1 has neither of these."""
    chain: str = ""
    """What made it. Versions 1 and 2 do not say."""
    text: list[tuple[int, Box | None]] = msgspec.field(default_factory=list)
    """Only in version 1: from each of these frames on, where the text lies."""


class Line(msgspec.Struct):
    """A frame's time, and the signals that differ from those of the frame before."""

    time: float
    signals: dict[str, msgspec.Raw]
