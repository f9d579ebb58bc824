"""A value that changes with time, in ffmpeg's expression language. Variable 1 holds the time."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from vidsal_av.reframe.path import EASE_SECONDS, SLACK_SECONDS, Pane

PIECES_A_CHUNK = 40
_OVERLAP_SECONDS = 2
_OVERLAP_PIECES = 4  # Frames may wait in the graph through a pause of any length.


class Piece(NamedTuple):
    """From this time on, the formula holds."""

    time: float
    formula: str

    @classmethod
    def at_cut(cls, time: float, formula: str) -> Piece:
        return cls(time - SLACK_SECONDS, formula)


def position_pieces(pane: Pane, start: float, axis: int) -> list[Piece]:
    """Between the ends of its rounded corners, the path is a parabola, which three points fix."""
    corners = {round(key.time + side * EASE_SECONDS / 2, 6) for key in pane.keyframes for side in (-1, 1)}
    times = [start, *sorted(time for time in corners if time > start)]
    pieces: list[Any] = []
    for begin, end in pairwise([*times, times[-1] + 1]):
        span = end - begin
        first, middle, last = (pane.position(begin + span * part, start)[axis] for part in (0, 0.5, 1))
        curve = 2 * (first - 2 * middle + last) / span**2
        slope = (4 * middle - 3 * first - last) / span
        formula = f"{first:.5f}"
        if max(abs(middle - first), abs(last - first)) > 1e-6:
            formula += f"+(ld(1)-{begin:.6f})*({slope:.7f}+{curve:.7f}*(ld(1)-{begin:.6f}))"
        pieces.append(Piece(begin, formula) if pieces else Piece.at_cut(begin, formula))
    return pieces


def expression(pieces: Sequence[Piece]) -> str:
    return _search(_distinct(pieces))


def chunks(pieces: Sequence[Piece]) -> list[tuple[float, list[Piece]]]:
    """Short runs of pieces, each with when to start using it. They overlap, so that the moment need not be exact."""
    pieces = _distinct(pieces)
    times = [piece.time for piece in pieces]

    def covering(start: float, end: float) -> Sequence[Piece]:
        first = max(bisect_right(times, start - _OVERLAP_SECONDS) - _OVERLAP_PIECES, 0)
        return pieces[first : bisect_right(times, end + _OVERLAP_SECONDS)]

    bounds = [*times[::PIECES_A_CHUNK], times[-1]]
    return [(start, list(covering(start, end))) for start, end in pairwise(bounds)]


def _distinct(pieces: Sequence[Piece]) -> list[Piece]:
    """Without those that a later shot overtakes, or that only repeat the one before."""
    next_times = list(accumulate((piece.time for piece in reversed(pieces)), min, initial=math.inf))[-2::-1]
    pieces = [piece for piece, until in zip(pieces, next_times, strict=True) if piece.time < until]
    return [pieces[0], *(piece for before, piece in pairwise(pieces) if piece.formula != before.formula)]


def _search(pieces: Sequence[Piece]) -> str:
    """A balanced tree, so that ffmpeg parses and evaluates hours of path quickly."""
    if len(pieces) == 1:
        return pieces[0].formula
    half = len(pieces) // 2
    return f"if(lt(ld(1),{pieces[half].time:.6f}),{_search(pieces[:half])},{_search(pieces[half:])})"
