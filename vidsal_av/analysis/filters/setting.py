"""Knows slides, screens and sport."""

from dataclasses import dataclass
from math import exp, inf

import cv2
import numpy as np

from vidsal_av.analysis.intake import GRAY, THUMBNAIL
from vidsal_av.analysis.step import Step
from vidsal_av.core import setting
from vidsal_av.core.frame import SALIENCY, SETTING, Frame
from vidsal_av.vision.arrays import Array
from vidsal_av.vision.box import Box
from vidsal_av.vision.play import play_among, players_in
from vidsal_av.vision.screens import local_change, screen_in

from .camera import SPEED
from .faces import FACES
from .flow import FLOW

_EVERY_SECONDS = 0.19
_LEAST_PLAYERS = 3
_LARGEST_FACE = 0.07  # Of the height, in a wide shot.
_AIMED_SPEED, _AIMED_SECONDS = 0.02, 3  # A camera that has panned so fast, in widths a second, so lately, is aimed.
_SPORT_SECONDS = 3  # One frame's evidence fades over this long.
_SPORT_SHARE, _STAYING_SHARE = (
    0.4,
    0.15,
)  # Of the looks, to begin and to go on: players often stand still, or merge in the map.


@dataclass
class Setting(Step):
    """Finds a slide or screen and where it changes, or the play in a wide shot of sport."""

    needs = (SALIENCY, SPEED, FLOW)
    adds = (SETTING,)

    def forget(self) -> None:
        self._gray: Array | None = None
        self._due, self._found = -inf, setting.Setting()
        self._last_play: Box | None = None
        self._time, self._panned, self._sport, self._evidence = -inf, -inf, 0.0, 0.0

    def apply(self, frame: Frame) -> Frame:
        if frame.time >= self._due:
            self._due, self._found = frame.time + _EVERY_SECONDS, self._setting(frame)
        return frame.with_signal(SETTING, self._found)

    def _setting(self, frame: Frame) -> setting.Setting:
        gray = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
        faces = [each.face.box.relative_to(frame.area) for each in frame.get(FACES, ())]
        busts = [face.grown(1.2 * face.width, 1.5 * face.height).shifted(0, face.height) for face in faces]
        screen, before, self._gray = screen_in(gray, busts), self._gray, gray
        change = (
            local_change(gray, before, busts) if screen and before is not None and before.shape == gray.shape else None
        )
        boxes = screen, change, None if screen else self._play(frame, faces)
        return setting.Setting(*(box and box.within(frame.area).rounded() for box in boxes))

    def _play(self, frame: Frame, faces: list[Box]) -> Box | None:
        is_wide = all(face.height < _LARGEST_FACE for face in faces)
        players = players_in(frame[THUMBNAIL], frame.saliency, frame[SPEED], frame[GRAY]) if is_wide else []
        players = [
            each
            for each in players
            if not any(each[0].within(frame.area).centred_in(line) for line in frame.text_lines)
        ]
        fading, self._time = exp((self._time - frame.time) / _SPORT_SECONDS), frame.time
        self._sport, self._evidence = (
            fading * self._sport + (len(players) >= _LEAST_PLAYERS),
            fading * self._evidence + 1,
        )
        if abs(np.median(frame[FLOW].velocity[::8, ::8, 0])) > _AIMED_SPEED:
            self._panned = frame.time
        if self._sport < (_STAYING_SHARE if self._last_play else _SPORT_SHARE) * (self._evidence + 1):
            self._last_play = None
        elif players:
            self._last_play = play_among(players, frame.time - self._panned < _AIMED_SECONDS)
        return self._last_play
