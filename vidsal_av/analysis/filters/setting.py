"""Knows slides, screens and sport."""

from dataclasses import dataclass
from math import exp, inf

import cv2

from vidsal_av.analysis.intake import GRAY, THUMBNAIL
from vidsal_av.analysis.step import Step
from vidsal_av.core import setting
from vidsal_av.core.frame import SALIENCY, SETTING, Frame
from vidsal_av.vision.arrays import Array, quantile
from vidsal_av.vision.box import Box
from vidsal_av.vision.play import activity_in, around_players, gathering, looks_like_sport, play_in
from vidsal_av.vision.screens import local_change, panel_around, screen_in

from .camera import SPEED
from .faces import FACES
from .flow import FLOW

_EVERY_SECONDS = 0.19
_MOST_PANELS, _LARGEST_PANEL = 3, 0.5  # The latter is of the picture.
_LARGEST_FACE = 0.07  # Of the height, in a wide shot.
_AIMED_SPEED, _AIMED_SECONDS = 0.02, 3  # A camera that has panned so fast, in widths a second, so lately, is aimed.
_SPORT_SECONDS, _PLAY_SECONDS = 2, 0.3  # Over which one frame's evidence fades: of sport, and of where the play is.
_SPORT_SHARE, _STAYING_SHARE = 0.3, 0.1  # Of the looks, to begin and to go on: players often stand still.


@dataclass
class Setting(Step):
    """Finds a slide or screen and where it changes, or the play in a wide shot of sport."""

    needs = (SALIENCY, SPEED, FLOW)
    adds = (SETTING,)

    def forget(self) -> None:
        self._gray: Array | None = None
        self._due, self._found = -inf, setting.Setting()
        self._players: Array | None = None
        self._time, self._panned, self._sport, self._evidence = -inf, -inf, 0.0, 0.0

    def apply(self, frame: Frame) -> Frame:
        if frame.time >= self._due:
            self._due, self._found = frame.time + _EVERY_SECONDS, self._setting(frame)
        return frame.with_signal(SETTING, self._found)

    def _setting(self, frame: Frame) -> setting.Setting:
        gray = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
        faces = [each.face.box.relative_to(frame.area) for each in frame.get(FACES, ())]
        busts = [face.grown(1.2 * face.width, 1.5 * face.height).shifted(0, face.height) for face in faces]
        before, self._gray = self._gray, gray

        def whole(box: Box | None) -> Box | None:
            return box and box.within(frame.area).rounded()

        if not (screen := screen_in(gray, busts)):
            if (players := self._gathering(frame, faces)) is None:
                return setting.Setting()
            play = play_in(players, self._is_aimed(frame))
            return setting.Setting(play=whole(play), players=whole(around_players(players)))
        panels = [panel_around(gray, face) for face in faces[:_MOST_PANELS]]
        panels = [panel for panel in panels if panel.area < _LARGEST_PANEL]
        screen = screen_in(gray, [*busts, *panels]) or screen if panels else screen
        change = None if before is None else local_change(gray, before, [*busts, *panels])
        return setting.Setting(whole(screen), whole(change), tuple(filter(None, map(whole, panels))))

    def _gathering(self, frame: Frame, faces: list[Box]) -> Array | None:
        """Where the players have lately been. None, unless this is a wide shot of sport."""
        seconds, self._time = frame.time - self._time, frame.time
        if abs(quantile(frame[FLOW].velocity[::8, ::8, 0], 0.5)) > _AIMED_SPEED:
            self._panned = frame.time
        is_wide = all(face.height < _LARGEST_FACE for face in faces)
        if not is_wide and self._players is None:
            self._is_sport(False, seconds)
            return None
        activity = activity_in(frame[SPEED], frame[GRAY], [line.relative_to(frame.area) for line in frame.text_lines])
        looks_it = is_wide and looks_like_sport(
            frame[THUMBNAIL], frame[GRAY], frame.saliency, activity, not self._is_aimed(frame)
        )
        if not self._is_sport(looks_it, seconds):
            self._players = None
            return None
        earlier = 0 if self._players is None else exp(-seconds / _PLAY_SECONDS) * self._players
        self._players = earlier + gathering(activity, frame.saliency)
        return self._players

    def _is_aimed(self, frame: Frame) -> bool:
        return frame.time - self._panned < _AIMED_SECONDS

    def _is_sport(self, looks_it: bool, seconds: float) -> bool:
        fading = exp(-seconds / _SPORT_SECONDS)
        self._sport = fading * self._sport + looks_it
        self._evidence = fading * self._evidence + 1
        return self._sport >= (_SPORT_SHARE if self._players is None else _STAYING_SHARE) * (self._evidence + 1)
