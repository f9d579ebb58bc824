"""Cut out faces and things that are not faces, and label lips, eyes and turn with MediaPipe's face mesh.

MediaPipe pins NumPy and brings its own OpenCV, so this runs in an environment of its own and imports nothing of ours.
"""

import argparse
import json
import zipfile
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from mediapipe.python.solutions.face_detection import FaceDetection
from mediapipe.python.solutions.face_mesh import FaceMesh

SIDE, FACE = 128, 56  # Pixels of a cutting, and of the face in its middle.
HELD_OUT_EVERY = 10
SMALLEST_BOX, SMALLEST_MESH = 9, 28  # Pixels. Below these a photo shows no face, or no lips.
UNKNOWN = [np.nan] * 4
Example = tuple[np.ndarray, list[float]]
"""A gray cutting, with its face's width over height, lip gap, mouth width, eye opening and turn."""


def cutting(rgb: np.ndarray, centre: np.ndarray, size: float, zoom: int = 1) -> np.ndarray:
    scale = zoom * FACE / size
    if scale < 0.6:
        rgb = cv2.GaussianBlur(rgb, (0, 0), 0.3 / scale)
    matrix = np.column_stack([scale * np.eye(2), zoom * SIDE / 2 - scale * centre])
    return cv2.warpAffine(rgb, matrix, (zoom * SIDE,) * 2, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def gray(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def landmarks(mesh: FaceMesh, rgb: np.ndarray) -> np.ndarray | None:
    """(478, 3) in pixels."""
    found, (height, width) = mesh.process(rgb).multi_face_landmarks, rgb.shape[:2]
    return (
        np.array([(each.x, each.y, each.z) for each in found[0].landmark]) * (width, height, width) if found else None
    )


def expression(points: np.ndarray) -> list[float]:
    def apart(first: int, second: int) -> float:
        return float(np.linalg.norm(points[first] - points[second]))

    across, _, away = points[263] - points[33]  # From one eye's outer corner to the other's.
    eyes = (apart(159, 145) + apart(386, 374)) / (apart(33, 133) + apart(362, 263))
    return [apart(13, 14) / apart(33, 263), apart(61, 291) / apart(33, 263), eyes, float(np.arctan2(away, across))]


def meshed(rgb: np.ndarray, points: np.ndarray) -> Example:
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    low[1] -= 0.07 * (high[1] - low[1])  # The mesh ends lower on the brow than the photos' boxes do.
    width, height = high - low
    return gray(cutting(rgb, (low + high) / 2, np.sqrt(width * height))), [width / height, *expression(points)]


def images_in(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    with zipfile.ZipFile(path) as archive:
        for name in sorted(name for name in archive.namelist() if name.endswith(".webp")):
            bgr = cv2.imdecode(np.frombuffer(archive.read(name), np.uint8), cv2.IMREAD_COLOR)
            yield Path(name).stem, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)


def from_photos(path: Path, others: list[np.ndarray], random: np.random.Generator) -> Iterator[Example]:
    """The labelled faces. Places near them, and anywhere else, that hold no face are added to `others`."""
    with zipfile.ZipFile(path) as archive:
        labels = json.loads(archive.read("boxes.json"))
    held_out = set(sorted(labels)[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY])
    mesh = FaceMesh(static_image_mode=True, refine_landmarks=True, min_detection_confidence=0.3)
    for name, rgb in images_in(path):
        if name in held_out or not labels[name]:
            continue
        boxes = np.array(labels[name])
        centres, sides = (boxes[:, :2] + boxes[:, 2:]) / 2, np.maximum(boxes[:, 2:] - boxes[:, :2], 1)
        sizes = np.sqrt(sides.prod(axis=1))
        for centre, size, (width, height) in zip(centres, sizes, sides, strict=True):
            if size >= SMALLEST_BOX:
                points = landmarks(mesh, cutting(rgb, centre, size, 2)) if size >= SMALLEST_MESH else None
                same = points is not None and np.abs(points[:, :2].mean(axis=0) - SIDE).max() < 0.5 * FACE
                yield gray(cutting(rgb, centre, size)), [width / height, *(expression(points) if same else UNKNOWN)]
        for near in random.integers(len(boxes), size=7):
            size = max(sizes[near], SMALLEST_BOX) * np.exp(random.normal(0, 0.4))
            centre = np.clip(centres[near] + random.normal((0, 1), 2.5) * size, 0, rgb.shape[1::-1])
            if (np.abs(centres - centre).max(axis=1) > 0.5 * (sizes + size)).all():
                others.append(gray(cutting(rgb, centre, size)))


def from_portraits(path: Path) -> Iterator[Example]:
    mesh = FaceMesh(static_image_mode=True, refine_landmarks=True)
    return (meshed(rgb, points) for _, rgb in images_in(path) if (points := landmarks(mesh, rgb)) is not None)


def from_clip(path: Path, every: int) -> Iterator[Example]:
    with av.open(str(path)) as container, FaceMesh(refine_landmarks=True) as mesh:
        for number, frame in enumerate(container.decode(video=0)):
            if number % every == 0 and (points := landmarks(mesh, rgb := frame.to_ndarray(format="rgb24"))) is not None:
                yield meshed(rgb, points)


def faceless(paths: list[Path], random: np.random.Generator) -> Iterator[np.ndarray]:
    """Parts of stills in which the detector sees no face: animals' heads, wheels, fruit."""
    near, far = (FaceDetection(0.5, model) for model in (0, 1))
    for path in paths:
        for _, rgb in images_in(path):
            size = np.exp(random.uniform(np.log(20), np.log(110)))
            centre = random.normal((0.5, 0.42), 0.14).clip(0, 1) * rgb.shape[1::-1]
            part = cutting(rgb, centre, size)
            if not (near.process(part).detections and far.process(rgb).detections):
                yield gray(part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path, help="the .npz file to write")
    parser.add_argument("--presenters", nargs="*", default=[], help="the talking clips that may be trained on")
    options = parser.parse_args()
    people, random, others = options.data / "people", np.random.default_rng(0), []
    photos = [*from_photos(people / "faces.zip", others, random), *from_portraits(people / "portraits.zip")]
    clips = [
        *sorted(people.glob("talkers/*")),
        *(people / f"presenters/{name}/video.mp4" for name in options.presenters),
    ]
    # One speaker has a hundred clips, and must not outweigh the rest.
    frames = [example for path in clips for example in from_clip(path, 15 if path.name.startswith("grid") else 1)]
    others += faceless(sorted(options.data.glob("stills/*.zip")), random)
    arrays = {"others": np.array(others)}
    for name, examples in (("photos", photos), ("frames", frames)):
        arrays[name], arrays[f"{name}_labels"] = map(np.array, zip(*examples, strict=True))
    np.savez(options.output, **arrays)
    print({name: array.shape for name, array in arrays.items()})


if __name__ == "__main__":
    main()
