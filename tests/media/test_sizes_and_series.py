"""Several sizes, storyboards and numbered images."""

import re

import cv2
import numpy as np
import pytest
from footage import frames_of, pictures, sliding, times_of, write

import vidsal_av as vidsal


@pytest.mark.parametrize(
    ("job", "sizes", "expected"),
    [
        (vidsal.crop, ["90x160", "100x100"], {"out-90x160.mp4": (160, 90), "out-100x100.mp4": (100, 100)}),
        (vidsal.encode, ["90", "64x36"], {"out-90.mp4": (90, 160), "out-64x36.mp4": (36, 64)}),
    ],
)
def test_several_sizes_in_one_run(clip, tmp_path, job, sizes, expected):
    job(clip, tmp_path / "out.mp4", size=sizes)
    assert {each.name: pictures(each).shape[1:3] for each in tmp_path.iterdir()} == expected


def test_a_saved_path_renders_at_other_sizes(clip, tmp_path):
    vidsal.crop(clip, tmp_path / "plan.json", aspect="1:1")
    vidsal.crop(clip, tmp_path / "out.mp4", path=tmp_path / "plan.json", size=["64x64", "128x128"])
    assert pictures(tmp_path / "out-128x128.mp4").shape == (24, 128, 128, 3)


def test_av1_is_a_plain_encode(clip, tmp_path):
    with pytest.raises(vidsal.OptionError, match="strength 0"):
        vidsal.encode(clip, tmp_path / "out.mkv", codec="libsvtav1")
    vidsal.encode(clip, tmp_path / "out.mkv", codec="libsvtav1", strength=0)
    assert len(frames_of(tmp_path / "out.mkv")) == 24


def test_a_storyboard_shows_each_cues_own_time(tmp_path):
    video = write(tmp_path / "in.mp4", [np.full((180, 320, 3), 10 * level, np.uint8) for level in range(24)], rate=1)
    vidsal.thumbnail(video, tmp_path / "poster.jpg", storyboard=tmp_path / "a board.vtt")
    cues = re.findall(r":(\d\d\.\d+) --> .*:(\d\d\.\d+)\n(.+)#xywh=(.+)", (tmp_path / "a board.vtt").read_text())
    assert (float(cues[0][0]), float(cues[-1][1])) == (0, 24)
    for start, end, name, place in cues:
        x, y, width, height = map(int, place.split(","))
        tile = cv2.imread(str(tmp_path / name.replace("%20", " ")))[y : y + height, x : x + width]
        assert float(start) - 1.2 < tile.mean() / 10 < float(end) + 0.2


def test_numbered_images_are_a_video_unless_a_file_has_that_name(tmp_path):
    images = sliding(5)[0]
    for number, image in enumerate(images, 1001):
        cv2.imwrite(str(tmp_path / f"{number:05}.png"), image)
    vidsal.overlay(tmp_path / "%05d.png", tmp_path / "out.mp4", rate=10)
    assert times_of(tmp_path / "out.mp4") == pytest.approx(np.arange(5) / 10)
    cv2.imwrite(str(tmp_path / "%05d.png"), images[0])
    assert vidsal.mask(tmp_path / "%05d.png", tmp_path / "one.png").frames == 1
