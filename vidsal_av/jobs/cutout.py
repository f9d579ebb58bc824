"""`vidsal cutout`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import group
from vidsal_av.media.names import Destination, name_of
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.render.cutout import Cutout

from .corrections import Following
from .delivery import Sizing
from .job import Analysing
from .whole import WholeJob


@dataclass(frozen=True, kw_only=True)
class CutoutJob(WholeJob[Result]):
    """Cut the subject out: with alpha (.webm, .mov, .mkv, PNGs), or over another background.

    Example: vidsal cutout clip.mp4 -o subject.webm
    """

    look: Cutout = group(Cutout())
    following: Following = group(Following())
    sizing: Sizing = group(Sizing())
    encoding: Encoding = group(Encoding())
    analysing: Analysing = group(Analysing(chain=Cutout.usual_chain))
    suffix = ".webm"

    def files_read(self) -> list[Any]:
        return [*super().files_read(), self.look.background_file]

    def targets(self) -> list[Destination]:
        return self.sizing.names(self.output)

    def work(self, session: Session) -> Result:
        output = Output(self.output, self.encoding)
        if self.look.background == "transparent" and not output.holds_alpha:
            raise OptionError(
                f"{name_of(self.output)} cannot hold transparency this way: "
                "write .webm, .mov or PNGs with their usual codecs, or give --background blur or a colour"
            )
        sinks = self.sizing.sinks(session, self.look.renderer(), output)
        follow = self.following.follower(self, session)
        self.render(session, sinks, partial(map, follow))
        return self.result(session)
