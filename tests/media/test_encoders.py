"""The table of encoders. No hardware is at hand, so its rows are held against the options that FFmpeg declares."""

import av
import pytest

import vidsal_av as vidsal
from vidsal_av.media.write.encoders import PRESETS, TRAITS
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.pixel_formats import pixel_format

HARDWARE = [name for name in TRAITS if name.endswith(("nvenc", "qsv", "amf", "videotoolbox"))]
BUILT_IN = [name for name in HARDWARE if name in av.codecs_available]


def settings(encoder, ceiling=None, live=False, **options):
    return Encoding(**options).settings_for(encoder, False, live, ceiling)


@pytest.mark.parametrize("encoder", BUILT_IN)
def test_ffmpeg_knows_each_setting_and_value(encoder):
    declared = av.CodecContext.create(encoder, "w").supported_options
    options, traits = {each.name: each for each in (*declared.generic, *declared.private)}, TRAITS[encoder]
    tried = [traits.forced_keyframes, traits.deep, settings(encoder, 10**6, True), settings(encoder, bitrate="2M")]
    tried += [settings(encoder, preset=preset) for preset in PRESETS]
    tried += [settings(encoder, crf=crf) for crf in (0, 20.5, traits.highest_crf)]
    for name, value in (item for each in tried for item in each.items()):
        is_named = value.lstrip("+") in [choice.name for choice in options[name].choices]
        assert is_named or options[name].min <= float(value) <= options[name].max, name


@pytest.mark.parametrize("encoder", HARDWARE)
def test_quality_effort_and_ceiling_reach_the_encoder(encoder):
    assert settings(encoder, crf=18) != settings(encoder, crf=30)
    assert settings(encoder, preset="ultrafast") != settings(encoder, preset="slow")
    assert settings(encoder, 10**6, crf=18)["maxrate"] == "1000000"


@pytest.mark.parametrize(
    ("encoder", "expected", "keyframes"),
    [
        ("h264_nvenc", {"rc": "vbr", "cq": "20", "b": "0", "preset": "p3"}, "forced-idr"),
        ("hevc_qsv", {"global_quality": "20", "preset": "veryfast"}, "forced_idr"),
        ("av1_amf", {"qp_i": "100", "qp_p": "100", "qp_b": "100", "preset": "speed"}, "forced_idr"),
    ],
)
def test_defaults(encoder, expected, keyframes):
    assert settings(encoder) == expected
    assert TRAITS[encoder].forced_keyframes[keyframes] == "1"


@pytest.mark.parametrize("encoder", BUILT_IN)
def test_ten_bits_are_kept_where_the_codec_plays_with_them(encoder):
    frames = [av.VideoFrame(64, 64, format) for format in ("yuv420p", "yuv422p10le")]
    formats = [pixel_format(frame, encoder, "mp4", False, False) for frame in frames]
    assert formats == ["nv12", "nv12" if encoder.startswith("h264") else "p010le"]
    assert set(formats) <= {each.name for each in av.Codec(encoder, "w").video_formats}


def test_an_unknown_option_is_an_error_and_no_warning(clip, tmp_path, recwarn):
    with pytest.raises(vidsal.OptionError, match="no option 'nonsense'"):
        vidsal.overlay(clip, tmp_path / "out.mp4", codec_option=["nonsense=1"], chain="fast")
    assert [each for each in recwarn if "vidsal_av" in each.filename] == []
