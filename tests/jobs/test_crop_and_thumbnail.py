import av
import cv2
import numpy as np
import pytest
from footage import left_edges, packets, pictures, scene, sliding, write

import vidsal_av as vidsal


def test_the_window_holds_the_subject_across_a_cut(tmp_path):
    (first, masks), (second, more) = sliding(24, 0.2, 0.4), sliding(12, 0.85, 0.85, ground="gravel")
    source = write(tmp_path / "in.mp4", first + second)
    vidsal.crop(source, tmp_path / "out.mp4", aspect="9:16", fit="crop")
    cropped = pictures(tmp_path / "out.mp4", "gray")
    lefts = left_edges(pictures(source, "gray"), cropped)
    assert cropped.shape == (36, 180, 102)
    assert min(mask[:, x : x + 102].sum() / mask.sum() for mask, x in zip(masks + more, lefts, strict=True)) > 0.98
    assert np.ptp(lefts[24:]) == 0


def test_several_aspects_and_a_saved_path(clip, tmp_path):
    result = vidsal.crop(clip, tmp_path / "a.mkv", aspect=["9:16", "1:1"], save_path=tmp_path / "p.json", codec="ffv1")
    assert sorted(result.outputs) == [
        str(tmp_path / name) for name in ("a-1x1.mkv", "a-9x16.mkv", "p-1x1.json", "p-9x16.json")
    ]
    assert (
        packets(tmp_path / "a-1x1.mkv", audio=0) == packets(tmp_path / "a-9x16.mkv", audio=0) == packets(clip, audio=0)
    )
    vidsal.crop(clip, tmp_path / "b.mkv", path=tmp_path / "p-9x16.json", codec="ffv1")
    assert np.array_equal(pictures(tmp_path / "b.mkv"), pictures(tmp_path / "a-9x16.mkv"))
    with pytest.raises(vidsal.OptionError, match="another video"):
        vidsal.crop(write(tmp_path / "other.mp4", sliding(3)[0]), tmp_path / "c.mp4", path=tmp_path / "p-1x1.json")


def test_bars_are_left_out_and_size_scales(tmp_path):
    boxed = [cv2.copyMakeBorder(image, 30, 30, 0, 0, cv2.BORDER_CONSTANT) for image in sliding(8)[0]]
    source = write(tmp_path / "in.mp4", [0 * boxed[0]] * 4 + boxed)
    vidsal.crop(source, tmp_path / "out.mp4", aspect="1:1", fit="crop")
    vidsal.crop(source, tmp_path / "small.mp4", size="90x160")
    assert pictures(tmp_path / "out.mp4").shape == (12, 176, 176, 3)
    small = pictures(tmp_path / "small.mp4", "gray")[-1]
    assert small.shape == (160, 90)
    assert small[[0, -1]].min() > 20
    with pytest.raises(vidsal.OptionError, match="would stretch"):
        vidsal.crop(source, tmp_path / "no.mp4", aspect="1:1", size="90x160")


def test_padding_and_preview(clip, tmp_path):
    for name, options in {
        "red": {"fit": "pad", "pad": "red"},
        "blur": {"fit": "pad"},
        "preview": {"preview": True},
    }.items():
        vidsal.crop(clip, tmp_path / f"{name}.mp4", aspect="1:1", **options)
    source, red, blur, preview = (
        pictures(p)[0] for p in (clip, *(tmp_path / f"{n}.mp4" for n in ("red", "blur", "preview")))
    )
    assert red[:30].mean(axis=(0, 1)) == pytest.approx((255, 0, 0), abs=4)
    assert cv2.PSNR(blur[38:140], cv2.resize(source, (180, 102), interpolation=cv2.INTER_AREA)) > 27
    assert blur[:30, :, 1].std() < 0.5 * source[:30, :, 1].std()
    assert preview[:, 280:].mean() == pytest.approx(0.45 * source[:, 280:].mean(), abs=3)


def test_thumbnails_avoid_black_fades_and_blur_and_span_the_shots(tmp_path):
    grass, gravel = scene((0.25, 0.5))[0], scene((0.75, 0.5), ground="gravel")[0]
    fade = [(grass * gain).astype(np.uint8) for gain in np.linspace(0, 0.7, 16)]
    shaken = [cv2.blur(gravel, (13, 1))] * 16
    source = write(tmp_path / "in.mp4", fade + [grass] * 8 + shaken + [gravel] * 8)
    extras = {"sheet": tmp_path / "sheet.png", "preview": tmp_path / "loop.gif"}
    stills = vidsal.thumbnail(source, tmp_path / "t.jpg", count=2, aspect="1:1", **extras).stills
    early, late = sorted(stills, key=lambda still: still.time)
    assert 16 <= round(early.time * 24) < 24
    assert round(late.time * 24) >= 40
    assert (early.x, late.x) == pytest.approx((0, 140), abs=10)
    assert [cv2.imread(str(tmp_path / f"t-{n}.jpg")).shape for n in (1, 2)] == [(180, 180, 3)] * 2
    assert cv2.imread(str(tmp_path / "sheet.png")).shape[1] > 800
    assert len(pictures(tmp_path / "loop.gif")) > 8


@pytest.mark.parametrize("count", [1, 30])
def test_a_blank_video_still_gives_a_thumbnail(tmp_path, count):
    source = write(tmp_path / "in.mp4", [np.zeros((90, 160, 3), np.uint8)] * count, turn=(90,))
    vidsal.thumbnail(source, tmp_path / "t.png")
    assert cv2.imread(str(tmp_path / "t.png")).shape == (160, 90, 3)


@pytest.mark.parametrize("name", ["loop.webp", "loop.mp4"])
def test_an_hour_is_sampled_by_seeking(tmp_path, name):
    source = write(
        tmp_path / "in.mp4", sliding(12, size=(96, 54))[0] * 300, rate=1, options={"g": "12", "preset": "ultrafast"}
    )
    assert vidsal.thumbnail(source, tmp_path / "t.jpg", preview=tmp_path / name).frames <= 32
    if name == "loop.webp":
        assert (tmp_path / name).read_bytes().count(b"ANMF") > 2
    else:
        with av.open(tmp_path / name) as preview:
            assert 1 < preview.duration / 1e6 < 6


def test_a_jpeg_gives_a_thumbnail(tmp_path):
    cv2.imwrite(str(tmp_path / "in.jpg"), scene((0.8, 0.5))[0][..., ::-1])
    assert vidsal.thumbnail(tmp_path / "in.jpg", tmp_path / "new/%d.jpg", aspect="1:1").stills[0].x >= 126


def test_a_path_of_a_part_is_not_used_for_the_rest(clip, tmp_path):
    vidsal.crop(clip, tmp_path / "path.json", aspect="1:1", end=0.5)
    assert vidsal.crop(clip, tmp_path / "part.mp4", path=tmp_path / "path.json", end=0.5).frames == 12
    with pytest.raises(vidsal.OptionError, match=r"runs from 0 s to 0\.5 s"):
        vidsal.crop(clip, tmp_path / "all.mp4", path=tmp_path / "path.json")


@pytest.mark.parametrize(("blur", "read_through"), [(1, False), (13, True)])
def test_a_few_keyframes_will_do_only_if_one_is_good(tmp_path, blur, read_through):
    vivid = [cv2.addWeighted(image, 1.4, image, 0, -30) for image in sliding(36, 0.4, 0.5)[0]]
    images = [cv2.blur(image, (1 if n % 12 else blur, 1)) for n, image in enumerate(vivid)]
    source = write(tmp_path / "in.mp4", images, options={"g": "12", "sc_threshold": "0", "crf": "12"})
    result = vidsal.thumbnail(source, tmp_path / "t.jpg")
    assert (result.frames > 3, round(result.stills[0].time * 24) % 12 > 0) == (read_through, read_through)
