"""The benchmarks and the training scripts still run."""

import importlib
import json
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import cv2
import numpy as np
import onnx
import pytest
from footage import ROOT, needs_ffmpeg
from onnxruntime import InferenceSession
from people import SIZE, face_at, room


def output_of(*line):
    return subprocess.run(
        [sys.executable, *map(str, line)], cwd=ROOT, check=True, capture_output=True, text=True
    ).stdout


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    """Ten copies of a picture of three people, with its mask and faces."""
    path, places = tmp_path_factory.mktemp("photos") / "photos.zip", (0.2, 0.5, 0.8)
    image, mask = room(*[(x, 0) for x in places])
    image, mask = (np.concatenate([each, 0 * each[:300]]) for each in (image, mask))
    faces = [
        (np.array([box.left, box.top, box.right, box.bottom]) * (SIZE * 2)).tolist() for box in map(face_at, places)
    ]
    with zipfile.ZipFile(path, "w") as archive:
        for name in range(10):
            archive.writestr(f"images/{name}.webp", cv2.imencode(".webp", image[..., ::-1])[1].tobytes())
            archive.writestr(f"masks/{name}.png", cv2.imencode(".png", mask * np.uint8(255))[1].tobytes())
        archive.writestr("boxes.json", json.dumps(dict.fromkeys(range(10), faces)))
    return path


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (["accuracy.py", "--table", "fu"], "| + motion | 0."),
        (["confidence.py"], "rank correlation"),
        (["encoding.py"], "saving"),
    ],
)
def test_benchmarks_on_labelled_clips(labelled, line, expected):
    assert expected in output_of(f"benchmarks/{line[0]}", labelled, *line[1:])


def test_the_framing_benchmark(labelled, tmp_path):
    assert output_of("benchmarks/framing.py", tmp_path, labelled).splitlines()[-1].startswith("mean")


def test_the_face_benchmark(photos):
    assert "3 faces: precision 1.000, recall 1.000" in output_of("benchmarks/faces.py", photos)


@needs_ffmpeg
def test_the_speed_benchmark(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    speed = importlib.import_module("speed")
    video = speed.Case(180, 1).make(speed.DEMO, tmp_path)
    assert len(speed.measure(video, tmp_path, "crop", "fast", ["function", "graph"])) == 4


def test_trees_are_fitted_without_any_data(tmp_path):
    assert "stage 1" in output_of("-m", "training.trees", "--scenes", 12, "-o", tmp_path / "trees.npz")
    assert set(np.load(tmp_path / "trees.npz")) == set(np.load(ROOT / "vidsal_av/models/trees.npz"))


def test_training_scenes_have_labels_that_fit_their_pictures(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    names = "data.pool", "scenes.objects", "scenes.people"
    pool, objects, people = (importlib.import_module(f"training.{name}") for name in names)
    image, mask = room((0.5, 0))
    levels = mask * np.uint8(255)
    picture = pool.Picture(image, np.array([[*face_at(0.5).edges, 1]]), subject=levels, people=levels)
    stills, random = SimpleNamespace(any=lambda _: picture), np.random.default_rng(0)
    for _ in range(10):
        for scene in objects.object_scene(stills, random), people.people_scene(stills, stills, stills, stills, random):
            assert scene.subject.shape == scene.speed.shape == scene.prior.shape == scene.image.shape[:2]
            assert 0 <= scene.subject.min() <= scene.subject.max() < 1.01


def test_a_quantised_network_gives_the_same(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    quantising, random = importlib.import_module("training.quantise"), np.random.default_rng(0)
    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["" : 17]>
        tiny (float[1, 3, 8, 8] image) => (float[1, 16, 8, 8] found) {
            [conv] mixed = Conv(image, weight, bias)
            [swish] found = HardSwish(mixed)
        }""")
    weights = {"weight": random.normal(size=(16, 3, 1, 1)), "bias": random.normal(size=16)}
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.float32(each), name) for name, each in weights.items()
    )
    example = {"image": random.random((1, 3, 8, 8), np.float32)}
    (exact,) = InferenceSession(model.SerializeToString()).run(None, example)
    quantising.quantise(model, [example], "^$", tmp_path / "tiny.onnx")
    assert InferenceSession(tmp_path / "tiny.onnx").run(None, example)[0] == pytest.approx(exact, abs=0.1)
