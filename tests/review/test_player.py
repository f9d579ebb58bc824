"""The review page behaves as a player does, at any size."""

import numpy as np
import pytest
from editor import RATE, number_in, numbered, shot, write_path
from footage import ffmpeg, needs_ffmpeg, write

import vidsal_av as vidsal

PAUSED = "document.querySelector('video').paused"


def test_space_plays_and_a_click_to_pause_changes_nothing(editor):
    editor.page.evaluate("document.querySelector('video').loop = true")  # On a busy machine it would end first.
    editor.page.click("#next-frame")
    editor.press("Space")
    editor.page.wait_for_function("() => document.querySelector('#frame').textContent > 3")
    editor.page.click("#stage", position={"x": 130, "y": 200})
    assert editor.page.evaluate(PAUSED)
    assert editor.changes == []
    assert editor.frame >= 60 or number_in(editor.shown()) == editor.frame


def test_keys_and_buttons_land_on_exact_frames(editor):
    for key, frame in [("ArrowDown", 30), ("ArrowLeft", 29), ("ArrowUp", 0), ("l", 29), (".", 30), ("ArrowUp", 0)]:
        editor.press(key)
        assert number_in(editor.shown()) == editor.frame == frame
    for button, frame in [("next-doubt", 15), ("next-doubt", 71), ("next-doubt", 15), ("previous-doubt", 71)]:
        editor.page.click(f"#{button}")
        assert editor.frame == frame
    editor.page.click("#previous-shot")
    assert (editor.frame, editor.page.text_content("#shot")) == (60, "3 of 3")


def test_a_click_on_a_shots_start_is_in_that_shot(editor):
    width = editor.page.locator("#timeline").bounding_box()["width"]
    editor.page.click("#timeline", position={"x": width / 3 - 2, "y": 40})
    assert (number_in(editor.shown()), editor.page.text_content("#shot")) == (30, "2 of 3")


def test_the_doubt_at_hand_is_named_marked_and_has_a_mend(editor):
    assert editor.page.is_hidden("#mark")
    editor.page.get_by_text("Text is cut").click()
    assert editor.page.text_content("#reason") == "Text is cut"
    assert "show the whole picture for 0:02.00\N{EN DASH}0:03.00" in editor.page.text_content("#advice")
    mark, stage = (editor.page.locator(name).bounding_box() for name in ("#mark", "#stage"))
    assert (mark["x"] - stage["x"]) / stage["width"] == pytest.approx(0.7, abs=0.01)


@needs_ffmpeg
@pytest.mark.parametrize("case", ["uneven rate", "later start", "late picture"])
def test_frames_are_exact_whatever_the_sources_times(opened, tmp_path, case):
    times = np.cumsum([0, *np.resize([0.01, 0.3, 0.04, 0.017], 19)]) if case == "uneven rate" else None
    source = write(tmp_path / "in.mp4", [numbered(number) for number in range(20)], times=times, sound=True)
    if case == "late picture":
        inputs = "-itsoffset", 0.35, "-i", source, "-i", source
        ffmpeg(*inputs, "-map", "0:v", "-map", "1:a", "-c", "copy", source := tmp_path / "late.mkv")
    start, first = (0.24, 6) if case == "later start" else (None, 0)
    options = {"aspect": "9:16", "fit": "crop", "keep": "0,0,9,180", "chain": "fast", "start": start}
    vidsal.crop(source, tmp_path / "path.json", review=tmp_path / "page.html", **options)
    editor = opened(tmp_path / "page.html")
    frames = [0, 1, 2, 3, 4, 19 - first]
    assert [number_in(editor.shown(frame)) - first for frame in frames] == frames


@pytest.fixture(scope="module")
def doubtful_page(source):
    doubts = [
        {"start": each / 40, "end": each / 40 + 0.1, "reason": "part of the screen is left out"} for each in range(100)
    ]
    shots = [shot(frame / RATE, (0, frame)) for frame in range(0, 90, 9)]
    path = write_path(source.with_name("doubtful.json"), shots, [each | {"mend": "--layout pad"} for each in doubts])
    vidsal.crop(source, path.with_name("copy.json"), path=path, review=path.with_suffix(".html"), chain="fast")
    return path.with_suffix(".html")


@pytest.mark.parametrize("size", [(360, 640), (740, 360), (820, 1100), (1280, 640)], ids=str)
def test_the_player_and_its_controls_stay_on_the_screen_with_a_hundred_doubts(opened, doubtful_page, size):
    editor = opened(doubtful_page, size)
    editor.press("End", "p", "d")
    boxes = []
    for name in ("stage", "result", "reason", "mend", "next-doubt", "play", "join", "timeline", "message", "save"):
        box = editor.page.locator(f"#{name}").bounding_box()
        boxes.append(vidsal.Box(box["x"], box["y"], box["x"] + box["width"], box["y"] + box["height"]))
        assert boxes[-1].clipped(vidsal.Box(0, 0, *size)).area > 0.99 * boxes[-1].area > 0, name
        assert not any(boxes[-1].clipped(other).area for other in boxes[:-1]), name
    assert min(boxes[0].height, boxes[1].height) > 100


def test_tab_reaches_every_control_without_passing_every_doubt(opened, doubtful_page):
    editor, reached = opened(doubtful_page), set()
    for _ in range(36):
        editor.press("Tab")
        reached.add(editor.page.evaluate("document.activeElement.id || document.activeElement.classList[0]"))
    assert reached >= {"save", "window", "mend", "offer", "play", "split", "seek"}
