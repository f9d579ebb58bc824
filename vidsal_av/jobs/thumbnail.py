"""`vidsal thumbnail`."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

from av.video.reformatter import VideoReformatter
from msgspec import Meta

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import FileName, file_option, option
from vidsal_av.media.names import Destination, is_named, kind_of, labelled, name_of
from vidsal_av.media.write.images import ImageEncoder, image_kind, is_series, numbered
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.reframe.framing import Framing
from vidsal_av.render.window import composed
from vidsal_av.stills.framing import still_view
from vidsal_av.stills.sheet import clock_time, contact_sheet
from vidsal_av.vision.arrays import fit_long_side, resize, size_of

from .job import Job
from .preview import MOMENTS, write_preview
from .sampling import Sampler
from .storyboard import write_storyboard

_TILE = 400
_WORTH_A_MOMENT = 0.45  # Of the best score. Below it lie titles and scenery.


@dataclass(frozen=True)
class Still:
    """This says where a thumbnail came from. Pixels are those of the picture as it is displayed."""

    time: float
    """The frame is at this time, in seconds."""
    x: int
    """The crop's left edge is at this pixel."""
    y: int
    """The crop's top edge is at this pixel."""
    width: int
    """The crop is this many pixels wide."""
    height: int
    """The crop is this many pixels high."""
    score: float
    """A better still has a higher score."""


@dataclass(frozen=True, kw_only=True)
class ThumbnailResult(Result):
    """`thumbnail` returns this."""

    stills: list[Still]
    """The stills come best first, in the order of `outputs`."""


@dataclass(frozen=True, kw_only=True)
class ThumbnailJob(Job[ThumbnailResult]):
    """Write the best stills of a video, cropped around their subject, as JPEG, PNG or WebP.

    Example: vidsal thumbnail film.mp4 -o poster.jpg --aspect 2:3 --count 3
    """

    aspect: str | None = option(None, "The stills' aspect ratio, such as 1:1; by default the source's.", "W:H")
    size: str | None = option(None, "Scale the stills to this size, which also gives the aspect.", "WxH")
    zoom: Annotated[float, Meta(ge=1, le=8)] = option(1.0, "Allow zooming in on the subject, by up to this factor.")
    count: Annotated[int, Meta(ge=1, le=100)] = option(1, "How many stills; several are numbered from 1, best first.")
    sheet: FileName | None = file_option(None, "Also write the stills as one contact sheet.")
    preview: FileName | None = file_option(None, "Also write a short loop of the best moments (.mp4, .webp, .gif).")
    storyboard: FileName | None = file_option(
        None, "Also write the WebVTT and sprites that players show while scrubbing."
    )
    format: str | None = option(None, "jpg, png or webp; by default the extension's.", "NAME")
    suffix = ".jpg"

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.framing
        if self.count > 1 and not is_named(self.output):
            raise OptionError("several stills need a file name")
        image_kind(self.output, self.format)
        if self.sheet:
            image_kind(self.sheet)
        if self.storyboard and not (kind_of(self.storyboard) == "vtt" and is_named(self.storyboard)):
            raise OptionError(f"a storyboard is a WebVTT file: end {name_of(self.storyboard)} in .vtt")

    @property
    def framing(self) -> Framing:
        return Framing(
            aspect=(self.aspect,) if self.aspect else (), size=(self.size,) if self.size else (), zoom=self.zoom
        )

    def targets(self) -> list[Destination]:
        extras = [name for name in (self.sheet, self.preview, self.storyboard) if name]
        if self.count == 1 and not is_series(self.output):
            return [self.output, *extras]
        name = numbered if is_series(self.output) else lambda output, number: labelled(output, str(number))
        return [*(name(self.output, number) for number in range(1, self.count + 1)), *extras]

    def work(self, session: Session) -> ThumbnailResult:
        if (self.preview or self.storyboard) and not session.info.seekable:
            raise OptionError("a preview or storyboard reads the input again, so it must be a file")
        if is_series(self.output):
            session.staging.make_folder(self.output)
        chain, framing = self.chain_for(session, None), self.framing
        sampler = Sampler(session, chain, framing, max(self.count, MOMENTS if self.preview else 1))
        chosen, stills, tiles = sampler.best(), [], {}
        encoder = ImageEncoder(image_kind(self.output, self.format), session.info.colour_profile)
        for candidate, target in zip(chosen[: self.count], self.targets(), strict=False):
            time = candidate.frame.time
            view = still_view(candidate.frame, framing)
            image = encoder.pixels(
                composed(candidate.frame.source, view, "blur", [VideoReformatter() for _ in view.panes]), view.output
            )
            session.staging.write(target, encoder.encoded(image))
            tiles[time] = clock_time(time), resize(image, fit_long_side(*size_of(image), _TILE))
            window = view.panes[0][0]
            stills.append(
                Still(round(time, 6), round(window.x), round(window.y), *window.size, round(candidate.score, 3))
            )
        if self.sheet:
            sheet = contact_sheet([tiles[time] for time in sorted(tiles)], math.ceil(math.sqrt(len(tiles))), _TILE)
            session.staging.write(
                self.sheet, ImageEncoder(image_kind(self.sheet), session.info.colour_profile).encoded(sheet)
            )
        if self.preview:
            moments = [each.frame.time for each in chosen[:MOMENTS] if each.score >= _WORTH_A_MOMENT * chosen[0].score]
            write_preview(session, self.preview, chain, framing, moments)
        if self.storyboard:
            write_storyboard(session, self.storyboard)
        result = replace(session.result(name_of(self.output), encoder.lost - {"HDR"}), frames=len(sampler.times))
        if len(stills) < self.count:
            result.warnings.append(f"{session.info.name} gave only {len(stills)} of {self.count} stills")
        if session.info.cut_short and not session.reader.truncated:  # Seeking never ran into the end.
            result.warnings.append(f"{session.info.name} is cut short; the stills come from what is there")
        return ThumbnailResult(**vars(result), stills=stills)
