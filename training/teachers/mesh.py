"""Cut out the faces of photos and of talking clips, and label their lips, eyes and turn with MediaPipe's face mesh.

MediaPipe pins NumPy and brings its own OpenCV, so this runs in an environment of its own.
"""

import argparse
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from mediapipe.python.solutions.face_mesh import FaceMesh

from training.data.store import Layer
from training.faces.crops import FACE, LABELS, SIDE, Crops, crop, gray, places, shows_an_animal
from training.speech.clips import Clips, is_held_out, talking

# YuNet's least score for a face in each set. It can be lower where most pictures are of people.
_SURE_SCORES = {"wider": 1, "everyday": 0.8, "portraits": 0.7, "coco-single": 0.75, "duts": 0.88, "seated": 0.7}
_EVERY = {"seated": 3, "everyday": 2, "duts": 2}  # Of these sets, one picture in so many is used.
_SMALLEST_FACE = 7  # Pixels.
_SMALLEST_LIPS = 48  # Pixels of a face.
_FRAMES_APART = 5
_FRAMES_OF_A_CLIP = 20
_VOXCELEB_EVERY = 4  # Its hundreds of clips are of only twenty people.
_BROW = 0.07  # The photos' boxes reach higher than the mesh, by this share of its height.


def _landmarks(mesh: FaceMesh, rgb: np.ndarray) -> np.ndarray | None:
    """Returns (478, 3), in pixels."""
    height, width = rgb.shape[:2]
    found = mesh.process(rgb).multi_face_landmarks
    return found and np.array([(each.x, each.y, each.z) for each in found[0].landmark]) * (width, height, width)


def _measures(points: np.ndarray, centre: np.ndarray, size: float) -> list[float]:
    """Returns all the `LABELS` but the first. Lengths are shares of the span of the eyes."""

    def apart(first: int, second: int) -> float:
        return float(np.linalg.norm(points[first] - points[second]))

    mouth = (points[[13, 14], :2].mean(axis=0) - centre) * FACE / size + SIDE / 2
    lips = [apart(*pair) / apart(33, 263) for pair in ((13, 14), (61, 291), (0, 17), (2, 152))]
    eye_height = (apart(159, 145) + apart(386, 374)) / (apart(33, 133) + apart(362, 263))
    across, _, away = points[263] - points[33]
    return [*mouth, *lips, eye_height, np.arctan2(away, across)]


def label_photos(work: Path) -> None:
    images, faces, stored = Layer(work, "image"), Layer(work, "faces"), Crops(work, "photos")
    mesh = FaceMesh(static_image_mode=True, refine_landmarks=True, min_detection_confidence=0.3)
    middle = np.full(2, SIDE)

    def measured(rgb: np.ndarray, centre: np.ndarray, size: float) -> list[float]:
        points = _landmarks(mesh, crop(rgb, centre, size, zoom=2)) if size >= _SMALLEST_LIPS else None
        if points is None or np.abs(points[:, :2].mean(axis=0) - middle).max() > FACE / 2:
            return [np.nan] * (len(LABELS) - 1)
        return _measures(points, middle, 2 * FACE)

    for picture_set, least_score in _SURE_SCORES.items():
        names = [name for name in images.names(picture_set) if not shows_an_animal(name)]
        for name in stored.missing(names[:: _EVERY.get(picture_set, 1)]):
            crops, labels = [], []
            if len(sure := faces[name][faces[name][:, 4] >= least_score]):
                rgb = images[name]
                for centre, size, aspect in zip(*places(sure, rgb), strict=True):
                    if size >= _SMALLEST_FACE:
                        crops.append(crop(gray(rgb), centre, size))
                        labels.append([aspect, *measured(rgb, centre, size)])
            stored.store(name, crops, labels)


def label_clips(clips: Clips, work: Path) -> None:
    stored, mesh = Crops(work, "frames"), FaceMesh(refine_landmarks=True, min_detection_confidence=0.3)
    names = [name for name in clips if not is_held_out(name)]
    celebrities = [name for name in names if name.startswith("voxceleb/")]
    for name in stored.missing([name for name in names if name not in celebrities] + celebrities[::_VOXCELEB_EVERY]):
        crops, labels = [], []
        mesh.process(np.zeros((SIDE, SIDE, 3), np.uint8))  # It loses the last clip's face.
        with clips[name]() as container:
            for frame in islice(container.decode(video=0), 0, _FRAMES_APART * _FRAMES_OF_A_CLIP, _FRAMES_APART):
                if (points := _landmarks(mesh, rgb := frame.to_ndarray(format="rgb24"))) is not None:
                    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
                    low[1] -= _BROW * (high[1] - low[1])
                    width, height = high - low
                    place = (low + high) / 2, np.sqrt(width * height)
                    crops.append(crop(gray(rgb), *place))
                    labels.append([width / height, *_measures(points, *place)])
        stored.store(name, crops, labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    label_clips(talking(options.data, options.work), options.work)
    label_photos(options.work)


if __name__ == "__main__":
    main()
