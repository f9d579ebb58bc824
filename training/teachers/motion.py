"""How much motion adds to the teacher's attention, which saw only stills. It is fitted to viewers' gaze on video."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize

from training.data.clips import frames_of, speed_of
from training.data.store import Layer
from vidsal_av.vision.arrays import Array, size_of

_FLOOR = 0.003  # Of the peak. Anything may be looked at.
_SIZE = (64, 48)
_EVERY_SECONDS = 0.6


@dataclass(frozen=True)
class MotionPull:
    power: float
    """Of the still picture's attention."""
    gain: float
    """What moves briskly is looked at this much more."""
    centre_across: float
    centre_down: float
    """The pull of the middle, which the product adds: the log of the density falls by this much at an edge."""
    sharpness: float = 1
    """The result is raised to this power."""

    def applied(self, attention: Array, speed: Array) -> Array:
        moving = 1 + self.gain * cv2.GaussianBlur(speed, (0, 0), 1.2)
        return ((attention + _FLOOR) ** self.power * moving) ** self.sharpness

    @classmethod
    def read(cls, work: Path) -> MotionPull:
        return cls(**json.loads((work / "motion-pull.json").read_text()))


def gather(work: Path, clips: list[Path]) -> None:
    """Stores frames of the clips, with their motion and the fixations on them."""
    images, speeds, fixations = layers = [Layer(work, name) for name in ("image", "speed", "fixations")]
    for clip in (clip for clip in clips if not images.names(f"gaze/{clip.name}")):
        frames, rate = frames_of(clip / "video.mp4")
        capture = cv2.VideoCapture(str(clip / "video.mp4"))
        size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        looks = np.array(json.loads((clip / "people.json").read_text())["fixations"])
        step = round(_EVERY_SECONDS * rate)
        for number in range(step, len(frames), step):
            name = f"gaze/{clip.name}/{number:05d}"
            images[name] = frames[number]
            speeds[name] = speed_of(frames[number], frames[number - 1], rate)
            fixations[name] = looks[(looks[:, 1] <= number / rate) & (number / rate < looks[:, 2]), 3:] / size
        for layer in reversed(layers):
            layer.commit()


def fit(work: Path, names: list[str]) -> None:
    """By the likelihood of the fixations."""
    attention, speeds, fixations = (Layer(work, name) for name in ("attention", "speed", "fixations"))
    frames = [
        (cv2.resize(attention[name] / 255, _SIZE) ** 2, cv2.resize(speeds[name], _SIZE), fixations[name])
        for name in names
        if len(fixations[name])
    ]
    across, down = (np.linspace(-1, 1, side) ** 2 for side in _SIZE)

    def surprise(numbers: Array) -> float:
        pull, total = MotionPull(*numbers), 0.0
        centre = np.exp(-pull.centre_across * across - pull.centre_down * down[:, None])
        for still, speed, points in frames:
            density = pull.applied(still, speed) * centre
            x, y = (points.clip(0, 0.999) * size_of(density)).astype(int).T
            total -= np.log(density[y, x] / density.mean()).mean()
        return total / len(frames)

    found = minimize(surprise, [1, 1, 1, 1], bounds=[(0, 20)] * 4)
    (work / "motion-pull.json").write_text(json.dumps(asdict(MotionPull(*found.x.round(2)))))
