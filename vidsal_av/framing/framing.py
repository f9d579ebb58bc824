"""The options that shape a crop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from ..errors import OptionError
from ..options import Options, option
from ..render.palette import colour
from .shapes import parse_aspect, parse_size, parse_zone


@dataclass(frozen=True, kw_only=True)
class Framing(Options):
    aspect: Sequence[str] = option((), "The window's shape, such as 9:16. Repeat it for several outputs.", "W:H")
    size: str | None = option(None, "Scale the output to this size, which also gives the aspect.", "WxH")
    zoom: Annotated[float, Meta(ge=1, le=8)] = option(1.0, "How far the window may tighten on a small subject.")
    camera: Literal["auto", "still", "track"] = option(
        "auto", "auto moves only when it must, still never within a shot, track keeps the subject centred."
    )
    fit: Literal["crop", "pad", "auto"] = option("crop", "auto pads the shots whose subjects or titles cannot fit.")
    pad: str = option("blur", "What fills the padding: blur, or a colour such as black or #336699.", "KIND")
    keep: Sequence[str] = option((), "A zone that stays in the window, in pixels or percent.", "X,Y,W,H")
    ignore: Sequence[str] = option((), "A zone, such as a logo, that does not draw the window.", "X,Y,W,H")

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "aspect", tuple(part.strip() for text in self.aspect for part in text.split(",")))
        object.__setattr__(self, "pad", self.pad.strip().lower())
        if self.pad != "blur":
            colour(self.pad)
        for zone in (*self.keep, *self.ignore):
            parse_zone(zone, (10**6, 10**6))
        for aspect in map(parse_aspect, self.aspect):
            if self.size and abs(aspect / self.ratio - 1) > 0.02:  # type: ignore[operator]
                raise OptionError(f"size {self.size} is not of aspect {' and '.join(self.aspect)}: it would stretch")
        _ = self.ratio

    @property
    def ratio(self) -> float | None:
        """Width over height; None keeps the picture's own."""
        if self.size:
            width, height = parse_size(self.size)
            return width / height
        return parse_aspect(self.aspect[0]) if self.aspect else None
