"""The shapes that a shot can take in the output: one window, a padded one, a split, or a screen above its presenter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vidsal_av.vision.arrays import Size
from vidsal_av.vision.box import WHOLE, Box

from .choice import extent
from .room import Range, Room
from .samples import Person, Sample
from .shapes import even, largest_window
from .view import Window, centred_in

# What the buttons, captions and title bars of short-video apps leave free of a tall frame; and of any other.
_TALL_SAFE_AREA, _SAFE_AREA = Box(0.05, 0.12, 0.86, 0.79), Box(0.05, 0.05, 0.95, 0.9)
_ZOOM_MARGIN, _FACES_TO_A_WINDOW = 1.5, 4.5
_FACES_TO_A_PANE, _LEAST_FACES_TO_A_PANE = 3.3, 2.2  # Its height.
_SMALLEST_PANE = 0.38  # Of the picture's height.
_LEAST_FOR_PRESENTER, _MOST_FOR_PRESENTER = 0.28, 0.45  # Of the output's height.


@dataclass(frozen=True)
class PanePlan:
    size: Size
    limits: tuple[Range, ...]
    into: Window | None = None
    safe: Box = WHOLE
    """The part of the window in which faces and text are to lie."""


@dataclass(frozen=True)
class Layout:
    panes: tuple[PanePlan, ...]
    pad: bool = False


class Layouts:
    def __init__(self, room: Room, output: Size, safe_area: bool) -> None:
        self._room, self._output = room, output
        self.safe = WHOLE if not safe_area else _TALL_SAFE_AREA if output[1] > 1.2 * output[0] else _SAFE_AREA

    def window(self, zoom: float, samples: Sequence[Sample], cast: Sequence[Person], kept: Box | None) -> Layout:
        """The widest, or tighter by up to `zoom`."""
        room, size = self._room, self._room.widest
        if zoom > 1 and (needed := self._needed_share(samples, cast)):
            scale = max(needed, 1.02 * room.share_of(room.kept), 1.02 * room.share_of(kept), 1 / zoom)
            size = largest_window((size[0] * scale, size[1] * scale), room.ratio) if scale < 1 else size
        return Layout((PanePlan(size, room.limits(size, kept), safe=self.safe),))

    def padded(self, shown: Box, kept: Box | None, with_bars: bool) -> Layout:
        """As much of the picture as holds `shown`, and no more."""
        room = self._room
        width, height = np.clip(
            np.multiply((shown.width, shown.height), room.picture), room.widest, room.whole
        ).tolist()
        size = even(width, room.whole[0]), even(room.picture[1] if with_bars else height, room.picture[1])
        if self.safe == WHOLE:
            return Layout((PanePlan(size, room.limits(size, kept)),), pad=True)
        x, y, *free = self.safe.pixels(self._output)
        inner = centred_in((free[0], free[1]), size[0] / size[1])
        into = Window((x + inner.x) // 2 * 2, (y + inner.y) // 2 * 2, *inner.size)
        return Layout((PanePlan(size, room.limits(size, kept), into),))

    def split(self, pair: Sequence[Person]) -> Layout:
        """Stacked, or side by side in a wide frame, with faces of like size and each clear of the other's pane."""
        (width, height), picture = self._output, self._room.picture
        top, bottom = (
            (2 * round(edge * height / 2) for edge in self.safe.span(1)) if self.safe != WHOLE else (0, height)
        )
        if width > height:
            half = width // 4 * 2
            intos = Window(0, top, half, bottom - top), Window(half, top, width - half, bottom - top)
        else:
            half = (bottom - top) // 4 * 2
            intos = Window(0, top, width, half), Window(0, top + half, width, bottom - top - half)
        faces = [person.face.height * picture[1] for person in pair]
        ratio = intos[0].width / intos[0].height
        apart = abs(pair[0].face.centre[0] - pair[1].face.centre[0]) * picture[0]
        tallest = largest_window(self._room.whole, ratio)[1]
        clear_of_the_other = 1.5 * apart / ratio / max(faces)
        least = max(_LEAST_FACES_TO_A_PANE, _SMALLEST_PANE * tallest / min(faces))
        in_faces = max(min(_FACES_TO_A_PANE, clear_of_the_other), least)
        in_faces = min(in_faces, tallest / max(faces))
        return Layout(tuple(self._pane(in_faces * face, into) for face, into in zip(faces, intos, strict=True)))

    def screen_above(self, screen: Box, presenter: Person, panel: Box) -> Layout | None:
        """The presenter's pane stays inside `panel`. None where the output is too wide to hold both."""
        room, (width, height) = self._room, self._output
        left, top, free_width, free_height = (value // 2 * 2 for value in self.safe.pixels(self._output))
        size = even(screen.width * room.picture[0], room.whole[0]), even(screen.height * room.picture[1], room.whole[1])
        screen_height = even(free_width * size[1] / size[0], 2 * height)
        lower_height = min(height - top - screen_height, even(_MOST_FOR_PRESENTER * height, height))
        if lower_height < _LEAST_FOR_PRESENTER * height:
            return None
        top = max(top, (min(height, top + free_height) - screen_height - lower_height) // 4 * 2)
        upper = PanePlan(size, room.limits(size, screen), Window(left, top, free_width, screen_height))
        lower = Window(0, top + screen_height, width, lower_height)
        return Layout((upper, self._presenter_pane(presenter, panel, lower)))

    def _presenter_pane(self, presenter: Person, panel: Box, free: Window) -> PanePlan:
        """It fills the `free` part of the output, unless the panel is so narrow that the head would then be cut."""
        x, y, width, height = panel.clipped(WHOLE).pixels(self._room.picture)
        width, height = min(width, self._room.whole[0]), min(height, self._room.whole[1])
        face = presenter.face.height * self._room.picture[1]
        ratio = min(free.width / free.height, width / min(_LEAST_FACES_TO_A_PANE * face, height))
        inner = centred_in(free.size, ratio) if ratio < free.width / free.height else Window(0, 0, *free.size)
        into = Window(free.x + inner.x, free.y + inner.y, *inner.size)
        pane = self._pane(min(_FACES_TO_A_PANE * face, height - 2, (width - 2) / ratio), into)
        inside = (x, x + width - pane.size[0]), (y, y + height - pane.size[1])
        limits = (
            tuple(np.clip((low, max(low, high)), *outer).tolist())
            for (low, high), outer in zip(inside, pane.limits, strict=True)
        )
        return pane if panel == WHOLE else replace(pane, limits=tuple(limits))

    def _pane(self, height: float, into: Window) -> PanePlan:
        ratio, whole = into.width / into.height, self._room.whole
        size = largest_window((whole[0], min(max(height, 8), whole[1])), ratio)
        safe = self.safe.relative_to(into.box(self._output)).clipped(WHOLE)
        return PanePlan(size, self._room.limits(size), into, safe)

    def _needed_share(self, samples: Sequence[Sample], cast: Sequence[Person]) -> float:
        """Of the widest window, for the subject and a margin. 0 with no subject."""
        across, down = self._room.widest_share
        if cast:
            width = max(each.head.right for each in cast) - min(each.head.left for each in cast)
            return max(
                _ZOOM_MARGIN * width / across, _FACES_TO_A_WINDOW * max(each.face.height for each in cast) / down
            )
        spans = [
            [np.ptp(extent(profile)) / len(profile) for profile in each.profiles] for each in samples if each.sureness
        ]
        return _ZOOM_MARGIN * float((np.quantile(spans, 0.9, axis=0) / (across, down)).max()) if spans else 0
