"""`vidsal overlay`."""

from dataclasses import dataclass

from vidsal_av.core.options import group
from vidsal_av.media.names import Destination
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.remux import Carrying
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.render.overlay import Overlay

from .delivery import Sizing
from .whole import WholeJob


@dataclass(frozen=True, kw_only=True)
class OverlayJob(WholeJob[Result]):
    """Draw the saliency map over a video, keeping its sound and other tracks.

    Example: vidsal overlay clip.mp4 -o out.mp4 --style spotlight
    """

    look: Overlay = group(Overlay())
    sizing: Sizing = group(Sizing())
    encoding: Encoding = group(Encoding())

    def targets(self) -> list[Destination]:
        return self.sizing.names(self.output)

    def work(self, session: Session) -> Result:
        sinks = self.sizing.sinks(session, self.look, Output(self.output, self.encoding, Carrying.OTHER_PICTURES))
        self.render(session, sinks)
        return self.result(session)
