"""The picture and its timing come through as a player would show them."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from footage import ffmpeg, frames_of, needs_ffmpeg, pictures, scene, sliding, times_of, write
from hypothesis import given
from hypothesis import strategies as st

import vidsal_av as vidsal
from vidsal_av.media.clock import Clock

IMAGES = sliding(6)[0]
FORMATS = ["yuv420p", "yuv422p", "yuv444p", "yuv411p", "yuv440p", "yuv420p10le", "yuv444p12le", "gray"]
FORMATS += ["gray16le", "bgr0", "rgb48le", "yuva420p"]


def plain(source, output, **options):
    return vidsal.overlay(source, output, opacity=0, chain="fast", overwrite=True, **options)


def alike(first, second):
    return cv2.PSNR(*(cv2.resize(image, (16, 16), interpolation=cv2.INTER_AREA) for image in (first, second)))


@given(
    st.tuples(st.integers(1, 90), st.integers(1, 90)),
    st.sampled_from(FORMATS),
    st.sampled_from([0, 90, 180, 270]),
    st.lists(st.integers(5, 900), min_size=1, max_size=6),
    st.sampled_from([".mp4", ".mkv", ".webm", ".mov"]),
)
def test_any_size_format_rotation_times_and_length(tmp_path, size, format, degrees, gaps, suffix):
    times = np.cumsum(gaps) / 1000
    image = np.dstack(
        [*np.meshgrid(np.linspace(60, 120, size[0]), np.linspace(90, 190, size[1])), np.full(size[::-1], 99)]
    )
    source = write(
        tmp_path / "in.mkv",
        [image.astype(np.uint8)] * len(gaps),
        24,
        times,
        "ffv1",
        format,
        turn=(degrees,),
        options={"level": "1"},
    )
    plain(source, tmp_path / f"out{suffix}")
    vidsal.mask(source, tmp_path / "mask.mkv", overwrite=True)
    assert vidsal.crop(source, tmp_path / f"crop{suffix}", aspect="1:1", overwrite=True).frames == len(gaps)
    shown = np.rot90(pictures(source)[0], degrees // 90)
    assert pictures(tmp_path / "mask.mkv", "gray").shape == (len(gaps), *shown.shape[:2])
    assert min(size) < 16 or alike(pictures(tmp_path / f"out{suffix}")[0], shown.copy()) > 33
    for name in (f"out{suffix}", f"crop{suffix}", "mask.mkv"):
        assert times_of(tmp_path / name) == pytest.approx(times - times[0], abs=0.0011)


@needs_ffmpeg
@pytest.mark.parametrize("turn", [(degrees, mirror) for degrees in (0, 90, 180, 270) for mirror in (False, True)])
def test_orientation_matches_ffmpeg(tmp_path, turn):
    source = write(tmp_path / "in.mp4", [scene((0.2, 0.3))[0]], turn=turn)
    plain(source, tmp_path / "out.mp4")
    for name in ("in", "out"):
        ffmpeg("-i", tmp_path / f"{name}.mp4", tmp_path / f"{name}.png")
    assert cv2.PSNR(*(cv2.imread(str(tmp_path / f"{name}.png")) for name in ("in", "out"))) > 30


def test_non_square_pixels(tmp_path):
    source = write(
        tmp_path / "in.mp4", [cv2.resize(image, (240, 180)) for image in IMAGES], sample_aspect_ratio=Fraction(4, 3)
    )
    plain(source, tmp_path / "out.mp4")
    plain(source, tmp_path / "out.webm")
    vidsal.crop(source, tmp_path / "crop.mp4", aspect="1:1")
    with av.open(tmp_path / "out.mp4") as output:
        assert (output.streams.video[0].codec_context.width, output.streams.video[0].sample_aspect_ratio) == (
            240,
            Fraction(4, 3),
        )
    assert pictures(tmp_path / "out.webm").shape[1:3] == (180, 320)
    square = pictures(tmp_path / "crop.mp4")[0]
    assert square.shape[:2] == (180, 180)
    assert cv2.matchTemplate(IMAGES[0], square, cv2.TM_CCOEFF_NORMED).max() > 0.95


@pytest.mark.parametrize(
    ("format", "suffix", "kept"),
    [
        ("yuv422p", ".mkv", "yuv422p"),
        ("yuv444p", ".mov", "yuv444p"),
        ("yuv444p", ".mp4", "yuv420p"),
        ("yuv422p10le", ".mkv", "yuv422p10le"),
        ("yuvj420p", ".mp4", "yuvj420p"),
    ],
)
def test_format_matrix_and_range(tmp_path, format, suffix, kept):
    source = write(tmp_path / "in.mkv", IMAGES, format=format, colorspace=1, color_primaries=1, color_trc=1)
    plain(source, tmp_path / f"out{suffix}")
    frame = frames_of(tmp_path / f"out{suffix}")[0]
    assert (frame.format.name, frame.colorspace, frame.color_primaries) == (kept, 1, 1)
    assert alike(frame.to_ndarray(format="rgb24"), pictures(source)[0]) > 38


@pytest.mark.parametrize("suffix", [".mp4", ".webm"])
def test_hdr_keeps_its_depth_and_metadata_and_the_overlay_is_not_blinding(tmp_path, suffix):
    display = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=900,300"
    tags = {
        "colorspace": 9,
        "color_primaries": 9,
        "color_trc": 16,
        "options": {"x265-params": f"log-level=none:{display}"},
    }
    source = write(tmp_path / "in.mp4", [image // 2 for image in IMAGES], codec="libx265", format="yuv420p10le", **tags)
    vidsal.overlay(source, tmp_path / f"out{suffix}", opacity=1, colormap="gray")
    frame = frames_of(tmp_path / f"out{suffix}")[0]
    assert (frame.format.name, frame.color_trc, frame.color_primaries) == ("yuv420p10le", 16, 9)
    assert np.frombuffer(frame.side_data["CONTENT_LIGHT_LEVEL"], np.uint32).tolist() == [900, 300]
    mastering = np.frombuffer(frame.side_data["MASTERING_DISPLAY_METADATA"], np.int32)[:20]
    assert (mastering[::2] / mastering[1::2])[[0, 9]] == pytest.approx([0.68, 1000], rel=1e-3)
    assert np.quantile(frame.to_ndarray(format="gray"), 0.98) / 255 == pytest.approx(0.58, abs=0.02)  # 203 nits in PQ.
    if suffix == ".mp4":
        data = (tmp_path / "out.mp4").read_bytes()
        assert data.index(b"moov") < data.index(b"hvc1") < data.index(b"mdat")


@pytest.mark.parametrize(("transfer", "signal"), [(16, 0.38), (18, 0.38)])
def test_hdr_mid_gray_becomes_srgb_mid_gray(tmp_path, transfer, signal):
    image = np.full((64, 64, 3), round(255 * signal), np.uint8)  # An 18% card, by ITU-R BT.2408.
    source = write(
        tmp_path / "in.mkv", [image], format="yuv420p10le", colorspace=9, color_primaries=9, color_trc=transfer
    )
    vidsal.thumbnail(source, tmp_path / "out.png")
    assert cv2.imread(str(tmp_path / "out.png")).mean() == pytest.approx(255 * (26 / 203) ** (1 / 2.2), abs=4)


def test_alpha_is_kept_or_named(tmp_path):
    image, mask = scene((0.5, 0.5))
    source = write(tmp_path / "in.mov", [np.dstack([image, mask * np.uint8(255)])] * 2, codec="png", format="rgba")
    assert plain(source, tmp_path / "out.webm").warnings == []
    plain(tmp_path / "out.webm", tmp_path / "out.mov")
    assert ((pictures(tmp_path / "out.mov", "rgba")[0, ..., 3] > 127) == mask).mean() > 0.999
    assert "transparency" in plain(source, tmp_path / "out.mp4").warnings[0]
    assert pictures(tmp_path / "out.mp4")[0, :20].max() < 8  # What was hidden stays hidden.


def test_gif_both_ways(tmp_path, clip):
    assert "audio track" in plain(clip, tmp_path / "out.gif").warnings[0]
    plain(tmp_path / "out.gif", tmp_path / "back.mp4")
    assert times_of(tmp_path / "back.mp4") == pytest.approx(times_of(clip), abs=0.006)
    assert alike(pictures(tmp_path / "back.mp4")[-1], pictures(clip)[-1]) > 33


def test_interlaced_video_is_deinterlaced(tmp_path):
    fields = sliding(12, 0.2, 0.8)[0]
    woven = [
        np.where(np.arange(180)[:, None, None] % 2, odd, even)
        for even, odd in zip(fields[::2], fields[1::2], strict=True)
    ]
    source = write(tmp_path / "in.mp4", woven, options={"flags": "+ildct+ilme", "crf": "10"})
    plain(source, tmp_path / "out.mp4")
    before, after = (
        np.abs(np.diff(pictures(p, "gray").astype(int), 2, axis=1)).mean() for p in (source, tmp_path / "out.mp4")
    )
    assert after < 0.7 * before
    assert times_of(tmp_path / "out.mp4") == pytest.approx(times_of(source))


def test_a_size_change_and_a_restarted_clock_mid_stream(tmp_path):
    small = [cv2.resize(image, (160, 90)) for image in sliding(12)[0]]
    parts = [write(tmp_path / f"{n}.ts", images, sound=True) for n, images in enumerate((sliding(12)[0], small))]
    (tmp_path / "in.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    plain(tmp_path / "in.ts", tmp_path / "out.mp4")
    assert np.diff(times_of(tmp_path / "out.mp4")) == pytest.approx([1 / 24] * 23, abs=1e-3)
    assert alike(pictures(tmp_path / "out.mp4")[-1], small[-1]) > 33


@pytest.mark.parametrize("name", ["in.h264", "in.avi"])
def test_streams_without_timestamps(tmp_path, name):
    with av.open(tmp_path / name, "w") as output:
        video = output.add_stream("libx264", 25, width=320, height=180)
        for image in sliding(12)[0]:
            output.mux(video.encode(av.VideoFrame.from_ndarray(image)))
        output.mux(video.encode())
    plain(tmp_path / name, tmp_path / "out.mp4")
    assert times_of(tmp_path / "out.mp4") == pytest.approx(np.arange(12) / 25)


@given(st.lists(st.none() | st.integers(-5000, 5000), max_size=30))
def test_repaired_times_always_rise_and_sound_ones_are_untouched(given_times):
    clock = Clock(1000, 40)
    assert (np.diff([clock.repair(time) for time in given_times]) > 0).all()
    sound, clock = sorted({time for time in given_times if time is not None}), Clock(1000, 40)
    assert [clock.repair(time) for time in sound] == sound


def test_one_repeated_time_does_not_put_sound_out_of_sync():
    clock = Clock(1000, 40)
    assert [clock.repair(time) for time in (0, 40, 40, 80, 120, 160)][-2:] == [120, 160]


@pytest.mark.parametrize(
    ("codec", "suffix"),
    [
        ("mpeg4", ".mp4"),
        ("prores", ".mov"),
        ("mjpeg", ".avi"),
        ("ffv1", ".mkv"),
        ("mpeg2video", ".ts"),
        ("vp8", ".webm"),
        ("png", ".mov"),
    ],
)
def test_any_encoder(tmp_path, clip, codec, suffix):
    plain(clip, tmp_path / f"out{suffix}", codec=codec)
    out = pictures(tmp_path / f"out{suffix}")
    assert len(out) == 24
    assert alike(out[5], pictures(clip)[5]) > 36


def test_a_part(tmp_path, clip):
    plain(clip, tmp_path / "out.mp4", start=0.25, end="0:00.75")
    assert times_of(tmp_path / "out.mp4") == pytest.approx(np.arange(12) / 24)
    assert alike(pictures(tmp_path / "out.mp4")[0], pictures(clip)[6]) > 40
    with av.open(tmp_path / "out.mp4") as output:
        assert output.duration / 1e6 == pytest.approx(0.5, abs=0.03)


def test_a_part_starts_on_the_frame_that_a_pause_still_shows(tmp_path):
    source = write(tmp_path / "in.mp4", IMAGES[:3], times=[0, 2, 2.1])
    plain(source, tmp_path / "out.mp4", start=0.5, end=2.05)
    assert times_of(tmp_path / "out.mp4") == pytest.approx([0, 1.5])
    assert plain(source, tmp_path / "out.mp4", start=0.5, end=1).frames == 1


@pytest.mark.parametrize("name", ["in.h264", "in.ts", "in.avi", "in.flv", "in.mkv"])
def test_a_part_of_any_container(tmp_path, name):
    source = write(tmp_path / name, sliding(24)[0], options={"g": "6"}, time_base=Fraction(1, 24))
    plain(source, tmp_path / "out.mp4", start=0.49)
    assert len(pictures(tmp_path / "out.mp4")) == 12
    assert len(vidsal.thumbnail(source, tmp_path / "t.jpg", preview=tmp_path / "t.gif").outputs) == 2


def test_a_gif_of_fast_video_plays_at_its_speed(tmp_path):
    result = plain(write(tmp_path / "in.mp4", IMAGES * 10, rate=120), tmp_path / "out.gif")
    assert np.diff(times_of(tmp_path / "out.gif")).min() > 0.019
    assert times_of(tmp_path / "out.gif")[-1] == pytest.approx(0.49, abs=0.02)
    assert "frames past 50" in result.warnings[0]


def test_a_title_that_is_not_utf_8(tmp_path, clip):
    (tmp_path / "in.mp4").write_bytes(clip.read_bytes().replace(b"VideoHandler", b"Vid\xe9oHandler"))
    assert plain(tmp_path / "in.mp4", tmp_path / "out.mkv").frames == 24


def test_a_frame_too_narrow_for_x265_is_enlarged(tmp_path):
    plain(write(tmp_path / "in.mp4", [cv2.resize(IMAGES[0], (32, 40))]), tmp_path / "out.mp4", codec="libx265")
    assert pictures(tmp_path / "out.mp4").shape == (1, 80, 64, 3)


def test_a_part_ends_at_its_end_even_amid_a_pause(tmp_path):
    source = write(tmp_path / "in.mp4", IMAGES[:3], times=[0, 0.1, 3], options={"bf": "0"})
    assert plain(source, tmp_path / "out.mp4", end=0.5).frames == 2
    with av.open(tmp_path / "out.mp4") as output:
        assert output.duration / 1e6 == pytest.approx(0.5, abs=0.01)


def test_a_part_within_one_frame_gives_that_frame(tmp_path, clip):
    plain(clip, tmp_path / "out.mp4", start=0.51, end=0.53)
    assert alike(*pictures(tmp_path / "out.mp4"), pictures(clip)[12]) > 38


def test_a_gif_gets_a_new_palette_for_new_colours(tmp_path):
    ramp = np.tile(np.linspace(0, 255, 128), (64, 1))[..., None]
    images = [(ramp * tint).astype(np.uint8) for tint in ((1, 0.2, 0), (0, 0.4, 1)) for _ in range(3)]
    source = write(tmp_path / "in.mp4", images)
    plain(source, tmp_path / "out.gif")
    errors = [
        np.abs(ours - theirs.astype(int))
        for ours, theirs in zip(pictures(tmp_path / "out.gif"), pictures(source), strict=True)
    ]
    assert max(error.mean() for error in errors) < 2.5
