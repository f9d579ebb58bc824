"""Every example in the docs, and every sample, runs."""

import re
import runpy
import sys

import cv2
import pytest
from footage import DEMO, ROOT, needs_ffmpeg, pictures, scene, times_of, write

import vidsal_av as vidsal

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED = ROOT / "tests" / "released" / "files" / "examples.md"
BLOCKS = [
    pytest.param(kind, text, id=f"{page.stem}-{number}", marks=[needs_ffmpeg] * ("ffmpeg " in text))
    for page in [*PAGES, RELEASED]
    for number, (kind, text) in enumerate(
        re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    )
]


@pytest.mark.parametrize(("kind", "text"), BLOCKS)
def test_example(run, tmp_path, kind, text):
    (tmp_path / "example").write_text(text)
    crop, mask = (["vidsal", job, "clip.mp4", "-o", "out.mkv", "--end", "1"] for job in ("crop", "mask"))
    runners = {
        "sh": ["bash", "-eo", "pipefail"],
        "python": [sys.executable],
        "toml": [*mask, "--chain"],
        "json": [*crop, "--path"],
    }
    run(*runners[kind], "example")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def sample(name):
    return sys.executable, ROOT / "samples" / name


def test_python_samples(run, tmp_path):
    run(*sample("make_demo.py"), "demo.mp4")
    assert [shot.first_frame for shot in vidsal.analyze(tmp_path / "demo.mp4", tmp_path / "a.mkv").shots] == [0, 60]
    run(*sample("pyav_loop.py"), "clip.mp4", "loop.mp4")
    assert pictures(tmp_path / "loop.mp4").shape == (120, 256, 256, 3)
    assert "4.96 s: shot 1" in run(*sample("opencv_arrays.py"), "clip.mp4")
    assert run(*sample("many_files.py"), "clips", "posters") == "1 done, 0 skipped, 0 failed\n"


def test_a_detector_of_ones_own_steers_the_crop(run, tmp_path):
    image = scene((0.2, 0.5), size=(640, 360))[0] // 2
    write(tmp_path / "ball.mp4", [cv2.circle(image, (580, 100), 8, (255, 0, 0), -1)] * 12)
    run(*sample("own_detector.py"), "ball.mp4", "path.json")
    window = vidsal.CropPath.load(tmp_path / "path.json").window(0.2)
    assert 320 < window.x < 572 < 588 < window.x + window.width  # The ball, rather than the cup on the left.


def test_a_filter_from_another_package(run, tmp_path):
    (package := tmp_path / "own_feature-1.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: own-feature\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[vidsal_av.filters]\nwarmth = own_feature:Warmth\n")
    run(*sample("own_feature.py"), "labelled", "warm.toml", PYTHONPATH=str(tmp_path))
    assert float(re.search(r"warmth = (\S+)", (tmp_path / "warm.toml").read_text())[1]) > 0


@needs_ffmpeg
def test_ffmpeg_samples(run, tmp_path):
    run(*sample("ffmpeg_python.py"), "clip.mp4", ".")
    run("sh", ROOT / "samples" / "pipes.sh", "clip.mp4", "piped.mkv")
    assert [len(times_of(tmp_path / name)) for name in ("tall.mp4", "colour_pop.mp4", "piped.mkv")] == [120] * 3


def test_a_signal_from_another_package(run, tmp_path):
    run(*sample("own_signal.py"), "clip.mp4", ".")
    bars = (pictures(tmp_path / "meter.mp4", "gray")[:, 3] > 127).mean(axis=1)
    assert bars == pytest.approx(pictures(DEMO).mean(axis=(1, 2, 3)) / 255, abs=0.02)


def test_what_is_generated_from_the_source_is_up_to_date():
    pytest.importorskip("ruff")
    for path, make in runpy.run_path(str(ROOT / "docs" / "generate.py"))["FILES"].items():
        assert path.read_text() == make(), "run docs/generate.py"
