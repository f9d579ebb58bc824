"""`vidsal heatmap`."""

from dataclasses import dataclass

from vidsal_av.core.options import group
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.render.heatmap import Heatmap

from .whole import WholeJob


@dataclass(frozen=True, kw_only=True)
class HeatmapJob(WholeJob[Result]):
    """Write the saliency map alone, in colour, with the source's sound.

    Example: vidsal heatmap clip.mp4 -o heat.mp4 --colormap inferno
    """

    look: Heatmap = group(Heatmap())
    encoding: Encoding = group(Encoding())

    def work(self, session: Session) -> Result:
        sink = session.sink(self.look, Output(self.output, self.encoding, shows_source=False))
        self.render(session, [sink])
        return self.result(session)
