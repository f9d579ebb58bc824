"""The options that shape a crop."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Literal, Self

from msgspec import Meta

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import Options, option
from vidsal_av.media.span import ALL_OF_IT, Span, parse_span
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box

from .shapes import is_of_aspect, parse_aspect, parse_size, parse_zone


@dataclass(frozen=True, kw_only=True)
class Framing(Options):
    aspect: Sequence[str] = option((), "The window's shape, such as 9:16. Repeat it for several outputs.", "W:H")
    size: Sequence[str] = option((), "Scale the output to this size, which also gives the aspect; repeat it.", "WxH")
    zoom: Annotated[float, Meta(ge=1, le=8)] = option(1.0, "How far the window may tighten on a small subject.")
    camera: Literal["auto", "still", "track"] = option(
        "auto", "auto moves only when it must, still never within a shot, track keeps the subject centred."
    )
    fit: Literal["crop", "pad", "split", "auto"] = option(
        "crop", "crop shows one window, pad the whole picture, split two people; auto chooses for each shot."
    )
    min_hold: Annotated[float, Meta(ge=0, le=600)] = option(1.5, "Stay at least this many seconds on a speaker.")
    safe_area: bool = option(False, "Keep faces and text clear of what short-video apps cover.")
    keep: Sequence[str] = option((), "A zone that stays in the window, in pixels or percent.", "X,Y,W,H[@FROM-TO]")
    ignore: Sequence[str] = option((), "A zone, such as a logo, that does not draw the window.", "X,Y,W,H[@FROM-TO]")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "aspect", tuple(part.strip() for text in self.aspect for part in text.split(",")))
        for zone in (*self.keep, *self.ignore):
            _zone(zone, (10**6, 10**6))
        ratios = [parse_aspect(aspect) for aspect in self.aspect]
        for size in self.size:
            if ratios and not any(is_of_aspect(parse_size(size), ratio) for ratio in ratios):
                raise OptionError(f"size {size} is not of aspect {' or '.join(self.aspect)}: it would stretch")
        _ = self.variants()

    def always_kept(self, picture: Size) -> list[Box]:
        return [box for box, span in (_zone(text, picture) for text in self.keep) if span == ALL_OF_IT]

    def zones_at(self, time: float, picture: Size) -> tuple[list[Box], list[Box]]:
        """Those to keep for a while that includes this time, and those to ignore then."""
        kept, ignored = ([_zone(text, picture) for text in texts] for texts in (self.keep, self.ignore))
        kept = [(box, span) for box, span in kept if span != ALL_OF_IT]
        return [box for box, span in kept if time in span], [box for box, span in ignored if time in span]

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
