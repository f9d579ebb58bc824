"""`vidsal overlay`."""

from dataclasses import dataclass

from ..media.encoding import Encoding
from ..media.writer import Carrying
from ..render.overlay import Overlay
from .job import Job, as_function
from .result import Result
from .run import Run


@dataclass(frozen=True)
class OverlayJob(Encoding, Job[Result], Overlay):
    """Draw the saliency map over a video, keeping its sound and other tracks.

    Example: vidsal overlay clip.mp4 -o out.mp4 --style spotlight
    """

    def work(self, run: Run) -> Result:
        run.render(run.analysed(), [(self, run.writer(self.output, self, Carrying.OTHER_VIDEOS))])
        return run.result()


overlay = as_function(OverlayJob)
