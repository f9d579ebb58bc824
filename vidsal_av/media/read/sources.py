"""Chooses the reader for a source."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated

from msgspec import Meta

from vidsal_av.core.errors import InputError, OptionError, reason
from vidsal_av.core.options import Options, key_values, option
from vidsal_av.media.names import Source, kind_of, name_of

from .info import Reader
from .input import Input
from .opening import open_bytes, open_container, opens_itself
from .sequence import SequenceReader, files_of
from .source_bytes import Bytes
from .video import Relay, VideoReader

_MOST_STILL_BYTES = 1 << 30
_ONLY_STILLS = re.compile(rb"RIFF....WEBP|II\*\0|MM\0\*|....ftyp(heic|heix|heim|heis|mif1|mif2|avif|avis)", re.DOTALL)
# JPEGs and PNGs also come one after another, as video. Pillow would read a 16-bit PNG at 8.
_MAYBE_STILLS = re.compile(rb"\xff\xd8\xff|\x89PNG.{20}[^\x10]", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Opening(Options):
    """How a source is opened."""

    stream: Annotated[int, Meta(ge=0)] | None = option(None, "Which video stream, from 0; by default the main one.")
    input_format: str | None = option(None, "The input's format, for a camera (v4l2, avfoundation, dshow).", "NAME")
    input_option: Sequence[str] = option(
        (), "An option for reading the input, such as framerate=30; repeat for more.", "KEY=VALUE"
    )
    rate: str | float | None = option(None, "The frame rate of an image sequence, such as 24 or 30000/1001.", "RATE")
    threads: Annotated[int, Meta(ge=0, le=256)] = option(0, "Decoder and encoder threads; 0 uses every core.")

    def __post_init__(self) -> None:
        super().__post_init__()
        key_values("input_option", self.input_option)
        if self.rate is not None:
            parse_rate(self.rate)


PLAINLY = Opening()


def open_reader(source: Source, opening: Opening = PLAINLY, low_delay: bool = False, relay: Relay = iter) -> Reader:
    name, format = name_of(source), opening.input_format
    if files := files_of(source):
        if opening.rate is None:
            raise OptionError(f"numbered images have no frame rate: give one for {name}, as in --rate 24")
        return SequenceReader(name, files, parse_rate(opening.rate), partial(open_reader, opening=Opening(threads=1)))
    if opening.rate is not None:
        raise OptionError(f"rate is for numbered images such as frames/%05d.png, and {name} names none")
    options = key_values("input_option", opening.input_option)
    with ExitStack() as closing:
        file = None if opens_itself(source, format) else open_bytes(source, options, closing)
        if file and not format and _is_still(file, name):
            return _still_reader(_whole(file, name), name)
        open = partial(open_container, file or str(source), name, format, low_delay, options)
        input = Input(open, file, name, opening.stream, "framerate" in options, closing)
        may_be_still = file and not format and _MAYBE_STILLS.match(file.head) and input.format != "apng"
        if may_be_still and len(packets := input.peek(2)) == 1:
            return _still_reader(bytes(packets[0]), name)
        return VideoReader(input, closing.pop_all(), low_delay, opening.threads, relay)


def parse_rate(value: str | float) -> Fraction:
    """29.97 and its like mean NTSC's rates."""
    try:
        rate = Fraction(str(value).strip())
    except ValueError, ZeroDivisionError:
        rate = Fraction(0)
    if not 0.01 <= rate <= 1000:
        raise OptionError(f"rate cannot be '{value}': write it as 24, 29.97 or 30000/1001")
    ntsc = Fraction(1000 * round(rate), 1001)
    return ntsc if rate.denominator > 1 and abs(rate - ntsc) < 0.006 else rate.limit_denominator(1001)


def _is_still(file: Bytes, name: str) -> bool:
    named_as_one = file.can_seek and kind_of(name) in ("jpg", "jpeg", "jfif", "png", "apng")
    return bool(_ONLY_STILLS.match(file.head) or (named_as_one and _MAYBE_STILLS.match(file.head)))


def _whole(file: Bytes, name: str) -> bytes:
    data = file.read_all(_MOST_STILL_BYTES)
    if file.failure:
        raise InputError(f"cannot read {name}: {reason(file.failure)}")
    return data


def _still_reader(data: bytes, name: str) -> Reader:
    from .stills import StillReader  # Video should not wait for Pillow to load.

    if len(data) > _MOST_STILL_BYTES:
        raise InputError(f"{name} is past the limit of {_MOST_STILL_BYTES >> 30} GB for an image")
    return StillReader(data, name)
