"""Sets an emphasised encode beside a plain one of the same size."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2
import numpy as np

from ..frame import Frame
from ..media.encoders import traits_of
from ..media.encoding import Encoding
from ..media.input import Input
from ..media.planes import depth, planes
from ..media.reader import Reader
from ..media.upright import upright
from ..media.writer import VideoWriter
from ..options import checked
from ..vision.arrays import resize, size_of, to_bytes
from .run import Run

_TRIES, _CLOSE_ENOUGH = 5, 0.01
_SLOPE = -0.13  # Of the logarithm of the size, for each step of CRF.


@dataclass(frozen=True)
class Quality:
    video_bytes: int
    subject_psnr: float | None
    background_psnr: float | None
    """Luma PSNR in dB, inside and outside the predicted subject; None where there are no such pixels."""


class Comparison:
    """For the `file` that `writer` writes. Its own files go in that one's hidden folder."""

    def __init__(self, run: Run, writer: VideoWriter, file: Path) -> None:
        self._run, self._writer, self._file = run, writer, file
        self._subjects = (file.parent / "subjects").open("w+b")

    def close(self) -> None:
        self._subjects.close()

    def noting_subjects(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The maps wait on disk as PNGs; NumPy's header tells where each one ends."""
        for frame in frames:
            np.save(self._subjects, cv2.imencode(".png", to_bytes(frame.map))[1])
            yield frame

    def qualities(self) -> tuple[Quality, Quality]:
        """Of the finished file, and of the plain encode."""
        self._run.reader.carried.clear()
        return self._quality(self._file), self._quality(self._plain_of_size(_video_bytes(self._file)))

    def _sources(self) -> Iterator[av.VideoFrame]:
        run = self._run
        for frame, pixel_aspect in upright(run.reader.frames(run.job.span), run.input.pixel_aspect):
            run.stages.check()
            yield self._writer.conformed(frame, pixel_aspect)

    def _plain_of_size(self, size: int) -> Path:
        """Search for the setting at which a plain encode has that size. Size falls about exponentially with CRF."""
        steps, slope, tried = 0.0, _SLOPE, list[tuple[float, float, Path]]()
        for attempt in range(_TRIES):
            target = self._file.parent / f"plain{attempt}"
            writer = self._run.scratch_writer(target, self._writer.container, self._coarser(steps))
            for frame in self._sources():
                writer.write(frame)
            writer.finish()
            miss = math.log(_video_bytes(target) / size)
            if tried and abs(steps - tried[-1][1]) > 0.01:
                slope = min((miss - tried[-1][0]) / (steps - tried[-1][1]), -0.02)
            tried.append((miss, steps, target))
            if abs(miss) < _CLOSE_ENOUGH:
                break
            steps -= miss / slope
        return min(tried, key=lambda each: abs(each[0]))[2]

    def _coarser(self, steps: float) -> Encoding:
        """The user's own kind of rate control, moved by that many steps of CRF."""
        encoding, encoder = self._writer.encoding, self._writer.encoder
        if bits := encoding.bits_per_second:
            return replace(encoding, bitrate=max(round(bits * math.exp(_SLOPE * steps)), 1000))
        given = checked("crf", encoding.settings_for(encoder, lossless=False, live=False)["crf"], float)
        crf = min(max(round(given + steps, 2), 1), traits_of(encoder).highest_crf)
        others = [text for text in encoding.codec_option if not text.startswith("crf=")]
        return replace(encoding, crf=crf, codec_option=others)

    def _quality(self, file: Path) -> Quality:
        errors, counts = np.zeros(2), np.zeros(2)
        self._subjects.seek(0)
        with closing(Input(file, stream=0)) as encoded:
            for before, after in zip(self._sources(), Reader(encoded).frames(), strict=True):
                squared = ((planes(before)[0] - planes(after)[0].astype(np.float32)) / (2 ** depth(before) - 1)) ** 2
                levels = np.asarray(cv2.imdecode(np.load(self._subjects), cv2.IMREAD_GRAYSCALE))
                inside = resize(levels, size_of(squared)) > 127
                errors += squared[inside].sum(), squared[~inside].sum()
                counts += inside.sum(), (~inside).sum()
        return Quality(_video_bytes(file), *map(_psnr, errors, counts))


def _psnr(squared_error: float, pixels: float) -> float | None:
    return -10 * math.log10(max(squared_error / pixels, 1e-10)) if pixels else None


def _video_bytes(file: Path) -> int:
    with av.open(f"file:{file}") as container:
        return sum(packet.size for packet in container.demux(video=0))
