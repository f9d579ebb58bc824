"""Score 9:16 crops against labelled clips: framing.py ANALYSES FOLDER... [--fit FIT].

Each clip is a folder with video.mp4 and one kind of label. Its analysis is stored in ANALYSES, and used again.

scene.json   `musts`: each has a `time`, a `kind` (subject, text or screen), and boxes of which `any_of` must show
people.json  `boxes[frame][face]` in pixels, and `speaking[frame][face]`
masks/N.png  the subject in frame N

docs/benchmarks.md explains the figures.
"""

import argparse
import json
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from pathlib import Path

import cv2
import numpy as np

import vidsal_av as vidsal
from vidsal_av.analysis.stored.reading import StoredAnalysis
from vidsal_av.core import attention
from vidsal_av.pipeline.reframing import plan_all
from vidsal_av.reframe.planner import Planner
from vidsal_av.vision.arrays import resize
from vidsal_av.vision.box import Box

LEAST_SHOWN = {"subject": 0.8, "text": 0.95, "screen": 0.9, "speaker": 0.95}
LEAST_SCALE = {"subject": 0.45, "text": 0.3, "speaker": 0.45}
FRAMES_A_SECOND = 5


@dataclass
class Clip:
    folder: Path
    frames: list
    """Observations, with small maps."""
    musts: list
    """Each is a time, a kind, and the boxes of which one must show."""
    faces: list
    """Each is a time and the faces then."""
    columns: list
    """Each is a time and how much of the subject lies in each column then."""

    @classmethod
    def read(cls, folder, analyses):
        stored = analyses / f"{folder.name}.mkv"
        if not stored.exists():
            analyses.mkdir(exist_ok=True)
            vidsal.analyze(folder / "video.mp4", stored)
        analysis = StoredAnalysis(stored)
        size = analysis.facts.size
        grid = attention.grid_size(size)
        frames = [replace(seen, map=resize(seen.map_reader()(), grid)) for seen in analysis.observations(size)]
        clip = cls(folder, frames, [], [], [])
        if (folder / "scene.json").exists():
            musts = json.loads((folder / "scene.json").read_text())["musts"]
            clip.musts = [
                (frames[0].time + each["time"], each["kind"], [Box(*box) for box in each["any_of"]]) for each in musts
            ]
        elif (folder / "people.json").exists():
            clip._read_people(json.loads((folder / "people.json").read_text()))
        else:
            masks = sorted(folder.glob("masks/*.png"))[::3]
            clip.columns = [(frames[int(path.stem)].time, cv2.imread(str(path), 0).sum(axis=0)) for path in masks]
        return clip

    def _read_people(self, labels):
        """A speaker must show amid a turn of a second or more that is theirs alone."""
        rate, whole = len(self.frames) / self.frames[-1].time, Box(0, 0, *self.frames[0].size)
        step = round(rate / FRAMES_A_SECOND)
        speakers = [flags.index(1) if sum(flags) == 1 else None for flags in labels["speaking"]]
        for speaker, turn in groupby(zip(self.frames, labels["boxes"], speakers, strict=False), lambda row: row[2]):
            turn = list(turn)
            for seen, boxes, _ in (row for row in turn if row[0].number % step == 0):
                faces = [Box(*box).relative_to(whole).clipped(Box()) for box in boxes]
                self.faces.append((seen.time, [face for face in faces if face.area]))
                if speaker is not None and len(turn) >= rate:
                    self.musts.append((seen.time, "speaker", [faces[speaker]]))

    def planned(self, weights=None, **options):
        planner = Planner(vidsal.Crop(aspect="9:16", **options), weights=weights)
        plan_all([planner], self.frames)
        return planner.path()

    def figures(self, path):
        found, seconds = defaultdict(list), self.frames[-1].time - self.frames[0].time
        for time, kind, boxes in self.musts:
            found[kind].append(any(is_shown(box, kind, path.view(time)) for box in boxes))
            if not found[kind][-1]:
                found["flagged"].append(any(each.start - 0.5 <= time <= each.end + 0.5 for each in path.doubts))
        found["clean"] = [not found["flagged"]] if self.musts and not self.faces else []
        found["halved"] = [
            any(0.2 < shown(face, path.view(time))[0] < 0.85 for face in faces) for time, faces in self.faces
        ]
        found["kept"] = [kept(columns, path.view(time)) for time, columns in self.columns if columns.any()]
        times = np.arange(self.frames[0].time, self.frames[-1].time, 1 / FRAMES_A_SECOND)
        shots = [path.shot_at(time) for time in times]
        found["doubted"] = [any(each.start <= time <= each.end for each in path.doubts) for time in times]
        found["padded"] = [shot.pad for shot in shots]
        found["paned"] = [bool(shot.panes) for shot in shots]
        own_cuts = len(path.shots) - sum(seen.starts_shot for seen in self.frames)
        travel = sum(abs(b.x - a.x) / shot.width for shot in path.shots for a, b in pairwise(shot.keyframes))
        found |= {"cuts": [60 * own_cuts / seconds], "travel": [60 * travel / seconds]}
        return {name: float(np.mean(values)) for name, values in found.items() if values}


def shown(box, view):
    """The share of it in view, its scale beside a full-height crop, and whether a part shows a second time."""
    full = view.output[1] / view.picture[1]
    panes = [
        (box.clipped(window.box(view.picture)).area / box.area, into.height / window.height / full)
        for window, into in view.panes
    ]
    share, scale = max(panes)
    return share, scale, sum(each for each, _ in panes) > share + 0.1


def is_shown(box, kind, view):
    share, scale, is_repeated = shown(box, view)
    least_scale = LEAST_SCALE.get(kind) or min(0.6, 0.75 * (9 / 16) ** 2 / box.width)
    return share >= LEAST_SHOWN[kind] and scale >= least_scale and not (kind == "text" and is_repeated)


def kept(columns, view):
    window = view.panes[0][0]
    held = np.convolve(columns, np.ones(round(window.width * len(columns) / view.picture[0])), "valid")
    return held[min(round(window.x * len(columns) / view.picture[0]), len(held) - 1)] / held.max()


def clips_in(folder, analyses):
    return [Clip.read(video.parent, analyses) for video in sorted(folder.glob("*/video.mp4"))]


def means(rows):
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in sorted(names)}


def line(name, figures):
    return f"{name:32} " + " ".join(f"{key}={value:.3f}" for key, value in figures.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("analyses", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--fit", default="auto")
    options = parser.parse_args()
    for folder in options.folders:
        rows = []
        for clip in clips_in(folder, options.analyses):
            rows.append(clip.figures(clip.planned(fit=options.fit)))
            print(line(clip.folder.name, rows[-1]))
        print(line("mean", means(rows)))
