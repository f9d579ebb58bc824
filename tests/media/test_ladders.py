"""HLS and DASH: what the playlists say, what the segments hold, and how both are published."""

import io
import signal
import stat
import subprocess
import threading
import time
from xml.etree import ElementTree

import av
import m3u8
import numpy as np
import pytest
from footage import DEMO, VIDSAL, ffmpeg, frames_of, needs_ffmpeg, packets, sliding, write

import vidsal_av as vidsal
from vidsal_av.media.write.ladder.steps import fitted, parse_ladder

pytestmark = needs_ffmpeg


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
        "-metadata:s:a:0", "language=eng", "-metadata:s:a:1", "language=ger", "-metadata:s:s:0", "language=deu",
        "-metadata:s:a:0", 'title=The "first" <one>', "-disposition:a:0", "comment", "-disposition:a:1", "default",
        "-disposition:s:0", "forced",
        folder / "in.mkv",
    )  # fmt: skip
    vidsal.encode(folder / "in.mkv", folder / "master.m3u8", ladder="720:2M,180:400k,90:100k", chain="fast")
    vidsal.encode(folder / "in.mkv", folder / "stream.mpd", ladder="180:400k,100:100k", strength=0)
    return folder


def joined(playlist):
    """A media playlist's segments as one file."""
    segments = m3u8.load(str(playlist)).segments
    names = [segments[0].init_section.uri, *segments.uri]
    playlist.with_suffix(".joined").write_bytes(b"".join((playlist.parent / name).read_bytes() for name in names))
    return playlist.with_suffix(".joined")


def variants(master):
    return [each.stream_info for each in m3u8.load(str(master)).playlists]


def elements(manifest, tag):
    return ElementTree.parse(manifest).findall(f".//{{*}}{tag}")


def contents(folder):
    return {each: each.read_bytes() for each in folder.rglob("*") if each.is_file()}


def flash_and_beep(playlist, rendition, copy):
    allowed = ["-allowed_extensions", "ALL"] if playlist.suffix == ".mpd" else []  # FFmpeg's list lacks vtt.
    ffmpeg("-copyts", *allowed, "-i", playlist, "-map", f"0:v:{rendition}", "-map", "0:a:0", "-c", "copy", copy)
    frames = frames_of(copy)
    with av.open(copy) as container:
        beep = next(each.time for each in container.decode(audio=0) if np.abs(each.to_ndarray()).max() > 0.3)
    return frames, next(each.time for each in frames if each.to_ndarray(format="gray").mean() > 240), beep


@pytest.mark.parametrize("name", ["master.m3u8", "stream.mpd"])
def test_every_rendition_is_whole_and_in_step(programme, tmp_path, name):
    keyframes = []
    for rendition in (0, 1):
        frames, flash, beep = flash_and_beep(programme / name, rendition, tmp_path / "copy.mkv")
        assert len(frames) == 216
        assert flash == pytest.approx(beep, abs=0.035)
        keyframes.append([number for number, frame in enumerate(frames) if frame.key_frame])
    assert keyframes[0] == keyframes[1] == [0, 48, 96, 144, 192]


def test_the_master_playlist_tells_the_truth(programme):
    master, folder = m3u8.load(str(programme / "master.m3u8")), programme / "master-hls"
    assert [(each.type, each.language, each.name, each.default, each.forced) for each in master.media] == [
        ("AUDIO", "en", "The  first  <one>", "NO", None),
        ("AUDIO", "de", "de", "YES", None),
        ("SUBTITLES", "de", "de", None, "YES"),
    ]
    top, low = variants(programme / "master.m3u8")
    assert (top.resolution, low.resolution, top.frame_rate, top.video_range) == ((320, 180), (160, 90), 24, "SDR")
    with av.open(joined(folder / "media-0.m3u8")) as rendition:
        assert top.codecs == f"avc1.6400{rendition.streams[0].codec_context.level:02x},mp4a.40.2"
    bits = 8 * sum(each.stat().st_size for each in folder.glob("segment-[02]-*"))
    assert top.average_bandwidth == pytest.approx(bits / 9, rel=0.03)
    assert ["Hallo" in each.read_text() for each in sorted(folder.glob("*.vtt"))] == [True, True, False]


def test_the_manifest_tells_the_truth(programme):
    sets = elements(programme / "stream.mpd", "AdaptationSet")
    roles = [[role.get("value") for role in each.findall("{*}Role")] for each in sets]
    assert roles == [["main"], ["alternate", "commentary"], ["main"], ["forced-subtitle"]]
    assert [each.get("lang") for each in sets] == [None, "en", "de", "de"]
    assert len(sets[0].findall("{*}Representation")) == 2
    length = ElementTree.parse(programme / "stream.mpd").getroot().get("mediaPresentationDuration")
    assert float(length.strip("PTS")) == pytest.approx(9, abs=0.03)
    timeline = [tuple(int(each.get(name)) for name in "tdr") for each in sets[0].find(".//{*}SegmentTimeline")]
    first = frames_of(joined(programme / "master-hls/media-0.m3u8"))[0]
    assert np.array(timeline) / (90000, 90000, 1) == pytest.approx(
        np.array([(first.time, 4, 1), (first.time + 8, 1, 0)]), abs=0.002
    )


@pytest.mark.parametrize(
    ("ladder", "picture", "sizes"),
    [
        ("1080,720", (1080, 1920), [(1080, 1920), (720, 1280)]),
        ("1080,720", (1920, 1080), [(1920, 1080), (1280, 720)]),
        ("1080,360", (608, 1080), [(608, 1080), (360, 640)]),
        ("720x1280", (1080, 1920), [(720, 1280)]),
        (None, (1081, 1921), [(1080, 1920), (720, 1280), (360, 640)]),
    ],
)
def test_a_step_is_the_short_side(ladder, picture, sizes):
    assert [size for size, _ in fitted(parse_ladder(ladder) if ladder else (), picture)] == sizes


@pytest.mark.parametrize(("transfer", "video_range"), [(16, "PQ"), (18, "HLG"), (1, "SDR")])
def test_a_deep_source_also_gets_steps_for_any_browser(tmp_path, transfer, video_range):
    colour = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9}
    source = write(tmp_path / "in.mp4", sliding(3)[0], codec="libx265", format="yuv420p10le", **colour)
    assert vidsal.encode(source, tmp_path / "a.m3u8", chain="fast").warnings == []
    found = [(each.codecs[:7], each.video_range, each.resolution[1]) for each in variants(tmp_path / "a.m3u8")]
    assert found == [(*kind, height) for kind in [("avc1.64", "SDR"), ("hvc1.2.", video_range)] for height in (180, 90)]
    plain, deep = (frames_of(joined(tmp_path / f"a-hls/media-{number}.m3u8"))[0] for number in (1, 3))
    assert (plain.format.name, plain.color_trc, deep.format.name, deep.color_trc) == (
        "yuv420p", 1, "yuv420p10le", transfer
    )  # fmt: skip
    vidsal.encode(source, tmp_path / "a.mpd", chain="fast")
    stated = [
        each.get("value")
        for group in elements(tmp_path / "a.mpd", "AdaptationSet")
        for each in group
        if each.get("schemeIdUri", "").endswith("TransferCharacteristics")
    ]
    assert stated == ["1", str(transfer)]


@pytest.mark.parametrize(("codec", "name"), [("hevc", "hvc1.1.6.L"), ("vp9", "vp09.00."), ("av1", "av01.0.")])
def test_a_named_codec_is_the_only_one(tmp_path, codec, name):
    source = write(tmp_path / "in.mp4", sliding(2, size=(128, 72))[0] * 30, rate=12)
    vidsal.encode(source, tmp_path / "a.m3u8", ladder="72", codec=codec, strength=0, chain="fast")
    assert [each.codecs[: len(name)] for each in variants(tmp_path / "a.m3u8")] == [name]
    frames = frames_of(joined(tmp_path / "a-hls/media-0.m3u8"))
    assert (len(frames), [number for number, each in enumerate(frames) if each.key_frame]) == (60, [0, 24, 48])


def test_every_step_of_untagged_hd_keeps_its_colours(tmp_path):
    source = write(tmp_path / "in.mp4", sliding(1, size=(1280, 720))[0])
    vidsal.encode(source, tmp_path / "a.m3u8", chain="fast")
    assert frames_of(joined(tmp_path / "a-hls/media-1.m3u8"))[0].colorspace == 1


def test_a_frugal_source_stays_small(tmp_path):
    ffmpeg("-i", DEMO, "-an", "-crf", 33, "-preset", "veryfast", tmp_path / "in.mp4")
    vidsal.encode(tmp_path / "in.mp4", tmp_path / "a.m3u8", chain="fast")
    top, low = (joined(tmp_path / f"a-hls/media-{number}.m3u8").stat().st_size for number in (0, 1))
    assert low < (tmp_path / "in.mp4").stat().st_size > top / 2.2


def test_plain_aac_is_copied(clip, tmp_path):
    vidsal.encode(clip, tmp_path / "a.m3u8", ladder="90", chain="fast")
    assert packets(joined(tmp_path / "a-hls/media-1.m3u8"), audio=0) == packets(clip, audio=0)


@pytest.mark.parametrize(("name", "codec"), [("in.mkv", "aac"), ("in.ts", "aac"), ("in.mkv", "flac")])
def test_sound_keeps_its_place_between_silences(tmp_path, name, codec):
    picture = "color=s=64x36:r=24:d=9,drawbox=c=white:t=fill:enable='between(t,5,5.5)'"
    beep = "aevalsrc='sin(3000*t)*between(t,5,5.5)':d=6:s=48000,aselect='between(t,1,2)+gt(t,4.3)'"
    inputs = "-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", beep
    ffmpeg("-copyts", *inputs, "-c:v", "libx264", "-c:a", codec, tmp_path / name)
    vidsal.encode(tmp_path / name, tmp_path / "a.m3u8", ladder="36", chain="fast")
    frames = frames_of(joined(tmp_path / "a-hls/media-0.m3u8"))
    with av.open(joined(tmp_path / "a-hls/media-1.m3u8")) as container:
        sound = list(container.decode(audio=0))
    samples = np.concatenate([each.to_ndarray()[0] for each in sound])
    flash = next(each.time for each in frames if each.to_ndarray(format="gray").mean() > 240)
    assert sound[0].time + np.argmax(samples > 0.3) / 48000 == pytest.approx(flash, abs=0.025)
    assert len(samples) / 48000 == pytest.approx(9, abs=0.06)


def test_all_of_a_recorder_s_many_channels_are_heard(clip, tmp_path):
    samples = np.zeros((48000, 9), np.int16)
    samples[:, 8] = 30000 * np.sin(np.arange(48000) / 20)
    samples.tofile(tmp_path / "raw")
    sound = "-f", "s16le", "-ac", 9, "-ar", 48000, "-i", tmp_path / "raw"
    ffmpeg("-i", clip, *sound, "-map", "0:v", "-map", "0:a", "-map", 1, "-c", "copy", tmp_path / "in.mkv")
    vidsal.encode(tmp_path / "in.mkv", tmp_path / "a.m3u8", ladder="90", chain="fast")
    with av.open(joined(tmp_path / "a-hls/media-2.m3u8")) as container:
        assert max(np.frombuffer(each.planes[0], np.float32, each.samples).max() for each in container.decode()) > 0.1


def test_a_long_pause_can_be_cancelled(tmp_path):
    source = write(tmp_path / "in.mkv", sliding(4)[0], times=[0, 0.04, 0.08, 80000])
    cancel = threading.Event()

    def progress(done):
        if done.done > 1:  # The pause is filled after this call.
            cancel.set()

    with pytest.raises(vidsal.CancelledError):
        vidsal.encode(source, tmp_path / "a.m3u8", chain="fast", cancel=cancel, progress=progress)


def test_a_replaced_ladder_stays_private_and_leaves_other_files(clip, tmp_path):
    vidsal.encode(clip, tmp_path / "a.m3u8", chain="fast")
    earlier = set(contents(tmp_path / "a-hls"))
    for each in tmp_path.rglob("*"):
        each.chmod(0o700 if each.is_dir() else 0o600)
    (tmp_path / "a-hls/media.mp4").touch(0o600)
    vidsal.encode(clip, tmp_path / "a.m3u8", ladder="90", chain="fast", overwrite=True)
    assert {stat.S_IMODE(each.stat().st_mode) for each in tmp_path.rglob("*")} == {0o600, 0o700}
    assert (tmp_path / "a-hls/media.mp4").exists()
    assert not any(each.exists() for each in earlier)
    assert len(frames_of(tmp_path / "a.m3u8")) == 24


def test_segments_without_their_playlist_neither_block_a_run_nor_are_lost(clip, tmp_path):
    vidsal.encode(clip, tmp_path / "a.m3u8", chain="fast")
    (tmp_path / "a.m3u8").rename(tmp_path / "renamed.m3u8")
    before = contents(tmp_path)
    vidsal.encode(clip, tmp_path / "a.m3u8", end=0.5, chain="fast")
    assert before.items() <= contents(tmp_path).items()
    assert [len(frames_of(tmp_path / name)) for name in ("a.m3u8", "renamed.m3u8")] == [12, 24]


def test_a_failed_ladder_leaves_nothing(tmp_path):
    def fail(progress):
        raise KeyError

    with pytest.raises(KeyError):
        vidsal.crop(DEMO, tmp_path / "master.m3u8", aspect="9:16", progress=fail)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("name", "growing", "live", "ended"), [
    ("live.m3u8", "live-hls/media-0.m3u8", "TYPE:EVENT", "ENDLIST"),
    ("live.mpd", "live.mpd", 'type="dynamic"', 'type="static"'),
])  # fmt: skip
def test_a_live_ladder_grows_and_ends_cleanly(programme, tmp_path, name, growing, live, ended):
    line = [*VIDSAL, "encode", "-", "-o", tmp_path / name, "--strength", "0", "--chain", "fast"]
    with subprocess.Popen(line, stdin=subprocess.PIPE) as job:
        job.stdin.write(ffmpeg("-i", programme / "in.mkv", "-c:v", "copy", "-sn", "-c:a", "aac", "-f", "mpegts", "-"))
        job.stdin.flush()
        deadline = time.monotonic() + 60
        while not (tmp_path / name).exists():
            assert job.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert live in (text := (tmp_path / growing).read_text())
        assert ended not in text
        job.send_signal(signal.SIGINT)
        job.wait(60)
    assert ended in (tmp_path / growing).read_text()
    ffmpeg("-i", tmp_path / name, "-map", "v:0", "-c", "copy", tmp_path / "copy.mkv")
    assert len(frames_of(tmp_path / "copy.mkv")) >= 48


def test_live_segments_keep_to_their_target_through_pauses(tmp_path):
    class Pipe(io.BytesIO):
        def seekable(self):
            return False

    picture, sound = "testsrc2=64x36:r=24:d=20,select='lt(t,1)+gt(t,8.7)'", "sine=d=3"
    feed = ffmpeg("-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", sound, "-fps_mode", "vfr", "-f", "matroska", "-")
    seen = []

    def progress(_):
        seen.extend(m3u8.load(str(each)) for each in tmp_path.glob("a-hls/media-*") if (tmp_path / "a.m3u8").exists())

    vidsal.encode(Pipe(feed), tmp_path / "a.m3u8", ladder="36", chain="fast", progress=progress)
    assert {each.target_duration for each in seen} == {2}
    assert {round(segment.duration) for each in seen for segment in each.segments} == {2}
    assert min(len(each.segments) for each in seen[-2:]) >= 7  # The sound has ended, but its list grows on.
