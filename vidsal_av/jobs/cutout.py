"""`vidsal cutout`."""

from dataclasses import dataclass

from ..errors import OptionError
from ..media.encoding import Encoding
from ..media.opening import name_of
from ..render.cutout import Cutout
from .job import Job, as_function
from .result import Result
from .run import Run


@dataclass(frozen=True)
class CutoutJob(Encoding, Job[Result], Cutout):
    """Cut the subject out: with alpha (.webm, .mov, .mkv, PNGs), or over a blurred or plain background.

    Example: vidsal cutout clip.mp4 -o subject.webm
    """

    suffix = ".webm"

    def work(self, run: Run) -> Result:
        writer = run.writer(self.output, self)
        if self.background == "transparent" and not writer.holds_alpha:
            raise OptionError(
                f"{name_of(self.output)} cannot hold transparency this way: "
                "write .webm, .mov or PNGs with their usual codecs, or give --background blur or a colour"
            )
        run.render(run.analysed(), [(self, writer)])
        return run.result()


cutout = as_function(CutoutJob)
