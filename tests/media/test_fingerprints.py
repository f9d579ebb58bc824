"""What was stored for one video suits that video wherever it is read from, and no other."""

import io
from contextlib import ExitStack

import numpy as np
import pytest
from footage import ffmpeg, needs_ffmpeg, pictures, sliding, write
from PIL import Image
from server import serving

import vidsal_av as vidsal

pytestmark = needs_ffmpeg
PLACES = ["file", "web", "web without ranges", "pipe"]


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two videos that open on the same black, in several forms."""
    folder = tmp_path_factory.mktemp("twins")
    for name, ground in ("own", "grass"), ("other", "gravel"):
        images = [np.zeros((54, 96, 3), np.uint8)] * 8 + sliding(8, size=(96, 54), ground=ground)[0]
        video = write(folder / f"{name}.mkv", images, options={"preset": "ultrafast", "crf": "20"})
        ffmpeg("-i", video, "-c", "copy", folder / f"{name}.m3u8")
        for number, image in enumerate(pictures(video)):
            Image.fromarray(image).save(folder / f"{name}{number}.png")
    return folder


@pytest.fixture
def source(twins, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ExitStack() as servers:
        ranged, plain = (servers.enter_context(serving(twins, ranges))[0] for ranges in (True, False))
        yield lambda name, place: {
            "file": twins / f"{name}.mkv",
            "web": f"{ranged}/{name}.mkv",
            "web without ranges": f"{plain}/{name}.mkv",
            "pipe": Pipe((twins / f"{name}.mkv").read_bytes()),
            "HLS": f"{ranged}/{name}.m3u8",
        }[place]


def store(source, folder, **options):
    """Gives the options that use an analysis of the source, and those that use a crop path."""
    vidsal.analyze(source(), folder / "seen.mkv", chain="fast", **options)
    vidsal.crop(source(), folder / "path.json", chain="fast", aspect="1:1", **options)
    return [{"analysis": folder / "seen.mkv", "aspect": "1:1"}, {"path": folder / "path.json"}]


def suits(stored, source, folder, **options):
    try:
        vidsal.crop(source, folder / "plan.json", overwrite=True, **stored, **options)
    except vidsal.OptionError as error:
        assert "another video" in str(error)
        return False
    return True


@pytest.mark.parametrize("made", [*PLACES, "HLS"])
def test_videos_that_open_alike(source, tmp_path, made):
    for stored in store(lambda: source("own", made), tmp_path):
        for used in [made] if made == "HLS" else PLACES:
            assert suits(stored, source("own", used), tmp_path), used
            assert not suits(stored, source("other", used), tmp_path), used


def test_a_pipe_that_was_checked_still_gives_every_frame(source, tmp_path):
    stored, _ = store(lambda: source("own", "file"), tmp_path)
    assert vidsal.crop(source("own", "pipe"), tmp_path / "out.mkv", **stored).frames == 16


def test_a_part_of_a_file_is_checked_against_a_pipe(source, tmp_path):
    for stored in store(lambda: source("own", "file"), tmp_path, start=0.4):
        assert suits(stored, source("own", "pipe"), tmp_path, start=0.4)
        assert not suits(stored, source("other", "pipe"), tmp_path, start=0.4)


def test_numbered_images_and_their_rate(twins, tmp_path):
    for stored in store(lambda: twins / "own%d.png", tmp_path, rate=29.97):
        assert suits(stored, twins / "own%d.png", tmp_path, rate="30000/1001")
        assert not suits(stored, twins / "own%d.png", tmp_path, rate=60)
        assert not suits(stored, twins / "other%d.png", tmp_path, rate=29.97)


def test_another_stream_of_the_same_file(twins, tmp_path):
    both = tmp_path / "both.mkv"
    ffmpeg("-i", twins / "own.mkv", "-i", twins / "other.mkv", "-map", 0, "-map", 1, "-c", "copy", both)
    for stored in store(lambda: both, tmp_path, stream=1):
        assert suits(stored, both, tmp_path, stream=1)
        assert not suits(stored, both, tmp_path, stream=0)


def test_a_large_file_on_the_web_is_only_sampled(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    noise = np.random.default_rng(0).integers(0, 256, (180, 320, 3), np.uint8)
    video = write(tmp_path / "large.mov", [noise] * 40, codec="rawvideo", format="rgb24")
    vidsal.crop(video, tmp_path / "path.json", aspect="1:1", chain="fast", end=0.1)
    with serving(tmp_path) as (address, sent):
        assert suits({"path": tmp_path / "path.json"}, f"{address}/large.mov", tmp_path)
    assert sum(sent) < video.stat().st_size / 2
