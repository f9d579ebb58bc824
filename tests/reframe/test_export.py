import subprocess

import av
import cv2
import ffmpeg as ffmpeg_python
import numpy as np
import pytest
from footage import ffmpeg, needs_ffmpeg, pictures, write

import vidsal_av as vidsal
from vidsal_av.reframe.path import CropPath, Dimensions, Keyframe, Pane, ShotPath
from vidsal_av.reframe.view import Window

pytestmark = needs_ffmpeg
RAMP = np.tile(np.arange(256, dtype=np.uint8)[None, :, None], (16, 1, 3))  # A pixel's value is its x.


def wandering(times):
    random = np.random.default_rng(0)
    shots = []
    for start in times[::100].tolist():
        keys = [Keyframe(start + 0.6 * n, int(random.integers(0, 241)), 0) for n in range(6)]
        shots.append(ShotPath(start=start, width=16, height=16, keyframes=keys))
    return CropPath(source=Dimensions(256, 16), output=Dimensions(16, 16), shots=shots)


def lefts(raw):
    return np.frombuffer(raw, np.uint8).reshape(-1, 256)[:, 0].astype(float)


def test_ffmpeg_gives_our_window_on_each_of_30000_frames(tmp_path):
    times = np.arange(30000) / 30
    path = wandering(times)
    (tmp_path / "crop.txt").write_text(vidsal.ffmpeg_script(path))
    source = write(tmp_path / "ramp.nut", [RAMP], 30, codec="rawvideo", format="gray")
    loop = (
        "-f",
        "rawvideo",
        "-pix_fmt",
        "gray",
        "-s",
        "256x16",
        "-r",
        30,
        "-stream_loop",
        29999,
        "-i",
        tmp_path / "ramp",
    )
    (tmp_path / "ramp").write_bytes(pictures(source, "gray").tobytes())
    found = lefts(ffmpeg(*loop, "-filter_script:v", tmp_path / "crop.txt", "-f", "rawvideo", "-"))
    assert np.abs(found - [path.window(time).x for time in times]).max() <= 0.5


def test_ffmpeg_python_matches_our_render_at_a_variable_rate_and_a_late_start(tmp_path):
    times = np.round(np.cumsum(np.random.default_rng(1).uniform(0.01, 0.06, 250)), 3)
    source = write(tmp_path / "in.mkv", [RAMP] * 250, times=times + 7, codec="ffv1", format="gray")
    (tmp_path / "path.json").write_text(wandering(times - times[0]).to_json())
    vidsal.crop(source, tmp_path / "ours.mkv", path=tmp_path / "path.json", codec="ffv1")
    stream = vidsal.apply_crop(ffmpeg_python.input(source).video, tmp_path / "path.json")
    raw, _ = stream.output("-", format="rawvideo", vsync="passthrough").run(quiet=True)
    assert np.abs(lefts(raw) - pictures(tmp_path / "ours.mkv", "gray")[:, 0, 0]).max() <= 1


def test_alphamerge_takes_the_source_and_its_mask_as_they_are(tmp_path, clip):
    vidsal.mask(clip, tmp_path / "mask.mkv")
    merged = vidsal.apply_mask(ffmpeg_python.input(clip).video, tmp_path / "mask.mkv")
    merged.output(str(tmp_path / "out.mkv"), vcodec="ffv1").run(quiet=True)
    with av.open(tmp_path / "out.mkv") as output:
        alphas = [frame.to_ndarray(format="rgba")[..., 3] for frame in output.decode(video=0)]
    assert np.array_equal(alphas, pictures(tmp_path / "mask.mkv", "gray"))


def test_a_path_too_long_for_a_command_line(tmp_path):
    times = np.arange(15000) / 30
    path = wandering(times)
    (tmp_path / "ramp").write_bytes(RAMP[..., 0].tobytes())
    source = ffmpeg_python.input(tmp_path / "ramp", f="rawvideo", pix_fmt="gray", s="256x16", r=30, stream_loop=14999)
    raw, _ = vidsal.apply_crop(source, path).output("-", format="rawvideo").run(quiet=True)
    assert np.abs(lefts(raw) - [path.window(time).x for time in times]).max() <= 0.5


@pytest.mark.parametrize("pad", ["red", "blur"])
def test_zoom_padding_and_panes_match_our_render(tmp_path, clip, pad):
    still, moving = [Keyframe(0, 0, 0)], [Keyframe(0.7, 20, 10), Keyframe(1, 60, 10)]
    lower = Pane(width=180, height=160, into=Window(0, 80, 90, 80), keyframes=[Keyframe(0, 140, 20)])
    shots = [
        ShotPath(start=0, width=72, height=128, keyframes=[Keyframe(0, 40, 30)]),
        ShotPath(start=0.3, width=320, height=180, pad=True, keyframes=still),
        ShotPath(start=0.7, width=90, height=80, into=Window(0, 0, 90, 80), keyframes=moving, panes=[lower]),
    ]
    (tmp_path / "path.json").write_text(
        CropPath(source=Dimensions(320, 180), output=Dimensions(90, 160), shots=shots).to_json()
    )
    vidsal.crop(clip, tmp_path / "ours.mkv", path=tmp_path / "path.json", pad=pad, save_filter=tmp_path / "f.txt")
    ffmpeg("-i", clip, "-filter_script:v", tmp_path / "f.txt", tmp_path / "script.mkv")
    stream = vidsal.apply_crop(ffmpeg_python.input(clip).video, tmp_path / "path.json", pad)
    stream.output(str(tmp_path / "applied.mkv")).run(quiet=True)
    for name in ("script.mkv", "applied.mkv"):
        assert min(map(cv2.PSNR, pictures(tmp_path / name), pictures(tmp_path / "ours.mkv"), strict=False)) > 25


def test_a_layout_is_worked_out_only_while_it_shows(tmp_path):
    """Two layouts take turns for 198 shots, with pauses between some, and two more show once each."""
    times = np.round(np.cumsum(np.where(np.arange(1600) % 40 == 39, 3.5, 0.04)) - 0.04, 3)
    source = write(tmp_path / "in.mkv", [RAMP] * len(times), times=times, codec="ffv1", format="gray")
    sides = [16, 8] * 99 + [12, 4]
    shots = [
        ShotPath(start=start, width=side, height=side, keyframes=[Keyframe(start, number, 0)])
        for number, (start, side) in enumerate(zip(times[::8].tolist(), sides, strict=True))
    ]
    path = CropPath(source=Dimensions(256, 16), output=Dimensions(16, 16), shots=shots)
    script = vidsal.ffmpeg_script(path)
    output = "-vsync", "passthrough", "-pix_fmt", "gray", "-f", "rawvideo", "-"
    (tmp_path / "crop.txt").write_text(script)
    found = lefts(ffmpeg("-i", source, "-filter_script:v", tmp_path / "crop.txt", *output))
    assert np.abs(found - np.repeat(np.arange(200), 8)).max() <= 2
    stream = vidsal.apply_crop(ffmpeg_python.input(source).video, path)
    raw, _ = stream.output("-", format="rawvideo", vsync="passthrough", pix_fmt="gray").run(quiet=True)
    assert np.array_equal(lefts(raw), found)
    (tmp_path / "crop.txt").write_text(script.replace("[pane4];", ",metadata=add:k:1,metadata=print:file=seen[pane4];"))
    subprocess.run(["ffmpeg", "-i", source, "-filter_script:v", "crop.txt", *output], cwd=tmp_path, capture_output=True)
    assert 8 <= (tmp_path / "seen").read_text().count("k=1") < 100
