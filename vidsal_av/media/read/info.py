"""What is known of a source, and what every kind of reader can do."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Protocol

import av
from av.container import InputContainer
from av.video import VideoStream

from vidsal_av.media.span import ALL_OF_IT, Span

from .fingerprint import Fingerprint


@dataclass(frozen=True, kw_only=True)
class SourceInfo:
    name: str
    rate: Fraction
    time_base: Fraction
    duration: float | None
    origin: Fraction = Fraction(0)
    """The file's own time for our 0."""
    pixel_aspect: Fraction = Fraction(1)
    seekable: bool = True
    indexed: bool = False
    """Whether seeking finds a time. In raw streams and images it does not, and they are read again instead."""
    live: bool = False
    """Whether what has been read is gone for good."""
    cut_short: bool = False
    """Whether the file is shorter than its header says."""
    decodes_before_zero: bool = False
    """Whether the first picture's decoding time lies before the file's own 0."""
    first_image: int | None = None
    """The number of the first of numbered images."""
    container: InputContainer | None = None
    video: VideoStream | None = None
    """None for images, which have no other tracks."""
    covers: Mapping[int, bytes] = field(default_factory=dict)
    left_out: Sequence[str] = ()
    """The tracks that cannot be read."""
    colour_profile: bytes = b""
    """A photo's ICC profile, where its pixels are not sRGB."""
    side_data: Mapping[str, bytes] = field(default_factory=dict)
    """Of the first frame, which speaks for the stream; empty until that is decoded."""

    @property
    def streams(self) -> list[Any]:
        return list(self.container.streams) if self.container else []


@dataclass(frozen=True)
class Passthrough:
    """The tracks that an output carries over, and where their packets go."""

    streams: frozenset[int] = frozenset()
    take: Callable[[Any], None] = lambda packet: None


NOTHING = Passthrough()


class Reader(Protocol):
    """Gives frames as a player would show them, with times that count from the start of the file."""

    info: SourceInfo
    seconds_read: float

    @property
    def damaged(self) -> int: ...

    @property
    def truncated(self) -> bool:
        """Whether reading ran into an end that came too soon."""

    def read(self, span: Span, sound: bool, passthrough: Passthrough) -> Iterator[av.VideoFrame | av.AudioFrame]:
        """The frames shown during the span and, if asked, the sound just ahead of them. Later calls need a file."""

    def frames(self, span: Span = ALL_OF_IT, every_frame: bool = True) -> Iterator[av.VideoFrame]:
        """The pictures alone, or those of them that are cheap to decode."""

    def keyframes(self, times: Iterable[float]) -> Iterator[av.VideoFrame]:
        """The distinct keyframes near those times, with nothing else decoded."""

    def fingerprint(self, like: Fingerprint | None = None) -> Fingerprint:
        """To store, once reading has ended; or, before it begins, what it takes to compare with `like`."""

    def close(self) -> None: ...
