"""Each kind of change is made on the page, saved and rendered, and the render is what the page showed."""

import shlex
import shutil

import numpy as np
import pytest
from editor import RATE, apart
from footage import command, pictures
from people import face_at, shows

import vidsal_av as vidsal

CHOSEN = ".window.chosen"


def xs(path, *frames):
    return [path.window(frame / RATE).x for frame in frames]


def test_an_unchanged_path_is_saved_as_it_was_and_shown_as_it_renders(editor, source):
    path = editor.check_render(source, [0, 29, 30, 43, 45, 47, 59, 60, 89])
    assert path == vidsal.CropPath.load(source.with_name("path.json"))


def test_a_drag_shows_at_once_and_moves_the_whole_shot_with_its_motion(editor, source):
    planned, before = editor.saved_path(), editor.shown(40)
    editor.drag(CHOSEN, 50, release=False)
    assert apart(before, editor.shown()) > 15
    assert "0:01.00\N{EN DASH}0:02.00, 30 frames" in editor.message
    assert editor.changes == []
    editor.page.mouse.up()
    path = editor.check_render(source, [29, 30, 40, 59])
    assert np.subtract(xs(path, 29, 30, 50, 60), xs(planned, 29, 30, 50, 60)) == pytest.approx([0, 50, 50, 0], abs=1)


def test_escape_abandons_a_drag(editor):
    before = editor.shown()
    editor.drag(CHOSEN, 50, release=False)
    editor.press("Escape")
    editor.page.mouse.up()
    assert editor.changes == []
    assert apart(before, editor.shown()) < 1


def test_keyframes_are_set_and_removed(editor, source):
    editor.page.click("#as-keyframes")
    editor.go_to(10)
    editor.page.click("#keyframe")
    editor.go_to(20)
    editor.drag(CHOSEN, 100)
    assert "0:00.33\N{EN DASH}0:01.00" in editor.message
    path = editor.check_render(source, [0, 9, 15, 19, 29])
    assert xs(path, 0, 5, 15, 25) == pytest.approx([40, 40, 90, 140], abs=1)
    editor.go_to(10)
    editor.press("i")
    assert xs(editor.check_render(source, [10]), 10) == pytest.approx([90], abs=1)


def test_a_corner_resizes_the_window_and_past_the_picture_pads_it(editor, source):
    editor.drag(f"{CHOSEN} .nw", 34, 60)
    window = editor.check_render(source, [5]).window(0)
    assert (window.x, window.y, *window.size) == pytest.approx((74, 60, 68, 120), abs=2)
    editor.drag(f"{CHOSEN} .se", 130)
    first = editor.check_render(source, [5]).shots[0]
    assert (first.pad, first.width, first.height) == (True, pytest.approx(198, abs=2), 180)
    assert editor.shown(5)[-20:].mean() > 40


def test_keys_nudge_and_resize_either_pane_and_a_run_of_them_is_one_change(editor, source):
    editor.go_to(70)
    editor.press("d", "d", "Shift+S", "e", "Shift+A", "-", "-")
    assert editor.changes == ["Window moved", "Window moved", "Window resized"]
    (upper, _), (lower, _) = editor.check_render(source, [70]).view(2.5).panes
    assert (upper.x, upper.y) == (14, 10)
    assert (lower.x + lower.width / 2, lower.width) == pytest.approx((241, 102 / 1.06**2), abs=2)


def test_arrows_move_a_window_that_the_keyboard_is_on(editor):
    editor.page.focus(CHOSEN)
    editor.press("Shift+ArrowRight", "Escape", "ArrowRight")
    assert (xs(editor.saved_path(), 0), editor.frame) == ([50], 1)


def test_a_window_stops_at_the_edge(editor):
    editor.drag(CHOSEN, -70)
    editor.press("a")
    assert (editor.changes, editor.message) == (["Window moved"], "That would change nothing.")
    assert xs(editor.saved_path(), 0) == [0]


def test_a_split_changes_no_picture_and_each_part_is_then_its_own(editor, source):
    planned, frames = editor.saved_path(), range(90)
    editor.go_to(40)
    editor.press("c")
    assert xs(editor.saved_path(), *frames) == pytest.approx(xs(planned, *frames), abs=0.3)
    editor.press("Shift+C")
    assert editor.saved_path().shots == planned.shots
    editor.press("Control+z", "h")
    path = editor.check_render(source, [39, 40, 59])
    assert xs(path, 35, 40, 59) == pytest.approx(xs(planned, 35, 40, 40), abs=1)


def test_a_join_carries_the_earlier_framing_on(editor, source):
    editor.go_to(70)
    editor.page.click("#join")
    path = editor.check_render(source, [59, 60, 89])
    assert (len(path.shots), xs(path, 70, 89)) == (2, [140, 140])


def test_a_doubt_is_mended_or_accepted_and_then_leaves_the_path(editor, source):
    editor.press("n")
    editor.page.click("#mend")
    path = editor.check_render(source, [0, 15, 29])
    assert all(x + 10 < 240 < x + 92 for x in xs(path, 0, 29))
    assert [doubt.reason for doubt in path.doubts] == ["text is cut"]
    editor.press("n", "m")
    assert editor.check_render(source, [60, 89]).window(2.5).size == (320, 180)
    editor.press("Control+z", "n", "o")
    path = editor.saved_path()
    assert (path.doubts, len(path.view(2.5).panes)) == ([], 2)


def test_a_doubt_is_settled_by_dragging_its_mark_into_view(editor):
    editor.press("n", "d")
    assert editor.page.is_visible("#mark")
    editor.drag(CHOSEN, 150)
    assert editor.page.is_hidden("#mark")
    assert len(editor.saved_path().doubts) == 1


def test_any_change_can_be_taken_back_and_all_outlasts_a_reload(editor):
    editor.drag(CHOSEN, 60)
    editor.go_to(15)
    editor.press("c", "Shift+D")
    assert xs(editor.saved_path(), 0, 20) == [100, 110]
    editor.page.locator("#changes li").last.get_by_title("Take back").click()
    assert xs(editor.saved_path(), 0, 20) == [40, 50]
    editor.page.wait_for_url("**#t=0.5*")
    editor.page.reload()
    assert (editor.changes, editor.frame) == (["Shot split", "Window moved"], 15)
    editor.page.click("#undo")
    assert xs(editor.saved_path(), 0, 20) == [100, 110]
    editor.press(*["Control+z"] * 4)
    assert (editor.changes, len(editor.saved_path().shots)) == ([], 3)
    editor.page.reload()
    editor.press("Control+y", "Control+Shift+Z")
    assert editor.changes == ["Window moved", "Shot split"]
    editor.press("h", "Shift+A", "Control+y")
    assert editor.message == "There is nothing to redo."


def test_any_run_of_keys_gives_a_path_that_renders_as_shown(editor, source):
    random = np.random.default_rng(0)
    keys = [*"wasdcifhe+-12mn", "Shift+D", "Shift+A", "Shift+C", "Control+z"]
    for _ in range(12):
        editor.go_to(random.integers(90))
        editor.press(*random.choice(keys, 6))
    editor.page.locator("#changes li").last.get_by_title("Take back").click()
    assert len(editor.changes) > 10
    editor.check_render(source, random.integers(90, size=8))


def test_runners_up_are_taken_and_the_command_renders_with_the_first_options(opened, talk, tmp_path):
    source = shutil.copy(talk, tmp_path / "<img src=x onerror=alert(1)> it's $key.mp4")
    options = {"size": "180x320", "pad": "red", "codec": "mpeg4", "end": 4, "analysis": talk.with_suffix(".mkv")}
    vidsal.crop(source, tmp_path / "plan.json", review=tmp_path / "page.html", fit="crop", **options)
    editor = opened(tmp_path / "page.html")
    offers = editor.page.locator(".offer")
    assert editor.page.locator("img").count() == 0
    offers.get_by_text("Person B").click()
    assert shows(editor.saved_path(), face_at(0.75), 1)
    offers.get_by_text("Split").click()
    path = editor.check_render(source, [0, 24], end=1.1)
    assert shows(path, face_at(0.25), 1) and shows(path, face_at(0.75), 1)
    offers.get_by_text("Padded").click()
    assert editor.changes == ["Padded"]
    file, line = editor.save()
    assert command(*shlex.split(line)[1:], cwd=tmp_path).returncode == 0
    [output] = tmp_path.glob("*-cropped.mp4")
    rendered = pictures(output)
    assert rendered.shape == (96, 320, 180, 3)
    assert b"mp4v" in output.read_bytes()
    assert rendered[0, 0, 0] == pytest.approx((255, 0, 0), abs=6)
    assert max(apart(editor.shown(frame), rendered[frame]) for frame in (0, 95)) < 5

    vidsal.crop(source, tmp_path / "again.json", path=file, review=tmp_path / "again.html", **options)
    again = opened(tmp_path / "again.html")
    assert apart(again.shown(), rendered[0]) < 5
    again.page.locator(".offer").get_by_text("Person").first.click()
    assert again.check_render(source, [0], end=0.1).view(0).is_one_window
