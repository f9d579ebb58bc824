"""Makes a crop's review page as the job goes by."""

import os
import shlex
from typing import Any

import av

from vidsal_av.core.declarations import flat_values, parameters_of
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import key_values
from vidsal_av.export.review import ReviewNotes, write_review
from vidsal_av.media.names import Destination, is_url, name_of
from vidsal_av.media.pixels.planes import timed_like
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.remux import Carrying
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.reframe.path import CropPath
from vidsal_av.vision.arrays import fit_long_side
from vidsal_av.vision.box import WHOLE

from .job import Job

_SIDE = 512
_ENCODING = Encoding(format="mp4", codec="libx264", crf=30, codec_option=("g=48",))


class Review:
    """A renderer of the page's small copy, which notes the subjects too."""

    def __init__(self, job: Job[Any], session: Session, page: Destination) -> None:
        self._job = job
        self._session = session
        self._notes = ReviewNotes()
        self._sampler = PictureSampler()
        self._video = session.staging.scratch(page) / "review.mp4"
        self.sink = session.sink(
            self, Output(page, _ENCODING, Carrying.LIGHT_SOUND, square_pixels=True, stand_in=self._video)
        )

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        self._notes.note(frame)
        size = fit_long_side(*frame.size, min(_SIDE, max(frame.size)), 2)
        return [timed_like(av.VideoFrame.from_ndarray(self._sampler.rgb(frame.source, WHOLE, size)), frame.source)]

    def flush(self) -> list[av.VideoFrame]:
        return []

    def write(self, page: Destination, path: CropPath) -> None:
        with self._session.staging.opened(page) as file, self._video.open("rb") as video:
            name = os.path.basename(name_of(self._job.input))  # noqa: PTH119 - it may be a URL.
            write_review(file, name, _command_of(self._job), path, self._notes, video)


def _command_of(job: Job[Any]) -> str:
    """The command that does this job again, over its own outputs."""
    source = name_of(job.input)
    words = ["vidsal", "crop", f"./{source}" if source.startswith("-") else source, "-o", name_of(job.output)]
    parameters = parameters_of(type(job))
    for name, value in (flat_values(job) | {"overwrite": True}).items():
        if parameters[name].python_only or value == parameters[name].default or name == "path":
            continue
        flag = f"--{name.replace('_', '-')}"
        several = value if isinstance(value, tuple) else (value,)
        if name == "input_option":  # A value may be a key or a password, and the page is made to be passed on.
            several = tuple(f"{key}=VALUE" for key in key_values(name, several))
        for each in several:
            words += [flag] if each is True else [flag, name_of(each) if is_url(each) else str(each)]
    return shlex.join(words)
