import io
import socket
import threading

import av
import numpy as np
import pytest
from footage import ffmpeg, needs_ffmpeg, sliding, times_of, write

import vidsal_av as vidsal


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"", "empty"), (b"Dear diary,\n" * 200, "not a video")],
    ids=["missing", "empty", "text"],
)
@pytest.mark.parametrize("name", ["in.mp4", "in.txt", "in.png"])
def test_what_is_not_video(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(vidsal.InputError, match=f"{message}|can be decoded"):
        vidsal.overlay(tmp_path / name, tmp_path / "out.mp4")
    assert {path.name for path in tmp_path.iterdir()} <= {name}


@needs_ffmpeg
def test_sound_alone(tmp_path, clip):
    ffmpeg("-i", clip, "-vn", "-c", "copy", tmp_path / "in.m4a")
    with pytest.raises(vidsal.InputError, match="no video, only sound"):
        vidsal.mask(tmp_path / "in.m4a", tmp_path / "out.mkv")


@pytest.mark.parametrize("name", ["list.mp4", "list.m3u8", "list.ffconcat"])
def test_playlists_open_nothing(tmp_path, clip, name):
    (tmp_path / "real.mp4").write_bytes(clip.read_bytes())
    with socket.create_server(("127.0.0.1", 0)) as server:
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        for text in ("ffconcat version 1.0\nfile real.mp4\n", hls.format("real.mp4"), hls.format(url)):
            (tmp_path / name).write_text(text)
            with pytest.raises(vidsal.InputError, match="playlist"):
                vidsal.mask(tmp_path / name, tmp_path / "out.mkv")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("name", ["take:1 100%d", "concat:a|b", "-dash", "видео 動画", "pipe:1", "x" * 245])
def test_a_file_name_is_a_file_name(tmp_path, clip, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{name}.mov").write_bytes(clip.read_bytes())
    vidsal.overlay(f"{name}.mov", f"{name}.mp4", chain="fast", end=0.2)
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"{name}.mov", f"{name}.mp4"]


def test_outputs_that_must_not_or_cannot_be_written(tmp_path, clip):
    (tmp_path / "old.mp4").write_text("old")
    (tmp_path / "link.mp4").symlink_to(clip)
    cases = {"old.mp4": "exists: use --overwrite", "link.mp4": "is an input", "none/out.mp4": "No such file"}
    for name, message in cases.items():
        with pytest.raises(vidsal.OutputError, match=message):
            vidsal.overlay(clip, tmp_path / name, overwrite=name != "old.mp4")
    assert (tmp_path / "old.mp4").read_text() == "old"
    vidsal.overlay(clip, tmp_path / "old.mp4", overwrite=True, chain="fast")
    assert len(times_of(tmp_path / "old.mp4")) == 24


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opacity": 2}, "opacity cannot be 2"),
        ({"style": "spotlite"}, "did you mean 'spotlight'"),
        ({"colormap": "turbot"}, "did you mean 'turbo'"),
        ({"codec": "libx266"}, "no encoder"),
        ({"codec": "libvpx"}, "cannot open"),
        ({"codec_option": "nonsense=1"}, "no option 'nonsense'"),
        ({"codec_option": "profile=nonsense"}, "cannot open"),
        ({"bitrate": "lots"}, "write it as 800k"),
        ({"start": 5, "end": 2}, "must come after"),
        ({"start": 50}, "no frame from 50"),
        ({"stream": 3}, "video streams 0 to 0"),
    ],
    ids=str,
)
def test_bad_options(tmp_path, clip, options, message):
    with pytest.raises(vidsal.OptionError, match=message):
        vidsal.overlay(clip, tmp_path / "out.mp4", **options)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_truncated_file_is_no_success(tmp_path, suffix):
    whole = tmp_path / f"whole{suffix}"
    vidsal.overlay(write(tmp_path / "in.mp4", sliding(48)[0]), whole, chain="fast", codec_option="g=4")
    (tmp_path / f"cut{suffix}").write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    with pytest.raises(vidsal.TruncatedError, match=r"cut short: [01]\.\d s.* \(2\d frames\)"):
        vidsal.mask(tmp_path / f"cut{suffix}", tmp_path / "out.mkv", chain="fast")
    assert 20 <= len(times_of(tmp_path / "out.mkv")) < 30


def test_a_recording_without_its_index(tmp_path, clip):
    (tmp_path / "in.mp4").write_bytes(clip.read_bytes()[:9000])
    with pytest.raises(vidsal.InputError, match="cut short"):
        vidsal.mask(tmp_path / "in.mp4", tmp_path / "out.mkv")


def test_damage_is_skipped_and_counted(tmp_path):
    source = write(tmp_path / "in.mp4", sliding(24)[0], options={"g": "4"})
    with av.open(source) as container:
        place = [packet.pos for packet in container.demux()][10]
    data = bytearray(source.read_bytes())
    data[place : place + 8] = b"\xff" * 8
    source.write_bytes(data)
    result = vidsal.mask(source, tmp_path / "out.mkv", chain="fast")
    assert (result.frames, result.damaged) == (23, 1)
    assert "damaged in 1 place" in result.warnings[0]


def test_a_frame_past_16k_is_refused():
    with pytest.raises(vidsal.InputError, match="past the limit"):
        vidsal.mask(io.BytesIO(b"YUV4MPEG2 W20000 H16 F25:1 C420\nFRAME\n" + bytes(480000)), io.BytesIO(), format="mkv")


def test_a_full_disk(clip):
    with pytest.raises(vidsal.OutputError, match="No space left"):
        vidsal.overlay(clip, "/dev/full", format="matroska", chain="fast")


class Failing(vidsal.Step):
    adds = ("saliency",)

    def apply(self, frame):
        raise ZeroDivisionError


def test_an_error_or_cancelling_leaves_nothing_behind(tmp_path, clip):
    (tmp_path / "out.mp4").write_text("old")
    threads, cancel = threading.active_count(), threading.Event()
    with pytest.raises(ZeroDivisionError):
        vidsal.overlay(clip, tmp_path / "out.mp4", overwrite=True, chain=vidsal.Chain([Failing()]))
    with pytest.raises(vidsal.CancelledError):
        vidsal.overlay(clip, tmp_path / "out.mp4", overwrite=True, cancel=cancel, progress=lambda _: cancel.set())
    assert [path.name for path in tmp_path.iterdir()] == ["out.mp4"]
    assert (tmp_path / "out.mp4").read_text() == "old"
    assert threading.active_count() <= threads


@pytest.mark.parametrize("seed", range(6))
def test_random_damage_gives_a_result_or_one_of_our_errors(tmp_path, seed):
    source = write(tmp_path / f"in{('.mp4', '.mkv', '.ts')[seed % 3]}", sliding(12)[0], sound=True)
    data, random = np.fromfile(source, np.uint8), np.random.default_rng(seed)
    data[random.integers(len(data), size=60)] = random.integers(256, size=60)
    data.tofile(source)
    try:
        assert vidsal.overlay(source, tmp_path / "out.mp4", chain="fast").frames == len(times_of(tmp_path / "out.mp4"))
    except vidsal.InputError as error:
        assert (tmp_path / "out.mp4").exists() == isinstance(error, vidsal.TruncatedError)


def test_a_thumbnail_of_a_truncated_file_says_so(tmp_path):
    source = write(tmp_path / "in.mkv", sliding(48)[0], options={"g": "3"})
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 2 // 3])
    assert "is cut short" in vidsal.thumbnail(source, tmp_path / "t.jpg").warnings[0]
