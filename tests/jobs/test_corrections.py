"""A correction holds in the output, or is refused before the job starts."""

from contextlib import suppress

import cv2
import numpy as np
import pytest
from footage import command, pictures, scene, write
from hypothesis import given, settings
from hypothesis import strategies as st
from people import SIZE, face_at, film, planned, room, shows

import vidsal_av as vidsal
from vidsal_av import Box, OptionError

LEFT, RIGHT = face_at(0.25), face_at(0.75)
PERCENT = Box(0, 0, 100, 100)
TIMES = np.arange(120) / 24


def plan(talk, tmp_path, **options):
    options = {"aspect": "9:16", "analysis": talk.with_suffix(".mkv"), "overwrite": True} | options
    return planned(talk, tmp_path, **options)


def number_of(face, talk, tmp_path, **options):
    listed = vidsal.subjects(talk, tmp_path / "who.json", overwrite=True, **options).subjects
    return next(each.id for each in listed if face.centred_in(each.box))


@pytest.fixture(scope="module")
def numbers(talk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("numbers")
    return [number_of(face, talk, folder, analysis=talk.with_suffix(".mkv")) for face in (LEFT, RIGHT)]


@pytest.mark.parametrize("place", ["75%,35%@1", "480,125@0:01", "75%,35%@0-5"])
def test_a_click_on_a_silent_listener_keeps_that_face(talk, tmp_path, place):
    path = plan(talk, tmp_path, follow=[place])
    assert all(shows(path, RIGHT, time) for time in TIMES)


def test_a_click_keeps_that_very_point_as_it_moves(tmp_path):
    images, places = [], np.linspace(0.5, 0.88, 36)
    for x in places:
        images.append(cv2.circle(room((0.4, 0))[0], (round(x * SIZE[0]), 290), 9, (20, 220, 40), -1))
    path = planned(film(tmp_path / "in.mp4", images), tmp_path, aspect="9:16", fit="crop", follow=["50%,290@0"])
    assert all(shows(path, Box(x - 0.01, 0.8, x + 0.01, 0.81), number / 24) for number, x in enumerate(places))


def test_a_timed_follow_overrides_an_untimed_one_in_either_order(talk, tmp_path, numbers):
    for order in (1, -1):
        path = plan(talk, tmp_path, follow=[str(numbers[0]), f"{numbers[1]}@1-2"][::order], fit="crop")
        assert all(shows(path, RIGHT if 1 <= time < 2 else LEFT, time) for time in TIMES)


def test_the_second_click_in_a_shot_takes_over_at_its_time(talk, tmp_path):
    path = plan(talk, tmp_path, follow=["25%,35%@3", "75%,35%@1"], fit="crop")
    assert all(shows(path, RIGHT if time < 3 else LEFT, time) for time in TIMES)


def test_two_follows_are_stacked_or_refused(talk, tmp_path, numbers):
    path = plan(talk, tmp_path, follow=numbers)
    assert all(shows(path, face, time) for face in (LEFT, RIGHT) for time in TIMES)
    assert len(path.view(1).panes) == 2
    with pytest.raises(OptionError, match="does not fit one window"):
        plan(talk, tmp_path, follow=numbers, fit="crop")


def test_a_number_means_the_same_after_an_added_cut_and_from_a_later_start(tmp_path):
    video = film(tmp_path / "in.mp4", [scene((0.5, 0.5), size=SIZE)[0]] * 18 + [room((0.25, 0), (0.75, 0))[0]] * 18)
    number = number_of(RIGHT, video, tmp_path)
    assert number_of(RIGHT, video, tmp_path, start=1, cut=[1.2]) == number
    for options in ({"cut": [0.3]}, {"start": 1}):
        assert shows(planned(video, tmp_path, aspect="9:16", follow=[number], overwrite=True, **options), RIGHT, 1.3)


def test_a_followed_person_alone_is_masked(talk, tmp_path):
    vidsal.mask(talk, tmp_path / "one.mkv", follow=["75%,35%@1"], end=1.5, analysis=talk.with_suffix(".mkv"))
    masks = pictures(tmp_path / "one.mkv", "gray")
    assert min(RIGHT.of(mask).mean() for mask in masks) > 200
    assert max(LEFT.of(mask).mean() for mask in masks) < 10


@pytest.mark.xfail(strict=True, reason="like clothes meet at no edge, and the network has not learnt to pick a person")
def test_a_followed_person_is_whole_and_parted_from_one_who_touches_them(tmp_path):
    image, own = room((0.32, 0), (0.56, 0))[0], room((0.56, 0))[1]
    other = room((0.32, 0))[1] & ~own
    vidsal.mask(film(tmp_path / "in.mp4", [image] * 6), tmp_path / "one.mkv", follow=["56%,35%@0"])
    kept = pictures(tmp_path / "one.mkv", "gray")[-1] > 127
    assert kept[own].mean() > 0.85
    assert kept[other].mean() < 0.2


def test_a_frames_time_may_be_given_to_the_nearest_millisecond(talk, tmp_path):
    """Frames 26 and 49 are at 1.08333 s and 2.04167 s."""
    path = plan(talk, tmp_path, cut=[1.083], follow=["75%,35%@1.083"], layout=["pad@2.042-3"], fit="crop")
    assert [shows(path, RIGHT, frame / 24) for frame in (25, 26)] == [False, True]
    assert [path.shot_at(frame / 24).pad for frame in (48, 49)] == [False, True]


def test_an_option_that_is_wholly_overridden_is_named(talk, tmp_path, numbers):
    options = {"follow": [f"{numbers[0]}@1-2", f"{numbers[1]}@0-3"], "layout": ["pad@3-4", "window@2-5"]}
    result = vidsal.crop(talk, tmp_path / "path.json", aspect="9:16", analysis=talk.with_suffix(".mkv"), **options)
    assert [each.split(" did nothing")[0] for each in result.warnings] == ["layout pad@3-4", f"follow {numbers[0]}@1-2"]


def test_a_time_that_a_stream_never_reaches_is_named(tmp_path):
    stream = write(tmp_path / "in.ts", [scene((0.5, 0.5))[0]] * 6)
    line = "crop", "-", "-o", tmp_path / "path.json", "--aspect", "1:1", "--chain", "fast", "--keep", "0,0,9,9@30-"
    assert b"keep 0,0,9,9@30- did nothing" in command(*line, input=stream.read_bytes()).stderr


def test_a_cut_can_be_added(talk, tmp_path):
    assert 4 in [round(shot.start, 2) for shot in plan(talk, tmp_path, cut=[4]).shots]


def test_a_cutout_from_a_default_analysis_is_as_fine_as_one_without(talk, tmp_path):
    for name, analysis in (("fresh", None), ("stored", talk.with_suffix(".mkv"))):
        vidsal.cutout(talk, tmp_path / f"{name}.mov", end=0.2, analysis=analysis)
    assert np.array_equal(*(pictures(tmp_path / f"{name}.mov", "rgba") for name in ("fresh", "stored")))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"follow": ["99"]}, "no subject 99"),
        ({"follow": ["0.7,0.5@1"]}, "write 70%,50%"),
        ({"ignore": ["0,0.8,1,0.2"]}, "write 0%,80%,100%,20%"),
        ({"follow": ["1@7-9"]}, "follow 1@7-9 lies outside"),
        ({"follow": ["5,5@1"], "start": 2}, "follow 5,5@1 lies outside"),
        ({"keep": ["0,0,9,9@6-"]}, "keep 0,0,9,9@6- lies outside"),
        ({"layout": ["pad@1:00-"]}, "lies outside"),
        ({"layout": ["stripe"]}, "strip"),
        ({"cut": [30]}, "cut 30.* lies outside"),
        ({"follow": ["1"], "fit": "pad"}, "follow would do nothing"),
        ({"chain": "fast"}, "holds what the chain 'default' found"),
        ({"chain": "fast", "follow": ["1"], "analysis": None}, "numbers the subjects in its own way"),
    ],
)
def test_what_would_do_nothing_or_the_wrong_thing_is_refused(talk, tmp_path, options, message):
    with pytest.raises(OptionError, match=message):
        plan(talk, tmp_path, **options)


spans = st.tuples(st.integers(0, 45), st.integers(2, 30)).map(lambda pair: (pair[0] / 10, sum(pair) / 10))
zones = st.tuples(st.integers(0, 55), st.integers(0, 55), st.integers(2, 45), st.integers(2, 45))
points = st.tuples(st.integers(1, 99), st.integers(1, 99))
settings_of_crop = st.fixed_dictionaries(
    {
        "fit": st.sampled_from(["auto", "crop", "split"]),
        "camera": st.sampled_from(["auto", "still", "track"]),
        "zoom": st.sampled_from([1, 3]),
        "safe_area": st.booleans(),
        "aspect": st.sampled_from(["9:16", "1:1", "3:1"]),
    }
)


@settings(max_examples=12)
@given(st.lists(st.tuples(zones, spans), max_size=2), st.lists(st.tuples(points, spans), max_size=2), settings_of_crop)
def test_whatever_is_asked_shows_or_is_refused_at_the_start(still_talk, tmp_path, kept, clicked, options):
    keep = ["{}%,{}%,{}%,{}%@{}-{}".format(*zone, *span) for zone, span in kept]
    follow = ["{}%,{}%@{}-{}".format(*point, *span) for point, span in clicked]
    (tmp_path / "path.json").unlink(missing_ok=True)
    with suppress(OptionError):
        path = plan(still_talk, tmp_path, keep=keep, follow=follow, **options)
    if not (tmp_path / "path.json").exists():
        assert options["fit"] != "auto"
        return
    for time in np.arange(40) / 8:
        for (x, y, width, height), (start, end) in kept:
            assert not start <= time < end or shows(
                path, Box(x, y, x + width, y + height).relative_to(PERCENT).grown(-0.002, -0.003), time
            )
        for (x, y), _ in [each for each in clicked if each[1][0] <= time < each[1][1]][-1:]:
            point = Box(x, y, x, y).relative_to(PERCENT)
            # A click on a face follows that face.
            wanted = next(
                (Box(*face.centre * 2) for face in (LEFT, RIGHT) if point.centred_in(face.grown(0.02, 0.04))), point
            )
            assert shows(path, wanted.grown(0.001, 0.001), time) or shows(path, point.grown(0.001, 0.001), time)


@pytest.fixture(scope="module")
def still_talk(tmp_path_factory):
    """Five seconds at eight frames a second, in which nothing moves, so a clicked point stays where it is."""
    video = write(tmp_path_factory.mktemp("still") / "still.mp4", [room((0.25, 0), (0.75, 0))[0]] * 40, rate=8)
    vidsal.analyze(video, video.with_suffix(".mkv"))
    return video
