"""What `--follow` asks for, as it is written."""

import re
from dataclasses import dataclass

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import parse_time
from vidsal_av.media.span import ALL_OF_IT, Span, instant, parse_span
from vidsal_av.reframe.shapes import parse_point


@dataclass(frozen=True)
class Number:
    id: int
    span: Span

    @property
    def when(self) -> Span:
        return self.span


@dataclass(frozen=True)
class Click:
    place: str
    time: float
    """When the thing is at that place."""
    span: Span | None = None
    """None means the shot that holds that time."""

    @property
    def when(self) -> Span:
        """The time as it was given."""
        return self.span or instant(self.time)


def parse_follow(text: str) -> Number | Click:
    what, at, when = (part.strip() for part in text.partition("@"))
    if re.fullmatch(r"#?\d{1,9}", what):
        return Number(int(what.lstrip("#")), parse_span("follow's time", when) if at else ALL_OF_IT)
    if not at or what.count(",") != 1:
        forms = "X,Y@TIME or X,Y@FROM-TO, or a subject's number N or N@FROM-TO"
        raise OptionError(f"follow cannot be '{text}': write {forms}")
    parse_point(what, (10**6, 10**6))
    if re.search("[-\N{EN DASH}]", when):
        span = parse_span("follow's time", when)
        return Click(what, span.start, span)
    return Click(what, parse_time("follow's time", when))
