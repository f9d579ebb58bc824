"""`vidsal thumbnail`."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated

from av.video.reformatter import VideoReformatter
from msgspec import Meta

from ..errors import OptionError
from ..frame import Frame
from ..framing.cut import cut
from ..framing.framing import Framing
from ..framing.path import CropPath
from ..framing.planner import Planner
from ..framing.sheet import contact_sheet
from ..media.images import encode_image, image_kind, is_series, numbered, to_image
from ..media.opening import Place, path_of
from ..options import FileName, file_option, option
from ..vision.arrays import fit_long_side, resize, size_of
from .job import Job, as_function
from .preview import MOMENTS, write_preview
from .result import Result
from .run import Run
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
        if self.count > 1 and not path_of(self.output):
            raise OptionError("several stills need a file name")
        image_kind(self.output, self.format)
        if self.sheet:
            image_kind(self.sheet)

    @property
    def framing(self) -> Framing:
        return Framing(aspect=(self.aspect,) if self.aspect else (), size=self.size)

    def targets(self) -> list[Place]:
        path, extras = path_of(self.output), [place for place in (self.sheet, self.preview) if place]
        if path is None or (self.count == 1 and not is_series(path)):
            return [self.output, *extras]
        names = range(1, self.count + 1)
        return [*(numbered(path, n) if is_series(path) else path.with_stem(f"{path.stem}-{n}") for n in names), *extras]

    def work(self, run: Run) -> ThumbnailResult:
        if self.preview and not run.input.seekable:
            raise OptionError("a preview reads the input again, so it must be a file")
        if (path := path_of(self.output)) and is_series(path):
            run.staging.make_folder(path.parent)
        sampler = Sampler(run, max(self.count, MOMENTS if self.preview else 1))
        chosen = [(candidate, self._framed(candidate.frame)) for candidate in sampler.best()]
        stills, tiles, kind = [], {}, image_kind(self.output, self.format)
        for (candidate, plan), target in zip(chosen[: self.count], self.targets(), strict=False):
            time, scaler = candidate.frame.time, VideoReformatter()
            window = plan.window(time)
            picture = cut(candidate.frame.source, plan.source.size, window, plan.output.size, scaler)
            image = to_image(picture, Fraction(1), kind, scaler)
            run.staging.write(target, encode_image(image, kind, run.reader.first))
            tiles[time] = f"{int(time // 60)}:{time % 60:04.1f}", resize(image, fit_long_side(*size_of(image), _TILE))
            place = round(window.x), round(window.y), window.width, window.height
            stills.append(Still(round(time, 6), *place, round(candidate.score, 3)))
        if self.sheet:
            sheet = contact_sheet([tiles[time] for time in sorted(tiles)], math.ceil(math.sqrt(len(tiles))), _TILE)
            run.staging.write(self.sheet, encode_image(sheet, image_kind(self.sheet)))
        if self.preview:
            write_preview(run, self.preview, [(candidate.frame.time, plan) for candidate, plan in chosen[:MOMENTS]])
        result = replace(run.result(), frames=len(sampler.times))
        if len(stills) < self.count:
            result.warnings.append(f"{run.input.name} gave only {len(stills)} of {self.count} stills")
        if run.input.cut_short and not run.input.truncated:  # Seeking never ran into the end.
            result.warnings.append(f"{run.input.name} is cut short; the stills come from what is there")
        return ThumbnailResult(**vars(result), stills=stills)

    def _framed(self, frame: Frame) -> CropPath:
        planner = Planner(self.framing)
        planner.push(frame)
        planner.flush()
        return planner.path


thumbnail = as_function(ThumbnailJob)
