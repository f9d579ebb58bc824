"""The options that shape a crop."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Literal, Self

from msgspec import Meta

from vidsal_av.core.errors import OptionError, suggestion
from vidsal_av.core.options import Options, option
from vidsal_av.media.span import ALL_OF_IT, Span, parse_span
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box, around_all

from .shapes import is_of_aspect, largest_window, parse_aspect, parse_size, parse_zone

_LAYOUTS = ("window", "pad", "split", "strip", "auto")
_ANY_PICTURE = (10**6, 10**6)


@dataclass(frozen=True, kw_only=True)
class Framing(Options):
    aspect: Sequence[str] = option((), "The output's aspect ratio, such as 9:16; repeat for several outputs.", "W:H")
    size: Sequence[str] = option((), "The output's size, such as 1080x1920; repeat for several outputs.", "WxH")
    zoom: Annotated[float, Meta(ge=1, le=8)] = option(1.0, "Allow zooming in on a small subject, by up to this factor.")
    camera: Literal["auto", "still", "track"] = option(
        "auto", "auto pans only when it must; still never moves within a shot; track keeps the subject centred."
    )
    fit: Literal["crop", "pad", "split", "auto"] = option(
        "auto", "auto picks the best layout; crop shows one window; pad shows the whole frame; split shows two people."
    )
    layout: Sequence[str] = option(
        (), "Force a layout for a time range: window, pad, split, strip or auto; repeat for more.", "KIND[@FROM-TO]"
    )
    min_hold: Annotated[float, Meta(ge=0, le=600)] = option(1.5, "Leave at least this many seconds between cuts.")
    safe_area: bool = option(False, "Keep faces and text clear of short-video apps' buttons and captions.")
    keep: Sequence[str] = option((), "Keep this rectangle in view, in pixels or percent.", "X,Y,W,H[@FROM-TO]")
    ignore: Sequence[str] = option((), "Do not let this rectangle attract the window.", "X,Y,W,H[@FROM-TO]")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "aspect", tuple(part.strip() for text in self.aspect for part in text.split(",")))
        for zone in (*self.keep, *self.ignore):
            _zone(zone, _ANY_PICTURE)
        for layout in self.layout:
            _layout(layout)
        ratios = [parse_aspect(aspect) for aspect in self.aspect]
        for size in self.size:
            if ratios and not any(is_of_aspect(parse_size(size), ratio) for ratio in ratios):
                raise OptionError(f"size {size} is not of aspect {' or '.join(self.aspect)}: it would stretch")
        _ = self.variants()

    def kept_at(self, time: float, picture: Size) -> list[Box]:
        return [box for box, span in (_zone(text, picture) for text in self.keep) if time in span]

    def ignored_at(self, time: float, picture: Size) -> list[Box]:
        return [box for box, span in (_zone(text, picture) for text in self.ignore) if time in span]

    def layout_at(self, time: float) -> str:
        """The kind of layout that was asked for at that time, or else the `fit`."""
        return _layout(text)[0] if (text := self.layout_option_at(time)) else self.fit

    def layout_option_at(self, time: float) -> str | None:
        """A `layout` with a time overrides one without, and a later one an earlier."""
        ranked = sorted(self.layout, key=lambda text: _layout(text)[1] != ALL_OF_IT)
        return next((text for text in reversed(ranked) if time in _layout(text)[1]), None)

    def asks_for_panes_at(self, time: float) -> bool:
        return self.layout_option_at(time) is not None and self.layout_at(time) in ("split", "strip")

    def turning_times(self) -> list[float]:
        """The start, and each time at which a zone or a layout begins or ends."""
        return sorted({0.0, *(edge for _, span in self.spans() for edge in (span.start, span.end))})

    def spans(self) -> list[tuple[str, Span]]:
        """Each option that names a time, as it was written, with that time."""
        zones = [
            (f"{name} {text}", _zone(text, _ANY_PICTURE)[1])
            for name in ("keep", "ignore")
            for text in getattr(self, name)
        ]
        return zones + [(f"layout {text}", _layout(text)[1]) for text in self.layout]

    def check_zones(self, picture: Size) -> None:
        """Refuses zones that will not fit when their time comes, so that no work is lost by then."""
        self.ignored_at(0, picture)
        window = largest_window(picture, self.ratio or picture[0] / picture[1])
        for time in self.turning_times():
            zones = around_all(self.kept_at(time, picture))
            if zones and self.layout_at(time) not in ("auto", "pad") and not self.asks_for_panes_at(time):
                width, height = zones.pixels(picture)[2:]
                if width > window[0] or height > window[1]:
                    size = "{}x{}".format(*window)
                    raise OptionError(f"the zones to keep at {time:g} s do not fit a {size} window: use --fit auto")

    def variants(self) -> dict[str, tuple[str | None, Size | None]]:
        """The aspect or size of each output, by the label that its name gets: none if it is the only one."""
        sizes = [parse_size(size) for size in self.size]
        unsized = [text for text in self.aspect if not any(is_of_aspect(size, parse_aspect(text)) for size in sizes)]
        variants: dict[str, tuple[str | None, Size | None]] = {"{}x{}".format(*size): (None, size) for size in sizes}
        variants |= {re.sub(r"[^0-9.]+", "x", aspect): (aspect, None) for aspect in unsized}
        return variants if len(variants) > 1 else {"": next(iter(variants.values()), (None, None))}

    def plans(self) -> tuple[list[Self], dict[str, tuple[int, Size | None]]]:
        """A framing for each shape; and for each output's label, the number of its framing and its size."""
        framings: list[Self] = []
        outputs = {}
        for label, (aspect, size) in self.variants().items():
            alike = [number for number, each in enumerate(framings) if size and is_of_aspect(size, each.ratio or 0)]
            if not alike:
                framings.append(
                    replace(self, aspect=(aspect,) if aspect else (), size=("{}x{}".format(*size),) if size else ())
                )
            outputs[label] = alike[0] if alike else len(framings) - 1, size
        return framings, outputs

    @property
    def output_size(self) -> Size | None:
        return parse_size(self.size[0]) if self.size else None

    @property
    def ratio(self) -> float | None:
        """Width over height; None keeps the picture's own."""
        if size := self.output_size:
            return size[0] / size[1]
        return parse_aspect(self.aspect[0]) if self.aspect else None


@lru_cache(maxsize=256)
def _zone(text: str, picture: Size) -> tuple[Box, Span]:
    place, _, times = text.partition("@")
    return parse_zone(place, picture), parse_span("a zone's time", times) if times else ALL_OF_IT


@lru_cache(maxsize=256)
def _layout(text: str) -> tuple[str, Span]:
    kind, _, times = (part.strip() for part in text.lower().partition("@"))
    kind = "window" if kind == "crop" else kind
    if kind not in _LAYOUTS:
        raise OptionError(f"layout cannot be '{kind}': {suggestion(kind, _LAYOUTS)}")
    return kind, parse_span("a layout's time", times) if times else ALL_OF_IT
