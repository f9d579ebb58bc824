"""The filter protocol, and the chain that runs filters."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, Protocol, TypeAlias, runtime_checkable

import av
import numpy as np

from .errors import OptionError
from .frame import Frame
from .intake import SIDE, Intake
from .media.upright import shown_size
from .options import FileName
from .vision.arrays import Array, fit_long_side, resize, size_of, to_bytes

Relay: TypeAlias = Callable[[Iterable[Any]], Iterator[Any]]


@runtime_checkable
class Filter(Protocol):
    """A streaming step. It gives back each frame once and in order, and remembers nothing past `flush`."""

    @property
    def needs(self) -> Sequence[str]:
        """The `Frame` fields and feature names that earlier filters must add."""

    @property
    def adds(self) -> Sequence[str]: ...

    @property
    def lookahead_frames(self) -> int:
        """It holds back at most this many frames, and `lookahead_seconds` of video besides."""

    @property
    def lookahead_seconds(self) -> float: ...

    def push(self, frame: Frame) -> list[Frame]: ...

    def flush(self) -> list[Frame]:
        """The shot is over: give back what is held."""


class OrderError(OptionError):
    """A filter needs what none before it adds."""

    def __init__(self, message: str, missing: str = "") -> None:
        super().__init__(message)
        self.missing = missing


class Chain:
    """Decoded frames in, analysed frames out. One chain serves one stream at a time.

    Frames do not carry their pixel aspect, so give the stream's if it is not square. `rate` times
    arrays and frames without timestamps, and `array_format` says how arrays hold their colours.
    """

    def __init__(
        self,
        filters: Iterable[Filter],
        *,
        pixel_aspect: Fraction | None = None,
        rate: float = 30,
        array_format: str = "rgb24",
    ) -> None:
        if not 1e-3 <= rate <= 1e5:
            raise OptionError(f"rate cannot be {rate}: give the frames per second")
        self.filters = tuple(filters)
        self.pixel_aspect, self.rate, self.array_format = pixel_aspect, rate, array_format
        self._intake: Intake | None = None
        self._shot, self._arrays = -1, 0
        _check_order(self.filters)
        self._middle = len(self.filters) // 2

    @classmethod
    def load(
        cls,
        name: FileName = "default",
        *,
        model: FileName | None = None,
        lookahead: float | None = None,
        pixel_aspect: Fraction | None = None,
        rate: float = 30,
        array_format: str = "rgb24",
    ) -> "Chain":
        """A built-in chain or a chain file, with another ONNX `model` or at most `lookahead` seconds of delay."""
        from .chain_file import load_filters  # Chain files are built on this module.

        return cls(
            load_filters(name, model, lookahead), pixel_aspect=pixel_aspect, rate=rate, array_format=array_format
        )

    @property
    def lookahead_frames(self) -> int:
        return sum(step.lookahead_frames for step in self.filters)

    @property
    def lookahead_seconds(self) -> float:
        return sum(step.lookahead_seconds for step in self.filters)

    def push(self, decoded: av.VideoFrame | Array | None) -> list[Frame]:
        """The frames that are ready after this one. None drains the chain and readies it for another stream."""
        return self._second_half(self._first_half(decoded), decoded is None)

    def run(self, frames: Iterable[av.VideoFrame | Array], relay: Relay = iter) -> Iterator[Frame]:
        """Analyse a whole stream. A `relay` that iterates on another thread lets the chain's two halves overlap."""
        if self._intake:  # An earlier stream was left part-way.
            self.push(None)
        halfway = ((self._first_half(decoded), decoded is None) for decoded in itertools.chain(frames, [None]))
        for ready, ended in relay(halfway):
            yield from self._second_half(ready, ended)

    def _first_half(self, decoded: av.VideoFrame | Array | None) -> list[Frame]:
        intake = self._intake = self._intake or Intake(self.pixel_aspect or Fraction(1), self.rate)
        if isinstance(decoded, np.ndarray):
            decoded = self._from_array(decoded)
        frames = intake.flush() if decoded is None else intake.push(decoded)
        return _through(self.filters[: self._middle], frames, decoded is None)

    def _second_half(self, frames: list[Frame], ended: bool) -> list[Frame]:
        finished = [self._finish(frame) for frame in _through(self.filters[self._middle :], frames, ended)]
        if ended:
            self._intake, self._shot, self._arrays = None, -1, 0
        return finished

    def _from_array(self, array: Array) -> av.VideoFrame:
        try:
            frame = av.VideoFrame.from_ndarray(array.copy(), "gray" if array.ndim == 2 else self.array_format)
        except (ValueError, AssertionError) as error:
            raise OptionError(f"a {array.dtype} array of shape {array.shape} is not {self.array_format}") from error
        frame.pts, frame.time_base = self._arrays, 1 / Fraction(self.rate).limit_denominator(1001)
        self._arrays += 1
        return frame

    def _finish(self, frame: Frame) -> Frame:
        """Number the shots, and give maps the size and 256 levels that a stored analysis has."""
        self._shot += frame.starts_shot
        if frame.map.size:
            return replace(frame, shot=self._shot)
        levels = np.zeros(fit_long_side(*shown_size(frame.source, frame.pixel_aspect), SIDE, 2)[::-1], np.uint8)
        inside = frame.area.of(levels)
        inside[:] = to_bytes(resize(frame.saliency * np.float32(frame.visibility), size_of(inside)))
        return replace(frame, shot=self._shot, map=levels / np.float32(255))


def _through(filters: Sequence[Filter], frames: list[Frame], ended: bool) -> list[Frame]:
    """Each filter is flushed when a cut reaches its own input, since those before it may still hold the old shot."""
    for step in filters:
        passed = []
        for frame in frames:
            if frame.starts_shot:
                passed += step.flush()
            passed += step.push(frame)
        frames = passed + step.flush() if ended else passed
    return frames


def _check_order(filters: Sequence[Filter]) -> None:
    known: set[str] = set()
    unfilled = False
    for place, step in enumerate(filters, 1):
        name = f"filter {place} ({type(step).__name__})"
        if not isinstance(step, Filter):
            raise OptionError(f"{name} does not follow the Filter protocol")
        for need in step.needs:
            if need not in known:
                raise OrderError(f"{name} needs '{need}', which no filter before it adds", need)
        known.update(step.adds)
        unfilled = "skipped" in step.adds or (unfilled and "every frame" not in step.adds)
    if "saliency" not in known:
        raise OrderError("the chain ends without 'saliency'", "saliency")
    if unfilled:
        raise OrderError("the chain skips frames and never fills them in", "every frame")


def saliency(frames: Iterable[av.VideoFrame | Array], chain: FileName | Chain = "default") -> Iterator[Frame]:
    """Analyse any PyAV frames or RGB arrays."""
    return (chain if isinstance(chain, Chain) else Chain.load(chain)).run(frames)
