"""--start and --end, and tracks that are stored far from their picture."""

import io
from fractions import Fraction

import av
import numpy as np
import pytest
from footage import ffmpeg, needs_ffmpeg, packets, pictures, sliding, times_of, write
from hypothesis import given
from hypothesis import strategies as st

import vidsal_av as vidsal
from vidsal_av.media.spool import Spool
from vidsal_av.media.timecode import frames_of, later_timecode

SMALL = sliding(24, size=(96, 54))[0]


def plain(source, output, **options):
    return vidsal.overlay(source, output, opacity=0, chain="fast", **options)


def spans(path, **track):
    with av.open(path) as container:
        found = [each for each in container.demux(**track) if each.size]
        return np.array([(float(p.pts * p.time_base), float((p.pts + p.duration) * p.time_base)) for p in found])


def remuxed(source, target, order, **settings):
    """Packets in the order of that key, without those for which it gives None."""
    with av.open(source) as given, av.open(target, "w", container_options={"max_interleave_delta": "1"}) as out:
        streams = [out.add_stream_from_template(stream) for stream in given.streams]
        keyed = [(order(float(p.dts * p.time_base), p.stream.type), p) for p in given.demux() if p.size]
        for _, packet in sorted((each for each in keyed if each[0] is not None), key=lambda each: each[0]):
            packet.stream = streams[packet.stream.index]
            out.mux(packet)
    return target


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    return write(tmp_path_factory.mktemp("long") / "in.mp4", SMALL * 2, rate=2, sound=True, options={"g": "2"})


@pytest.mark.parametrize("lag", [-5, 5, 100])
def test_sound_that_is_stored_away_from_its_picture(long, tmp_path, lag):
    source = remuxed(long, tmp_path / "in.mkv", lambda time, kind: time + (lag if kind == "audio" else 0))
    plain(source, tmp_path / "out.mp4", start=10, end=13)
    assert np.ptp(spans(tmp_path / "out.mp4", audio=0), axis=1).sum() == pytest.approx(3, abs=0.05)


def test_a_gap_in_a_broadcasts_sound_stays_a_gap(long, tmp_path):
    source = remuxed(long, tmp_path / "in.ts", lambda time, kind: None if kind == "audio" and 4 < time < 18 else time)
    plain(source, tmp_path / "out.mkv")
    assert spans(tmp_path / "out.mkv", audio=0).max() == pytest.approx(24, abs=0.1)


def test_slow_video_is_interleaved_with_its_sound(long, tmp_path):
    plain(long, tmp_path / "out.mkv")
    with av.open(tmp_path / "out.mkv") as output:
        times = [float(packet.pts * packet.time_base) for packet in output.demux() if packet.size]
    assert (np.maximum.accumulate(times) - times).max() < 3


@needs_ffmpeg
def test_cues_that_span_either_end_and_the_timecode(long, tmp_path):
    (tmp_path / "cues.srt").write_text("1\n00:00:00,500 --> 00:00:07,000\na\n\n2\n00:00:07,500 --> 00:00:12,000\nb\n")
    ffmpeg(
        "-i", long, "-i", tmp_path / "cues.srt", "-c", "copy", "-metadata", "timecode=01:00:00:00", tmp_path / "in.mkv"
    )
    plain(tmp_path / "in.mkv", tmp_path / "out.mkv", start=6, end=8)
    assert spans(tmp_path / "out.mkv", subtitles=0) == pytest.approx(np.array([(0, 1), (1.5, 2)]), abs=0.05)
    with av.open(tmp_path / "out.mkv") as output:
        assert output.metadata["TIMECODE"] == "01:00:06:00"


@given(st.integers(0, 10**6), st.sampled_from(["00:00:00;00", "09:59:58;29", "01:00:00:00"]))
def test_a_timecode_moves_by_whole_frames(count, first):
    rate = Fraction(30000, 1001)
    assert frames_of(later_timecode(first, count / rate, rate), rate) == frames_of(first, rate) + count
    assert later_timecode("00:00:59;29", 1 / rate, rate) == "00:01:00;02"


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_frames_that_lead_an_open_group(tmp_path, suffix):
    options = {"x264-params": "open-gop=1:keyint=8:bframes=3:b-adapt=0:scenecut=0"}
    source = write(tmp_path / f"in{suffix}", SMALL * 3, options=options)
    for first in range(45, 50):
        assert plain(source, tmp_path / f"{first}.mkv", start=first / 24 - 0.002).frames == 72 - first


@needs_ffmpeg
def test_a_part_of_a_still_picture_with_long_sound(long, tmp_path):
    ffmpeg(
        "-i",
        write(tmp_path / "one.mp4", SMALL[:1]),
        "-i",
        long,
        "-map",
        "0:v",
        "-map",
        "1:a",
        "-c",
        "copy",
        source := tmp_path / "in.mp4",
    )
    plain(source, tmp_path / "out.mp4", start=2, end=5)
    assert spans(tmp_path / "out.mp4", video=0).max() == pytest.approx(3)
    assert spans(tmp_path / "out.mp4", audio=0).max() == pytest.approx(3, abs=0.03)


@needs_ffmpeg
def test_sound_that_an_edit_list_hides_stays_hidden(clip, tmp_path):
    ffmpeg("-ss", 0.5, "-i", clip, "-c", "copy", tmp_path / "in.mp4")
    plain(tmp_path / "in.mp4", tmp_path / "out.mkv")
    assert times_of(tmp_path / "out.mkv")[0] < 0.05
    assert len(packets(tmp_path / "out.mkv", audio=0)) == pytest.approx(0.5 * 48000 / 1024, abs=3)


@needs_ffmpeg
@pytest.mark.parametrize("layout", ["2.1", "4.0", "5.1(side)", "7.1(wide)"])
def test_any_channel_layout_goes_into_webm(clip, tmp_path, layout):
    ffmpeg(
        "-i", clip, "-c:v", "copy", "-af", f"aformat=channel_layouts={layout}", "-c:a", "pcm_s16le", tmp_path / "in.mov"
    )
    assert plain(tmp_path / "in.mov", tmp_path / "out.webm", end=0.3).warnings == []
    assert spans(tmp_path / "out.webm", audio=0).max() == pytest.approx(0.3, abs=0.06)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


@needs_ffmpeg
def test_a_pipe_is_cut_short_only_if_bytes_are_missing(long, tmp_path):
    assert (
        plain(Pipe(ffmpeg("-i", long, "-t", 60, "-c", "copy", "-f", "matroska", "-")), tmp_path / "a.mkv").frames == 48
    )
    with pytest.raises(vidsal.TruncatedError):
        plain(Pipe((tmp_path / "a.mkv").read_bytes()[:-50000]), tmp_path / "b.mkv")


def test_the_end_stops_a_live_source_whose_picture_has_stalled(long, tmp_path):
    source = remuxed(long, tmp_path / "in.nut", lambda time, kind: None if kind == "video" and time > 1 else time)
    plain(pipe := Pipe(source.read_bytes()), tmp_path / "out.mkv", end=3, lookahead=0)
    assert pipe.tell() < 0.8 * source.stat().st_size
    assert len(pictures(tmp_path / "out.mkv")) > 2


@given(st.lists(st.none() | st.binary(max_size=9), max_size=40))
def test_a_spool_keeps_its_order_as_it_overflows(steps):
    spool, waiting = Spool(12), []
    for item in [*steps, *[None] * 40]:
        if item is None:
            assert spool.get() == (waiting.pop(0) if waiting else None)
        else:
            spool.put(item)
            waiting.append(item)
