"""The crop path: where the window is at any time, and its JSON file."""

import json
import re
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path
from typing import Annotated, TypeAlias

import msgspec
from msgspec import Meta, Struct

from ..errors import OptionError
from ..media.upright import LONGEST_SIDE, MOST_PIXELS
from ..options import FileName, Unit
from ..text_file import check_version, folded, read_text
from ..vision.arrays import Size
from ..vision.box import Box

VERSION = 1
EASE_SECONDS = 0.3
SLACK_SECONDS = 5e-4  # A shot's start may be written to the nearest millisecond.
_MOST_BYTES = 64 << 20
Side: TypeAlias = Annotated[int, Meta(ge=1, le=2 * LONGEST_SIDE)]
Number: TypeAlias = Annotated[float, Meta(ge=-1e9, le=1e9)]


class Window(Struct, frozen=True):
    """In pixels of the picture as it is shown."""

    x: float
    y: float
    width: int
    height: int

    def box(self, picture: Size) -> Box:
        width, height = picture
        return Box(self.x / width, self.y / height, (self.x + self.width) / width, (self.y + self.height) / height)


class Keyframe(Struct, forbid_unknown_fields=True):
    time: Number
    x: Number
    y: Number


class ShotPath(Struct, kw_only=True, forbid_unknown_fields=True):
    """A window of one size. If it is not of the output's shape, `pad` fills the rest."""

    start: Number
    confidence: Unit = 1
    width: Side
    height: Side
    pad: bool = False
    keyframes: Annotated[list[Keyframe], Meta(min_length=1)]

    def position(self, time: float) -> tuple[float, float]:
        """Straight lines between keyframes, with each corner rounded off over EASE_SECONDS."""
        keys, reach = self.keyframes, EASE_SECONDS / 2
        first, here, last = (bisect_right(keys, time + gap, key=lambda key: key.time) for gap in (-reach, 0, reach))
        base = keys[max(here - 1, 0)]
        place = complex(base.x, base.y) + self._velocity(here) * (time - base.time)
        for index in range(first, last):
            if keys[index].time > self.start:  # A shot may open with the camera already moving.
                turn = self._velocity(index + 1) - self._velocity(index)
                place += turn * (reach - abs(time - keys[index].time)) ** 2 / (4 * reach)
        return place.real, place.imag

    def _velocity(self, towards: int) -> complex:
        if not 0 < towards < len(self.keyframes):
            return 0
        before, after = self.keyframes[towards - 1], self.keyframes[towards]
        return complex(after.x - before.x, after.y - before.y) / (after.time - before.time)

    def window(self, time: float, picture: Size) -> Window:
        """Whole pixels in a brisk move, which stay sharp; quarters in a slow one, which would else move in steps."""
        now, soon = self.position(max(time, self.start)), self.position(max(time, self.start) + 0.01)
        places = []
        for place, later, room in zip(now, soon, (picture[0] - self.width, picture[1] - self.height), strict=True):
            parts = 4 if abs(later - place) < 0.603 else 1
            places.append(min(max((place * parts + 0.5003) // 1 / parts, 0), room))
        return Window(places[0], places[1], self.width, self.height)


class Dimensions(Struct, forbid_unknown_fields=True):
    width: Side
    height: Side

    @property
    def size(self) -> Size:
        return self.width, self.height


class CropPath(Struct, kw_only=True, forbid_unknown_fields=True):
    version: int = VERSION
    fingerprint: str = ""
    source: Dimensions
    output: Dimensions
    end: Number | None = None
    """Where planning was told to stop."""
    shots: list[ShotPath]

    def shot_at(self, time: float) -> ShotPath:
        return self.shots[max(bisect_right(self.shots, time + SLACK_SECONDS, key=lambda shot: shot.start) - 1, 0)]

    def window(self, time: float) -> Window:
        return self.shot_at(time).window(time, self.source.size)

    def to_json(self) -> str:
        """Indented, with each keyframe on a line of its own."""
        text = json.dumps(msgspec.to_builtins(self), indent=2)
        return re.sub(r"\{[^{}]*\}", lambda flat: " ".join(flat[0].split()), text) + "\n"

    @classmethod
    def load(cls, name: FileName) -> "CropPath":
        try:
            document = folded(json.loads(read_text(Path(name), _MOST_BYTES)))
            check_version(document, VERSION)
            path = msgspec.convert(document, cls, strict=False)
            path.check()
        except json.JSONDecodeError as error:
            raise OptionError(f"{name} is not JSON, which takes no comments or trailing commas: {error}") from None
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise OptionError(f"{name}: {error}".replace("`", "'").replace("$.", "")) from None
        return path

    def check(self) -> None:
        if not self.shots:
            raise OptionError("it has no shots")
        if self.output.width * self.output.height > MOST_PIXELS:
            raise OptionError("its output is past the limit of 16K")
        if any(first.start >= second.start for first, second in pairwise(self.shots)):
            raise OptionError("its shots must be in order of their start")
        for number, shot in enumerate(self.shots):
            if any(first.time >= second.time for first, second in pairwise(shot.keyframes)):
                raise OptionError(f"the keyframes of shots[{number}] must be in order of time")
            misfit = abs(shot.width * self.output.height - shot.height * self.output.width)
            if not shot.pad and misfit > 2 * (self.output.width + self.output.height):
                raise OptionError(f'shots[{number}] is not of the output\'s shape: resize it, or set "pad": true')
            for key in shot.keyframes:
                if not (
                    0 <= key.x <= self.source.width - shot.width and 0 <= key.y <= self.source.height - shot.height
                ):
                    raise OptionError(
                        f"in shots[{number}] at {key.time:g} s, the {shot.width}x{shot.height} window at "
                        f"{key.x:g},{key.y:g} lies outside the {self.source.width}x{self.source.height} picture"
                    )
