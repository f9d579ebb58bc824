"""Layouts, from real pictures."""

import cv2
import numpy as np
import pytest
from footage import scene
from people import SIZE, face_at, film, planned, room, shows

import vidsal_av as vidsal
from vidsal_av.vision.box import Box

LEFT, RIGHT = face_at(0.25), face_at(0.75)
INSET = Box(460 / 640, 220 / 360, 620 / 640, 340 / 360)
TIMES = np.arange(120) / 24


def plan(talk, tmp_path, **options):
    options = {"aspect": "9:16", "analysis": talk.with_suffix(".mkv"), "overwrite": True} | options
    return planned(talk, tmp_path, **options)


def printed(image, text, corner, size, colour, weight):
    """Gives the box of its ink."""
    ink = np.zeros(image.shape, np.uint8)
    for page, shade in ((image, colour), (ink, (255, 255, 255))):
        cv2.putText(page, text, corner, cv2.FONT_HERSHEY_DUPLEX, size, shade, weight, cv2.LINE_AA)
    return Box.around(ink[..., 0] > 127)


@pytest.mark.parametrize("aspect", ["9:16", "16:9"])
def test_a_split_shows_both(talk, tmp_path, aspect):
    path = plan(talk, tmp_path, fit="split", aspect=aspect)
    assert all(shows(path, face, time) for face in (LEFT, RIGHT) for time in TIMES)
    assert len(path.view(1).panes) == 2


def test_a_caption_of_half_the_width_stays_whole(tmp_path):
    image = room((0.45, 0))[0]
    printed(image, "and that is how it all began", (160, 330), 0.88, (0, 0, 0), 5)
    caption = printed(image, "and that is how it all began", (160, 330), 0.88, (255, 255, 255), 1)
    path = planned(film(tmp_path / "in.mp4", [image] * 30), tmp_path, aspect="9:16", fit="auto")
    assert caption.width == pytest.approx(0.5, abs=0.06)
    assert shows(path, caption, 0.5)
    assert shows(path, face_at(0.45), 0.5)
    assert SIZE[1] * 9 / 16 / path.shots[0].width >= 0.45


def test_a_title_over_no_person_stays_whole(tmp_path):
    image = scene((0.5, 0.62), size=SIZE)[0]
    title = printed(image, "MORNING COFFEE", (110, 70), 1.6, (255, 255, 255), 3)
    path = planned(film(tmp_path / "in.mp4", [image] * 30), tmp_path, aspect="9:16", fit="auto")
    assert shows(path, title, 0.5)


def slide_with_inset(paper, ink):
    slide = np.full((360, 640, 3), paper, np.uint8)
    words = [
        "Results for the third quarter",
        "- Sales rose in every region",
        "- Costs fell by a tenth",
        "- Two new sites",
    ]
    lines = [printed(slide, text, (30, 60 + 50 * row), 0.8, ink, 1) for row, text in enumerate(words)]
    INSET.of(slide)[:] = cv2.resize(room((0.5, 0))[0][:240, 160:480], (160, 120), interpolation=cv2.INTER_AREA)
    return slide, lines


def test_a_slide_and_its_webcam_inset_are_both_kept_and_stay_put_as_slides_change(tmp_path):
    (light, lines), (dark, _) = slide_with_inset(250, (20, 20, 60)), slide_with_inset(30, (240, 240, 240))
    path = planned(film(tmp_path / "in.mp4", [light] * 30 + [dark] * 30), tmp_path, aspect="9:16", fit="auto")
    _, (window, _) = path.view(0.5).panes
    presenter = window.box(SIZE)
    assert all(shows(path, line, 0.5) for line in lines)
    assert presenter.clipped(INSET).area > 0.99 * presenter.area > 0.4 * INSET.area
    assert path.view(0.5) == path.view(2)


def test_a_tall_poster_of_a_talk_shows_the_whole_slide(tmp_path):
    slide, lines = slide_with_inset(250, (20, 20, 60))
    source = film(tmp_path / "in.mp4", [slide] * 3)
    (still,) = vidsal.thumbnail(source, tmp_path / "poster.jpg", aspect="9:16").stills
    assert all(still.x <= line.left * SIZE[0] and line.right * SIZE[0] <= still.x + still.width for line in lines)


def test_a_split_keeps_clear_of_the_title_bar(talk, tmp_path):
    view = plan(talk, tmp_path, fit="split", safe_area=True).view(1)
    faces = [
        face.relative_to(window.box(SIZE)).within(into.box(view.output))
        for face, (window, into) in zip((LEFT, RIGHT), view.panes, strict=True)
    ]
    assert faces[0].top > 0.12
    assert faces[1].bottom < 0.79


def test_faces_stay_in_the_safe_area(talk, tmp_path):
    ((window, into),) = (view := plan(talk, tmp_path, safe_area=True).view(1)).panes
    face = LEFT.relative_to(window.box(SIZE)).within(into.box(view.output))
    assert face.top > 0.12
    assert face.right < 0.88


def test_a_screencast_follows_the_typing_at_a_size_that_can_be_read(tmp_path):
    page = np.full((360, 640, 3), 30, np.uint8)
    for row in range(12):
        printed(page, f"total = sum(values[{row}:]) / count", (12, 24 + 28 * row), 0.5, (220, 220, 220), 1)
    pages = []
    for number in range(72):
        pages.append(page.copy())
        typed = printed(pages[-1], "print(total, count)"[: number // 4 + 1], (430, 200), 0.5, (250, 250, 120), 1)
    path = planned(film(tmp_path / "in.mp4", pages), tmp_path, aspect="9:16", fit="auto")
    assert shows(path, typed, 2.8)
    assert path.window(2.8).width < 0.75 * SIZE[0]


def test_sport_follows_the_running_players_and_not_a_larger_figure(tmp_path):
    def player(image, x, y, height, shirt):
        cv2.rectangle(image, (x - height // 6, y - height), (x + height // 6, y - height // 2), shirt, -1)
        cv2.rectangle(image, (x - height // 8, y - height // 2), (x + height // 8, y), (20, 20, 20), -1)
        cv2.circle(image, (x, y - height - height // 8), height // 8, (220, 170, 140), -1)

    images = []
    for number in range(72):
        image = np.full((360, 640, 3), (70, 140, 50), np.uint8)
        for line in (40, 320, 600):
            cv2.line(image, (line, 0), (line, 360), (230, 230, 230), 2)
        player(image, 110, 320, 62, (250, 230, 30))
        for place in range(7):
            x = 480 + 35 * np.sin(number / 9 + 2 * place) + 10 * (place % 3)
            player(image, int(x), 70 + 40 * place, 26, (250, 250, 250) if place % 2 else (220, 30, 30))
        images.append(image)
    path = planned(film(tmp_path / "in.mp4", images), tmp_path, aspect="9:16", fit="auto")
    assert all(shows(path, Box(0.72, 0.3, 0.82, 0.7), time) for time in TIMES[:72])
