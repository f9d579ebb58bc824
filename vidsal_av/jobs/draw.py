"""`vidsal.draw`, which has no command: its renderer is an object of the caller."""

from dataclasses import dataclass

from vidsal_av.core.options import argument, group
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.render.look import Look

from .job import Job


@dataclass(frozen=True, kw_only=True)
class DrawJob(Job[Result]):
    """Render a video with a Look of your own, keeping its sound and other tracks."""

    look: Look = argument("What renders each frame.")
    encoding: Encoding = group(Encoding())

    def work(self, session: Session) -> Result:
        sink = session.sink(self.look.renderer(), Output(self.output, self.encoding))
        session.render(self.chain_for(session, self.lookahead), [sink])
        return self.result(session)
