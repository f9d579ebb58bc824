"""The chain that runs filters."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from fractions import Fraction
from typing import Any

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import SOUND, SUBJECTS, Frame
from vidsal_av.core.options import FileName
from vidsal_av.render.drawable import DrawableFrame

from .chain_file import load_filters
from .cutting import ADDED_CUT
from .intake import Decoded, Intake
from .maps import MapMaker
from .order import check_order
from .steering import with_steering
from .step import Filter

type Relay = Callable[[Iterable[Any]], Iterator[Any]]
type Batch = tuple[list[Frame], bool]
"""Frames, and whether they are the stream's last."""
_FIELDS = [each.name for each in fields(Frame)]


class Chain:
    """A chain runs filters, which turn decoded frames into analysed ones. It serves one stream at a time.

    PyAV's frames do not carry their pixel aspect, so give the stream's if it is not square. `rate` is the frame rate of
    arrays and of frames without timestamps, and `array_format` is the pixel format of arrays. The filters are kept in
    the attribute `filters`.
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
        self._shot, self._ids_before, self._highest_id = -1, 0, 0
        check_order(self.filters)
        self._maps = MapMaker(with_steering(self.filters))
        self._steps = self._maps.other_filters
        self.maps_every_frame = True
        """Otherwise only sampled frames get a map of their own, and the rest repeat the last."""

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
    ) -> Chain:
        """Load a built-in chain or a chain file, perhaps with another ONNX `model` or a bound on its delay."""
        chain = cls(load_filters(name), pixel_aspect=pixel_aspect, rate=rate, array_format=array_format)
        chain._adapt(model, lookahead)
        return chain

    def copy(self, model: FileName | None = None, lookahead: float | None = None) -> Chain:
        """Return the same filters with a state of their own, for a new stream. The options are as for `load`."""
        if self._intake:  # What filters hold of a stream cannot be copied.
            self.push(None)
        chain = copy.deepcopy(self)
        chain._adapt(model, lookahead)
        return chain

    def _adapt(self, model: FileName | None, lookahead: float | None) -> None:
        filters: Sequence[Any] = self.filters
        if model:
            if not (networks := [step for step in filters if hasattr(step, "use_model")]):
                raise OptionError("the chain has no network filter to give the model to")
            for network in networks:
                network.use_model(model)
        if lookahead is not None and (wanted := self.lookahead_seconds) > lookahead:
            for step in (step for step in filters if step.lookahead_seconds):
                step.lookahead_seconds *= lookahead / wanted

    @property
    def lookahead_frames(self) -> int:
        """The filters hold back at most this many frames, on top of `lookahead_seconds`."""
        return sum(step.lookahead_frames for step in self.filters)

    @property
    def lookahead_seconds(self) -> float:
        """The filters hold back at most this much video, on top of `lookahead_frames`."""
        return sum(step.lookahead_seconds for step in self.filters)

    @property
    def listens(self) -> bool:
        """This is true if any filter needs the audio."""
        return any(SOUND.name in map(str, step.needs) for step in self.filters)

    def push(self, decoded: Decoded | None) -> list[DrawableFrame]:
        """Take a video frame, an array or audio, and return the frames that are ready. None drains the chain."""
        return self._finished(*_through(self._steps, *self._taken_in(decoded)))

    def run(self, stream: Iterable[Decoded], relay: Relay = iter) -> Iterator[DrawableFrame]:
        """Analyse a whole stream. A `relay` that iterates on another thread lets the chain's stages overlap."""
        if self._intake:  # An earlier stream was left part-way.
            self.push(None)
        batches: Iterable[Batch] = map(self._taken_in, itertools.chain(stream, [None]))
        for place, stage in enumerate(_stages(self._steps)):
            batches = _staged(stage, relay(batches) if place else batches)
        for batch in batches:
            yield from self._finished(*batch)

    def _taken_in(self, decoded: Decoded | None) -> Batch:
        if self._intake is None:
            self._intake = Intake(self.pixel_aspect or Fraction(1), self.rate, self.array_format, self.listens)
        return (self._intake.flush(), True) if decoded is None else (self._intake.push(decoded), False)

    def _finished(self, frames: list[Frame], ended: bool) -> list[DrawableFrame]:
        finished = []
        for frame in frames:
            self._shot += frame.starts_shot
            if frame.starts_shot and ADDED_CUT not in frame:
                self._ids_before = self._highest_id
            if not frame.map.size:  # A stored analysis is finished already.
                frame = self._maps.with_map(self._with_lasting_ids(frame), self.maps_every_frame)
            known = {name: getattr(frame, name) for name in _FIELDS}
            known["shot"] = self._shot
            finished.append(DrawableFrame(**known))
        if ended:
            self._intake, self._shot, self._highest_id = None, -1, 0
        return finished

    def _with_lasting_ids(self, frame: Frame) -> Frame:
        """Filters number subjects within a shot."""
        if not frame.subjects:
            return frame
        subjects = tuple(replace(each, id=each.id + self._ids_before) for each in frame.subjects)
        self._highest_id = max(self._highest_id, *(each.id for each in subjects))
        return frame.with_signal(SUBJECTS, subjects)


def _stages(filters: Sequence[Filter]) -> list[list[Filter]]:
    """The filters that share a thread."""
    stages: list[list[Filter]] = [[]]
    for step in filters:
        if getattr(step, "starts_thread", False):
            stages.append([])
        stages[-1].append(step)
    return stages


def _staged(filters: Sequence[Filter], batches: Iterable[Batch]) -> Iterator[Batch]:
    return (_through(filters, frames, ended) for frames, ended in batches if frames or ended)


def _through(filters: Sequence[Filter], frames: list[Frame], ended: bool) -> Batch:
    """Each filter is flushed when a cut reaches its own input, since those before it may still hold the old shot."""
    for step in filters:
        passed = []
        for frame in frames:
            if frame.starts_shot:
                passed += step.flush()
            passed += step.push(frame)
        frames = passed + step.flush() if ended else passed
    return frames, ended


def saliency(frames: Iterable[Decoded], chain: FileName | Chain = "default") -> Iterator[DrawableFrame]:
    """Analyse PyAV frames or RGB arrays, and yield each picture with its map. Audio frames may be among them."""
    return (chain if isinstance(chain, Chain) else Chain.load(chain)).run(frames)
