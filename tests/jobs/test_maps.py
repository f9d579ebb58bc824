"""overlay, heatmap, mask, analyze, cutout and inspect."""

import io
import json
import logging
from concurrent.futures import ThreadPoolExecutor

import av
import cv2
import numpy as np
import pytest
from footage import DEMO, overlap, packets, pictures, scene, sliding, times_of, write

import vidsal_av as vidsal

MASKS = sliding(24)[1]
INSIDE, OUTSIDE = (cv2.erode(m.astype(np.uint8), np.ones((21, 21))) > 0 for m in (MASKS[12], ~MASKS[12]))


def test_overlay_marks_the_subject_and_keeps_sound_and_times(clip, tmp_path, capfd):
    reports = []
    result = vidsal.overlay(clip, tmp_path / "out.mp4", progress=reports.append)
    change = np.abs(pictures(tmp_path / "out.mp4")[12].astype(int) - pictures(clip)[12]).mean(axis=2)
    assert change[INSIDE].mean() > 4 * change[OUTSIDE].mean()
    assert packets(tmp_path / "out.mp4", audio=0) == packets(clip, audio=0)
    assert times_of(tmp_path / "out.mp4") == pytest.approx(times_of(clip))
    assert (result.frames, len(result.shots), result.outputs) == (24, 1, [str(tmp_path / "out.mp4")])
    assert result.shots[0].confidence > 0.8
    assert (reports[-1].done, reports[-1].total) == pytest.approx((1, 1), abs=0.05)
    assert capfd.readouterr() == ("", "")


def test_styles(clip, tmp_path):
    out = {}
    for style in ("spotlight", "outline", "side-by-side"):
        vidsal.overlay(clip, tmp_path / f"{style}.mkv", style=style, codec="ffv1")
        out[style] = pictures(tmp_path / f"{style}.mkv")[12].astype(int)
    source = pictures(clip)[12]
    assert out["spotlight"][OUTSIDE].mean() == pytest.approx(0.4 * source[OUTSIDE].mean(), abs=2)
    assert np.abs(out["spotlight"] - source)[INSIDE].mean() < 3
    drawn = np.abs(out["outline"] - source).max(axis=2) > 20
    assert drawn.sum() > 100
    assert not drawn[INSIDE | OUTSIDE].any()
    assert np.array_equal(out["side-by-side"][:, :318], source[:, :318])


def test_heatmap(clip, tmp_path):
    vidsal.heatmap(clip, tmp_path / "out.mp4", colormap="Gray")
    assert overlap(pictures(tmp_path / "out.mp4", "gray")[12] / 255, MASKS[12]) > 0.85


def test_masks_as_video_images_boxes_and_a_second_track(clip, tmp_path):
    for name in ("mask.mkv", "masks/%03d.png", "boxes.jsonl"):
        vidsal.mask(clip, tmp_path / name, threshold=0.5)
    masks = pictures(tmp_path / "mask.mkv", "gray")
    assert set(np.unique(masks)) == {0, 255}
    assert overlap(masks[12], MASKS[12]) > 0.85
    assert np.array_equal([cv2.imread(str(path), -1) for path in sorted(tmp_path.glob("masks/*"))], masks)
    line = json.loads((tmp_path / "boxes.jsonl").read_text().splitlines()[12])
    assert (line["frame"], line["time"]) == (12, 0.5)
    assert list(line["boxes"][0].values())[:4] == pytest.approx(cv2.boundingRect(MASKS[12].astype(np.uint8)), abs=5)
    for name in ("both.mkv", "both.mp4"):
        vidsal.mask(clip, tmp_path / name, threshold=0.5, track=True)
        assert packets(tmp_path / name, video=0) == packets(clip, video=0)
        assert np.array_equal(pictures(tmp_path / name, "gray", 1), masks)
        with av.open(tmp_path / name) as both:
            assert both.streams.best("video").index == 0
            assert "Saliency mask" in both.streams.video[1].metadata.values()


def test_a_stored_analysis_gives_the_same_results_and_only_for_its_video(clip, tmp_path):
    stored = tmp_path / "stored.mkv"
    shots = vidsal.analyze(DEMO, stored, end=3).shots
    assert [shot.first_frame for shot in shots] == [0, 60]
    assert len(pictures(stored, "gray")) == 72
    vidsal.mask(DEMO, tmp_path / "fresh.mkv", end=3)
    assert len(vidsal.mask(DEMO, tmp_path / "again.mkv", analysis=stored, start=2, end=3).shots) == 2
    assert np.array_equal(pictures(tmp_path / "again.mkv", "gray"), pictures(tmp_path / "fresh.mkv", "gray")[48:])
    (tmp_path / "cut.mkv").write_bytes(stored.read_bytes()[:-9000])
    cases = [(clip, stored, "another video"), (DEMO, stored, "covers 0 to 3 s"), (DEMO, clip, "not a stored analysis")]
    for video, analysis, message in [*cases, (DEMO, tmp_path / "cut.mkv", "cut short")]:
        with pytest.raises(vidsal.OptionError, match=message):
            vidsal.mask(video, tmp_path / "no.jsonl", analysis=analysis, end=None if analysis == stored else 3)
    assert not (tmp_path / "no.jsonl").exists()


@pytest.mark.parametrize("name", ["out.webm", "out.mov", "%d.png"])
def test_cutout_has_real_alpha(clip, tmp_path, name):
    vidsal.cutout(clip, tmp_path / name)
    if name == "out.webm":  # Only libvpx's own decoder gives the alpha.
        with av.open(tmp_path / name) as container:
            decoder = av.CodecContext.create("libvpx-vp9", "r")
            rgba = [frame for packet in container.demux(video=0) for frame in decoder.decode(packet)][12].to_ndarray(
                format="rgba"
            )
    else:
        rgba = pictures(tmp_path / name, "rgba")[12]
    assert rgba[INSIDE, 3].min() > 245
    assert rgba[OUTSIDE, 3].max() < 10
    assert np.abs(rgba[INSIDE, :3].astype(int) - pictures(clip)[12][INSIDE]).mean() < 6


def test_cutout_backgrounds(clip, tmp_path):
    vidsal.cutout(clip, tmp_path / "plain.mp4", background="#2040c0")
    vidsal.cutout(clip, tmp_path / "blur.mp4", background="blur")
    assert pictures(tmp_path / "plain.mp4")[12][OUTSIDE].mean(axis=0) == pytest.approx((32, 64, 192), abs=3)
    detail = [np.abs(cv2.Laplacian(pictures(p, "gray")[12], cv2.CV_32F)) for p in (clip, tmp_path / "blur.mp4")]
    assert detail[1][OUTSIDE].mean() < 0.3 * detail[0][OUTSIDE].mean()
    assert detail[1][INSIDE].mean() > 0.8 * detail[0][INSIDE].mean()
    with pytest.raises(vidsal.OptionError, match="cannot hold transparency"):
        vidsal.cutout(clip, tmp_path / "out.mp4")


def test_a_still_image(tmp_path):
    image, mask = scene((0.75, 0.5))
    cv2.imwrite(str(tmp_path / "100%d.png"), image[..., ::-1])
    vidsal.mask(tmp_path / "100%d.png", tmp_path / "mask.png")
    vidsal.crop(tmp_path / "100%d.png", tmp_path / "crop.png", aspect="1:1")
    still = vidsal.thumbnail(tmp_path / "100%d.png", tmp_path / "thumb.webp", aspect="1:1").stills[0]
    assert overlap(cv2.imread(str(tmp_path / "mask.png"), 0) / 255, mask) > 0.85
    assert np.array_equal(cv2.imread(str(tmp_path / "crop.png"))[..., ::-1], image[:, still.x : still.x + 180])
    assert mask[:, still.x : still.x + 180].sum() == mask.sum()


def test_inspect_shows_each_stage(clip, tmp_path):
    vidsal.inspect(clip, tmp_path / "sheet.png", chain="singh2015", time=(0.2, 0.6))
    columns = [
        "source",
        "flow",
        "regions",
        "colour",
        "motion",
        "objectness",
        "boundary",
        "integrator",
        "flow",
        "paint",
        "map",
    ]
    sheet = cv2.imread(str(tmp_path / "sheet.png"))[..., ::-1]
    assert sheet.shape[:2] == (2 * 155 + 4, len(columns) * 244 + 4)
    tiles = [sheet[20:155, 4 + 244 * place :][:, :240] for place in range(len(columns))]
    assert cv2.PSNR(tiles[0], cv2.resize(pictures(clip)[5], (240, 135), interpolation=cv2.INTER_AREA)) > 28
    assert overlap(tiles[-1][..., 0] / 400, MASKS[5]) > 0.5
    assert min(tile.std() for tile in tiles) > 5


def test_file_objects_from_several_threads(clip):
    def masks(_):
        vidsal.mask(io.BytesIO(clip.read_bytes()), out := io.BytesIO(), format="matroska")
        with av.open(io.BytesIO(out.getvalue())) as container:
            return b"".join(frame.to_ndarray().tobytes() for frame in container.decode(video=0))

    cv2.setNumThreads(3)
    with ThreadPoolExecutor(3) as pool:
        assert {*pool.map(masks, range(3))} == {masks(0)}
    assert cv2.getNumThreads() == 3
    cv2.setNumThreads(1)


def test_warnings_go_through_logging(tmp_path, caplog):
    with caplog.at_level(logging.WARNING, "vidsal_av"):
        vidsal.overlay(write(tmp_path / "in.mp4", sliding(2)[0], sound=True), tmp_path / "out.gif")
    assert "left out" in caplog.text
