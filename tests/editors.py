"""Ways to play an editor's project, and a crop path that has all that one must hold."""

import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from footage import pictures

ODD = "a <b> & 'c' %20 #1?.mp4"


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs the programs {', '.join(programs)}")


def difference(first, second):
    first, second = (pictures(each, "gray").astype(int) for each in (first, second))
    assert first.shape == second.shape
    return np.abs(first - second).mean(axis=(1, 2))


def melt(project, *settings):
    """Qt draws off screen, but MLT loads it only if some display is named."""
    line = ["melt", project, *settings, "-silent", "-consumer", f"avformat:{project}.mkv", "vcodec=ffv1", "acodec=flac"]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "DISPLAY": "none"}
    subprocess.run(line, check=True, capture_output=True, stdin=subprocess.DEVNULL, env=environment)
    return f"{project}.mkv"


def every_layout(folder):
    """For a picture of 320x180: a strip below a pan, padding, a strip above a split, and a strip over a window."""

    def pane(window, into=None, pan=0, start=0):
        x, y, width, height = window
        keyframes = [{"time": start, "x": x, "y": y}, {"time": start + 0.25, "x": x + pan, "y": y}]
        place = into and dict(zip(("x", "y", "width", "height"), into, strict=True))
        return {"width": width, "height": height, "keyframes": keyframes[: 2 if pan else 1], "into": place}

    low, high = (40, 150, 240, 30), (40, 0, 240, 30)
    halves = [pane((20, 40, 144, 108), (0, 24, 192, 144)), pane((170, 40, 144, 108), (0, 168, 192, 144))]
    shots = [
        pane((60, 0, 96, 144), (0, 0, 192, 288), pan=40) | {"start": 0, "panes": [pane(low, (0, 288, 192, 24))]},
        pane((30, 0, 240, 180), pan=24, start=0.25) | {"start": 0.25, "pad": True},
        halves[0] | {"start": 0.5, "panes": [halves[1], pane(high, (0, 0, 192, 24))]},
        pane((100, 0, 96, 156)) | {"start": 0.75, "panes": [pane(low, (10, 226, 160, 20))]},
    ]
    sizes = {"source": {"width": 320, "height": 180}, "output": {"width": 192, "height": 312}}
    (folder / "path.json").write_text(json.dumps({"version": 3, **sizes, "shots": shots}))
    return folder / "path.json"


def three_shots(folder, start=0, **changes):
    """For a picture of 320x180: a hold, a pan and two panes, each of a third of a second."""

    def pane(width, height, *places, **rest):
        keyframes = [{"time": start + time, "x": x, "y": 0} for time, x in places]
        return {"width": width, "height": height, "keyframes": keyframes, **rest}

    upper, lower = ({"x": 0, "y": y, "width": 96, "height": 90} for y in (0, 90))
    shots = [
        pane(96, 180, (0, 20), start=start),
        pane(96, 180, (1 / 3, 120), (2 / 3, 60), start=start + 1 / 3),
        pane(144, 135, (0, 10), start=start + 2 / 3, into=upper, panes=[pane(144, 135, (0, 170), into=lower)]),
    ]
    path = {
        "version": 2,
        "source": {"width": 320, "height": 180},
        "output": {"width": 96, "height": 180},
        "shots": shots,
        "doubts": [{"start": start + 0.5, "end": start + 0.75, "reason": "a face is cut"}],
    }
    (folder / "path.json").write_text(json.dumps(path | changes))
    return folder / "path.json"
