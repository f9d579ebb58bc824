"""`vidsal thumbnail`."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import av
import numpy as np
from av.video.reformatter import VideoReformatter
from msgspec import Meta

from ..chain import Chain
from ..errors import OptionError
from ..filters.shots import Shots
from ..framing.cut import cut
from ..framing.framing import Framing
from ..framing.path import CropPath
from ..framing.planner import Planner
from ..framing.sheet import contact_sheet
from ..framing.stills import Candidate, ranked
from ..media.encoding import Encoding
from ..media.images import encode_image, is_series, numbered, to_image
from ..media.opening import Place, name_of, path_of
from ..options import FileName, option
from ..vision.arrays import fit_long_side
from .job import Job, NoAnalysis, Run, as_function
from .result import Result

_LOOKS = 32
_ENOUGH_KEYFRAMES = 10
_PREVIEW_MOMENTS, _PREVIEW_SECONDS, _PREVIEW_SIDE, _PREVIEW_RATE = 4, 1.2, 480, 15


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
    sheet: FileName | None = option(None, "Also write the stills as one contact sheet.", "FILE")
    preview: FileName | None = option(None, "Also write a short loop of the best moments (.mp4, .webp, .gif).", "FILE")
    format: str | None = option(None, "jpg, png or webp; by default the extension's.", "NAME")
    suffix = ".jpg"

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.framing
        if self.count > 1 and not path_of(self.output):
            raise OptionError("several stills need a file name")
        for place, kind in ((self.output, self.format), (self.sheet, None)):
            if place:
                encode_image(np.zeros((2, 2), np.uint8), _suffix(place, kind))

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
        if self.preview and not run.reader.seekable:
            raise OptionError("a preview reads the input again, so it must be a file")
        chosen, looked_at = self._choose(run)
        shots = [(candidate, self._framed(candidate)) for candidate in chosen]
        images, stills = [], []
        for (candidate, path), target in zip(shots[: self.count], self.targets(), strict=False):
            frame, suffix, scaler = candidate.frame, _suffix(target, self.format), VideoReformatter()
            window = path.window(frame.time)
            picture = cut(frame.source, path.source.size, window, path.output.size, scaler)
            image = to_image(picture, Fraction(1), suffix in (".png", ".webp"), scaler)
            run.staging.write(target, encode_image(image, suffix, run.reader.first))
            images.append((frame.time, image if self.sheet else image[:0]))
            place = round(window.x), round(window.y), window.width, window.height
            stills.append(Still(round(frame.time, 6), *place, round(candidate.score, 3)))
        if self.sheet:
            tiles = [
                (f"{int(time // 60)}:{time % 60:04.1f}", image)
                for time, image in sorted(images, key=lambda each: each[0])
            ]
            sheet = contact_sheet(tiles, math.ceil(math.sqrt(len(tiles))), 400)
            run.staging.write(self.sheet, encode_image(sheet, _suffix(self.sheet)))
        if self.preview:
            self._write_preview(
                run, self.preview, sorted(shots[:_PREVIEW_MOMENTS], key=lambda each: each[0].frame.time)
            )
        result = replace(run.result(), frames=looked_at)
        if len(stills) < self.count:
            result.warnings.append(f"{run.reader.name} gave only {len(stills)} of {self.count} stills")
        return ThumbnailResult(**vars(result), stills=stills)

    def _choose(self, run: Run) -> tuple[list[Candidate], int]:
        """Keyframes are quickest to reach. Where too few of them are good and distinct, the frames between are read."""
        reader, (start, end) = run.reader, self.span
        wanted = max(self.count, _PREVIEW_MOMENTS if self.preview else 1)
        length, looks = min(end, reader.duration or math.inf) - start, max(_LOOKS, 3 * wanted)
        pool = _Pool(run, wanted, length)
        if reader.seekable and 0 < length < math.inf:
            keyframes = reader.keyframes([start + length * (index + 0.5) / looks for index in range(looks)])
            pool.consider(frame for frame in keyframes if start <= frame.time < end)
        best = ranked(pool.kept, wanted)
        if pool.seen < max(_ENOUGH_KEYFRAMES, 2 * wanted) or (best[-1].score < 0.02 and length < 600):
            reader.skip_unreferenced(length * reader.rate > 8 * looks and length < math.inf)
            pool.consider(_spaced(reader.frames(start, end), length / looks if length < math.inf else None))
            reader.skip_unreferenced(False)
        return ranked(pool.kept, wanted), pool.seen

    def _framed(self, candidate: Candidate) -> CropPath:
        planner = Planner(self.framing)
        planner.push(replace(candidate.frame, starts_shot=True))
        planner.flush()
        return planner.path

    def _write_preview(self, run: Run, place: FileName, moments: list[tuple[Candidate, CropPath]]) -> None:
        writer = run.writer(place, Encoding(), extras=False, span=(0, math.inf))
        output, scaler, count, reached = moments[0][1].output.size, VideoReformatter(), 0, 0.0
        size = fit_long_side(*output, min(_PREVIEW_SIDE, max(output)), 2)
        for candidate, path in moments:
            due = max(
                min(candidate.frame.time, (run.reader.duration or math.inf) - _PREVIEW_SECONDS), reached, self.span[0]
            )
            due = min(due, candidate.frame.time)
            frames = run.reader.frames(due, min(candidate.frame.time + _PREVIEW_SECONDS, self.span[1]))
            for frame in Chain([Shots(), NoAnalysis()], pixel_aspect=run.reader.pixel_aspect).run(frames):
                run.stages.check()
                if frame.starts_shot and frame.time > candidate.frame.time:
                    break
                while due <= frame.time + 1e-3:
                    picture = cut(frame.source, path.source.size, path.window(candidate.frame.time), size, scaler)
                    picture.pts, picture.duration, picture.time_base = count, 1, Fraction(1, _PREVIEW_RATE)
                    writer.write(picture)
                    count, due = count + 1, due + 1 / _PREVIEW_RATE
            reached = due
        writer.finish()


class _Pool:
    """Analyses frames one by one, and keeps few enough of them to bound memory."""

    def __init__(self, run: Run, wanted: int, length: float) -> None:
        self._run, self._room, self._length = run, wanted + 4, length
        self._times: set[float] = set()
        self.kept: list[Candidate] = []

    @property
    def seen(self) -> int:
        return len(self._times)

    def consider(self, frames: Iterable[av.VideoFrame]) -> None:
        run, chain = self._run, self._run.chain()
        chain.pixel_aspect = run.reader.pixel_aspect
        for decoded in run.stages.ahead(frames, 2):
            if decoded.time not in self._times:
                self._times.add(decoded.time)
                self.kept = ranked([*self.kept, *map(Candidate.of, chain.run([decoded]))], self._room)
                run.job.report_progress(
                    decoded.time - run.job.span[0], self._length if self._length < math.inf else None
                )


def _spaced(frames: Iterable[av.VideoFrame], seconds: float | None) -> Iterator[av.VideoFrame]:
    """Frames that far apart; or, for a stream of unknown length, ever farther."""
    due = -math.inf
    for frame in frames:
        if frame.time >= due:
            due = frame.time + (max(0.2, frame.time / _LOOKS) if seconds is None else 0.9 * seconds)
            yield frame


def _suffix(place: Place, kind: str | None = None) -> str:
    return f".{kind.lower()}" if kind else Path(name_of(place)).suffix.lower()


thumbnail = as_function(ThumbnailJob)
