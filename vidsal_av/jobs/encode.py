"""`vidsal encode`."""

from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import group, option
from vidsal_av.media.names import Destination, name_of
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.remux import Carrying
from vidsal_av.media.write.staging import writing
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output
from vidsal_av.render.emphasis import Emphasis

from .comparison import Comparison, Quality
from .corrections import Following
from .delivery import Sizing, Streaming
from .whole import WholeJob


@dataclass(frozen=True, kw_only=True)
class EncodeResult(Result):
    """`encode` returns this."""

    emphasised: Quality | None = None
    """With `report`, this describes the output."""
    plain: Quality | None = None
    """With `report`, this describes a plain encode of equal size."""

    def summary(self) -> str:
        if not (self.emphasised and self.plain):
            return ""
        lines = [f"{'luma PSNR':12}{'video bytes':>14}{'subject':>12}{'background':>12}"]
        for name, quality in (("this encode", self.emphasised), ("plain", self.plain)):
            figures = (f"{value:.2f} dB" if value else "-" for value in (quality.subject_psnr, quality.background_psnr))
            lines.append(f"{name:12}{quality.video_bytes:14,}" + "".join(f"{figure:>12}" for figure in figures))
        return "\n".join(lines)


@dataclass(frozen=True, kw_only=True)
class EncodeJob(WholeJob[EncodeResult]):
    """Encode the same video with more of its bits on the subject (x264, x265 or VP9).

    Example: vidsal encode clip.mp4 -o small.mp4 --crf 28 --report
    """

    emphasis: Emphasis = group(Emphasis())
    report: bool = option(False, "Also make a plain encode of equal size, and compare their quality.")
    following: Following = group(Following())
    sizing: Sizing = group(Sizing())
    streaming: Streaming = group(Streaming())
    encoding: Encoding = group(Encoding())

    def targets(self) -> list[Destination]:
        return self.sizing.names(self.output)

    def work(self, session: Session) -> EncodeResult:
        output = self.streaming.applied_to(
            Output(self.output, self.encoding, Carrying.OTHER_PICTURES, strength=self.emphasis.strength)
        )
        if output.image_kind:
            raise OptionError(f"encode writes video, not images such as {name_of(self.output)}")
        sink, *others = self.sizing.sinks(session, None, output)
        follow = self.following.follower(self, session)
        if not self.report:
            self.render(session, [sink, *others], partial(map, follow))
            return EncodeResult(**vars(self.result(session)))
        if others or not (session.info.seekable and isinstance(sink.target, Path)):
            raise OptionError("report reads the input and output again, so each must be one file")
        with writing(name_of(self.output)), closing(Comparison(session, sink, output, sink.target)) as comparison:
            self.render(session, [sink], lambda frames: comparison.noting_subjects(map(follow, frames)))
            result = self.result(session)
            emphasised, plain = comparison.qualities()
        if abs(plain.video_bytes / emphasised.video_bytes - 1) > 0.03:
            result.warnings.append(
                "no plain encode came within 3% of this one's size, so the report is not like for like"
            )
        return EncodeResult(**vars(result), emphasised=emphasised, plain=plain)
