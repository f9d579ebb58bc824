"""What a job hides, and where the video was made, stay out of its output and its messages."""

import io
import stat

import av
import numpy as np
import pytest
from footage import ffmpeg, needs_ffmpeg, packets, pictures, scene
from PIL import Image

import vidsal_av as vidsal
from vidsal_av.media.names import name_of
from vidsal_av.media.write.tags import carried_tags, has_coordinates


@pytest.mark.parametrize("name", ["out.webm", "out.mov", "0%d.png"])
def test_no_background_lies_under_transparent_pixels(clip, tmp_path, name):
    vidsal.cutout(clip, tmp_path / name, end=0.1)
    assert pictures(tmp_path / name.replace("%d", "0"))[0, :, 220:].std() < 2 < pictures(clip)[0, :, 220:].std()


@needs_ffmpeg
def test_cover_art_loses_its_place_and_does_not_show_what_was_cut_away(clip, tmp_path):
    exif = Image.Exif()
    exif[0x8825] = {1: "N", 2: (48.0, 51.0, 30.0)}
    Image.fromarray(scene()[0]).save(tmp_path / "cover.jpg", exif=exif)
    source = tmp_path / "in.mp4"
    ffmpeg(
        "-i",
        clip,
        "-i",
        tmp_path / "cover.jpg",
        "-map",
        0,
        "-map",
        1,
        "-c",
        "copy",
        "-disposition:v:1",
        "attached_pic",
        source,
    )
    vidsal.encode(source, tmp_path / "whole.mp4")
    cover = Image.open(io.BytesIO(packets(tmp_path / "whole.mp4", video=1)[0]))
    assert (cover.size, dict(cover.getexif())) == ((320, 180), {})
    assert "cover art" in vidsal.crop(source, tmp_path / "part.mp4", aspect="1:1").warnings[0]
    with av.open(tmp_path / "part.mp4") as output:
        assert len(output.streams.video) == 1


@needs_ffmpeg
def test_a_drones_position_is_left_out_of_its_subtitles(clip, tmp_path):
    cues = "1\n00:00:00,000 --> 00:00:00,400\nGPS (2.2945, 48.8584, 19)\n\n2\n00:00:00,500 --> 00:00:00,900\nLook\n"
    (tmp_path / "cues.srt").write_text(cues)
    ffmpeg("-i", clip, "-i", tmp_path / "cues.srt", "-c", "copy", tmp_path / "in.mkv")
    assert "GPS cues" in vidsal.overlay(tmp_path / "in.mkv", tmp_path / "out.mkv").warnings[0]
    assert packets(tmp_path / "out.mkv", subtitles=0) == [b"Look"]
    vidsal.overlay(tmp_path / "in.mkv", tmp_path / "kept.mkv", keep_location=True)
    assert len(packets(tmp_path / "kept.mkv", subtitles=0)) == 2


@pytest.mark.parametrize("text", ["[latitude: 48.858400]", "N48.8584 E2.2945", "+48.85+002.35/", "$GPRMC,1235"])
def test_coordinates_as_cameras_write_them(text):
    assert has_coordinates(text)


def test_only_tags_of_place_are_dropped():
    places = dict.fromkeys(["GEO_POSITION", "COORDINATES", "ISO6709", "gps_lat"], "x") | {"comment": "+48.85+002.35/"}
    others = {"title": "Pi is 3.14159, not 3.2", "translator": "x", "artist": "George"}
    assert carried_tags(places | others, keep_location=False) == others


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://me:p@ss/w@host/a.mp4?sig=1#x", "https://host/a.mp4"),
        ("srt://host:9000?passphrase=x", "srt://host:9000"),
        ("rtmp://host/live/secret-key", "rtmp://host/live"),
    ],
)
def test_an_address_is_shown_without_its_secrets(url, shown):
    assert name_of(url) == shown


def test_a_private_file_stays_private(clip, tmp_path):
    (out := tmp_path / "out.mkv").write_text("old")
    out.chmod(0o600)
    vidsal.mask(clip, out, overwrite=True, end=0.1)
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    assert np.any(pictures(out))
