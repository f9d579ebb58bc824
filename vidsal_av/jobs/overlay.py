"""`vidsal overlay`."""

from dataclasses import dataclass

from ..media.encoding import Encoding
from ..render.overlay import Overlay
from .job import Job, Run, as_function
from .result import Result


@dataclass(frozen=True)
class OverlayJob(Encoding, Job[Result], Overlay):
    """Draw the saliency map over a video, keeping its sound and other tracks.

    Example: vidsal overlay clip.mp4 -o out.mp4 --style spotlight
    """

    def work(self, run: Run) -> Result:
        run.render(run.analysed(), [(self, run.writer(self.output, self, other_videos=True))])
        return run.result()


overlay = as_function(OverlayJob)
