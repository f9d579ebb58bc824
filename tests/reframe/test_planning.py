"""The camera's behaviour, on maps whose right answers are known."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vidsal_av import Crop, CropPath, Observation, OptionError, Region, Subject
from vidsal_av.core.frame import SUBJECTS
from vidsal_av.reframe.planner import Planner
from vidsal_av.vision.box import Box
from vidsal_av.vision.subjects import parts_of

RATE = 24


@pytest.fixture
def noise():
    return np.random.default_rng(0)


def blob(x, y=0.5, width=0.12, height=0.5):
    return Box(max(x - width / 2, 0), max(y - height / 2, 0), x + width / 2, y + height / 2)


def analysed(subjects, size=(1920, 1080), cuts=(), text=None):
    noise = np.random.default_rng(1)
    for number, boxes in enumerate(subjects):
        saliency = np.zeros((size[1] // 6, size[0] // 6), np.float32)
        for box in boxes:
            box.of(saliency)[:] = noise.uniform(0.85, 1)
        starts, title = number in (0, *cuts), text(number) if text else None
        seen = Observation(number=number, time=number / RATE, size=size, map=saliency, starts_shot=starts)
        seen = seen.with_signal(SUBJECTS, tuple(Subject(1, part.box, 1) for part in parts_of(saliency, 0.5)))
        yield seen.with_regions(Region("logo", title)) if title else seen


def plan(subjects, size=(1920, 1080), cuts=(), text=None, lookahead=None, **options):
    """The path, and each frame's window as it was when the frame came out."""
    planner, windows = Planner(Crop(**{"aspect": "9:16", "fit": "crop"} | options), lookahead), []
    for frame in analysed(subjects, size, cuts, text):
        windows += [planner.view(time).panes[0][0] for time in planner.push(frame)]
    windows += [planner.view(time).panes[0][0] for time in planner.flush()]
    return planner.path(), windows


def holds(window, box, size=(1920, 1080)):
    seen = window.box(size)
    return seen.left <= box.left + 0.01 and box.right - 0.01 <= seen.right and seen.top <= box.top + 0.01


def test_a_subject_that_stays_put_gives_a_window_that_never_moves(noise):
    path, windows = plan([[blob(0.7 + noise.normal(0, 0.006))] for _ in range(200)])
    assert len(set(windows)) == len(path.shots[0].keyframes) == 1
    assert (windows[0].width, windows[0].height) == (608, 1080)
    assert windows[0].x + 304 == pytest.approx(0.7 * 1920, abs=20)


def test_a_cut_loses_no_frame():
    subjects = [[blob(0.15)]] * 31 + [[blob(0.85)]] * 2 + [[blob(0.4)]] * 30
    _, windows = plan(subjects, cuts=(31, 33))
    assert all(holds(window, box) for window, (box,) in zip(windows, subjects, strict=True))
    assert len(set(windows)) == 3


@pytest.mark.parametrize("places", [(0.15, 0.85), (0.34, 0.66)])
def test_of_two_distant_subjects_one_is_held_throughout(places, noise):
    _, windows = plan([[blob(x, height=0.5 + noise.normal(0, 0.04)) for x in places] for _ in range(200)])
    assert len(set(windows)) == 1
    assert any(holds(windows[0], blob(x)) for x in places)


def test_two_near_subjects_are_both_held():
    pair = [blob(0.3, width=0.08), blob(0.5, width=0.08)]
    assert all(holds(plan([pair] * 30)[1][0], box) for box in pair)


def test_a_walk_is_followed_smoothly_and_led():
    places = np.concatenate([np.full(48, 0.2), np.linspace(0.2, 0.8, 96), np.full(72, 0.8)])
    path, windows = plan([[blob(x)] for x in places])
    x = np.array([window.x for window in windows])
    assert all(holds(window, blob(at)) for window, at in zip(windows, places, strict=True))
    assert np.abs(np.diff(x, 2)).max() < 3
    assert np.diff(x).min() >= 0
    assert np.ptp(x[:18]) == np.ptp(x[-40:]) == 0
    assert (x + 304 - 1920 * places)[60:100].mean() > 0
    assert len(path.shots[0].keyframes) <= 15


def test_a_slow_pan_has_no_stair_steps():
    _, windows = plan([[blob(x, width=0.28)] for x in np.linspace(0.3, 0.42, 400)], camera="track")
    assert np.abs(np.diff([window.x for window in windows], 2)).max() <= 0.5


def test_camera_modes():
    subjects = [[blob(0.5 + 0.035 * np.sin(n / 25))] for n in range(200)]
    assert len(set(plan(subjects)[1])) == 1
    assert len(set(plan(subjects, camera="track")[1])) > 10
    assert len(set(plan([[blob(x)] for x in np.linspace(0.1, 0.9, 200)], camera="still")[1])) == 1


def test_with_no_look_ahead_the_subject_is_still_followed():
    places = np.linspace(0.2, 0.7, 120)
    _, windows = plan([[blob(x)] for x in places], lookahead=0)
    assert all(holds(window, blob(x)) for window, x in zip(windows, places, strict=True))


def test_heads_are_kept():
    person = [Box(0.4, 0.1, 0.6, 0.22), Box(0.2, 0.22, 0.8, 1)]
    window = plan([person] * 10, (1080, 1920), aspect="16:9")[1][0]
    assert 0 < window.y / 1920 < 0.1


def test_with_nothing_to_see_it_stays_put_or_in_the_centre():
    assert {window.x for window in plan([[]] * 30)[1]} == {656}
    assert len(set(plan([[blob(0.2)]] * 30 + [[]] * 90)[1])) == 1


def test_zoom_tightens_only_as_far_as_the_subject_and_the_limit_allow():
    small = blob(0.3, 0.3, 0.03, 0.1)
    window = plan([[small]] * 10, zoom=2)[1][0]
    assert (window.width, window.height) == (304, 540)
    assert holds(window, small)
    assert plan([[blob(0.3, height=0.9)]] * 10, zoom=2)[1][0].height == 1080


def test_zones():
    subjects = [[blob(0.2), blob(0.8, height=0.2)]] * 10
    assert holds(plan(subjects, ignore="0,0,40%,100%")[1][0], blob(0.8))
    assert holds(plan(subjects, keep="1000,900,200,100")[1][0], Box(1000 / 1920, 0.9, 1200 / 1920, 1))
    with pytest.raises(OptionError, match="do not fit"):
        plan(subjects, keep="0,80%,100%,20%")
    assert plan(subjects, keep="0,80%,100%,20%", fit="auto")[0].shots[0].pad


@given(
    st.lists(st.floats(0.05, 0.95), min_size=2, max_size=5), st.sampled_from(["9:16", "1:1", "3:1"]), st.floats(1, 3)
)
def test_a_saved_path_is_valid_and_gives_the_same_windows(tmp_path, places, aspect, zoom):
    track = np.interp(np.linspace(0, len(places) - 1, 50), range(len(places)), places)
    path, windows = plan([[blob(x, 1 - x, 0.1, 0.1)] for x in track], (642, 362), (33,), aspect=aspect, zoom=zoom)
    (tmp_path / "path.json").write_text(path.to_json())
    loaded = CropPath.load(tmp_path / "path.json")
    assert [loaded.window(number / RATE) for number in range(50)] == windows


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"x": 656', '"x": 1400', "lies outside the 1920x1080 picture"),
        ('"x": 656', '"x": "left"', r"shots\[0\].keyframes\[0\].x"),
        ('"x": 656', '"x": NaN', r"keyframes\[0\].x"),
        ('"pad"', '"padd"', "unknown field 'padd'"),
        ('"version": 3', '"version": 7', "reads up to version 3"),
        ('"width": 608,\n', '"width": 900,\n', "not of the output's shape"),
        ('"shots": [', '"shots": [,', "line 8"),
    ],
)
def test_mistakes_in_a_path_are_named(tmp_path, old, new, message):
    (tmp_path / "path.json").write_text(plan([[]])[0].to_json().replace(old, new))
    with pytest.raises(OptionError, match=message):
        CropPath.load(tmp_path / "path.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_path_as_people_save_it(tmp_path, encoding):
    path = plan([[blob(0.3)]])[0]
    text = json.dumps(json.loads(path.to_json()), indent="\t").replace("keyframes", "Keyframes").replace("\n", "\r\n")
    (tmp_path / "path.json").write_bytes(text.encode(encoding))
    assert CropPath.load(tmp_path / "path.json") == path


def test_no_edge_runs_through_a_score_box_where_the_subject_leaves_room():
    scores = Box(0.08, 0.05, 0.25, 0.12)
    _, windows = plan([[blob(0.36)]] * 48, text=lambda _: scores)
    assert all(window.x >= scores.right * 1920 and holds(window, blob(0.36)) for window in windows)


def test_a_logo_that_flickers_does_not_shake_the_window():
    _, windows = plan([[blob(0.36)]] * 120, text=lambda number: Box(0.08, 0.8, 0.25, 0.9) if 60 < number < 75 else None)
    assert len(set(windows)) == 1
