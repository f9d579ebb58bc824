"""`vidsal crop`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from ..chain import Chain
from ..errors import OptionError
from ..framing.crop import Crop, Cropper
from ..framing.export import ffmpeg_script
from ..framing.path import CropPath
from ..framing.planner import Planner, chain_share
from ..media.encoding import Encoding
from ..media.opening import Place, name_of, path_of
from ..media.reader import same_video
from ..options import FileName, option
from ..render.emphasis import Emphasiser, Strength, honouring_regions
from .job import Job, NoAnalysis, Run, as_function
from .result import Result


@dataclass(frozen=True, kw_only=True)
class CropJob(Encoding, Job[Result], Crop):
    """Reframe a video or image around its subject. An output ending in .json gets only the crop path.

    Example: vidsal crop talk.mp4 -o short.mp4 --aspect 9:16
    """

    strength: Strength = option(0.0, "Also move bits to the subject, as 'vidsal encode' does at 1.")
    save_path: FileName | None = option(None, "Write the crop path as JSON, to edit and render with --path.", "FILE")
    save_filter: FileName | None = option(None, "Write the crop path as a filter script for ffmpeg.", "FILE")
    path: FileName | None = option(None, "Render this crop path instead of analysing.", "FILE")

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
        return (
            path.with_stem(f"{path.stem}-{re.sub(r'[^0-9.]+', 'x', aspect)}")
            if path and len(self.aspect) > 1
            else place
        )

    def work(self, run: Run) -> Result:
        analyses = self.strength or not self.path
        chain = run.chain(chain_share(self.lookahead)) if analyses else Chain([NoAnalysis()])
        lookahead = self.lookahead and max(self.lookahead - chain.lookahead_seconds, 0)
        plans = {
            aspect: self._saved_path(run) if self.path else Planner(self._framing(aspect), lookahead)
            for aspect in self.aspect or [""]
        }
        texts: list[tuple[Place | None, Callable[[CropPath], str]]] = [
            (self.save_path, CropPath.to_json),
            (self.save_filter, ffmpeg_script),
        ]
        if (self.format or name_of(self.output).rpartition(".")[2]).lower() == "json":
            self._plan(run, chain, [plan for plan in plans.values() if isinstance(plan, Planner)])
            texts.append((self.output, CropPath.to_json))
        else:
            self._render(run, chain, plans)
        for aspect, plan in plans.items():
            path = plan.path if isinstance(plan, Planner) else plan
            path.fingerprint = run.reader.fingerprint
            for place, as_text in texts:
                if place:
                    run.staging.write(self._for(place, aspect), as_text(path).encode())
        return run.result()

    def _framing(self, aspect: str) -> Crop:
        return replace(self, aspect=(aspect,)) if aspect else self

    def _plan(self, run: Run, chain: Chain, planners: list[Planner]) -> None:
        for frame in run.analysed(chain) if planners else ():
            for planner in planners:
                planner.push(frame)
        for planner in planners:
            planner.flush()

    def _render(self, run: Run, chain: Chain, plans: dict[str, Planner | CropPath]) -> None:
        tuning = {"adjust": honouring_regions} if self.strength else {}
        outputs = []
        for aspect, plan in plans.items():
            cropper = Cropper(self, plan, Emphasiser(self.strength) if self.strength else None)
            outputs.append((cropper, run.writer(self._for(self.output, aspect), self, **tuning)))
        run.render(run.analysed(chain), outputs, square=not self.preview)

    def _saved_path(self, run: Run) -> CropPath:
        path = CropPath.load(self.path or "")
        if path.fingerprint and not same_video(path.fingerprint, run.reader.fingerprint):
            raise OptionError(
                f"{self.path} was planned for another video; to use it on {run.reader.name}, delete its fingerprint"
            )
        return path


crop = as_function(CropJob)
