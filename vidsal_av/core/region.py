"""A part of a picture that matters to how it is framed."""

from dataclasses import dataclass
from typing import Literal, get_args

from vidsal_av.vision.box import Box

from .errors import OptionError, suggestion

RegionKind = Literal["object", "caption", "logo", "screen", "content", "inset"]


@dataclass(frozen=True)
class Region:
    """A detector says with a region that something is there. Crops, posters and `encode` take it into account.

    An `object` is anything that viewers want to see. A `caption` must be read whole, while a `logo` need not show but
    should not be sliced. A `screen` is a slide or a computer's display, and `content` is a block of print on one. An
    `inset` is a camera's picture inside another picture.
    """

    kind: RegionKind
    """The kind says what it is."""
    box: Box
    """The box says where it is, in fractions of the whole picture."""
    score: float = 1
    """The score says how sure the detector is, or how much the thing matters, from 0 to 1."""
    id: int | None = None
    """This number stays the same from frame to frame, if the detector tracks what it finds."""

    def __post_init__(self) -> None:
        if self.kind not in (kinds := get_args(RegionKind)):
            raise OptionError(f"'{self.kind}' is not a kind of region: {suggestion(self.kind, kinds)}")
        if not (isinstance(self.box, Box) and self.box.area > 0 and all(-1 <= edge <= 2 for edge in self.box.edges)):
            raise OptionError(f"a region's box is a Box in shares of the picture, from 0 to 1, not {self.box}")
        if not 0 <= self.score <= 1:
            raise OptionError(f"a region's score runs from 0 to 1, and cannot be {self.score}")
