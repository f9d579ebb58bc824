"""The crop path: what the output shows at any time, and its JSON file."""

import copy
import json
import re
from bisect import bisect_right
from itertools import pairwise
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import FileName, Unit
from vidsal_av.core.text_file import check_version, folded, read_text
from vidsal_av.media.pixels.upright import LONGEST_SIDE, MOST_PIXELS
from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import Box

from .shapes import is_of_aspect
from .view import View, Window, centred_in

VERSION = 3
EASE_SECONDS = 0.3
SLACK_SECONDS = 5e-4  # A shot's start may be written to the nearest millisecond.
HALF_UP = 0.5003  # A hair over one half, so that a place exactly between two pixels rounds alike in ffmpeg.
_BRISK_PIXELS_A_SECOND = 60.3  # No planned pan has just this speed, so none flips between whole and quarter pixels.
_MOST_BYTES = 64 << 20
Side = Annotated[int, Meta(ge=1, le=2 * LONGEST_SIDE)]
Number = Annotated[float, Meta(ge=-1e9, le=1e9)]


class Keyframe(Struct, forbid_unknown_fields=True):
    """A keyframe puts a window's top left corner at one place at one time."""

    time: Number
    """The time is in seconds from the start of the file."""
    x: Number
    """The left edge is at this pixel of the source."""
    y: Number
    """The top edge is at this pixel of the source."""


class Pane(Struct, kw_only=True, forbid_unknown_fields=True):
    """A pane is a window of one size that moves over the source."""

    width: Side
    """The window is this many source pixels wide."""
    height: Side
    """The window is this many source pixels high."""
    into: Window | None = None
    """The window is scaled into this part of the output, or else into all of it."""
    keyframes: Annotated[list[Keyframe], Meta(min_length=1)]
    """The window moves through these keyframes."""

    def position(self, time: float, start: float) -> tuple[float, float]:
        """Follow straight lines between keyframes, with each corner after `start` rounded off over EASE_SECONDS.

        :meta private:
        """
        keys, reach = self.keyframes, EASE_SECONDS / 2
        first, here, last = (bisect_right(keys, time + gap, key=lambda key: key.time) for gap in (-reach, 0, reach))
        base = keys[max(here - 1, 0)]
        place = complex(base.x, base.y) + self._velocity(here) * (time - base.time)
        for index in range(first, last):
            if keys[index].time > start:  # A shot may open with the camera already moving.
                turn = self._velocity(index + 1) - self._velocity(index)
                place += turn * (reach - abs(time - keys[index].time)) ** 2 / (4 * reach)
        return place.real, place.imag

    def window(self, time: float, start: float, picture: Size) -> Window:
        """Round to whole pixels in a brisk move, which stay sharp, and to quarters in a slow one, which would step.

        :meta private:
        """
        moment = 0.01
        now, soon = (self.position(max(time, start) + ahead, start) for ahead in (0, moment))
        places = []
        for place, later, room in zip(now, soon, (picture[0] - self.width, picture[1] - self.height), strict=True):
            parts = 4 if abs(later - place) < _BRISK_PIXELS_A_SECOND * moment else 1
            places.append(min(max((place * parts + HALF_UP) // 1 / parts, 0), room))
        return Window(places[0], places[1], self.width, self.height)

    def _velocity(self, towards: int) -> complex:
        if not 0 < towards < len(self.keyframes):
            return 0
        before = self.keyframes[towards - 1]
        after = self.keyframes[towards]
        return complex(after.x - before.x, after.y - before.y) / (after.time - before.time)


class ShotPath(Pane, kw_only=True, forbid_unknown_fields=True):
    """A shot of a crop path is a pane, perhaps with further panes."""

    start: Number
    """It starts at this time, and lasts until the next one starts."""
    confidence: Unit = 1
    """Confidence runs from 0 to 1, and is low where the shot should be checked."""
    pad: bool = False
    """With this, a window of any shape is fitted into the middle of the output."""
    panes: list[Pane] = msgspec.field(default_factory=list)
    """These further panes are drawn over its own."""

    def placed_panes(self, output: Size) -> list[tuple[Pane, Window]]:
        """Return each pane with its part of an output of that size."""
        whole = Window(0, 0, *output)
        own = centred_in(output, self.width / self.height) if self.pad else whole
        return [(self, self.into or own), *((pane, pane.into or whole) for pane in self.panes)]


class Doubt(Struct, forbid_unknown_fields=True):
    """A doubt marks a part of a crop that a person should check."""

    start: Number
    """It starts at this time, in seconds."""
    end: Number
    """It ends at this time, in seconds."""
    reason: str
    """The reason says what is wrong."""
    mend: str = ""
    """This option of `crop` would fix it."""
    time: Number | None = None
    """It is at its worst at this time."""
    box: Box | None = None
    """The box surrounds what is cut or left out at that time, in fractions of the picture."""


class Dimensions(Struct, forbid_unknown_fields=True):
    """These are a picture's dimensions in pixels."""

    width: Side
    """It is this many pixels wide."""
    height: Side
    """It is this many pixels high."""

    @property
    def size(self) -> Size:
        """The size is the width and the height."""
        return self.width, self.height


class CropPath(Struct, kw_only=True, forbid_unknown_fields=True):
    """A crop path says where each window is at each time. docs/formats.md describes its JSON."""

    version: int = VERSION
    """This is the version of the file format."""
    fingerprint: str = ""
    """The fingerprint ties the path to its video. If it is empty, any video of the same size will do."""
    source: Dimensions
    """The source is displayed at this size."""
    output: Dimensions
    """The output has this size."""
    start: Number = 0
    """The plan starts at this time, in seconds."""
    end: Number | None = None
    """The plan stops at this time, or with None at the end of the video."""
    shots: list[ShotPath]
    """The shots are in order of their start."""
    doubts: list[Doubt] = msgspec.field(default_factory=list)
    """A person should check these parts of the output."""

    def shot_at(self, time: float) -> ShotPath:
        """Return the shot that shows at that time."""
        return self.shots[max(bisect_right(self.shots, time + SLACK_SECONDS, key=lambda shot: shot.start) - 1, 0)]

    def view(self, time: float) -> View:
        """Return all that the output shows at that time."""
        shot = self.shot_at(time)
        picture = self.source.size
        output = self.output.size
        panes = tuple((pane.window(time, shot.start, picture), into) for pane, into in shot.placed_panes(output))
        return View(picture, output, panes)

    def at_size(self, output: Size | None) -> CropPath:
        """Return the same path for a larger or smaller output."""
        if output is None or output == self.output.size:
            return self
        if not is_of_aspect(output, self.output.width / self.output.height):
            raise OptionError("size {}x{} is not of the crop path's shape, {}x{}".format(*output, *self.output.size))
        path = copy.deepcopy(self)
        path.output = Dimensions(*output)
        for shot in path.shots:
            for pane, (_, into) in zip([shot, *shot.panes], self.view(shot.start).at_size(output).panes, strict=True):
                pane.into = into if pane.into else None
        return path

    def window(self, time: float) -> Window:
        """Return the first pane's window at that time."""
        return self.view(time).panes[0][0]

    def to_json(self) -> str:
        """Return the path as the text of its file."""
        document = msgspec.to_builtins(self)
        document["shots"] = [_tidied(shot) for shot in document["shots"]]
        text = json.dumps(document, indent=2)
        return re.sub(r"\{[^{}]*\}", lambda flat: " ".join(flat[0].split()), text) + "\n"

    @classmethod
    def load(cls, name: FileName) -> CropPath:
        """Read a path's file, of any version."""
        try:
            document = folded(json.loads(read_text(name, _MOST_BYTES)))
            check_version(document, VERSION)
            path = msgspec.convert(document, cls, strict=False)
            path.check()
        except json.JSONDecodeError as error:
            raise OptionError(f"{name} is not JSON, which takes no comments or trailing commas: {error}") from None
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise OptionError(f"{name}: {error}".replace("`", "'").replace("$.", "")) from None
        path.version = VERSION
        return path

    def check(self) -> None:
        """Raise `OptionError` if the path cannot be rendered, as after a wrong edit."""
        if not self.shots:
            raise OptionError("it has no shots")
        if self.output.width * self.output.height > MOST_PIXELS:
            raise OptionError("its output is past the limit of 16K")
        if any(first.start >= second.start for first, second in pairwise(self.shots)):
            raise OptionError("its shots must be in order of their start")
        for number, shot in enumerate(self.shots):
            for place, (pane, into) in enumerate(shot.placed_panes(self.output.size), -1):
                self._check_pane(pane, into, f"shots[{number}]" + (f".panes[{place}]" if place >= 0 else ""))

    def _check_pane(self, pane: Pane, into: Window, name: str) -> None:
        if any(first.time >= second.time for first, second in pairwise(pane.keyframes)):
            raise OptionError(f"the keyframes of {name} must be in order of time")
        if not into.lies_in(self.output.size):
            raise OptionError(f"the 'into' of {name} is empty or lies outside the output")
        misfit = abs(pane.width * into.height - pane.height * into.width)
        if misfit > 2 * max(into.width + into.height, pane.width + pane.height):
            if pane.into:
                raise OptionError(f"{name} is not of the shape of its 'into': resize one of them")
            raise OptionError(f'{name} is not of the output\'s shape: resize it, or set "pad": true')
        for key in pane.keyframes:
            if not Window(key.x, key.y, pane.width, pane.height).lies_in(self.source.size):
                raise OptionError(
                    f"in {name} at {key.time:g} s, the {pane.width}x{pane.height} window at "
                    f"{key.x:g},{key.y:g} lies outside the {self.source.width}x{self.source.height} picture"
                )


def _tidied(shot: dict[str, Any]) -> dict[str, Any]:
    """In the order that people read it, and without what a plain shot has no use for."""
    order = "start", "confidence", "width", "height", "pad", "into", "keyframes", "panes"
    return {key: shot[key] for key in order if shot[key] not in (None, [])}
