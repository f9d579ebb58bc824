"""How well a 9:16 crop keeps labelled subjects (CLIP/masks) or speakers (CLIP/people.json). Options go to crop."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import av
import cv2
import numpy as np
from timing import VIDSAL

import vidsal_av as vidsal
from vidsal_av.vision.box import Box

LEAST_SCALE = 0.45  # Of a full-height crop's, for a face to count as shown.


def subject_figures(clip, views):
    shares = []
    for file in clip.glob("masks/*.png"):
        columns, window = (cv2.imread(str(file), 0) > 127).sum(axis=0), views[int(file.stem)].panes[0][0]
        if columns.any():
            most = np.convolve(columns, np.ones(window.width)).max()
            shares.append(columns[round(window.x) :][: window.width].sum() / most)
    return {"kept": np.mean(shares), "lost": np.mean(np.less(shares, 0.5))}


def speaker_figures(clip, views, rate):
    labels, shown, halved = json.loads((clip / "people.json").read_text()), [], []
    speaking = np.array(labels["speaking"])
    speakers = np.where(speaking.sum(axis=1) == 1, speaking.argmax(axis=1), -1)
    for turn in np.split(speakers, np.flatnonzero(np.diff(speakers)) + 1):
        if len(turn) < rate:
            turn[:] = -1
    for view, boxes, speaker in zip(views, labels["boxes"], speakers, strict=True):
        faces = [how_shown(Box(*np.divide(box, view.picture * 2)), view) for box in boxes]
        halved.append(any(0.2 < share < 0.85 for share, _ in faces))
        if speaker >= 0:
            shown.append(faces[speaker][0] >= 0.95 and faces[speaker][1] >= LEAST_SCALE)
    return {"halved": np.mean(halved)} | ({"speaker": np.mean(shown)} if shown else {})


def how_shown(face, view):
    """The share of it in the best pane, and its scale there."""
    full_height = view.output[1] / view.picture[1]
    return max(
        (face.clipped(window.box(view.picture)).area / face.area, into.height / window.height / full_height)
        for window, into in view.panes
    )


def figures_of(clip, options):
    with tempfile.TemporaryDirectory() as scratch, av.open(clip / "video.mp4") as video:
        plan = Path(scratch, "plan.json")
        line = [*VIDSAL, "crop", clip / "video.mp4", "-o", plan, "--aspect", "9:16", *options]
        subprocess.run(line, check=True, capture_output=True)
        path, stream = vidsal.CropPath.load(plan), video.streams.video[0]
        rate, count = float(stream.average_rate), stream.frames
    views = [path.view(number / rate) for number in range(count)]
    labelled = speaker_figures(clip, views, rate) if (clip / "people.json").exists() else subject_figures(clip, views)
    return labelled | {"cuts a minute": 60 * (len(path.shots) - 1) * rate / count}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    known, options = parser.parse_known_args()
    clips = [figures_of(video.parent, options) for video in sorted(known.folder.glob("*/video.mp4"))]
    for name in dict.fromkeys(name for clip in clips for name in clip):
        print(f"{name}: {np.mean([clip[name] for clip in clips if name in clip]):.3f}")
