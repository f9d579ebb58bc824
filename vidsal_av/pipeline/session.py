"""The way from decoder to muxer."""

import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.intake import unanalysed
from vidsal_av.analysis.shot import Shot, extend_shots
from vidsal_av.core.frame import Frame, Observation
from vidsal_av.media.names import Source
from vidsal_av.media.read.fingerprint import Fingerprint
from vidsal_av.media.read.info import NOTHING, Passthrough, Reader, SourceInfo
from vidsal_av.media.read.sources import Opening, open_reader
from vidsal_av.media.span import Span
from vidsal_av.media.write.remux import Carrying
from vidsal_av.media.write.staging import Staging
from vidsal_av.render.look import Renderer

from .result import Progress, Result
from .sink import Output, Sink, Surroundings
from .threads import Stages, queue_depth, unless_cancelled


class _Closes(Protocol):
    def close(self) -> None: ...


_QUEUED_PICTURES = 3
_QUEUED_PACKETS = 32
_STALLED_SECONDS = 10


@dataclass
class Tally:
    """What the pieces of an analysis have found so far. It stands in for what the session's own reader would."""

    seconds_analysed: float = 0
    seconds_read: float = 0
    damaged: int = 0
    truncated: bool = False


class Session:
    """The open source, threads and outputs of one job.

    Setting `cancel` abandons a job on a file. A live source cannot be read again, so there it only ends the input.
    """

    def __init__(
        self,
        source: Source,
        opening: Opening,
        span: Span,
        low_delay: bool,
        staging: Staging,
        progress: Callable[[Progress], None] | None,
        cancel: threading.Event,
    ) -> None:
        self.span, self.staging, self._progress, self._cancel = span, staging, progress, cancel
        open = partial(open_reader, source, opening, low_delay, self._until_stopped)
        self.reader = unless_cancelled(open, cancel, lambda reader: reader.close())
        self.in_pieces: Tally | None = None
        self._thread, self._time_reached = threading.current_thread(), span.start
        self.stages = Stages(None if self.info.live else cancel, self.report_waiting)
        self.length = span.length(self.info.duration)
        self.shots: list[Shot] = []
        self.option_times: dict[str, float] = {}
        """When each option that has a time starts. A source may end before then without having said so."""
        self.warnings: list[str] = []
        self.stalled = False
        """Whether a live source fell silent before the span's end."""
        self._surroundings = Surroundings(self.reader, staging, span, low_delay, opening.threads, self.stages.check)
        self._sinks: list[Sink] = []
        self._carries_tracks = False
        self.inputs = ExitStack()
        """What is closed once no thread reads any more."""
        self.inputs.callback(self.reader.close)

    @property
    def info(self) -> SourceInfo:
        return self.reader.info

    @property
    def found(self) -> Tally | Reader:
        """Says how far the source was read, and what was wrong with it."""
        return self.in_pieces if self.in_pieces and not self.reader.truncated else self.reader

    def begin_again(self) -> None:
        """Forgets a first pass over the source."""
        self.shots.clear()
        self.in_pieces, self._time_reached = None, self.span.start

    def relay[T](self, items: Iterable[T]) -> Iterator[T]:
        """Gives the same frames, made on another thread."""
        return self.stages.ahead(items, queue_depth(self.info))

    def awaited[T](self, read: Callable[[], T]) -> T:
        """Reads from the source on another thread, so that a silent server does not hold up `cancel`."""
        return next(self.stages.ahead((call() for call in [read]), 1))

    def fingerprint(self) -> str:
        """The source's, to store once it has been read."""
        if self.info.live:  # There is nothing to wait for, and `cancel` only ends the input.
            return str(self.reader.fingerprint())
        return str(unless_cancelled(self.reader.fingerprint, self._cancel))

    def is_of(self, fingerprint: str) -> bool:
        """Whether the source is the video that had that fingerprint. Ask before reading it."""
        stored = Fingerprint.parse(fingerprint)
        return stored.matches(unless_cancelled(partial(self.reader.fingerprint, stored), self._cancel))

    def opened[Closable: _Closes](self, open: Callable[[], Closable]) -> Closable:
        """Another input, which is closed with the source."""
        return self.inputs.enter_context(closing(unless_cancelled(open, self._cancel, lambda other: other.close())))

    def close(self) -> None:
        self.stages.stop(then=self.inputs.close)
        for sink in self._sinks:
            sink.close()

    def sink(self, renderer: Renderer | None, output: Output) -> Sink:
        self._carries_tracks |= output.carrying >= Carrying.TRACKS and not output.image_kind
        self._sinks.append(Sink(renderer, output, self._surroundings))
        return self._sinks[-1]

    def render(
        self, chain: Chain | None, sinks: Sequence[Sink], between: Callable[[Iterator[Frame]], Iterable[Frame]] = iter
    ) -> None:
        """Analyse every frame, pass them through `between`, and render and write each for every sink."""

        def share_out(packet: Any) -> None:
            for sink in sinks:
                if packet.stream.index in sink.streams:
                    sink.waiting.put(packet)

        streams = frozenset(index for sink in sinks for index in sink.streams)
        frames = between(self._analysed(chain, Passthrough(streams, share_out)))
        rendered = ((frame, [sink.rendered(frame) for sink in sinks]) for frame in frames)
        for frame, pictures in self.stages.ahead(rendered, _QUEUED_PICTURES):
            self._note(frame)
            for sink, own in zip(sinks, pictures, strict=True):
                for picture, tag in own:
                    sink.write(picture, tag)
        for sink in sinks:
            sink.finish()

    def frames(self, chain: Chain | None, analysed: Span | None = None) -> Iterator[Frame]:
        """The frames of the job's span. The chain may be run from earlier, over what is `analysed`."""
        return self.noted(self._analysed(chain, NOTHING, analysed), from_earlier=bool(analysed))

    def pictures(self) -> Iterator[Frame]:
        """Gives the frames of the job's span, upright but not analysed or counted."""
        return self._analysed(None, NOTHING)

    def _analysed(self, chain: Chain | None, passthrough: Passthrough, span: Span | None = None) -> Iterator[Frame]:
        """Decoding and each of the chain's stages get a thread. With no chain, frames are only turned upright."""
        decoded: Any = self.reader.read(span or self.span, chain is not None and chain.listens, passthrough)
        decoded = self.stages.ahead(decoded, 2 * queue_depth(self.info))
        if chain is None:
            return self.relay(unanalysed(decoded, self.info.pixel_aspect))
        chain.pixel_aspect = self.info.pixel_aspect
        return self.relay(chain.run(decoded, self.relay))

    def noted[Seen: Observation](self, stream: Iterable[Seen], from_earlier: bool = False) -> Iterator[Seen]:
        """The same, counted into `shots` and reported as progress. What is `from_earlier` is cut to the span."""
        for seen in _from(stream, self.span.start) if from_earlier else stream:
            self._note(seen)
            yield seen

    def _note(self, seen: Observation) -> None:
        self.stages.check()
        extend_shots(self.shots, seen)
        self.report_progress(seen.time + seen.duration)

    def report_progress(self, time: float) -> None:
        """In pieces, analysing counts for one half of the work, and going through the result for the other."""
        self._time_reached, done = time, time - self.span.start
        if self.in_pieces:
            done = (done + min(self.in_pieces.seconds_analysed, self.length or math.inf)) / 2
        if self._progress:
            self._progress(Progress(done, self.length))

    def report_waiting(self) -> None:
        """Pieces get on while the caller waits for the first of them. Only the caller's own thread tells it so."""
        if self.in_pieces and threading.current_thread() is self._thread:
            self.report_progress(self._time_reached)

    def result(self, output_name: str, also_lost: Iterable[str] = ()) -> Result:
        reader, warnings = self.found, list(self.warnings)
        end = self.shots[-1].end if self.shots else 0
        warnings += [
            f"{name} did nothing, as the picture ends at {end:g} s"
            for name, time in self.option_times.items()
            if time > end
        ]
        unread = self.info.left_out if self._carries_tracks else ()
        if lost := list(dict.fromkeys([*unread, *(name for sink in self._sinks for name in sink.lost), *also_lost])):
            warnings.append(f"left out of {output_name}: {', '.join(lost)}")
        if reader.damaged:
            warnings.append(
                f"{self.info.name} is damaged in {reader.damaged} place{'s' if reader.damaged > 1 else ''}, "
                f"skipped as a player would; {reader.seconds_read:.1f} s were read"
            )
        frames = sum(shot.frames for shot in self.shots)
        outputs = list(self.staging.written)
        return Result(outputs=outputs, frames=frames, shots=self.shots, damaged=reader.damaged, warnings=warnings)

    def _until_stopped(self, packets: Iterable[Any]) -> Iterator[Any]:
        """A live source's packets, read on a thread of their own so that a silent source can still be ended."""
        started = time.monotonic()

        def is_over(silent_seconds: float) -> bool:
            self.stalled |= silent_seconds > _STALLED_SECONDS and time.monotonic() - started > self.span.end
            return self.stalled or self._cancel.is_set()

        return self.stages.ahead(packets, _QUEUED_PACKETS, is_over)


def _from[Seen: Observation](frames: Iterable[Seen], start: float) -> Iterator[Seen]:
    """Those that show from that time on, numbered as if the stream began there."""
    first = None
    for frame in frames:
        if frame.time + frame.duration > start + 1e-3:
            first = first or frame
            starts_shot = frame.starts_shot or frame is first
            yield replace(
                frame, number=frame.number - first.number, shot=frame.shot - first.shot, starts_shot=starts_shot
            )
