"""The text that a shot's window must keep."""

from collections import defaultdict
from collections.abc import Sequence

from vidsal_av.vision.box import WHOLE, Box, around_all

from .samples import Sample

_LASTING_SECONDS = 0.75  # Text that shows for less is taken for a mistake.
_FIRST_MARGIN, _GROWTH_MARGIN = 0.03, 0.05  # Captions come in all lengths, and each widening is a jump.
_NEARLY_WHOLE = 0.85  # Past this width so little would be gained that no letter is risked for it.
_SLACK = 0.004


def titles_to_keep(kept: Box | None, ahead: Sequence[Sample], until: float) -> Box | None:
    """What was `kept` so far; or, if text would be cut before the time `until`, that grown for all text in sight."""
    soon = (box for sample in ahead if sample.time < until for box in (*sample.titles, *sample.kept))
    if not (outside := {box for box in soon if not _spans(kept, box)}):
        return kept
    lasting = _lasting_titles(ahead) | {box for sample in ahead for box in sample.kept}
    if not outside & lasting:
        return kept
    wanted = around_all([*lasting, *filter(None, [kept])]) or WHOLE
    wanted = wanted.grown(_GROWTH_MARGIN if kept else _FIRST_MARGIN, 0).clipped(WHOLE)
    return wanted.grown(1, 0).clipped(WHOLE) if wanted.width > _NEARLY_WHOLE else wanted


def _spans(outer: Box | None, inner: Box) -> bool:
    return outer is not None and outer.left <= inner.left + _SLACK and inner.right - _SLACK <= outer.right


def _lasting_titles(ahead: Sequence[Sample]) -> set[Box]:
    seconds_by_titles = defaultdict[tuple[Box, ...], float](float)
    for sample in ahead:
        seconds_by_titles[sample.titles] += sample.seconds
    needed = min(_LASTING_SECONDS, 0.9 * sum(seconds_by_titles.values()))

    def seconds_shown(box: Box) -> float:
        shown = seconds_by_titles.items()
        return sum(seconds for titles, seconds in shown if any(box.overlap(other) > 0.3 for other in titles))

    return {box for titles in seconds_by_titles for box in titles if seconds_shown(box) >= needed}
