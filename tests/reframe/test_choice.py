"""What the crop shows, and in which layout. Each test holds one promise of docs/reframing.md."""

from itertools import pairwise

import numpy as np
import pytest
from script import TALL, Person, Thing, at, in_output, plan, share_shown, shows, times, windows

from vidsal_av import Box, OptionError, Region

CAPTION = Box(0.2, 0.86, 0.8, 0.93)
SLIDE = Box(0.03, 0.05, 0.7, 0.8)
INSET = Box(0.76, 0.66, 0.98, 0.96)
HOST = Person(0.87, speaking=1, y=0.79, height=0.11, pull=4)


def exchange(turn_seconds):
    def script(time):
        is_left = time // turn_seconds % 2 == 0
        return [Person(0.22, speaking=is_left), Person(0.78, speaking=not is_left)]

    return script


def is_one_window(path, time=1):
    return path.view(time).is_one_window


def test_the_window_holds_what_draws_the_eye_and_not_the_largest_subject():
    hands = Thing(at(0.7, 0.6), pull=5, is_on_map=False)
    assert shows(plan([Thing(at(0.25, 0.5, 0.3, 0.9)), hands], fit="crop"), hands.box, 1)


def test_a_face_does_not_lead_merely_by_being_there():
    dog = Thing(at(0.75, 0.7), pull=3)
    assert shows(plan([Person(0.2), dog], fit="crop"), dog.box, 1)


def test_a_face_leads_when_it_speaks():
    speaker = Person(0.2, speaking=1)
    assert shows(plan([speaker, Thing(at(0.75, 0.7), pull=2)], fit="crop"), speaker.face, 1)


@pytest.mark.parametrize("fit", ["crop", "auto"])
def test_a_picture_of_a_face_never_leads(fit):
    dancer = Thing(at(0.7, 0.6))
    path = plan([Person(0.15, alive=0, pull=6), dancer], fit=fit)
    assert shows(path, dancer.box, 1)
    assert is_one_window(path)


def test_people_who_fit_are_framed_together():
    pair = [Person(0.4, speaking=1), Person(0.59)]
    path = plan(pair)
    assert all(shows(path, person.face, 1) for person in pair)
    assert is_one_window(path)


def test_it_cuts_to_the_next_speaker_as_the_turn_begins_and_never_pans_between_them():
    path = plan(exchange(6), 12, fit="crop")
    assert [len(shot.keyframes) for shot in path.shots] == [1, 1]
    assert path.shots[1].start == pytest.approx(6, abs=0.25)
    assert shows(path, Person(0.22).face, 3)
    assert shows(path, Person(0.78).face, 9)


def test_a_short_yes_passes_without_a_cut():
    path = plan(lambda t: [Person(0.22, speaking=not 4 < t < 4.7), Person(0.78, speaking=4 < t < 4.7)], 9, fit="crop")
    assert len(path.shots) == 1


def test_a_cut_has_a_price_even_with_no_least_hold():
    path = plan(
        lambda t: [Person(0.22, speaking=t % 1 < 0.7), Person(0.78, speaking=t % 1 >= 0.7)], 6, fit="crop", min_hold=0
    )
    assert len(path.shots) == 1


@pytest.mark.parametrize("hold", [1.5, 3.5])
def test_cuts_are_at_least_the_least_hold_apart(hold):
    starts = [shot.start for shot in plan(exchange(3), 15, fit="crop", min_hold=hold).shots]
    assert len(starts) > 1
    assert min(np.diff(starts)) >= hold - 1e-3


def test_no_edge_runs_through_a_listeners_face():
    listener = Person(0.66, pull=0.2)
    assert not 0.05 < share_shown(plan([Person(0.5, speaking=1), listener], fit="crop"), listener.face, 1) < 0.95


def test_eyes_lie_on_the_upper_third():
    person = Person(0.5, y=0.5, height=0.08, shape=2.4)
    face = in_output(plan([person], size=TALL), person.face, 1)
    assert face.top + 0.42 * face.height == pytest.approx(1 / 3, abs=0.08)


@pytest.mark.parametrize("turn", [-1.2, 1.2])
def test_there_is_room_to_look_into(turn):
    person = Person(0.5, turn=turn)
    assert np.sign(turn) * (0.5 - in_output(plan([person]), person.face, 1).centre[0]) > 0.04


def test_someone_who_sways_does_not_move_the_window():
    path = plan(lambda t: [Person(0.4 + 0.025 * np.sin(2 * t), speaking=1)], 8)
    assert [len(shot.keyframes) for shot in path.shots] == [1]


def test_scenery_holds_still():
    def clouds(time):
        return [Thing(at(0.5 + 0.12 * np.sin(time), 0.5, 1, 1), is_on_map=False)]

    path = plan(clouds, 8, fit="crop")
    assert [len(shot.keyframes) for shot in path.shots] == [1]


def test_a_far_move_becomes_a_cut():
    path = plan(lambda t: [Thing(at(0.15 if t < 3 else 0.85))], 6, fit="crop")
    assert [len(shot.keyframes) for shot in path.shots] == [1, 1]


def test_the_camera_has_a_top_speed():
    path = plan(lambda t: [Thing(at(np.interp(t, (2, 2.5), (0.15, 0.85))))], 5, fit="crop", min_hold=60)
    speeds = [abs(path.window(b).x - path.window(a).x) / 608 / (b - a) for a, b in pairwise(times(0, 5))]
    assert 1 < max(speeds) < 2.1


def test_a_quick_exchange_is_split_and_a_long_turn_is_not():
    quick, slow = plan(exchange(1.2), 8), plan(exchange(20), 8)
    assert all(shows(quick, Person(x).face, *times(0, 8)) for x in (0.22, 0.78))
    assert len(quick.view(4).panes) == 2
    assert is_one_window(slow, 4)


@pytest.mark.parametrize("aspect", ["9:16", "16:9"])
def test_a_pane_shows_only_its_own_person(aspect):
    pair = [Person(0.35, speaking=1), Person(0.62)]
    path = plan(pair, fit="split", aspect=aspect)
    first, second = windows(path, 1)
    assert all(shows(path, person.face, 1) for person in pair)
    assert not first.clipped(second).area


def test_a_facecam_is_stacked_on_its_game_and_shows_once():
    game = Thing(at(0.5), is_on_map=False)
    path = plan([HOST, game, Region("inset", INSET)])
    assert shows(path, game.box, 1)
    assert share_shown(path, HOST.face, 1) == pytest.approx(1)
    assert any(window.clipped(INSET).area > 0.99 * window.area for window in windows(path, 1))
    assert in_output(path, HOST.face, 1).bottom < in_output(path, game.box, 1).top


def test_a_slide_is_shown_whole_above_its_presenter_and_stays_put_as_slides_change():
    def talk(time):
        points = Box(0.08, 0.1, 0.62 if time < 3 else 0.5, 0.7)
        return [HOST, Region("inset", INSET), Region("screen", SLIDE), Region("content", points)]

    path = plan(talk, 6, cuts=[3])
    assert shows(path, Box(0.08, 0.1, 0.62, 0.7), 1)
    assert in_output(path, SLIDE, 1).centre[1] < in_output(path, HOST.face, 1).top
    assert path.view(1) == path.view(5)


def test_a_face_and_the_work_of_its_hands_are_stacked():
    cook, work = Person(0.2), Thing(at(0.72, 0.75), pull=3, is_on_map=False)
    path = plan([cook, work])
    assert shows(path, cook.face, 1)
    assert shows(path, work.box, 1)
    assert len(windows(path, 1)) == 2


def test_a_screencast_closes_in_on_the_dialog_in_use():
    dialog, toolbar = Box(0.55, 0.3, 0.95, 0.7), Box(0, 0, 1, 0.1)
    path = plan([Region("screen", Box()), Region("content", dialog, 0.85), Region("content", toolbar, 0.15)])
    assert shows(path, dialog, 1)
    assert windows(path, 1)[0].width < 0.55


@pytest.mark.parametrize("caption", [CAPTION, Box(0.1, 0.05, 0.7, 0.12)])
def test_a_caption_gets_a_strip_and_the_subject_stays_full_size(caption):
    speaker = Person(0.75, speaking=1, y=0.45)
    path = plan([speaker, Region("caption", caption)])
    assert shows(path, caption, 1)
    assert share_shown(path, caption, 1) == pytest.approx(1)
    assert in_output(path, caption, 1).width > 0.7
    assert in_output(path, speaker.face, 1).height >= speaker.face.height


def test_the_strip_stays_between_captions_and_across_cuts():
    def subtitled(time):
        return [Person(0.3 if time < 4 else 0.7, speaking=1), *([Region("caption", CAPTION)] if time % 3 < 2.2 else [])]

    path = plan(subtitled, 8, cuts=[4])
    assert len(path.shots) == 2
    assert path.view(1).panes[1] == path.view(5.5).panes[1]


def test_a_title_in_the_middle_is_padded_only_as_wide_as_it_needs():
    title = Box(0.25, 0.42, 0.75, 0.58)
    path = plan([Thing(at(0.5)), Region("caption", title)])
    assert path.shots[0].pad
    assert shows(path, title, 1)
    assert windows(path, 1)[0].width < 0.65


def test_padding_keeps_one_width_through_a_clip():
    path = plan(lambda t: [Region("caption", at(0.5, 0.5, 0.66 if t < 2 else 0.56, 0.15))], 4, cuts=[2])
    assert len({shot.width for shot in path.shots}) == 1


def test_a_logo_does_not_draw_the_window_and_is_not_sliced():
    logo, thing = Box(0.08, 0.05, 0.25, 0.12), Thing(at(0.38))
    path = plan([thing, Thing(logo, pull=3, is_on_map=False), Region("logo", logo)])
    assert shows(path, thing.box, 1)
    assert share_shown(path, logo, 1) < 0.03


@pytest.mark.parametrize("size", [(1920, 1080), TALL])
def test_two_equal_subjects_far_apart_are_both_shown_in_either_direction(size):
    boxes = [at(x, 0.5, 0.25, 0.45) for x in (0.24, 0.76)]
    boxes = boxes if size != TALL else [Box(box.top, box.left, box.bottom, box.right) for box in boxes]
    path = plan([Thing(box) for box in boxes], size=size)
    assert all(shows(path, box, 1) for box in boxes)


def test_a_region_of_the_users_own_steers_the_crop():
    ball = at(0.9, 0.5, 0.02, 0.04)
    assert shows(plan([Thing(at(0.25), pull=5), Region("object", ball)], fit="crop"), ball, 1)


@pytest.mark.parametrize(
    ("picture", "fit", "output"),
    [
        ((1920, 1080), "auto", (1080, 1920)),
        ((1280, 720), "auto", (720, 1280)),
        ((3840, 2160), "auto", (1216, 2160)),
        ((1080, 1920), "auto", (1920, 1080)),
        ((1920, 1080), "crop", (608, 1080)),
    ],
)
def test_the_outputs_size(picture, fit, output):
    assert plan([], 0.2, picture, fit=fit).output.size == output


@pytest.mark.parametrize("fit", ["crop", "auto"])
def test_the_safe_area_holds_faces_and_captions(fit):
    speaker = Person(0.5, speaking=1, y=0.13)
    path = plan([speaker, *([Region("caption", CAPTION)] if fit == "auto" else [])], safe_area=True, fit=fit)
    assert in_output(path, speaker.face, 1).top > 0.12
    assert fit == "crop" or in_output(path, CAPTION, 1).bottom < 0.79


@pytest.mark.parametrize("options", [{"fit": "crop"}, {"camera": "still"}, {"zoom": 3}, {"fit": "split"}])
def test_a_zone_is_kept_for_just_its_time(options):
    speaker, zone = Person(0.8, speaking=1), Box(0.05, 0.02, 0.3, 0.97)
    path = plan([speaker], 9, keep=["5%,2%,25%,95%@6-7"], **options)
    assert shows(path, zone, *times(6, 6.99))
    assert shows(path, speaker.face, 1, 5.5, 8)


def test_a_zone_that_cannot_fit_is_refused_at_the_first_frame():
    with pytest.raises(OptionError, match="at 100 s do not fit"):
        plan([], 0.1, keep=["0,80%,100%,20%@100-101"], fit="crop")


def test_an_ignored_zone_does_not_draw_the_window_for_its_time():
    first, second = Thing(at(0.2), pull=4), Thing(at(0.8))
    path = plan([first, second], 8, ignore=["0,0,50%,100%@0-4"], fit="crop")
    assert shows(path, second.box, 2)
    assert shows(path, first.box, 6)


def test_a_layout_can_be_set_for_a_stretch():
    path = plan(exchange(20), 9, layout=["pad@2-4", "split@4-6"])
    assert [(shot.start, shot.pad, len(shot.panes)) for shot in path.shots] == [
        (0, False, 0),
        (2, True, 0),
        (4, False, 1),
        (6, False, 0),
    ]


@pytest.mark.parametrize(
    ("script", "reason", "mend"),
    [
        ([Thing(at(0.2)), Thing(at(0.8))], "two equal candidates", "--follow "),
        ([Person(0.5, speaking=1), Region("caption", CAPTION)], "text is cut", "--layout pad@0-3"),
        ([Person(0.5, height=0.9, y=0.5)], "a face is cut", "--layout pad@0-3"),
        ([Region("screen", Box()), Region("content", SLIDE)], "part of the screen is left out", "--layout pad@0-3"),
        ([], "no clear subject", "--follow "),
    ],
)
def test_a_doubt_says_what_is_wrong_and_what_would_mend_it(script, reason, mend):
    (doubt,) = plan(script, fit="crop").doubts
    assert (doubt.start, doubt.end, doubt.reason) == (0, 3, reason)
    assert doubt.mend.startswith(mend)


def test_a_doubt_points_at_what_is_left_out():
    path = plan([Thing(at(0.2), pull=1.1), Thing(at(0.8))], fit="crop")
    assert path.doubts[0].box.centred_in(at(0.8))


def test_a_plain_shot_has_no_doubt():
    assert plan([Person(0.3, speaking=1), Region("caption", CAPTION)]).doubts == []


@pytest.mark.parametrize("kind", ["split", "strip"])
def test_a_layout_is_used_even_where_nothing_was_found_for_it(kind):
    path = plan([Thing(at(0.5))], layout=[f"{kind}@1-2", "pad"])
    assert [len(path.view(time).panes) for time in (0.5, 1, 1.9, 2)] == [1, 2, 2, 1]
    assert shows(path, Box(0.01, 0.85, 0.99, 0.99) if kind == "strip" else at(0.25), 1.5)
