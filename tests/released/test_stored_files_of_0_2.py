"""What release 0.2.0 stored still opens whole. Its clip shows two people, one speaking, and then an empty wall."""

import gzip
import json
import os
import shutil
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from footage import command, pictures
from server import serving

import vidsal_av as vidsal

FILES = Path(__file__).with_name("files-0.2.0")
CLIP = FILES / "clip.mp4"
ANALYSIS = FILES / "analysis.mkv"


def stored_subjects():
    """Those of each frame, read without the product."""
    with av.open(ANALYSIS) as analysis:
        lines = gzip.decompress(analysis.streams.attachments[0].data).splitlines()
    signals = {}
    for line in lines:
        signals |= json.loads(line)["signals"]
        yield signals["subjects"] or []


def test_an_analysis_keeps_its_maps_and_shots(tmp_path):
    result = vidsal.analyze(CLIP, tmp_path / "again.mkv", analysis=ANALYSIS)
    assert np.array_equal(pictures(tmp_path / "again.mkv", "gray"), pictures(ANALYSIS, "gray"))
    assert [shot.first_frame for shot in result.shots] == [0, 18]


def test_an_analysis_keeps_its_faces_and_speakers(tmp_path):
    vidsal.mask(CLIP, tmp_path / "boxes.jsonl", analysis=ANALYSIS)
    frames = [json.loads(line)["subjects"] for line in (tmp_path / "boxes.jsonl").read_text().splitlines()]
    assert [len(subjects) for subjects in frames] == [2] * 18 + [0] * 18
    for subjects, stored in zip(frames, stored_subjects(), strict=True):
        for subject, then in zip(subjects, stored, strict=True):
            assert (subject["id"], subject["speaking"]) == (then["id"], then["speaking"])
            assert subject["face"]["x"] == pytest.approx(640 * then["face"]["box"]["left"], abs=1)
            assert subject["face"]["eyes_open"] == then["face"]["eyes_open"]


def test_a_crop_path_keeps_its_panes_and_doubts(tmp_path):
    stored = json.loads((FILES / "path.json").read_text())
    result = vidsal.crop(CLIP, tmp_path / "out.mkv", path=FILES / "path.json", codec="ffv1")
    assert [(each.start, each.end, each.reason) for each in result.doubts] == [(0.75, 1.5, "no clear subject")]
    source, output = pictures(CLIP, "gray")[0], pictures(tmp_path / "out.mkv", "gray")[0]
    upper = stored["shots"][0]
    (lower,) = upper["panes"]
    for pane, shown in zip((upper, lower), np.split(output, 2), strict=True):
        corner = pane["keyframes"][0]
        window = source[corner["y"] :, corner["x"] :][: pane["height"], : pane["width"]]
        assert cv2.PSNR(cv2.resize(window, (90, 80), interpolation=cv2.INTER_AREA), shown) > 28


@pytest.mark.parametrize("path", ["path.json", "path-of-a-pipe.json"])
def test_a_crop_path_suits_its_video_from_anywhere(tmp_path, monkeypatch, path):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    options = {"path": FILES / path, "end": 0.1, "overwrite": True}
    assert vidsal.crop(CLIP, tmp_path / "out.mkv", **options).frames == 3
    for ranges in True, False:
        with serving(FILES, ranges=ranges) as (address, _):
            assert vidsal.crop(f"{address}/clip.mp4", tmp_path / "out.mkv", **options).frames == 3
    piped = command("crop", "-", "-o", tmp_path / "piped.json", "--path", FILES / path, input=CLIP.read_bytes())
    assert piped.returncode == 0


def test_a_crop_path_of_numbered_images(tmp_path):
    path = FILES / "path-of-images.json"
    assert vidsal.crop(FILES / "frame%d.png", tmp_path / "out.mkv", rate=24, path=path).frames == 2


@pytest.mark.parametrize("chain", sorted(FILES.glob("*.toml")), ids=lambda path: path.stem)
def test_a_chain_file(tmp_path, chain):
    assert vidsal.analyze(CLIP, tmp_path / "out.mkv", chain=chain, end=0.2).shots[0].confidence > 0.5


@pytest.mark.parametrize(
    ("line", "name", "options"),
    [
        (0, "crop", {"size": ["90x160", "96x96"], "fit": "split", "save_path": "plan.json"}),
        (1, "cutout", {"end": "0.2"}),
        (2, "thumbnail", {"count": 2}),
    ],
)
def test_a_batch_report(tmp_path, line, name, options):
    source = shutil.copy(CLIP, tmp_path)
    os.utime(source, ns=(10**18, 10**18))
    (folder := tmp_path / "out").mkdir()
    report = Path(shutil.copy(FILES / "vidsal-report.jsonl", folder))
    stored = json.loads(report.read_text().splitlines()[line])
    for output in stored["outputs"]:
        (folder / Path(output).name).write_text("finished")
    (item,) = vidsal.batch(name, [source], folder, options).items
    assert (item.status, item.doubts) == ("skipped", stored["doubts"])
