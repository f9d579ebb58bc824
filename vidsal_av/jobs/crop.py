"""`vidsal crop`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from vidsal_av.core.declarations import flat_values
from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import FileName, file_option, group, option
from vidsal_av.export.ffmpeg import ffmpeg_script
from vidsal_av.media.names import Destination, is_named, kind_of, labelled, name_of
from vidsal_av.media.read.fingerprint import same_video
from vidsal_av.media.span import Span
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.pipeline.reframing import VIEWS, Reframer, chain_lookahead, planner_lookahead
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output, Sink
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.path import CropPath
from vidsal_av.reframe.planner import Planner
from vidsal_av.reframe.view import View
from vidsal_av.render.crop import Crop, Cropper
from vidsal_av.render.emphasis import RoiTagger, Strength
from vidsal_av.vision.arrays import Size

from .job import Job

Paths = dict[str, CropPath]
"""By the label of each output."""


@dataclass(frozen=True, kw_only=True)
class CropJob(Job[Result]):
    """Reframe a video or image around its subject. An output ending in .json gets only the crop path.

    Example: vidsal crop talk.mp4 -o short.mp4 --aspect 9:16
    """

    crop: Crop = group(Crop())
    strength: Strength = option(0.0, "Also move bits to the subject, as 'vidsal encode' does at 1.")
    save_path: FileName | None = file_option(None, "Write the crop path as JSON, to edit and render with --path.")
    save_filter: FileName | None = file_option(None, "Write the crop path as a filter script for ffmpeg.")
    path: FileName | None = file_option(None, "Render this crop path instead of analysing.")
    encoding: Encoding = group(Encoding())

    def __post_init__(self) -> None:
        super().__post_init__()
        planning = {name: value for name, value in flat_values(Framing()).items() if name != "size"}
        if self.path and (given := [name for name, usual in planning.items() if getattr(self.crop, name) != usual]):
            raise OptionError(f"a crop path already holds the framing: leave out {' and '.join(given)}")
        if not (self.path or self.crop.aspect or self.crop.size):
            raise OptionError("say what to crop to, as in --aspect 9:16")
        if len(self.crop.variants()) > 1 and not is_named(self.output):
            raise OptionError("several aspects or sizes need a file name for their outputs")
        if self.save_path and kind_of(self.save_path) != "json":
            raise OptionError(f"cannot save a crop path as {name_of(self.save_path)}: end it in .json")

    def targets(self) -> list[Destination]:
        names = filter(None, (self.output, self.save_path, self.save_filter))
        return [labelled(name, label) for name in names for label in self.crop.variants()]

    def files_read(self) -> list[Any]:
        return [*super().files_read(), self.path]

    def work(self, session: Session) -> Result:
        renders = kind_of(self.output, self.encoding.format) != "json"
        paths = self._follow_saved(session, renders) if self.path else self._plan(session, renders)
        for label, path in paths.items():
            for name in filter(None, (self.save_path, None if renders else self.output)):
                session.staging.write(labelled(name, label), path.to_json().encode())
            if self.save_filter:
                session.staging.write(labelled(self.save_filter, label), ffmpeg_script(path, self.crop.pad).encode())
        return self.result(session)

    def _plan(self, session: Session, renders: bool) -> Paths:
        """Outputs of one shape share a plan."""
        chain = self.chain_for(session, chain_lookahead(self.lookahead))
        framings, variants = self.crop.plans()
        planners = [Planner(framing, planner_lookahead(self.lookahead, chain)) for framing in framings]
        if renders:
            sinks = [self._sink(session, label, partial(_planned, *variant)) for label, variant in variants.items()]
            session.render(chain, sinks, Reframer(planners).run)
        else:
            for seen in self.observations(session, chain_lookahead(self.lookahead)):
                for planner in planners:
                    planner.push(seen)
            for planner in planners:
                planner.flush()
        paths = {label: planners[plan].path().at_size(size) for label, (plan, size) in variants.items()}
        for path in paths.values():
            path.fingerprint = session.info.fingerprint
            path.start, path.end = self.span.start, None if self.end is None else self.span.end
        return paths

    def _follow_saved(self, session: Session, renders: bool) -> Paths:
        saved = CropPath.load(self.path or "")
        if saved.fingerprint and not same_video(saved.fingerprint, session.info.fingerprint):
            mend = f"to use it on {session.info.name}, delete its fingerprint"
            raise OptionError(f"{name_of(self.path or '')} was planned for another video; {mend}")
        paths = {label: saved.at_size(size) for label, (_, size) in self.crop.variants().items()}
        if renders:
            sinks = [self._sink(session, label, partial(_saved, path)) for label, path in paths.items()]
            session.render(self.chain_for(session, self.lookahead) if self.strength else None, sinks)
        return paths

    def _sink(self, session: Session, label: str, view_of: Callable[[Frame], View]) -> Sink:
        output = Output(
            labelled(self.output, label),
            self.encoding,
            square_pixels=not self.crop.preview,
            has_regions=self.strength > 0,
        )
        tagger = RoiTagger(self.strength, output.region_gain) if self.strength else None
        return session.sink(Cropper(self.crop, view_of, tagger), output)


def _planned(plan: int, size: Size | None, frame: Frame) -> View:
    return frame[VIEWS][plan].at_size(size)


def _saved(path: CropPath, frame: Frame) -> View:
    start, end = path.shots[0].start, path.end or math.inf
    if not start - 0.05 <= frame.time < end:
        mend = "give --start or --end"
        raise OptionError(f"the crop path runs {Span(start, end)}, but a frame is at {frame.time:g} s: {mend}")
    if frame.size != path.source.size:
        raise OptionError("the crop path is for a {}x{} picture, not {}x{}".format(*path.source.size, *frame.size))
    return path.view(frame.time)
