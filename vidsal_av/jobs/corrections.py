"""How a user overrules the analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import av

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.following import Follower
from vidsal_av.core.declarations import parameters_of
from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import Options, option
from vidsal_av.media.pixels.upright import upright
from vidsal_av.media.span import Span
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.trails import parse_follow, shots_of, trails_of

from .job import Analysing, Job


@dataclass(frozen=True, kw_only=True)
class Following(Options):
    follow: Sequence[str | int] = option(
        (), "Follow what is at X,Y@TIME through its shot, or the subject N or N@FROM-TO; repeat it.", "WHAT"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for text in self.follow:
            parse_follow(str(text))

    def follower(self, job: Job[Any], session: Session, outlines: bool) -> Follower:
        """A click holds for its shot from the start, so the analysis is gone through once beforehand."""
        if not self.follow:
            return Follower([], outlines)
        if not session.info.seekable:
            raise OptionError("follow reads the input twice, so it must be a file")
        chain = job.analysing.chain
        if not isinstance(chain, Chain) and chain == parameters_of(type(job))["chain"].default:
            job = replace(
                job, analysing=replace(job.analysing, chain=Analysing.chain)
            )  # As `vidsal subjects` numbers them.

        def pictures(span: Span) -> Iterator[av.VideoFrame]:
            return (frame for frame, _ in upright(session.reader.frames(span), session.info.pixel_aspect))

        shots = list(shots_of(job.observations(session, job.lookahead)))
        session.shots.clear()  # The job proper counts them again.
        return Follower(trails_of([parse_follow(str(text)) for text in self.follow], shots, pictures), outlines)
