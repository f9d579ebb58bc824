"""Analyses one piece."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import av

from vidsal_av.analysis.chain import Chain, Relay
from vidsal_av.analysis.stored.packing import Packed, Packer
from vidsal_av.core.errors import InputError
from vidsal_av.core.options import FileName
from vidsal_av.media.pixels.planes import time_of
from vidsal_av.media.read.fingerprint import Fingerprint
from vidsal_av.media.read.info import NOTHING, Reader
from vidsal_av.media.read.sources import Opening, open_reader
from vidsal_av.media.span import Span
from vidsal_av.pipeline.threads import Stages, queue_depth, single_threaded_libraries
from vidsal_av.vision.arrays import Size

from .division import Piece

_FRAMES_TO_A_REPORT = 50
_SPARE_SECONDS = 0.2  # For the frames that a chain holds back beyond its look-ahead in seconds.


@dataclass
class Report:
    """The next few of a piece's own frames. Its last report also says what was wrong with the input."""

    piece: Piece
    frames: list[Packed] = field(default_factory=list)
    damaged: int = 0
    truncated: bool = False

    @property
    def end(self) -> float:
        return self.frames[-1].time + self.frames[-1].duration if self.frames else 0


@dataclass(frozen=True)
class Brief:
    """How each piece is to be analysed."""

    new_chain: Callable[[], Chain]
    span: Span
    maps_every_frame: bool
    first_size: Size | None
    """Of the span's first frame as it is decoded. Every later frame is fitted to that."""

    def reports(self, reader: Reader, piece: Piece, relay: Relay = iter) -> Iterator[Report]:
        chain = self.new_chain()
        chain.pixel_aspect = reader.info.pixel_aspect
        chain.maps_every_frame = self.maps_every_frame
        last = Report(piece)
        analysed = relay(chain.run(relay(self._decoded(reader, piece, chain, last)), relay))
        own = (frame for frame in analysed if frame.time in Span(piece.join, piece.end))
        for frames in itertools.batched(map(Packer().packed, own), _FRAMES_TO_A_REPORT, strict=False):
            yield Report(piece, list(frames))
        yield last

    def _decoded(self, reader: Reader, piece: Piece, chain: Chain, last: Report) -> Iterator[Any]:
        """It reads past the piece's end, so that the chain sees as far ahead there as anywhere."""
        stop = piece.end + chain.lookahead_seconds + _SPARE_SECONDS
        size, damaged = self.first_size, reader.damaged
        try:
            for frame in reader.read(Span(piece.start, self.span.end), chain.listens, NOTHING):
                if isinstance(frame, av.VideoFrame):
                    last.damaged += (reader.damaged - damaged) * (time_of(frame) in Span(piece.join, piece.end))
                    damaged = reader.damaged
                    if time_of(frame) >= stop:
                        return
                    frame = frame.reformat(*size) if size else frame
                    size = None
                yield frame
        except InputError:
            if not (size and piece.start > self.span.start and reader.damaged > damaged):
                raise  # Otherwise nothing from here on can be decoded, which a single pass would skip too.
        last.damaged += (reader.damaged - damaged) * (piece.end >= self.span.end)
        last.truncated = reader.truncated


@dataclass(frozen=True)
class Task:
    """A piece for another process, which opens the input for itself."""

    brief: Brief
    piece: Piece
    input: FileName
    opening: Opening
    fingerprint: str

    def __call__(self) -> Iterator[Report]:
        with single_threaded_libraries(), closing(open_reader(self.input, self.opening)) as reader:
            if not _is_the_same(reader, Fingerprint.parse(self.fingerprint)):
                raise InputError(f"{reader.info.name} changed while it was read, or a worker has another by that name")
            stages = Stages(None)
            relay = iter if self.opening.threads == 1 else partial(stages.ahead, depth=queue_depth(reader.info))
            try:
                yield from self.brief.reports(reader, self.piece, relay)
            finally:
                stages.stop(patience=None)


def _is_the_same(reader: Reader, expected: Fingerprint) -> bool:
    """A recording may grow while it is read, and then only its opening can be compared."""
    found = reader.fingerprint(expected)
    if int(found.size or 0) > int(expected.size or 0):
        expected = replace(expected, file="", size="")
        found = reader.fingerprint(expected)
    return expected.matches(found)
