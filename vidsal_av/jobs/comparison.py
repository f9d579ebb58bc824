"""Sets an emphasised encode beside a plain one of the same size."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2
import numpy as np

from vidsal_av.core.frame import Frame
from vidsal_av.core.options import checked
from vidsal_av.media.pixels.planes import depth, planes
from vidsal_av.media.pixels.upright import upright
from vidsal_av.media.read.sources import Opening, open_reader
from vidsal_av.media.write.encoders import traits_of
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.remux import Carrying
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output, Sink
from vidsal_av.vision.arrays import resize, size_of, to_bytes

_TRIES, _CLOSE_ENOUGH = 5, 0.01
_SLOPE = -0.13  # Of the logarithm of the size, for each step of CRF.


@dataclass(frozen=True)
class Quality:
    """These are the size and quality of one encode."""

    video_bytes: int
    """The video track takes this many bytes."""
    subject_psnr: float | None
    """This is the luma PSNR in dB inside the predicted subject, or None if there is no subject."""
    background_psnr: float | None
    """This is the luma PSNR in dB outside the predicted subject, or None if there is no background."""


class Comparison:
    """For the `file` that `sink` writes. Its own files go in that one's hidden folder."""

    def __init__(self, session: Session, sink: Sink, output: Output, file: Path) -> None:
        self._session, self._sink, self._output, self._file = session, sink, output, file
        self._subjects = (file.parent / "subjects").open("w+b", buffering=0)

    def close(self) -> None:
        self._subjects.close()

    def noting_subjects(self, frames: Iterable[Frame]) -> Iterator[Frame]:
        """The maps wait on disk as PNGs; NumPy's header tells where each one ends."""
        for frame in frames:
            np.save(self._subjects, cv2.imencode(".png", to_bytes(frame.map))[1])
            yield frame

    def qualities(self) -> tuple[Quality, Quality]:
        """Of the finished file, and of the plain encode."""
        return self._quality(self._file), self._quality(self._plain_of_size(_video_bytes(self._file)))

    def _sources(self) -> Iterator[av.VideoFrame]:
        session = self._session
        for frame, _ in upright(session.reader.frames(session.span), session.info.pixel_aspect):
            session.stages.check()
            yield self._sink.track.conform(frame)

    def _plain_of_size(self, size: int) -> Path:
        """Search for the setting at which a plain encode has that size. Size falls about exponentially with CRF."""
        steps = 0.0
        slope = _SLOPE
        tried = list[tuple[float, float, Path]]()
        for attempt in range(_TRIES):
            target = self._file.parent / f"plain{attempt}"
            plain = Output(self._output.destination, self._coarser(steps), Carrying.NOTHING, stand_in=target)
            writer = self._session.sink(None, plain)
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
        encoding, encoder = self._output.encoding, self._sink.track.encoder
        if bits := encoding.bits_per_second:
            return replace(encoding, bitrate=max(round(bits * math.exp(_SLOPE * steps)), 1000))
        given = checked("crf", encoding.settings_for(encoder, lossless=False, live=False)["crf"], float)
        crf = min(max(round(given + steps, 2), 1), traits_of(encoder).highest_crf)
        others = [text for text in encoding.codec_option if not text.startswith("crf=")]
        return replace(encoding, crf=crf, codec_option=others)

    def _quality(self, file: Path) -> Quality:
        errors, counts = np.zeros(2), np.zeros(2)
        self._subjects.seek(0)
        with closing(open_reader(file, Opening(stream=0))) as encoded:
            for before, after in zip(self._sources(), encoded.frames(), strict=True):
                squared = ((planes(before)[0] - planes(after)[0].astype(np.float32)) / (2 ** depth(before) - 1)) ** 2
                levels = np.asarray(cv2.imdecode(np.load(self._subjects), cv2.IMREAD_GRAYSCALE))
                inside = resize(levels, size_of(squared)) > 127
                errors += squared[inside].sum(), squared[~inside].sum()
                counts += inside.sum(), (~inside).sum()
        return Quality(_video_bytes(file), *map(_psnr, errors, counts, strict=False))


def _psnr(squared_error: float, pixels: float) -> float | None:
    return -10 * math.log10(max(squared_error / pixels, 1e-10)) if pixels else None


def _video_bytes(file: Path) -> int:
    with av.open(f"file:{file}") as container:
        return sum(packet.size for packet in container.demux(video=0))
