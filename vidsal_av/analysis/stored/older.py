"""Gives the frames of analyses of versions 1 and 2 the regions that they would have today."""

from collections.abc import Mapping

import msgspec

from vidsal_av.core.frame import DETECTIONS, MARKS_IN_BARS, TEXT
from vidsal_av.core.region import Region
from vidsal_av.core.stored_values import decoded, encoded
from vidsal_av.vision.box import Box

_SETTING = "setting"
_BAR_MARKS = "bar_marks"
_USUAL_SUBTITLE = Box(0.1, 0.88, 0.9, 1)  # They say that the bars hold a mark, but not where.
_LOGO_WIDTH = 0.3  # Narrower text, farther from the middle than the next, was taken for a logo.
_LOGO_OFFSET = 0.22
_WHOLE_SCREEN_SCORE = 0.5  # Beside that of the part that changes.


class _Setting(msgspec.Struct):
    screen: Box | None = None
    change: Box | None = None
    panels: tuple[Box, ...] = ()
    play: Box | None = None


class Migration:
    """It sees each line's signals in turn, since a line holds only those that have changed."""

    def __init__(self) -> None:
        self._text: tuple[Box, ...] = ()
        self._setting = _Setting()

    def __call__(self, signals: Mapping[str, msgspec.Raw]) -> dict[str, msgspec.Raw]:
        if TEXT.name in signals:
            self._text = decoded(signals[TEXT.name], tuple[Box, ...] | None) or ()
        if _SETTING in signals:
            self._setting = decoded(signals[_SETTING], _Setting | None) or _Setting()
        added: dict[str, object] = {}
        if TEXT.name in signals or _SETTING in signals:
            added[DETECTIONS.name] = self._regions()
        if _BAR_MARKS in signals:
            added[MARKS_IN_BARS.name] = [_USUAL_SUBTITLE] if decoded(signals[_BAR_MARKS], bool | None) else []
        return {**signals, **{name: encoded(value) for name, value in added.items()}}

    def _regions(self) -> list[Region]:
        setting = self._setting
        if setting.screen:
            regions = [Region("screen", setting.screen), Region("content", setting.screen, _WHOLE_SCREEN_SCORE)]
            regions += [Region("inset", panel) for panel in setting.panels]
            return regions + ([Region("content", setting.change)] if setting.change else [])
        regions = [Region("logo" if setting.play or _is_logo(line) else "caption", line) for line in self._text]
        return regions + ([Region("object", setting.play)] if setting.play else [])


def _is_logo(line: Box) -> bool:
    return line.width < _LOGO_WIDTH and abs(line.centre[0] - 0.5) > _LOGO_OFFSET
