"""`vidsal crop`."""

import re
from dataclasses import dataclass, replace
from typing import Any

from ..chain import Chain
from ..errors import OptionError
from ..filters.blank import Blank
from ..framing.crop import Crop, Cropper
from ..framing.export import ffmpeg_script
from ..framing.path import CropPath
from ..framing.planner import Follower, Planner, chain_share, planner_share
from ..media.encoding import Encoding
from ..media.fingerprint import same_video
from ..media.honouring import honouring_regions
from ..media.opening import Place, kind_of, path_of
from ..options import FileName, file_option, option
from ..render.emphasis import Emphasiser, Strength
from .job import Job, as_function
from .result import Result
from .run import Run, Writer


@dataclass(frozen=True, kw_only=True)
class CropJob(Encoding, Job[Result], Crop):
    """Reframe a video or image around its subject. An output ending in .json gets only the crop path.

    Example: vidsal crop talk.mp4 -o short.mp4 --aspect 9:16
    """

    strength: Strength = option(0.0, "Also move bits to the subject, as 'vidsal encode' does at 1.")
    save_path: FileName | None = file_option(None, "Write the crop path as JSON, to edit and render with --path.")
    save_filter: FileName | None = file_option(None, "Write the crop path as a filter script for ffmpeg.")
    path: FileName | None = file_option(None, "Render this crop path instead of analysing.")

    def __post_init__(self) -> None:
        super().__post_init__()
        planning = ("aspect", "size", "zoom", "camera", "fit", "keep", "ignore")
        if self.path and (given := [name for name in planning if getattr(self, name) != getattr(Crop, name)]):
            raise OptionError(f"a crop path already holds the framing: leave out {' and '.join(given)}")
        if not (self.path or self.aspect or self.size):
            raise OptionError("say what to crop to, as in --aspect 9:16")
        if len(self.aspect) > 1 and not path_of(self.output):
            raise OptionError("several aspects need a file name for their outputs")

    def targets(self) -> list[Place]:
        places = filter(None, (self.output, self.save_path, self.save_filter))
        return [self._for(place, aspect) for place in places for aspect in self.aspect or [""]]

    def files_read(self) -> list[Any]:
        return [*super().files_read(), self.path]

    def _for(self, place: Place, aspect: str) -> Place:
        """With several aspects, short.mp4 becomes short-9x16.mp4 and so on."""
        path = path_of(place)
        if path is None or len(self.aspect) < 2:
            return place
        return path.with_stem(f"{path.stem}-{re.sub(r'[^0-9.]+', 'x', aspect)}")

    def work(self, run: Run) -> Result:
        if self.path and not self.strength:
            chain = Chain([Blank()], pixel_aspect=run.input.pixel_aspect)
        else:
            chain = run.chain(chain_share(self.lookahead))
        lookahead = planner_share(self.lookahead, chain)
        plans = {aspect: self._plan_for(aspect, run, lookahead) for aspect in self.aspect or [""]}
        path_alone = kind_of(self.output, self.format) == "json"
        if path_alone:
            for frame in run.analysed(chain):
                for plan in plans.values():
                    plan.push(frame)
            for plan in plans.values():
                plan.flush()
        else:
            outputs = [self._output_for(aspect, plan, run) for aspect, plan in plans.items()]
            run.render(run.analysed(chain), outputs, square=not self.preview)
        for aspect, plan in plans.items():
            path = plan.path
            path.fingerprint, path.end = run.input.fingerprint, None if self.end is None else self.span.end
            for place in filter(None, (self.save_path, self.output if path_alone else None)):
                run.staging.write(self._for(place, aspect), path.to_json().encode())
            if self.save_filter:
                run.staging.write(self._for(self.save_filter, aspect), ffmpeg_script(path).encode())
        return run.result()

    def _plan_for(self, aspect: str, run: Run, lookahead: float | None) -> Planner | Follower:
        if self.path:
            return Follower(self._saved_path(run))
        return Planner(replace(self, aspect=(aspect,)) if aspect else self, lookahead)

    def _output_for(self, aspect: str, plan: Planner | Follower, run: Run) -> tuple[Cropper, Writer]:
        writer = run.writer(self._for(self.output, aspect), self, adjust=honouring_regions if self.strength else None)
        return Cropper(self, plan, Emphasiser(self.strength, writer.region_gain) if self.strength else None), writer

    def _saved_path(self, run: Run) -> CropPath:
        path = CropPath.load(self.path or "")
        if path.fingerprint and not same_video(path.fingerprint, run.input.fingerprint):
            raise OptionError(
                f"{self.path} was planned for another video; to use it on {run.input.name}, delete its fingerprint"
            )
        return path


crop = as_function(CropJob)
