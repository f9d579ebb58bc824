"""`vidsal crop`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from vidsal_av.core.declarations import flat_values
from vidsal_av.core.errors import OptionError
from vidsal_av.core.frame import Frame
from vidsal_av.core.options import FileName, file_option, group, option
from vidsal_av.export.ffmpeg import ffmpeg_script
from vidsal_av.export.formats import PATH_KINDS, PROJECTS
from vidsal_av.media.names import Destination, is_named, kind_of, labelled, name_of, path_of
from vidsal_av.media.span import Span
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.pipeline.delay import fits_in_memory
from vidsal_av.pipeline.pairing import paired
from vidsal_av.pipeline.reframing import VIEWS, Reframer, chain_lookahead, plan_all, planned, planner_lookahead
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output, Sink
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.path import CropPath, Doubt
from vidsal_av.reframe.planner import Planner, usual_lookahead
from vidsal_av.reframe.view import View
from vidsal_av.render.crop import Crop, Cropper
from vidsal_av.render.emphasis import Strength
from vidsal_av.stills.sheet import clock_time
from vidsal_av.vision.arrays import Size

from .corrections import Following
from .delivery import Streaming
from .projects import NEEDS_A_FILE, Projects
from .reviewing import Review
from .whole import WholeJob

_IDLE_IN_PADDING = {"follow", "ignore", "zoom"}
Paths = dict[str, CropPath]
"""By the label of each output."""


@dataclass(frozen=True, kw_only=True)
class CropResult(Result):
    """`crop` returns this."""

    doubts: list[Doubt]
    """A person should check these parts of the output."""

    def notes(self) -> list[str]:
        """Return the lines that are shown on a terminal.

        :meta private:
        """
        return [
            f"check {clock_time(each.start)}-{clock_time(each.end)}: {each.reason}"
            + (each.mend and f"; try {each.mend}")
            for each in self.doubts
        ]


@dataclass(frozen=True, kw_only=True)
class CropJob(WholeJob[CropResult]):
    """Reframe a video or image around its subject, or write only the plan (.json, or an editor's project).

    Example: vidsal crop talk.mp4 -o short.mp4 --aspect 9:16
    """

    crop: Crop = group(Crop())
    strength: Strength | None = option(
        None, "Spend more bits on the subject, as 'vidsal encode' does (default: 1 for HLS and DASH, else 0)."
    )
    streaming: Streaming = group(Streaming())
    save_path: FileName | None = file_option(
        None, "Also write the crop path (.json), or an editor's project (.mlt, .kdenlive, .xml, .fcpxml)."
    )
    save_filter: FileName | None = file_option(None, "Write the crop path as a filter script for ffmpeg.")
    review: FileName | None = file_option(None, "Write a page on which to check and edit the crop path (.html).")
    path: FileName | None = file_option(None, "Render this crop path instead of analysing.")
    following: Following = group(Following())
    encoding: Encoding = group(Encoding())

    def __post_init__(self) -> None:
        super().__post_init__()
        planning = {name: value for name, value in flat_values(Framing()).items() if name != "size"}
        given = [name for name, usual in planning.items() if getattr(self.crop, name) != usual]
        given += [name for name in ("follow", "cut") if flat_values(self)[name]]
        if self.path and given:
            raise OptionError(f"a crop path already holds the framing: leave out {' and '.join(given)}")
        if not (self.path or self.crop.aspect or self.crop.size):
            raise OptionError("say what to crop to, as in --aspect 9:16")
        if self.crop.fit == "pad" and not self.crop.layout and (idle := _IDLE_IN_PADDING & set(given)):
            raise OptionError(f"--fit pad shows the whole picture, so {' and '.join(sorted(idle))} would do nothing")
        if len(self.crop.variants()) > 1 and not is_named(self.output):
            raise OptionError("several aspects or sizes need a file name for their outputs")
        if self.save_path and kind_of(self.save_path) not in PATH_KINDS:
            endings = ", ".join(f".{kind}" for kind in PATH_KINDS)
            raise OptionError(f"cannot save a crop path as {name_of(self.save_path)}: end it in {endings}")
        if self.review and kind_of(self.review) not in ("html", "htm"):
            raise OptionError(f"a review is a web page: end {name_of(self.review)} in .html")
        if any(kind in PROJECTS for _, kind in self._path_files()) and path_of(self.input) is None:
            raise OptionError(NEEDS_A_FILE)

    def targets(self) -> list[Destination]:
        names = filter(None, (self.output, self.save_path, self.save_filter, self.review))
        return [labelled(name, label) for name in names for label in self.crop.variants()]

    def files_read(self) -> list[Any]:
        return [*super().files_read(), self.path]

    def work(self, session: Session) -> CropResult:
        renders = kind_of(self.output, self.encoding.format) not in PATH_KINDS
        kinds = [kind for _, kind in self._path_files() if kind in PROJECTS]
        projects = Projects(self.input, self.opening, session, kinds) if kinds else None
        review = Review(self, self.crop, session, self.review) if self.review else None
        if self.path:
            paths = self._follow_saved(session, renders, projects, review)
        else:
            paths = self._plan(session, renders, review)
        for label, path in paths.items():
            if review:
                review.write(label, path)
            for name, kind in self._path_files():
                text = projects.text(path, kind) if projects and kind in kinds else path.to_json()
                session.staging.write(labelled(name, label), text.encode())
            if self.save_filter:
                session.staging.write(labelled(self.save_filter, label), ffmpeg_script(path, self.crop.pad).encode())
        doubts = {(each.start, each.end, each.reason): each for path in paths.values() for each in path.doubts}
        return CropResult(**vars(self.result(session)), doubts=[each for _, each in sorted(doubts.items())])

    def _path_files(self) -> list[tuple[Destination, str]]:
        named = [
            (self.output, kind_of(self.output, self.encoding.format)),
            *([(self.save_path, kind_of(self.save_path))] if self.save_path else []),
        ]
        return [(name, kind) for name, kind in named if kind in PATH_KINDS]

    def _plan(self, session: Session, renders: bool, review: Review | None) -> Paths:
        """Outputs of one shape share a plan."""
        for name, span in self.crop.spans():
            self.check_time(name, span, session)
        obeyed = set(map(self.crop.layout_option_at, self.crop.turning_times()))
        for text in (text for text in self.crop.layout if text not in obeyed):
            session.warnings.append(f"layout {text} did nothing, as another overrides it for all of its time")
        framings, variants = self.crop.plans()
        follow = self.following.follower(self, session, framings)
        chain = self.chain_for(session, chain_lookahead(self.lookahead))
        planners = [Planner(framing, planner_lookahead(self.lookahead, chain)) for framing in framings]
        sinks = [
            self._sink(session, label, partial(_planned, *variant)) for label, variant in variants.items() if renders
        ]
        sinks += [review.sink] if review else []
        emphasises = renders and self._strength(Output(self.output, self.encoding)) > 0
        # A correction can start a shot of the path on any frame, and that frame's map is then looked at.
        chain.maps_every_frame = bool(emphasises or self.following.follow or self.cut or self.crop.spans())
        analysing = session, chain_lookahead(self.lookahead), chain.maps_every_frame
        held_seconds = usual_lookahead(self.crop) if self.lookahead is None else self.lookahead
        is_too_large = not fits_in_memory(session.info, held_seconds)
        if not sinks:
            plan_all(planners, map(follow, self.observations(*analysing)))
        elif found := self.observations_apart(*analysing, must_be_apart=is_too_large):
            views = session.relay(planned(planners, map(follow, found)))
            session.render(None, sinks, lambda frames: paired(frames, views, emphasises))
        else:
            session.render(
                chain, sinks, lambda frames: Reframer(planners, session.info.seekable).run(map(follow, frames))
            )
        paths = {label: planners[plan].path().at_size(size) for label, (plan, size) in variants.items()}
        is_saved = review or any(kind == "json" for _, kind in self._path_files())
        fingerprint = session.fingerprint() if is_saved else ""
        for path in paths.values():
            path.fingerprint = fingerprint
            path.start = self.span.start
            path.end = None if self.end is None else self.span.end
        return paths

    def _follow_saved(self, session: Session, renders: bool, projects: Projects | None, review: Review | None) -> Paths:
        saved = CropPath.load(self.path or "")
        if saved.fingerprint and not session.is_of(saved.fingerprint):
            mend = f"to use it on {session.info.name}, delete its fingerprint"
            raise OptionError(f"{name_of(self.path or '')} was planned for another video, stream or rate; {mend}")
        if projects:  # A project holds just the part that the path is for.
            _check_suits(saved, max(projects.media.first_time, saved.start, self.span.start), projects.media.picture)
        paths = {label: saved.at_size(size) for label, (_, size) in self.crop.variants().items()}
        sinks = [self._sink(session, label, partial(_saved, path)) for label, path in paths.items() if renders]
        if review:
            self.render(session, [*sinks, review.sink], lambda frames: (_suited(saved, each) for each in frames))
        elif sinks and self._strength(Output(self.output, self.encoding)):
            self.render(session, sinks)
        elif sinks:
            session.render(None, sinks)
        return paths

    def _sink(self, session: Session, label: str, view_of: Callable[[Frame], View]) -> Sink:
        cropper = Cropper(self.crop, view_of)
        output = Output(labelled(self.output, label), self.encoding, square_pixels=not self.crop.preview)
        output = replace(output, strength=self._strength(output), importance=cropper.importance)
        return session.sink(cropper, self.streaming.applied_to(output))

    def _strength(self, output: Output) -> float:
        """Bits are scarce in a ladder, so there it is on unless the encoder is the user's choice."""
        return float(output.is_ladder and not self.encoding.codec) if self.strength is None else self.strength


def _planned(plan: int, size: Size | None, frame: Frame) -> View:
    return frame[VIEWS][plan].at_size(size)


def _saved(path: CropPath, frame: Frame) -> View:
    return path.view(_suited(path, frame).time)


def _suited(path: CropPath, frame: Frame) -> Frame:
    _check_suits(path, frame.time, frame.size)
    return frame


def _check_suits(path: CropPath, time: float, size: Size) -> None:
    start, end = path.shots[0].start, path.end or math.inf
    if not start - 0.05 <= time < end:
        mend = "give --start or --end"
        raise OptionError(f"the crop path runs {Span(start, end)}, but a frame is at {time:g} s: {mend}")
    if size != path.source.size:
        raise OptionError("the crop path is for a {}x{} picture, not {}x{}".format(*path.source.size, *size))
