"""Whatever goes in, a default ladder plays and seeks in hls.js and dash.js."""

import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from footage import ffmpeg, needs_ffmpeg
from playwright.sync_api import sync_playwright
from server import serving

import vidsal_av as vidsal
from vidsal_av.analysis.filters.blank import Blank

PLAYERS = [
    Path(os.environ.get("HLS_JS", "node_modules/hls.js/dist/hls.min.js")),
    Path(os.environ.get("DASH_JS", "node_modules/dashjs/dist/modern/umd/dash.all.min.js")),
]
pytestmark = [
    needs_ffmpeg,
    pytest.mark.skipif(
        not (shutil.which("chromium") and all(each.exists() for each in PLAYERS)),
        reason="needs Chromium, hls.js at $HLS_JS and dash.js at $DASH_JS",
    ),
]
STEP = 12  # The picture is so many gray levels brighter each second.
DEEP = "-c:v ffv1 -pix_fmt yuv420p10le"


@dataclass
class Awkward:
    """A source, and for times in its ladder the second of the picture that must show then."""

    name: str
    arguments: str = ""
    picture: str = "null"
    sound: str | None = "anull"
    rate: float = 24
    seconds: float = 6
    length: float | None = None
    """Of the ladder, where that differs."""
    shows: dict = field(default_factory=lambda: {4.5: 4, 1.5: 1})
    options: dict = field(default_factory=dict)


SOURCES = [
    Awkward("broadcast.ts", "-output_ts_offset 1000"),
    Awkward("ten-bit.mkv", DEEP),
    Awkward(
        "hlg.mkv", f"{DEEP} -color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc", shows={4.5: None}
    ),
    Awkward("idle.mp4", picture="select='lt(t,1)+gte(t,13)'", seconds=14, shows={9.5: 0, 13.3: 13, 3.5: 0}),
    Awkward("slides.mp4", rate=0.2, sound=None, seconds=15, shows={12.5: 10, 4.5: 0, 5.5: 5}),
    Awkward("late-picture.mkv", picture="select='gte(t,3)'", shows={4.5: 4, 1.5: 3}),
    Awkward("short-picture.mp4", picture="trim=0:1", seconds=10, shows={8.5: 0}),
    Awkward("short-sound.mov", sound="atrim=0:1", seconds=10, shows={8.5: 8, 0.5: 0}),
    Awkward("late-and-broken-sound.mkv", sound="aselect='between(t,2,3)+gt(t,9)'", seconds=10, shows={6.5: 6, 0.5: 0}),
    Awkward("ended-sound.mp4", sound="atrim=0:1", length=3, shows={1.5: 4}, options={"start": 3}),
    Awkward("side-speakers.mp4", sound="aformat=channel_layouts=5.1(side)"),
    Awkward("four-channels.mov", "-c:a pcm_s24le -ar 96000", sound="aformat=channel_layouts=quad"),
    Awkward("seven-one.mkv", "-c:a flac", sound="aformat=channel_layouts=7.1"),
    Awkward("telephone.avi", "-c:v mjpeg -c:a pcm_mulaw -ar 8000", rate=15),
    Awkward("tall-and-odd.mkv", "-c:v ffv1 -pix_fmt yuv444p", picture="scale=73:129,setsar=1", rate=30000 / 1001),
    Awkward("blink.mp4", seconds=0.125, length=0.4, shows={0.2: 0}),
    Awkward("one-slide.mp4", rate=1, seconds=1, shows={0.5: 0}),
    Awkward("one-frame.mp4", sound=None, seconds=0.04, shows={}),
]


def made(source, folder):
    gray = f"color=s=128x72:r={source.rate}:d={source.seconds},format=gray,geq=40+{STEP}*floor(T),format=yuv420p"
    sound = ["-f", "lavfi", "-i", f"sine=d={source.seconds},{source.sound}"] if source.sound else []
    usual = "-copyts", "-fps_mode", "passthrough", "-c:v", "libx264", "-preset", "ultrafast", "-c:a", "aac"
    ffmpeg(
        "-f",
        "lavfi",
        "-i",
        gray,
        *sound,
        "-vf",
        source.picture,
        *usual,
        *source.arguments.split(),
        folder / source.name,
    )
    return folder / source.name


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder that is served, and a page on it that holds both players."""
    folder = tmp_path_factory.mktemp("site")
    shutil.copy(Path(__file__).with_name("player.html"), folder)
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with serving(folder) as (address, _), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline).new_page()
        page.goto(f"{address}/player.html")
        for script in PLAYERS:
            page.add_script_tag(path=script)
        yield folder, page


@pytest.fixture
def play(site):
    """Makes a ladder and loads it. Gives the page. What the analysis finds is no matter to a player."""
    folder, page = site

    def play(source, ending, **options):
        page.evaluate("unload()")
        vidsal.encode(source, folder / f"{source.stem}.{ending}", chain=vidsal.Chain([Blank()]), **options)
        page.evaluate("load", f"{source.stem}.{ending}")
        return page

    return play


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_an_awkward_source_plays_and_seeks(play, tmp_path, source):
    file, length = made(source, tmp_path), source.length or source.seconds
    for ending in ("m3u8", "mpd"):
        page = play(file, ending, **source.options)
        for time, second in source.shows.items():
            reached, brightness = page.evaluate("visit", time)
            assert reached == pytest.approx(time, abs=0.05), ending
            assert second is None or brightness == pytest.approx(40 + STEP * second, abs=3), ending
        assert page.evaluate("playToEnd", max(length - 0.15, 0)) == pytest.approx(length, abs=0.2), ending


@pytest.mark.parametrize("ending", ["m3u8", "mpd"])
def test_subtitles_show_with_their_picture(play, tmp_path, ending):
    (tmp_path / "text.srt").write_text("1\n00:00:03,000 --> 00:00:05,000\nthree\n")
    slides = made(Awkward("slides.mkv", rate=1), tmp_path)
    ffmpeg("-i", slides, "-i", tmp_path / "text.srt", "-c", "copy", tmp_path / "subtitled.mkv")
    page = play(tmp_path / "subtitled.mkv", ending)
    page.evaluate("player.subtitleTrack = 0" if ending == "m3u8" else "player.setTextTrack(0)")
    assert page.evaluate("visit", 3.1)[1] == pytest.approx(40 + STEP * 3, abs=4)
    page.wait_for_function("cues().length")
    assert page.evaluate("cues()") == [[pytest.approx(3, abs=0.05), pytest.approx(5, abs=0.05), "three"]]


def test_a_player_switches_between_steps(play, tmp_path):
    page = play(made(Awkward("switching.mp4"), tmp_path), "m3u8")
    assert page.evaluate("video.videoHeight") == 36
    page.evaluate("player.currentLevel = 1")
    page.wait_for_function("video.play() && video.videoHeight == 72")
    assert page.evaluate("visit", 4.5)[1] == pytest.approx(40 + STEP * 4, abs=4)
