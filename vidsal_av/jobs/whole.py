"""Jobs that analyse every frame, and the route by which they get that analysis."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from vidsal_av.analysis.stored.reading import StoredAnalysis
from vidsal_av.core.frame import Frame, Observation
from vidsal_av.core.options import group
from vidsal_av.media.pixels.upright import shown_size, upright
from vidsal_av.media.span import Span
from vidsal_av.pipeline.pairing import paired
from vidsal_av.pipeline.pieces.division import Piece, pieces_of
from vidsal_av.pipeline.pieces.routes import Pieces, Workers
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Sink

from .job import Job

# Pieces cost a second decode. They pay once there are more cores than decoding and encoding alone keep busy.
_CORES_A_MEGAPIXEL = 3


@dataclass(frozen=True, kw_only=True)
class WholeJob[Report: Result](Job[Report]):
    """What shows subjects' numbers always takes a long video in pieces, so that the numbers agree on any machine."""

    spread: Workers = group(Workers())

    def observations(
        self, session: Session, lookahead: float | None, maps_every_frame: bool = True, span: Span | None = None
    ) -> Iterator[Observation]:
        """For work that needs no pixels. With a stored analysis, the source is not decoded."""
        if stored := self._stored(session):
            return session.noted(self._read_from(stored, session))
        pieces = self._pieces(session, span or self.span)
        if len(pieces) > 1 or self.spread.scheduler:
            found = self._analysed(session, pieces, span or self.span, lookahead, maps_every_frame, frees_reader=False)
            return session.noted(found, from_earlier=bool(span))
        chain = self._chain_with(None, session, lookahead)
        chain.maps_every_frame = maps_every_frame
        return session.frames(chain, span)

    def numbered_observations(self, session: Session) -> Iterator[Observation]:
        """Those of the job's span, with subjects numbered as in an analysis from the very start."""
        is_whole = self.analysis or not self.span.start or not session.info.seekable
        return self.observations(session, None, False, None if is_whole else Span(0, self.span.end))

    def render(
        self, session: Session, sinks: Sequence[Sink], between: Callable[[Iterator[Frame]], Iterable[Frame]] = iter
    ) -> None:
        """Analyses in the same pass as it renders, or in pieces if that is quicker."""
        if not self.analysis and (found := self.observations_apart(session, self.lookahead, True)):
            session.render(None, sinks, lambda frames: between(session.relay(paired(frames, found, True))))
        else:
            session.render(self.chain_for(session, self.lookahead), sinks, between)

    def observations_apart(
        self,
        session: Session,
        lookahead: float | None,
        maps_every_frame: bool,
        shows_numbers: bool = False,
        must_be_apart: bool = False,
    ) -> Iterator[Observation] | None:
        """Gives an analysis that leaves the source free to be rendered, or None where one pass is better."""
        if stored := self._stored(session):
            return self._read_from(stored, session)
        must_be_apart = bool(self.spread.scheduler) or (must_be_apart and session.info.seekable)
        if not (must_be_apart or shows_numbers or self._has_spare_cores(session)):
            return None
        pieces = self._pieces(session, self.span)
        if len(pieces) == 1 and not must_be_apart:
            return None
        return self._analysed(session, pieces, self.span, lookahead, maps_every_frame, frees_reader=True)

    def _has_spare_cores(self, session: Session) -> bool:
        """A bound on the look-ahead asks for a prompt start, which pieces cannot give."""
        codec = session.info.video.codec_context if session.info.video else None
        needed = 1 + _CORES_A_MEGAPIXEL * (codec.width * codec.height / 1e6 if codec else 0)
        return self.lookahead is None and self.spread.count_for(self.input) > needed

    def _pieces(self, session: Session, span: Span) -> list[Piece]:
        """A filter from another package may count frames or keep records, so it gets the video whole."""
        pieces = session.awaited(partial(pieces_of, session.reader, span))
        filters = self.analysing.new_chain().filters if len(pieces) > 1 else ()
        is_ours = all(type(step).__module__.startswith("vidsal_av.") for step in filters)
        return pieces if is_ours else [Piece(span.start)]

    def _analysed(
        self,
        session: Session,
        pieces: list[Piece],
        span: Span,
        lookahead: float | None,
        maps_every_frame: bool,
        frees_reader: bool,
    ) -> Iterator[Observation]:
        new_chain = partial(self.analysing.portable().new_chain, lookahead)
        route = Pieces(session, self.input, self.opening, self.spread, pieces)
        return self._cuts().added_to(route.observations(new_chain, span, maps_every_frame, frees_reader))

    def _read_from(self, stored: StoredAnalysis, session: Session) -> Iterator[Observation]:
        stored.check_spans(self.span, session.info.duration)
        size = stored.facts.size or shown_size(*next(upright(session.reader.frames(), session.info.pixel_aspect)))
        return self._cuts().added_to(stored.observations(size, self.span))
