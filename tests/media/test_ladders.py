"""Several sizes, HLS and DASH, storyboards and numbered images."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from footage import DEMO, VIDSAL, ffmpeg, frames_of, needs_ffmpeg, pictures, sliding, times_of, write
from playwright.sync_api import sync_playwright
from server import serving

import vidsal_av as vidsal

HLS_JS = Path(os.environ.get("HLS_JS", "node_modules/hls.js/dist/hls.min.js"))


@pytest.fixture(scope="module")
def programme(tmp_path_factory):
    """Nine seconds with two languages and subtitles. A beep starts as the picture turns white, at five seconds."""
    folder = tmp_path_factory.mktemp("programme")
    (folder / "text.srt").write_text("1\n00:00:03,000 --> 00:00:05,000\nHallo\n")
    picture = "testsrc2=320x180:r=24:d=9,drawbox=c=white:t=fill:enable='between(t,5,5.5)'"
    beep = "aevalsrc='sin(3000*t)*between(t,5,5.5)':d=9:s=48000"
    ffmpeg(
        "-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", beep, "-i", folder / "text.srt",
        "-map", 0, "-map", 1, "-map", 1, "-map", 2, "-c:a", "flac", "-preset", "ultrafast",
        "-metadata:s:a:0", "language=eng", "-metadata:s:a:1", "language=deu", "-metadata:s:s:0", "language=deu",
        folder / "in.mkv",
    )  # fmt: skip
    vidsal.encode(folder / "in.mkv", folder / "master.m3u8", ladder="720:2M,180:400k,90:100k", chain="fast")
    return folder


def flash_and_beep(playlist, rendition, copy):
    allowed = ["-allowed_extensions", "ALL"] if playlist.suffix == ".mpd" else []  # FFmpeg's list lacks vtt.
    ffmpeg("-copyts", *allowed, "-i", playlist, "-map", f"0:v:{rendition}", "-map", "0:a:0", "-c", "copy", copy)
    frames = frames_of(copy)
    with av.open(copy) as container:
        beep = next(each.time for each in container.decode(audio=0) if np.abs(each.to_ndarray()).max() > 0.3)
    return frames, next(each.time for each in frames if each.to_ndarray(format="gray").mean() > 240), beep


@needs_ffmpeg
@pytest.mark.parametrize("name", ["master.m3u8", "stream.mpd"])
def test_every_rendition_is_whole_and_in_step(programme, tmp_path, name):
    if name.endswith("mpd"):
        vidsal.encode(programme / "in.mkv", programme / name, ladder="180:400k,100:100k", strength=0)
        assert (programme / name).read_text().count('contentType="video"') == 1
    keyframes = []
    for rendition in (0, 1):
        frames, flash, beep = flash_and_beep(programme / name, rendition, tmp_path / "copy.mkv")
        assert len(frames) == 216
        assert flash == pytest.approx(beep, abs=0.035)
        keyframes.append([number for number, frame in enumerate(frames) if frame.key_frame])
    assert keyframes[0] == keyframes[1] == [0, 48, 96, 144, 192]


@needs_ffmpeg
def test_the_master_playlist_tells_the_truth(programme):
    master, folder = (programme / "master.m3u8").read_text(), programme / "master-hls"
    assert re.findall(r"RESOLUTION=(\w+)", master) == ["320x180", "160x90"]
    assert re.findall(r'TYPE=(\w+).*LANGUAGE="(\w+)"', master) == [
        ("AUDIO", "eng"),
        ("AUDIO", "deu"),
        ("SUBTITLES", "deu"),
    ]
    assert len(re.findall(r'CODECS="avc1\.64\w{4},mp4a\.40\.2"', master)) == 2
    bits = 8 * sum(each.stat().st_size for each in folder.glob("segment-[02]-*"))
    assert int(re.search(r"AVERAGE-BANDWIDTH=(\d+)", master)[1]) == pytest.approx(bits / 9, rel=0.03)
    assert ["Hallo" in each.read_text() for each in sorted(folder.glob("*.vtt"))] == [True, True, False]


@needs_ffmpeg
@pytest.mark.skipif(not (HLS_JS.exists() and shutil.which("chromium")), reason="needs Chromium, and hls.js at $HLS_JS")
def test_a_real_player_plays_and_switches(programme):
    (programme / "index.html").write_text("<video muted></video>")
    with serving(programme) as (address, _), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(f"{address}/index.html")
        page.add_script_tag(path=HLS_JS)
        page.evaluate("""() => {
            window.video = document.querySelector("video"), window.hls = new Hls({startLevel: 0}), window.errors = [];
            hls.on(Hls.Events.ERROR, (_, error) => error.fatal && errors.push(error.details));
            hls.loadSource("master.m3u8"), hls.attachMedia(video), video.playbackRate = 3, video.play();
        }""")
        page.wait_for_function("video.currentTime > 0.3 && video.videoHeight == 90")
        page.evaluate("hls.currentLevel = 1")
        page.wait_for_function("video.ended && video.videoHeight == 180")
        assert page.evaluate("[errors, hls.audioTracks.length, hls.subtitleTracks.length]") == [[], 2, 1]


def test_a_failed_ladder_leaves_nothing(tmp_path):
    def fail(progress):
        raise KeyError

    with pytest.raises(KeyError):
        vidsal.crop(DEMO, tmp_path / "master.m3u8", aspect="9:16", progress=fail)
    assert list(tmp_path.iterdir()) == []


@needs_ffmpeg
def test_a_live_ladder_grows_and_ends_cleanly(programme, tmp_path):
    line = [*VIDSAL, "encode", "-", "-o", tmp_path / "live.m3u8", "--strength", "0"]
    with subprocess.Popen(line, stdin=subprocess.PIPE) as job:
        job.stdin.write(ffmpeg("-i", programme / "in.mkv", "-c:v", "copy", "-sn", "-f", "mpegts", "-"))
        job.stdin.flush()
        deadline = time.monotonic() + 60
        while not (tmp_path / "live.m3u8").exists():
            assert job.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert "ENDLIST" not in (tmp_path / "live-hls/media-0.m3u8").read_text()
        job.send_signal(signal.SIGINT)
        job.wait(60)
    assert "ENDLIST" in (tmp_path / "live-hls/media-0.m3u8").read_text()
    assert len(frames_of(tmp_path / "live.m3u8")) >= 48


@pytest.mark.parametrize(
    ("job", "sizes", "expected"),
    [
        (vidsal.crop, ["90x160", "100x100"], {"out-90x160.mp4": (160, 90), "out-100x100.mp4": (100, 100)}),
        (vidsal.encode, ["90", "64x36"], {"out-90.mp4": (90, 160), "out-64x36.mp4": (36, 64)}),
    ],
)
def test_several_sizes_in_one_run(clip, tmp_path, job, sizes, expected):
    job(clip, tmp_path / "out.mp4", size=sizes)
    assert {each.name: pictures(each).shape[1:3] for each in tmp_path.iterdir()} == expected


def test_a_saved_path_renders_at_other_sizes(clip, tmp_path):
    vidsal.crop(clip, tmp_path / "plan.json", aspect="1:1")
    vidsal.crop(clip, tmp_path / "out.mp4", path=tmp_path / "plan.json", size=["64x64", "128x128"])
    assert pictures(tmp_path / "out-128x128.mp4").shape == (24, 128, 128, 3)


def test_av1_is_a_plain_encode(clip, tmp_path):
    with pytest.raises(vidsal.OptionError, match="strength 0"):
        vidsal.encode(clip, tmp_path / "out.mkv", codec="libsvtav1")
    vidsal.encode(clip, tmp_path / "out.mkv", codec="libsvtav1", strength=0)
    assert len(frames_of(tmp_path / "out.mkv")) == 24


def test_a_storyboard_shows_each_cues_own_time(tmp_path):
    video = write(tmp_path / "in.mp4", [np.full((180, 320, 3), 10 * level, np.uint8) for level in range(24)], rate=1)
    vidsal.thumbnail(video, tmp_path / "poster.jpg", storyboard=tmp_path / "a board.vtt")
    cues = re.findall(r":(\d\d\.\d+) --> .*:(\d\d\.\d+)\n(.+)#xywh=(.+)", (tmp_path / "a board.vtt").read_text())
    assert (float(cues[0][0]), float(cues[-1][1])) == (0, 24)
    for start, end, name, place in cues:
        x, y, width, height = map(int, place.split(","))
        tile = cv2.imread(str(tmp_path / name.replace("%20", " ")))[y : y + height, x : x + width]
        assert float(start) - 1.2 < tile.mean() / 10 < float(end) + 0.2


def test_numbered_images_are_a_video_unless_a_file_has_that_name(tmp_path):
    images = sliding(5)[0]
    for number, image in enumerate(images, 1001):
        cv2.imwrite(str(tmp_path / f"{number:05}.png"), image)
    vidsal.overlay(tmp_path / "%05d.png", tmp_path / "out.mp4", rate=10)
    assert times_of(tmp_path / "out.mp4") == pytest.approx(np.arange(5) / 10)
    cv2.imwrite(str(tmp_path / "%05d.png"), images[0])
    assert vidsal.mask(tmp_path / "%05d.png", tmp_path / "one.png").frames == 1


@needs_ffmpeg
def test_an_rtmp_server_gets_every_frame_and_the_sound(tmp_path):
    source = write(tmp_path / "in.mp4", sliding(24)[0], sound=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"rtmp://127.0.0.1:{probe.getsockname()[1]}/live/key"
    line = ["ffmpeg", "-nostdin", "-v", "quiet", "-listen", "1", "-i", url, "-c", "copy", tmp_path / "got.flv"]
    server = subprocess.Popen(line)
    try:
        for _ in range(100):  # The server takes one connection, so it cannot be probed.
            with contextlib.suppress(vidsal.OutputError):
                vidsal.encode(source, url)
                break
            time.sleep(0.1)
        server.wait(20)
    finally:
        server.kill()
    assert len(pictures(tmp_path / "got.flv")) == 24
    with av.open(tmp_path / "got.flv") as got:
        assert got.streams.audio
