"""`vidsal thumbnail`."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

from av.video.reformatter import VideoReformatter
from msgspec import Meta

from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import FileName, file_option, option
from vidsal_av.media.names import Destination, is_named, labelled, name_of
from vidsal_av.media.write.images import ImageEncoder, image_kind, is_series, numbered
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.path import CropPath
from vidsal_av.reframe.planner import Planner
from vidsal_av.render.window import cut
from vidsal_av.stills.sheet import contact_sheet
from vidsal_av.vision.arrays import fit_long_side, resize, size_of

from .job import Job
from .preview import MOMENTS, write_preview
from .sampling import Sampler

_TILE = 400


@dataclass(frozen=True)
class Still:
    """Where a thumbnail came from, in seconds and in pixels of the picture as shown."""

    time: float
    x: int
    y: int
    width: int
    height: int
    score: float


@dataclass(frozen=True, kw_only=True)
class ThumbnailResult(Result):
    stills: list[Still]
    """Best first, in the order of `outputs`."""


@dataclass(frozen=True, kw_only=True)
class ThumbnailJob(Job[ThumbnailResult]):
    """Write the best stills of a video, cropped around their subject, as JPEG, PNG or WebP.

    Example: vidsal thumbnail film.mp4 -o poster.jpg --aspect 2:3 --count 3
    """

    aspect: str | None = option(None, "The stills' shape, such as 1:1; by default the picture's own.", "W:H")
    size: str | None = option(None, "Scale the stills to this size, which also gives the aspect.", "WxH")
    count: Annotated[int, Meta(ge=1, le=100)] = option(1, "How many stills; several are numbered from 1, best first.")
    sheet: FileName | None = file_option(None, "Also write the stills as one contact sheet.")
    preview: FileName | None = file_option(None, "Also write a short loop of the best moments (.mp4, .webp, .gif).")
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

    @property
    def framing(self) -> Framing:
        return Framing(aspect=(self.aspect,) if self.aspect else (), size=(self.size,) if self.size else ())

    def targets(self) -> list[Destination]:
        extras = [name for name in (self.sheet, self.preview) if name]
        if self.count == 1 and not is_series(self.output):
            return [self.output, *extras]
        name = numbered if is_series(self.output) else lambda output, number: labelled(output, str(number))
        return [*(name(self.output, number) for number in range(1, self.count + 1)), *extras]

    def work(self, session: Session) -> ThumbnailResult:
        if self.preview and not session.info.seekable:
            raise OptionError("a preview reads the input again, so it must be a file")
        if is_series(self.output):
            session.staging.make_folder(self.output)
        sampler = Sampler(session, self.chain_for(session, None), max(self.count, MOMENTS if self.preview else 1))
        chosen = [(candidate, self._framed(candidate.frame)) for candidate in sampler.best()]
        stills, tiles, encoder = [], {}, ImageEncoder(image_kind(self.output, self.format), session.info.colour_profile)
        for (candidate, plan), target in zip(chosen[: self.count], self.targets(), strict=False):
            time, scaler = candidate.frame.time, VideoReformatter()
            window = plan.window(time)
            picture = cut(candidate.frame.source, plan.source.size, window, plan.output.size, scaler)
            image = encoder.pixels(picture, plan.output.size)
            session.staging.write(target, encoder.encoded(image))
            tiles[time] = f"{int(time // 60)}:{time % 60:04.1f}", resize(image, fit_long_side(*size_of(image), _TILE))
            place = round(window.x), round(window.y), window.width, window.height
            stills.append(Still(round(time, 6), *place, round(candidate.score, 3)))
        if self.sheet:
            sheet = contact_sheet([tiles[time] for time in sorted(tiles)], math.ceil(math.sqrt(len(tiles))), _TILE)
            session.staging.write(
                self.sheet, ImageEncoder(image_kind(self.sheet), session.info.colour_profile).encoded(sheet)
            )
        if self.preview:
            write_preview(session, self.preview, [(candidate.frame.time, plan) for candidate, plan in chosen[:MOMENTS]])
        result = replace(session.result(name_of(self.output), encoder.lost - {"HDR"}), frames=len(sampler.times))
        if len(stills) < self.count:
            result.warnings.append(f"{session.info.name} gave only {len(stills)} of {self.count} stills")
        if session.info.cut_short and not session.reader.truncated:  # Seeking never ran into the end.
            result.warnings.append(f"{session.info.name} is cut short; the stills come from what is there")
        return ThumbnailResult(**vars(result), stills=stills)

    def _framed(self, frame: Frame) -> CropPath:
        planner = Planner(self.framing)
        planner.push(frame)
        planner.flush()
        return planner.path()
