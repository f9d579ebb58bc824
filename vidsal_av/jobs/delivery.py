"""The options that make several outputs of one rendering."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import av

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import Options, option
from vidsal_av.media.names import Destination, is_named, labelled, name_of
from vidsal_av.media.write.ladder.steps import parse_ladder
from vidsal_av.media.write.sizes import Scaling
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output, Sink
from vidsal_av.render.look import Renderer


@dataclass(frozen=True, kw_only=True)
class Sizing(Options):
    size: Sequence[str | int] = option(
        (), "Scale to this size, or to a height alone; repeat it for several outputs.", "[Wx]H"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self._scalings

    @property
    def _scalings(self) -> list[Scaling]:
        return list(dict.fromkeys(Scaling.parse(part) for text in self.size for part in str(text).split(",")))

    def names(self, destination: Destination) -> list[Destination]:
        """With several sizes, small.mp4 becomes small-720.mp4 and so on."""
        if len(self._scalings) < 2:
            return [destination]
        if not is_named(destination):
            raise OptionError("several sizes need a file name for their outputs")
        return [labelled(destination, str(scaling)) for scaling in self._scalings]

    def sinks(self, session: Session, renderer: Renderer | None, output: Output) -> list[Sink]:
        shared = _Shared(renderer) if renderer else None
        scalings: list[Scaling | None] = [*self._scalings] or [None]
        named = zip(self.names(output.destination), scalings, strict=True)
        return [session.sink(shared, replace(output, destination=name, scaling=scaling)) for name, scaling in named]


@dataclass(frozen=True, kw_only=True)
class Streaming(Options):
    ladder: str | None = option(
        None, "The HLS or DASH renditions, as short sides with any bit rates: 1080:5M,720:3M,360.", "STEPS"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.ladder:
            parse_ladder(self.ladder)

    def applied_to(self, output: Output) -> Output:
        if self.ladder and not output.is_ladder:
            raise OptionError(f"a ladder is for HLS or DASH: end {name_of(output.destination)} in .m3u8 or .mpd")
        return replace(output, ladder=parse_ladder(self.ladder)) if self.ladder else output


class _Shared:
    """Renders each frame once, however many outputs ask for it."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._frame: Frame | None = None
        self._pictures: list[av.VideoFrame] = []

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        if frame is not self._frame:
            self._frame = frame
            self._pictures = list(self._renderer.push(frame))
        return self._pictures

    def flush(self) -> list[av.VideoFrame]:
        if self._frame is not None:
            self._frame = None
            self._pictures = list(self._renderer.flush())
        return self._pictures
