"""Everything but the picture is handed back."""

import av
import cv2
import numpy as np
import pytest
from footage import ffmpeg, needs_ffmpeg, packets, scene, times_of

import vidsal_av as vidsal

pytestmark = needs_ffmpeg
CUES = "1\n00:00:00,200 --> 00:00:00,500\nHéllo\n\n2\n00:00:00,600 --> 00:00:00,900\nBye\n"
CHAPTERS = ";FFMETADATA1\ntitle=Film\nlocation=+48.85+002.35/\n" + "".join(
    f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={start + 500}\ntitle=Part {start}\n" for start in (0, 500)
)


@pytest.fixture(scope="module")
def rich(clip, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rich")
    (folder / "cues.srt").write_text(CUES, encoding="utf-8")
    (folder / "meta.txt").write_text(CHAPTERS)
    cv2.imwrite(str(folder / "cover.jpg"), scene()[0])
    inputs = "-i", clip, "-i", folder / "cues.srt", "-i", folder / "meta.txt"
    attached = "-attach", folder / "cover.jpg", "-attach", folder / "cues.srt"
    ffmpeg(
        *inputs,
        *attached,
        *[
            "-map",
            "0:v",
            "-map",
            "0:a",
            "-map",
            "0:a",
            "-map",
            "1",
            "-map_metadata",
            "2",
            "-c",
            "copy",
            "-c:a:1",
            "pcm_s16le",
            "-metadata:s:a:1",
            "language=fra",
            "-metadata:s:a:1",
            "title=Notes",
            "-disposition:a:0",
            "0",
            "-disposition:a:1",
            "default",
            "-metadata:s:s:0",
            "language=deu",
            "-disposition:s:0",
            "forced",
            "-metadata:s:t:0",
            "mimetype=image/jpeg",
            "-metadata:s:t:1",
            "mimetype=text/plain",
        ],
        folder / "rich.mkv",
    )
    return folder / "rich.mkv"


def cues(path):
    """Text, start after the first frame, and length."""
    with av.open(path) as container:
        found = [(packet, cue) for packet in container.demux(subtitles=0) if packet.size for cue in packet.decode()]
        return [
            (cue.dialogue.decode(), round(p.pts * p.time_base - times_of(path)[0], 2), float(p.duration * p.time_base))
            for p, cue in found
        ]


def sound(path, track=0):
    """Samples from time 0 on, as a player would play them."""
    pads = "aresample=48000:async=1:first_pts=0"
    return np.frombuffer(
        ffmpeg("-i", path, "-map", f"0:a:{track}", "-af", pads, "-ac", 1, "-f", "f32le", "-"), np.float32
    )


@pytest.mark.parametrize("suffix", [".mkv", ".mp4", ".mov", ".webm"])
def test_tracks_chapters_and_titles(rich, tmp_path, suffix):
    out = tmp_path / f"out{suffix}"
    warnings = vidsal.overlay(rich, out, chain="fast").warnings
    with av.open(out) as output:
        first, second = output.streams.audio
        assert (second.language, output.streams.subtitles[0].language) == ("fra", "ger" if suffix == ".mov" else "deu")
        assert "Notes" in second.metadata.values()
        assert (bool(first.disposition & 1), bool(second.disposition & 1)) == (False, True)
        assert [chapter["metadata"]["title"] for chapter in output.chapters()] == ["Part 0", "Part 500"]
        assert output.metadata["title"] == "Film"
        assert not any("location" in key.lower() for key in output.metadata)
        assert len(output.streams.video) == (2 if suffix in (".mkv", ".mp4") else 1)  # The cover.
        assert [each.data for each in output.streams.attachments] == [CUES.encode()] * (suffix == ".mkv")
    assert len(warnings) == (suffix != ".mkv")
    assert suffix == ".mkv" or "attachment cues.srt" in warnings[0]
    assert cues(out) == cues(rich)
    assert [text for text, *_ in cues(out)] == ["Héllo", "Bye"]
    assert suffix == ".webm" or packets(out, audio=0) == packets(rich, audio=0)
    assert len(sound(out, 1)) == pytest.approx(len(sound(rich, 1)), abs=1100)
    assert sound(out, 1).std() == pytest.approx(sound(rich, 1).std(), rel=0.05)


def test_mp4_text_cover_and_location_go_back_to_matroska(rich, tmp_path):
    vidsal.overlay(rich, tmp_path / "a.mp4", chain="fast", keep_location=True)
    assert vidsal.overlay(tmp_path / "a.mp4", tmp_path / "b.mkv", chain="fast", keep_location=True).warnings == []
    assert "Héllo" in ffmpeg("-i", tmp_path / "b.mkv", "-f", "srt", "-").decode()
    assert packets(tmp_path / "b.mkv", video=1) == packets(rich, video=1)
    with av.open(tmp_path / "b.mkv") as output:
        assert "48.85" in {key.lower(): value for key, value in output.metadata.items()}["location"]


@pytest.mark.parametrize(("source", "out"), [("in.mov", "out.mp4"), ("in.ts", "out.mkv"), ("in.mkv", "out.webm")])
def test_sound_stays_in_sync_with_a_picture_that_starts_late(clip, tmp_path, source, out):
    click = "-f", "lavfi", "-i", "aevalsrc='between(t,1,1.05)*sin(3000*t)':d=1.6:s=44100"
    ffmpeg(
        "-itsoffset",
        0.5,
        "-i",
        clip,
        *click,
        "-map",
        "0:v",
        "-map",
        1,
        "-c:v",
        "copy",
        "-c:a",
        "aac",
        tmp_path / source,
    )
    vidsal.overlay(tmp_path / source, tmp_path / out, chain="fast")
    with av.open(tmp_path / out) as output:
        heard = next(frame.time for frame in output.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.3)
    assert heard - times_of(tmp_path / out)[0] == pytest.approx(0.5, abs=0.03)


def test_an_edit_list_hides_the_same_frames(clip, tmp_path):
    ffmpeg("-ss", 0.4, "-i", clip, "-c", "copy", tmp_path / "in.mp4")
    vidsal.overlay(tmp_path / "in.mp4", tmp_path / "out.mp4", chain="fast")
    assert times_of(tmp_path / "out.mp4") == pytest.approx(times_of(tmp_path / "in.mp4"), abs=1e-3)
    assert len(sound(tmp_path / "out.mp4")) == pytest.approx(len(sound(tmp_path / "in.mp4")), abs=1100)


def test_a_timecode_track_and_a_second_angle(clip, tmp_path):
    maps = "-map", "0:v", "-map", "0:v", "-c", "copy", "-c:v:1", "mpeg4", "-s:v:1", "64x48"
    ffmpeg("-i", clip, *maps, "-timecode", "01:00:00:00", tmp_path / "in.mov")
    vidsal.overlay(tmp_path / "in.mov", tmp_path / "out.mov", chain="fast", stream=1)
    with av.open(tmp_path / "out.mov") as output:
        assert [stream.codec_context.width for stream in output.streams.video] == [64, 320]
        assert output.streams.video[0].metadata["timecode"] == "01:00:00:00"
    assert packets(tmp_path / "out.mov", video=1) == packets(clip, video=0)
