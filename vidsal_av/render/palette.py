"""Colours by name."""

import re
from functools import cache

import cv2
import numpy as np

from vidsal_av.core.errors import OptionError, suggestion
from vidsal_av.vision.arrays import Array

_COLORMAPS = {name[9:].lower(): getattr(cv2, name) for name in dir(cv2) if name.startswith("COLORMAP_")}
_COLOURS = {
    "black": "000000",
    "white": "ffffff",
    "gray": "808080",
    "red": "ff0000",
    "green": "00b140",
    "blue": "0047bb",
}


@cache
def colormap(name: str) -> Array:
    """(256, 3) sRGB bytes."""
    ramp = np.arange(256, dtype=np.uint8)[:, None]
    key = name.strip().lower().replace("grey", "gray")
    if key == "gray":
        return np.repeat(ramp, 3, axis=1)
    if key not in _COLORMAPS:
        raise OptionError(f"there is no colormap '{name}': {suggestion(key, [*_COLORMAPS, 'gray'])}")
    return cv2.applyColorMap(ramp, _COLORMAPS[key])[:, 0, ::-1]


def colour(name: str) -> Array:
    """(1, 3) sRGB bytes, from a name or #RRGGBB."""
    if not is_colour(name):
        raise OptionError(f"'{name}' is not a colour: give #RRGGBB or one of {', '.join(_COLOURS)}")
    return np.frombuffer(bytes.fromhex(_digits(name)), np.uint8)[None]


def is_colour(name: str) -> bool:
    return re.fullmatch("[0-9a-f]{6}", _digits(name)) is not None


def _digits(name: str) -> str:
    key = name.strip().lower().replace("grey", "gray")
    return _COLOURS.get(key, key.removeprefix("#"))
