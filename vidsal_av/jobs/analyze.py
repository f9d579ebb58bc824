"""`vidsal analyze`."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir

import av
from av.video.reformatter import ColorRange

from ..errors import OptionError
from ..media.encoding import Encoding
from ..media.opening import name_of, path_of
from ..media.planes import timed_like
from ..media.staging import writing
from ..render import Analysed
from ..vision.arrays import to_bytes
from ..vision.box import Box
from .job import Job, as_function
from .result import Result
from .run import Run
from .stored import VERSION, Facts, tag_maps


@dataclass(frozen=True)
class AnalyzeJob(Job[Result]):
    """Store the analysis as a small .mkv, which other commands reuse with --analysis.

    Example: vidsal analyze film.mp4 -o film.saliency.mkv
    """

    suffix = ".mkv"

    def work(self, run: Run) -> Result:
        path, name = path_of(self.output), name_of(self.output)
        if path and path.suffix.lower() != ".mkv" and not path.is_char_device():
            raise OptionError(f"a stored analysis is a Matroska file: end {name} in .mkv")
        target, recorder = run.staging.place(self.output), _Recorder()
        maps = (target.parent if isinstance(target, Path) else run.staging.scratch(Path(gettempdir(), "maps"))) / "maps"
        settings = Encoding(codec_option=("level=1",))
        writer = run.scratch_writer(maps, "matroska", settings, threads=1)
        run.render(run.analysed(), [(recorder, writer)], square=True)
        with writing(name):
            tag_maps(maps, Facts(VERSION, run.input.fingerprint, run.shots, recorder.text), target)
        return run.result()


class _Recorder:
    """Renders the map as it is, and notes where text comes and goes."""

    def __init__(self) -> None:
        self.text: list[tuple[int, Box | None]] = []
        self._count = 0

    def push(self, frame: Analysed) -> list[av.VideoFrame]:
        if not self.text or self.text[-1][1] != frame.text:
            self.text.append((self._count, frame.text))
        self._count += 1
        levels = av.VideoFrame.from_ndarray(to_bytes(frame.map), "gray")
        levels.color_range = ColorRange.JPEG
        return [timed_like(levels, frame.source)]

    def flush(self) -> list[av.VideoFrame]:
        return []


analyze = as_function(AnalyzeJob)
