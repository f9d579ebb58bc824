"""`vidsal heatmap`."""

from dataclasses import dataclass

from ..media.encoding import Encoding
from ..render.heatmap import Heatmap
from .job import Job, as_function
from .result import Result
from .run import Run


@dataclass(frozen=True)
class HeatmapJob(Encoding, Job[Result], Heatmap):
    """Write the saliency map alone, in colour, with the source's sound.

    Example: vidsal heatmap clip.mp4 -o heat.mp4 --colormap inferno
    """

    def work(self, run: Run) -> Result:
        run.render(run.analysed(), [(self, run.writer(self.output, self))])
        return run.result()


heatmap = as_function(HeatmapJob)
