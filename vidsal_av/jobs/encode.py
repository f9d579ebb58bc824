"""`vidsal encode`."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import OptionError
from ..media.encoding import Encoding
from ..media.honouring import honouring_regions
from ..media.opening import name_of
from ..media.writer import Carrying, VideoWriter
from ..options import option
from ..render.emphasis import Emphasis, Emphasiser
from .comparison import Comparison, Quality
from .job import Job, as_function
from .result import Result
from .run import Run


@dataclass(frozen=True, kw_only=True)
class EncodeResult(Result):
    emphasised: Quality | None = None
    plain: Quality | None = None

    def summary(self) -> str:
        if not (self.emphasised and self.plain):
            return ""
        lines = [f"{'luma PSNR':12}{'video bytes':>14}{'subject':>12}{'background':>12}"]
        for name, quality in (("this encode", self.emphasised), ("plain", self.plain)):
            figures = (f"{value:.2f} dB" if value else "-" for value in (quality.subject_psnr, quality.background_psnr))
            lines.append(f"{name:12}{quality.video_bytes:14,}" + "".join(f"{figure:>12}" for figure in figures))
        return "\n".join(lines)


@dataclass(frozen=True, kw_only=True)
class EncodeJob(Encoding, Job[EncodeResult], Emphasis):
    """Encode the same video with more of its bits on the subject (x264, x265 or VP9).

    Example: vidsal encode clip.mp4 -o small.mp4 --crf 28 --report
    """

    report: bool = option(False, "Also make a plain encode of equal size, and compare their quality.")

    def work(self, run: Run) -> EncodeResult:
        writer = run.writer(self.output, self, Carrying.OTHER_VIDEOS, honouring_regions)
        if not isinstance(writer, VideoWriter):
            raise OptionError(f"encode writes video, not images such as {name_of(self.output)}")
        # Regions are in the encoder's pixels, so they go on after any scaling.
        frames = (replace(frame, source=writer.conformed(frame.source, frame.pixel_aspect)) for frame in run.analysed())
        renderer = Emphasiser(self.strength, writer.region_gain)
        if not self.report:
            run.render(frames, [(renderer, writer)])
            return EncodeResult(**vars(run.result()))
        if not (run.input.seekable and isinstance(writer.target, Path)):
            raise OptionError("report reads the input and output again, so both must be files")
        with closing(Comparison(run, writer, writer.target)) as comparison:
            run.render(comparison.noting_subjects(frames), [(renderer, writer)])
            result = run.result()
            emphasised, plain = comparison.qualities()
        if abs(plain.video_bytes / emphasised.video_bytes - 1) > 0.03:
            result.warnings.append(
                "no plain encode came within 3% of this one's size, so the report is not like for like"
            )
        return EncodeResult(**vars(result), emphasised=emphasised, plain=plain)


encode = as_function(EncodeJob)
