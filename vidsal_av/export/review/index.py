"""A page that lists many clips by their doubts."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from string import Template
from urllib.parse import quote

from vidsal_av.reframe.path import Doubt

from .writing import source_of


@dataclass(frozen=True)
class IndexEntry:
    name: str
    pages: dict[str, str]
    """Each review page's place under the index's folder, by the label of its output."""
    doubts: Sequence[Doubt]
    error: str | None

    @property
    def doubtful_seconds(self) -> float:
        """Doubts may overlap, and no moment counts twice."""
        seconds, reached = 0.0, 0.0
        for doubt in sorted(self.doubts, key=lambda each: each.start):
            seconds += max(doubt.end - max(doubt.start, reached), 0)
            reached = max(reached, doubt.end)
        return seconds


def index_page(entries: Sequence[IndexEntry]) -> str:
    """Failures come first, and then the clips that are in doubt for longest."""
    ranked = sorted(entries, key=lambda each: (not each.error, -each.doubtful_seconds, each.name))
    longest = max((each.doubtful_seconds for each in entries), default=0) or 1
    to_check = sum(bool(each.doubts or each.error) for each in entries)
    return Template(source_of("index.html")).substitute(
        style=source_of("theme.css") + source_of("index.css"),
        summary=f"{to_check} of {len(entries)} to check",
        rows="\n".join(_row(each, longest) for each in ranked),
    )


def _row(entry: IndexEntry, longest: float) -> str:
    first_page = next(iter(entry.pages.values()), None)
    name = _link(entry.name, first_page) + "".join(_link(label, page) for label, page in entry.pages.items() if label)
    seconds = entry.doubtful_seconds
    length = f'<i class="bar" style="--share: {seconds / longest:.0%}"></i> {seconds:.1f} s' if seconds else ""
    by_reason: dict[str, list[Doubt]] = {}
    for doubt in entry.doubts:
        by_reason.setdefault(doubt.reason, []).append(doubt)
    reasons = "".join(
        _link(f"{reason} \N{MULTIPLICATION SIGN}{len(doubts)}", first_page, doubts[0].time or doubts[0].start)
        for reason, doubts in by_reason.items()
    )
    error = f'<p class="error">{escape(entry.error)}</p>' if entry.error else ""
    return f'<tr><th scope="row">{name}</th><td>{length}</td><td>{error + reasons or "None"}</td></tr>'


def _link(text: str, page: str | None, time: float | None = None) -> str:
    if page is None:
        return escape(text)
    address = quote(page, errors="surrogateescape") + ("" if time is None else f"#t={time:.3f}")
    return f'<a href="{address}">{escape(text)}</a>'
