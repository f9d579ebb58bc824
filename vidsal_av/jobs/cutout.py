"""`vidsal cutout`."""

from dataclasses import dataclass

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import group
from vidsal_av.media.names import name_of
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.render.cutout import Cutout

from .job import Job


@dataclass(frozen=True, kw_only=True)
class CutoutJob(Job[Result]):
    """Cut the subject out: with alpha (.webm, .mov, .mkv, PNGs), or over another background.

    Example: vidsal cutout clip.mp4 -o subject.webm
    """

    look: Cutout = group(Cutout())
    encoding: Encoding = group(Encoding())
    suffix = ".webm"

    def work(self, session: Session) -> Result:
        output = Output(self.output, self.encoding)
        if self.look.background == "transparent" and not output.holds_alpha:
            raise OptionError(
                f"{name_of(self.output)} cannot hold transparency this way: "
                "write .webm, .mov or PNGs with their usual codecs, or give --background blur or a colour"
            )
        session.render(self.chain_for(session, self.lookahead), [session.sink(self.look.renderer(), output)])
        return self.result(session)
