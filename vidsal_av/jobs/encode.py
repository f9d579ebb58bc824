"""`vidsal encode`."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import av
import cv2
import numpy as np

from ..errors import OptionError
from ..frame import Frame
from ..media.encoding import Encoding
from ..media.opening import name_of
from ..media.planes import depth, planes
from ..media.reader import Reader
from ..media.upright import upright
from ..media.writer import Carrying, VideoWriter
from ..options import option
from ..render.emphasis import Emphasis, honouring_regions
from ..vision.arrays import resize, size_of, to_bytes
from .job import Job, as_function
from .result import Result
from .run import Run

_TRIES, _CLOSE_ENOUGH = 5, 0.01


@dataclass(frozen=True)
class Quality:
    video_bytes: int
    subject_psnr: float | None
    background_psnr: float | None
    """Luma PSNR in dB, inside and outside the predicted subject; None where there are no such pixels."""


@dataclass(frozen=True, kw_only=True)
class EncodeResult(Result):
    emphasised: Quality | None = None
    plain: Quality | None = None

    def summary(self) -> str:
        if not (self.emphasised and self.plain):
            return ""
        lines = [f"{'luma PSNR':12}{'video bytes':>14}{'subject':>12}{'background':>12}"]
        for name, quality in (("this encode", self.emphasised), ("plain", self.plain)):
            figures = (f"{value:.2f} dB" if value else "-" for value in (quality.subject_psnr, quality.background_psnr))
            lines.append(f"{name:12}{quality.video_bytes:14,}" + "".join(f"{figure:>12}" for figure in figures))
        return "\n".join(lines)


@dataclass(frozen=True, kw_only=True)
class EncodeJob(Encoding, Job[EncodeResult], Emphasis):
    """Encode the same video with more of its bits on the subject (x264, x265 or VP9).

    Example: vidsal encode clip.mp4 -o small.mp4 --crf 28 --report
    """

    report: bool = option(False, "Also make a plain encode of equal size, and compare their quality.")

    def work(self, run: Run) -> EncodeResult:
        writer = run.writer(self.output, self, Carrying.OTHER_VIDEOS, honouring_regions)
        if not isinstance(writer, VideoWriter):
            raise OptionError(f"encode writes video, not images such as {name_of(self.output)}")
        # Regions are in the encoder's pixels, so they go on after any scaling.
        frames = (replace(frame, source=writer.conformed(frame.source, frame.pixel_aspect)) for frame in run.analysed())
        if not self.report:
            run.render(frames, [(self.renderer(), writer)])
            return EncodeResult(**vars(run.result()))
        if not (run.reader.seekable and isinstance(writer.target, Path)):
            raise OptionError("report reads the input and output again, so both must be files")
        with (writer.target.parent / "subjects").open("w+b") as subjects:
            run.render(_saving_subjects(frames, subjects), [(self.renderer(), writer)])
            result = run.result()
            run.reader.carried.clear()
            plain = self._plain_of_size(run, writer, _video_bytes(writer.target))
            emphasised, blind = (self._quality(run, writer, file, subjects) for file in (writer.target, plain))
        return EncodeResult(**vars(result), emphasised=emphasised, plain=blind)

    def _sources(self, run: Run, writer: VideoWriter) -> Iterator[av.VideoFrame]:
        for frame, pixel_aspect in upright(run.reader.frames(self.span), run.reader.pixel_aspect):
            run.stages.check()
            yield writer.conformed(frame, pixel_aspect)

    def _plain_of_size(self, run: Run, like: VideoWriter, size: int) -> Path:
        """Search for the quality at which a plain encode has that size. Size falls about exponentially with CRF."""
        assert isinstance(like.target, Path)
        crf, slope, tried = 23.0 if self.crf is None else self.crf, -0.13, list[tuple[float, float, Path]]()
        for attempt in range(_TRIES):
            target, encoding = like.target.parent / f"plain{attempt}", replace(self, crf=round(crf, 2), bitrate=None)
            writer = run.scratch_writer(target, like.container, encoding)
            for frame in self._sources(run, like):
                writer.write(frame)
            writer.finish()
            miss = math.log(_video_bytes(target) / size)
            if tried and abs(crf - tried[-1][1]) > 0.01:
                slope = min((miss - tried[-1][0]) / (crf - tried[-1][1]), -0.02)
            tried.append((miss, crf, target))
            if abs(miss) < _CLOSE_ENOUGH:
                break
            crf = min(max(crf - miss / slope, 1), 51)
        return min(tried, key=lambda each: abs(each[0]))[2]

    def _quality(self, run: Run, writer: VideoWriter, file: Path, subjects: IO[bytes]) -> Quality:
        errors, counts = np.zeros(2), np.zeros(2)
        subjects.seek(0)
        with closing(Reader(file, stream=0)) as encoded:
            for before, after in zip(self._sources(run, writer), encoded.frames(), strict=True):
                squared = ((planes(before)[0] - planes(after)[0].astype(np.float32)) / (2 ** depth(before) - 1)) ** 2
                inside = (
                    resize(np.asarray(cv2.imdecode(np.load(subjects), cv2.IMREAD_GRAYSCALE)), size_of(squared)) > 127
                )
                errors += squared[inside].sum(), squared[~inside].sum()
                counts += inside.sum(), (~inside).sum()
        psnr = [
            -10 * math.log10(max(error / count, 1e-10)) if count else None
            for error, count in zip(errors, counts, strict=True)
        ]
        return Quality(_video_bytes(file), *psnr)


def _saving_subjects(frames: Iterable[Frame], file: IO[bytes]) -> Iterator[Frame]:
    for frame in frames:
        np.save(file, cv2.imencode(".png", to_bytes(frame.map))[1])
        yield frame


def _video_bytes(file: Path) -> int:
    with av.open(f"file:{file}") as container:
        return sum(packet.size for packet in container.demux(video=0))


encode = as_function(EncodeJob)
