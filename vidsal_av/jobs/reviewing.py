"""Makes a crop's review page as the job goes by."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import av
import cv2
import numpy as np

from vidsal_av.analysis.chain import Chain
from vidsal_av.core import attention
from vidsal_av.core.declarations import flat_values, parameters_of
from vidsal_av.core.frame import SAMPLED, UNREAD_MAP, Frame, Observation
from vidsal_av.core.options import key_values
from vidsal_av.export.review.facts import Facts, marks_of
from vidsal_av.export.review.writing import write_review
from vidsal_av.media.names import Destination, file_name, is_named, is_url, kind_of, labelled, name_of, renamed
from vidsal_av.media.pixels.colour import BT709
from vidsal_av.media.pixels.planes import timed_like
from vidsal_av.media.pixels.sampling import PictureSampler
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.images import IMAGE_KINDS
from vidsal_av.media.write.remux import Carrying
from vidsal_av.pipeline.runners_up import RunnersUp
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.path import CropPath
from vidsal_av.reframe.samples import SAMPLE_SECONDS
from vidsal_av.render.crop import Crop
from vidsal_av.render.palette import colour
from vidsal_av.vision.arrays import fit_long_side, resize
from vidsal_av.vision.box import WHOLE
from vidsal_av.vision.every import Every

from .job import Job

_SIDES = {300: 960, 1200: 640}  # The copy's long side, for a video of up to so many seconds.
_SMALLEST_SIDE = 480
_VIDEO_BITS = 8 * 60_000_000  # A larger page would be slow to open.
_RATES = 80_000, 1_500_000  # The least and the most that the copy's bit rate is capped at.
_SRGB_CURVE = 13
_IN_THE_PATH = {*flat_values(Framing()), "follow", "cut", "path", "review"}


class Review:
    """A renderer of the page's small copy, which keeps enough of what was seen to plan the runners-up."""

    def __init__(self, job: Job[Any], crop: Crop, session: Session, page: Destination) -> None:
        self._job = job
        self._crop = crop
        self._session = session
        self._page = page
        self._times: list[float] = []
        self._end = 0.0
        self._seen: list[Observation] = []
        self._clock = Every(1 / SAMPLE_SECONDS)
        self._sampler = PictureSampler()
        self._video = session.staging.scratch(page) / "review.mp4"
        seconds = session.length or max(_SIDES)
        self._side = next((side for most, side in _SIDES.items() if seconds <= most), _SMALLEST_SIDE)
        output = Output(page, _encoding(seconds), Carrying.LIGHT_SOUND, square_pixels=True, stand_in=self._video)
        self.sink = session.sink(self, output)

    def push(self, frame: Frame) -> list[av.VideoFrame]:
        self._times.append(round(frame.time, 6))
        self._end = frame.time + (frame.duration or 1 / float(self._session.info.rate))
        self._clock = Every(1 / SAMPLE_SECONDS) if frame.starts_shot else self._clock
        if frame.get(SAMPLED, self._clock.is_due(frame.time)) or frame.starts_shot:
            self._seen.append(_in_brief(frame))
        size = fit_long_side(*frame.size, min(self._side, max(frame.size)), 2)
        picture = av.VideoFrame.from_ndarray(self._sampler.rgb(frame.source, WHOLE, size))
        # Chromium guesses all of a video's colour tags if any is missing.
        picture.color_primaries, picture.color_trc = BT709, _SRGB_CURVE
        return [timed_like(picture, frame.source)]

    def flush(self) -> list[av.VideoFrame]:
        return []

    def write(self, label: str, path: CropPath) -> None:
        """The page of the output that has that label."""
        runners_up = RunnersUp(path, self._crop, self._seen)
        offers = []
        for number in range(len(path.shots)):
            self._session.stages.check()
            offers.append(runners_up.of_shot(number))
        name = os.fsencode(file_name(self._job.input)).decode(errors="replace")
        facts = Facts(
            name=name,
            path=path,
            runners_up=offers,
            mends=[runners_up.mend_of(doubt) for doubt in path.doubts],
            times=self._times,
            end=self._end,
            zero=self._session.span.start,
            subjects=[(round(seen.time, 6), marks_of(seen)) for seen in self._seen],
            padding=None if self._crop.pad == "blur" else f"#{colour(self._crop.pad).tobytes().hex()}",
            command=os.fsencode(_command_of(self._job, label)).decode(errors="replace"),
            stem="-".join(re.findall("[A-Za-z0-9]+", f"{PurePath(name).stem[:40]} {label}")) or "path",
        )
        with self._session.staging.opened(labelled(self._page, label)) as file, self._video.open("rb") as video:
            write_review(file, facts, video)


def _encoding(seconds: float) -> Encoding:
    """With no B-frames and many keyframes, a browser finds any frame quickly."""
    rate = int(np.clip(_VIDEO_BITS / seconds, *_RATES))
    options = "g=48", "bf=0", f"maxrate={rate}", f"bufsize={4 * rate}"
    return Encoding(format="mp4", codec="libx264", crf=27, codec_option=options)


def _in_brief(frame: Frame) -> Observation:
    """Its map is kept as coarse as the planner takes it, so that hours of them fit in memory."""
    levels = cv2.convertScaleAbs(resize(frame.map_reader()(), attention.grid_size(frame.size)), alpha=255)
    seen = replace(frame.observation(), map=np.empty(0, np.float32))
    return seen.with_signal(UNREAD_MAP, lambda: levels / np.float32(255))


def _command_of(job: Job[Any], label: str) -> str:
    """The command that renders a path as this job rendered its own, but for the path's name."""
    values: dict[str, Any] = flat_values(job) | {"overwrite": True}
    output = labelled(job.output, label)
    if kind_of(output, values["format"]) == "json":  # Only the plan was wanted then.
        ending = kind_of(job.input) if kind_of(job.input) in IMAGE_KINDS and kind_of(job.input) != "webp" else "mp4"
        name = f"{PurePath(file_name(job.input)).stem.replace('%', '')}-cropped.{ending}"
        output = labelled(renamed(job.output, name) if is_named(job.output) else name, label)
        values["format"] = None
    for name in ("save_path", "save_filter"):
        values[name] = values[name] and labelled(values[name], label)
    source = name_of(job.input)
    words = ["vidsal", "crop", f"./{source}" if source.startswith("-") and source != "-" else source]
    words += ["-o", name_of(output)]
    for name, parameter in parameters_of(type(job)).items():
        if not (parameter.python_only or name in _IN_THE_PATH or values[name] == parameter.default):
            words += _words_for(name, values[name])
    return shlex.join([*words, "--path"])


def _words_for(name: str, value: Any) -> list[str]:
    flag = f"--{name.replace('_', '-')}"
    several = value if isinstance(value, tuple) else (value,)
    if name == "input_option":  # A value may be a key or a password, and the page is made to be passed on.
        several = tuple(f"{key}=VALUE" for key in key_values(name, several))
    words = []
    for each in several:
        if each is True:
            words.append(flag)
        elif not isinstance(each, Chain):  # One that was made in Python has no name.
            words += [flag, name_of(each) if is_url(each) else str(each)]
    return words
