"""The stored analysis: maps as gray FFV1 in Matroska, and the rest as JSON in one tag."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import av
import msgspec
import numpy as np

from ..errors import InputError, OptionError
from ..filters import Step
from ..frame import Frame
from ..media.fingerprint import same_video
from ..media.input import Input
from ..media.output import Target, open_output
from ..media.reader import Reader
from ..options import FileName
from ..vision.box import Box
from .result import Shot

VERSION = 1
TAG = "VIDSAL_ANALYSIS"


class Facts(msgspec.Struct):
    version: int
    fingerprint: str
    shots: list[Shot]
    text: list[tuple[int, Box | None]]
    """From each of these frames on, where the text lies."""


class _Versioned(msgspec.Struct):
    version: int


def tag_maps(maps: Path, facts: Facts, target: Target) -> None:
    """Copy the maps under a header with the facts, which are known only once the maps are written."""
    with av.open(f"file:{maps}") as source, open_output(target, "matroska") as output:
        output.metadata[TAG] = msgspec.json.encode(facts).decode()
        stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                output.mux(packet)


@dataclass
class Replay(Step):
    """Stands in for a whole chain, giving each frame what was stored for its time."""

    name: FileName
    video: Input
    adds = ("saliency",)

    def __post_init__(self) -> None:
        try:
            self._input = Input(self.name)
        except InputError as error:
            raise OptionError(str(error)) from None
        try:
            self._facts = self._checked_facts()
        except OptionError:
            self.close()
            raise
        self._starts = {shot.first_frame for shot in self._facts.shots}
        self._maps = self._read()
        self._next, self._number = next(self._maps), -1

    def close(self) -> None:
        self._input.close()

    def apply(self, frame: Frame) -> Frame:
        start, end = self._facts.shots[0].start, self._facts.shots[-1].end
        if not start - 1e-3 <= frame.time < end - 1e-4:
            raise OptionError(f"{self.name} covers {start:g} to {end:g} s, not the frame at {frame.time:g} s")
        while self._next[0] <= frame.time + 1e-4:
            self._levels, self._number = self._next[1], self._number + 1
            self._next = next(self._maps, (np.inf, self._levels))
        text = self._facts.text[bisect_right(self._facts.text, self._number, key=lambda entry: entry[0]) - 1][1]
        starts = frame.number == 0 or self._number in self._starts
        return replace(frame, map=self._levels.to_ndarray() / np.float32(255), text=text, starts_shot=starts)

    def _read(self) -> Iterator[tuple[float, av.VideoFrame]]:
        reader, origin = Reader(self._input, threads=1), float(self._input.timeline.origin)
        yield from ((origin + frame.time, frame) for frame in reader.frames())
        if self._input.truncated or reader.damaged:
            raise OptionError(f"{self.name} is damaged or cut short: analyse the video again")

    def _checked_facts(self) -> Facts:
        text = self._input.container.metadata.get(TAG, "")
        try:
            version = msgspec.json.decode(text, type=_Versioned).version
            if version != VERSION:
                raise OptionError(f"{self.name} is of version {version}, but this release reads version {VERSION}")
            facts = msgspec.json.decode(text, type=Facts)
        except msgspec.DecodeError:
            raise OptionError(f"{self.name} is not a stored analysis: make one with 'vidsal analyze'") from None
        if not same_video(facts.fingerprint, self.video.fingerprint):
            raise OptionError(f"{self.name} was made from another video, not {self.video.name}")
        return facts
