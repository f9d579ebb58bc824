"""How a user overrules the analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import av

from vidsal_av.analysis.following import Follower
from vidsal_av.core.declarations import parameters_of
from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import Options, option
from vidsal_av.media.pixels.upright import upright
from vidsal_av.media.span import Span
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.trails import Moment, shots_of, trails_of
from vidsal_av.pipeline.wishes import Click, Number, parse_follow
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.rooms import check_room_for
from vidsal_av.reframe.samples import core_of

from .job import Analysing
from .whole import WholeJob


@dataclass(frozen=True, kw_only=True)
class Following(Options):
    follow: Sequence[str | int] = option(
        (), "Follow what is at the point X,Y@TIME, or subject N of 'vidsal subjects'. @FROM-TO limits the time.", "WHAT"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        self._wishes()

    def follower(self, job: WholeJob[Any], session: Session, framings: Sequence[Framing] = ()) -> Follower:
        """A click holds for its shot from the start, so the analysis is gone through once beforehand.

        With `framings` it serves their crops, which must have room for what is followed. Otherwise it serves masks.
        """
        if not self.follow:
            return Follower([], False)
        if not session.info.seekable:
            raise OptionError("follow reads the input twice, so it must be a file")
        wishes = self._wishes()
        for text, wish in zip(self.follow, wishes, strict=True):
            job.check_time(f"follow {text}", wish.when, session)

        def pictures(span: Span) -> Iterator[av.VideoFrame]:
            return (frame for frame, _ in upright(session.reader.frames(span), session.info.pixel_aspect))

        listing = _as_listed(job, wishes)
        has_numbers = any(isinstance(wish, Number) for wish in wishes)
        shots = shots_of(
            listing.numbered_observations(session) if has_numbers else listing.observations(session, None, False)
        )
        session.begin_again()
        follower = Follower(trails_of(wishes, shots, pictures), isolates=not framings)
        moments = [moment for shot in shots for moment in shot]
        for framing in framings:
            _check_fits(follower, moments, framing)
        obeyed = {trail.when for moment in moments for trail in follower.trails_at(moment.time)}
        for text, wish in zip(self.follow, wishes, strict=True):
            if wish.when not in obeyed:
                session.warnings.append(f"follow {text} did nothing, as another overrides it for all of its time")
        return follower

    def _wishes(self) -> list[Number | Click]:
        return [parse_follow(str(text)) for text in self.follow]


def _as_listed(job: WholeJob[Any], wishes: Sequence[Number | Click]) -> WholeJob[Any]:
    """The job, with the analysis by which `vidsal subjects` numbers."""
    usual = (Analysing.chain, parameters_of(type(job))["chain"].default)
    if job.analysing.chain in usual and not job.analysing.model:
        return replace(job, analysing=Analysing())
    if not job.analysis and any(isinstance(wish, Number) for wish in wishes):
        raise OptionError(
            "each chain and model numbers the subjects in its own way: "
            "store an analysis with 'vidsal analyze', and give it to both 'subjects' and this with --analysis"
        )
    return job


def _check_fits(follower: Follower, moments: Sequence[Moment], framing: Framing) -> None:
    for moment in moments:
        if cores := [core_of(each.target) for each in follower.sightings_at(moment.time)]:
            check_room_for(cores, moment.time, moment.size, moment.area, framing)
