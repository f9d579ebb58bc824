"""HLS streams on the web as input."""

import re
import shutil
from collections import Counter

import av
import numpy as np
import pytest
from footage import ffmpeg, needs_ffmpeg, pictures, sliding, write
from server import serving

import vidsal_av as vidsal

pytestmark = [needs_ffmpeg, pytest.mark.filterwarnings("error")]
MASTER = """#EXTM3U
#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="text",NAME="Live",LANGUAGE="fr",URI="live.m3u8"
#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="text",NAME="German",LANGUAGE="ger",URI="text.m3u8"
#EXT-X-STREAM-INF:BANDWIDTH=100000,SUBTITLES="text"
v.m3u8
"""


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Four seconds, with a keyframe at each."""
    images = sliding(24, size=(96, 54))[0]
    return write(tmp_path_factory.mktemp("hls") / "in.mp4", images, rate=6, options={"g": "6", "bf": "0"}, sound=True)


def publish(source, folder, *options):
    ffmpeg("-i", source, "-c", "copy", "-hls_time", 1, "-hls_playlist_type", "vod", *options, folder / "v.m3u8")


def encryption(folder):
    (folder / "a.key").write_bytes(bytes(range(16)))
    (folder / "keys").write_text(f"a.key\n{folder / 'a.key'}\n")
    return ["-hls_key_info_file", folder / "keys"]


def copy(folder, name="v.m3u8", **server):
    with serving(folder, **server) as (address, _):
        return vidsal.overlay(f"{address}/{name}", folder / "out.mkv", chain="fast", opacity=0, codec="ffv1")


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("kind", ["encrypted", "byte ranges", "byte ranges of MP4"])
def test_every_frame_arrives(source, tmp_path, kind, ranges):
    options = {
        "encrypted": encryption(tmp_path),
        "byte ranges": ["-hls_flags", "single_file"],
        "byte ranges of MP4": ["-hls_flags", "single_file", "-hls_segment_type", "fmp4"],
    }
    publish(source, tmp_path, *options[kind])
    assert copy(tmp_path, ranges=ranges).warnings == []
    assert np.array_equal(pictures(tmp_path / "out.mkv"), pictures(source))


def test_cookies_are_sent_back_and_passing_failures_are_tried_again(source, tmp_path):
    publish(source, tmp_path)
    tries = Counter()

    def moody(request):
        tries[request.path] += 1
        if tries[request.path] == 1:
            return (503, 429, 502)[len(tries) % 3]
        if request.path.endswith(".ts") and request.headers["Cookie"] != "pass=1":
            return 403
        return {"Set-Cookie": "pass=1; Path=/"}

    assert copy(tmp_path, meddle=moody, drop_after=4000).warnings == []
    assert np.array_equal(pictures(tmp_path / "out.mkv"), pictures(source))


def test_a_recording_ends_at_a_missing_segment(source, tmp_path, capfd):
    publish(source, tmp_path)
    (tmp_path / "v2.ts").unlink()
    with pytest.raises(vidsal.TruncatedError, match="12 frames"):
        copy(tmp_path)
    assert "Traceback" not in capfd.readouterr().err


def test_a_missing_key_is_named(source, tmp_path):
    publish(source, tmp_path, *encryption(tmp_path))
    (tmp_path / "a.key").unlink()
    with pytest.raises(vidsal.InputError, match="404"):
        copy(tmp_path)


def test_a_live_stream_goes_on_past_a_missing_segment(source, tmp_path):
    publish(source, tmp_path)
    ended = shutil.copy(tmp_path / "v.m3u8", tmp_path / "ended")
    (tmp_path / "v.m3u8").write_text(re.sub("#EXT-X-(ENDLIST|PLAYLIST-TYPE.*)", "", ended.read_text()))

    def expire(request):
        if request.path == "/v3.ts":
            shutil.copy(ended, tmp_path / "v.m3u8")
        return 404 if request.path == "/v2.ts" else None

    with serving(tmp_path, meddle=expire) as (address, _):
        options = {"input_option": ["live_start_index=0", "probesize=2000"], "chain": "fast"}
        result = vidsal.mask(f"{address}/v.m3u8", tmp_path / "out.mkv", **options)
    assert result.frames == 18
    assert "damaged" in result.warnings[0]


@pytest.mark.parametrize("is_mapped", [True, False])
def test_subtitles_arrive_on_time_or_are_named(source, tmp_path, is_mapped):
    publish(source, tmp_path, "-an", "-output_ts_offset", 10, "-muxdelay", 0)
    mapping, minute = ("X-TIMESTAMP-MAP=LOCAL:00:01:00.000,MPEGTS:900000\n", 1) if is_mapped else ("", 0)
    first = f"0{minute}:00.500 --> 0{minute}:02.500\nhello\n\n"
    (tmp_path / "0.vtt").write_text(f"WEBVTT\n{mapping}\n{first}")
    (tmp_path / "1.vtt").write_text(f"WEBVTT\n{mapping}\n{first}0{minute}:03.000 --> 0{minute}:03.500\nagain\n")
    segments = "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n0.vtt\n#EXTINF:2,\n1.vtt\n"
    (tmp_path / "live.m3u8").write_text(segments)
    (tmp_path / "text.m3u8").write_text(segments + "#EXT-X-ENDLIST\n")
    (tmp_path / "all.m3u8").write_text(MASTER)
    assert "subtitles 'Live'" in copy(tmp_path, "all.m3u8").warnings[0]
    with av.open(tmp_path / "out.mkv") as output:
        (track,) = output.streams.subtitles
        cues = [(cue.pts, cue.duration, bytes(cue)) for cue in output.demux(track) if cue.size]
        assert (track.language, cues) == ("ger", [(500, 2000, b"hello"), (3000, 500, b"again")])


@pytest.mark.parametrize("facts", ['RESOLUTION="320X180"', "BANDWIDTH=1.5e5,RESOLUTION=320x180,OWN=a"])
def test_a_master_playlist_that_bends_the_rules_is_read(source, tmp_path, facts):
    publish(source, tmp_path, "-an")
    sound_alone = '#EXT-X-STREAM-INF:BANDWIDTH=900000,CODECS="mp4a.40.2"\nmissing.m3u8\n'
    master = f"\ufeff#EXTM3U\n{sound_alone}#EXT-X-STREAM-INF:{facts}\n\n# a comment\nv.m3u8\n"
    (tmp_path / "all.m3u8").write_text(master, newline="\r\n")
    assert copy(tmp_path, "all.m3u8").frames == len(pictures(source))


def test_a_malformed_master_playlist_is_named(tmp_path):
    (tmp_path / "all.m3u8").write_text("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=much\nv.m3u8\n")
    with pytest.raises(vidsal.InputError, match="playlist is malformed"):
        copy(tmp_path, "all.m3u8")
