import numpy as np
import pytest
from footage import packets, pictures, scene, sliding, write

import vidsal_av as vidsal

IMAGES, MASKS = zip(*(scene((0.3 + 0.01 * n, 0.5), size=(480, 272), pan=0.003 * n) for n in range(24)), strict=True)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write(tmp_path_factory.mktemp("encode") / "in.mp4", IMAGES)


def advantage(source, out):
    """How many decibels better the subject is than the background."""
    squared = (pictures(source, "gray").astype(float) - pictures(out, "gray")) ** 2
    return 10 * np.log10(squared[~np.array(MASKS)].mean() / squared[np.array(MASKS)].mean())


@pytest.mark.parametrize(
    "options",
    [
        {"codec": "libx264"},
        {"codec": "libx264", "preset": "ultrafast"},
        {"codec": "libx264", "codec_option": ("tune=psnr", "x264-params=aq-mode=0")},
        {"codec": "libx265"},
        {"codec": "libx265", "preset": "ultrafast"},
        {"codec": "libvpx-vp9"},
    ],
    ids=str,
)
def test_regions_take_effect(source, tmp_path, options):
    for name, strength in (("plain.mkv", 1e-3), ("ours.mkv", 1)):  # At 0 the encoder's settings would differ too.
        vidsal.encode(source, tmp_path / name, crf=30, strength=strength, **options)
    assert advantage(source, tmp_path / "ours.mkv") > advantage(source, tmp_path / "plain.mkv") + 1.5
    assert 0.65 < (tmp_path / "ours.mkv").stat().st_size / (tmp_path / "plain.mkv").stat().st_size < 1.5


@pytest.mark.parametrize("options", [{"codec": "libsvtav1"}, {"codec_option": "qp=20"}, {"crf": 0}], ids=str)
def test_what_would_ignore_regions_is_refused(source, tmp_path, options):
    with pytest.raises(vidsal.OptionError, match="ignores regions"):
        vidsal.encode(source, tmp_path / "out.mkv", **options)


def test_with_no_subject_it_is_a_plain_encode(tmp_path):
    source = write(tmp_path / "in.mp4", [np.full((96, 160, 3), level, np.uint8) for level in range(100, 106)])
    for name, strength in (("plain.mp4", 0), ("ours.mp4", 2)):
        vidsal.encode(source, tmp_path / name, strength=strength)
    assert np.array_equal(pictures(tmp_path / "ours.mp4"), pictures(tmp_path / "plain.mp4"))
    graph = vidsal.Graph(vidsal.Emphasis())
    graph.push(pictures(source)[0])
    graph.push(None)
    (region,) = np.frombuffer(graph.pull().side_data["REGIONS_OF_INTEREST"], np.int32).reshape(-1, 7)
    assert region[1:6].tolist() == [0, 96, 0, 160, 0]  # The whole frame, with no offset.


def test_a_bitrate_is_met(tmp_path):
    images = [scene((0.5 + 0.2 * np.sin(n / 20), 0.5), pan=0.003 * n)[0] for n in range(192)]
    vidsal.encode(write(tmp_path / "in.mp4", images), tmp_path / "out.mp4", bitrate="200k")
    assert sum(map(len, packets(tmp_path / "out.mp4"))) == pytest.approx(200_000, rel=0.05)


def test_the_report_compares_at_equal_size(source, tmp_path):
    result = vidsal.encode(source, tmp_path / "out.mp4", crf=30, report=True)
    assert result.plain.video_bytes == pytest.approx(result.emphasised.video_bytes, rel=0.03)
    assert result.emphasised.subject_psnr > result.plain.subject_psnr + 1
    assert result.emphasised.background_psnr < result.plain.background_psnr
    assert [path.name for path in tmp_path.iterdir()] == ["out.mp4"]


def test_crop_takes_the_same_option(tmp_path):
    source = write(tmp_path / "in.mp4", sliding(8, 0.5, 0.5, size=(640, 360))[0])
    for name, options in (("exact", {"codec": "ffv1"}), ("plain", {"crf": 34}), ("ours", {"crf": 34, "strength": 1})):
        vidsal.crop(source, tmp_path / f"{name}.mkv", aspect="1:1", **options)
    exact, plain, ours = (
        pictures(tmp_path / f"{n}.mkv", "gray")[:, 150:240, 140:220].astype(float) for n in ("exact", "plain", "ours")
    )
    assert np.abs(ours - exact).mean() < 0.8 * np.abs(plain - exact).mean()


@pytest.mark.parametrize(
    "options", [{"bitrate": "150k"}, {"crf": 30, "lookahead": 0.2}, {"codec_option": "crf=35"}], ids=str
)
def test_the_report_finds_no_difference_at_strength_0(source, tmp_path, options):
    result = vidsal.encode(source, tmp_path / "out.mp4", strength=0, report=True, **options)
    assert result.plain.video_bytes == pytest.approx(result.emphasised.video_bytes, rel=0.02)
    assert result.plain.subject_psnr == pytest.approx(result.emphasised.subject_psnr, abs=0.2)


def test_an_encoder_option_that_is_no_number(source, tmp_path):
    with pytest.raises(vidsal.OptionError, match="aq-strength cannot be 'abc'"):
        vidsal.encode(source, tmp_path / "out.mp4", codec_option="aq-strength=abc")
