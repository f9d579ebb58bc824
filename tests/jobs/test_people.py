"""People are kept whole, and the right one is known to speak."""

import json

import cv2
import numpy as np
import pytest
from footage import as_frames, overlap, pictures
from people import SIZE, face_at, film, planned, room, shows, syllables

import vidsal_av as vidsal

LEFT, RIGHT = face_at(0.25), face_at(0.75)


def waving(lips=(0,) * 36):
    return [room((0.4, gap), hand=(0.66 + 0.07 * np.sin(number / 2), 0.55)) for number, gap in enumerate(lips)]


@pytest.mark.parametrize("chain", ["default", "fine", "fast"])
def test_a_waving_hand_does_not_erase_its_owner(chain):
    images, masks = zip(*waving(), strict=True)
    frames = list(vidsal.Chain.load(chain).run(as_frames(images)))
    assert min(face_at(0.4).of(frame.map).mean() for frame in frames) > 0.9
    assert min(overlap(frame.map, mask) for frame, mask in zip(frames, masks, strict=True)) > 0.7


def test_a_gesture_does_not_move_the_window(tmp_path):
    """The lips move, since a face that is quite still is a poster."""
    video = film(tmp_path / "wave.mp4", [image for image, _ in waving(syllables(1.5))])
    path = planned(video, tmp_path, aspect="9:16")
    assert [len(shot.keyframes) for shot in path.shots] == [1]
    assert shows(path, face_at(0.4), 1)


@pytest.mark.parametrize(("lookahead", "latest"), [(None, 2.8), (0.3, 3.6)])
def test_the_window_cuts_to_the_next_speaker(talk, tmp_path, lookahead, latest):
    path = planned(talk, tmp_path, aspect="9:16", lookahead=lookahead)
    assert [len(shot.keyframes) for shot in path.shots] == [1, 1]
    assert 2 < path.shots[1].start < latest
    assert shows(path, LEFT, 1)
    assert shows(path, RIGHT, 4)


def test_attention_is_on_the_speakers_face(talk, tmp_path):
    vidsal.mask(talk, tmp_path / "gaze.mkv", map="attention", analysis=talk.with_suffix(".mkv"))
    maps = pictures(tmp_path / "gaze.mkv", "gray")
    assert LEFT.of(maps[24]).mean() > 1.5 * RIGHT.of(maps[24]).mean() > 1.5 * np.median(maps[24])
    assert RIGHT.of(maps[100]).mean() > 1.5 * LEFT.of(maps[100]).mean()


def test_subjects_are_listed_with_when_they_speak(talk, tmp_path):
    vidsal.subjects(talk, tmp_path / "who.json", analysis=talk.with_suffix(".mkv"))
    subjects = json.loads((tmp_path / "who.json").read_text())["subjects"]
    turns = sorted(turn for subject in subjects for turn in subject["speaks"])
    assert np.allclose(turns, [[0, 2.5], [2.5, 5]], atol=0.6)


def test_a_cutout_has_a_soft_still_edge_with_no_trace_of_the_wall(tmp_path):
    image, mask = room((0.5, 0))
    grain = np.random.default_rng(0).normal(0, 2, (12, *image.shape))
    video = film(tmp_path / "still.mp4", list((image + grain).clip(0, 255).astype(np.uint8)))
    vidsal.cutout(video, tmp_path / "cut.mov")
    cut = pictures(tmp_path / "cut.mov", "rgba")
    alpha = cut[..., 3] / 255
    edge = (alpha[-1] > 0.1) & (alpha[-1] < 0.9)
    assert overlap(alpha[-1], mask) > 0.9
    assert 0 < edge.sum() < 0.1 * mask.sum()
    assert np.abs(alpha[-1] - alpha[-2])[edge].mean() < 0.04


def test_a_background_picture_and_a_blur_without_a_halo(tmp_path):
    image, mask = room((0.5, 0))
    video = film(tmp_path / "still.mp4", [image] * 4)
    cv2.imwrite(str(tmp_path / "blue.png"), np.full((50, 50, 3), (200, 40, 10), np.uint8))
    vidsal.cutout(video, tmp_path / "picture.mp4", background=str(tmp_path / "blue.png"))
    vidsal.cutout(video, tmp_path / "blur.mp4", blur=2)
    near, far = (cv2.dilate(mask.view(np.uint8), np.ones((side, side))) > 0 for side in (17, 41))
    assert np.allclose(np.median(pictures(tmp_path / "picture.mp4")[2][~far], axis=0), (10, 40, 200), atol=6)
    ring = pictures(tmp_path / "blur.mp4")[2][far & ~near].astype(int)
    assert np.median(ring[:, 2] - ring[:, 0]) > 0.8 * np.median(image[~far][:, 2].astype(int) - image[~far][:, 0])
    assert pictures(tmp_path / "blur.mp4").shape[1:3] == SIZE[::-1]
