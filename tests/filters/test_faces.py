"""Faces are found where there are faces, and a picture of one is known not to be alive."""

import cv2
import numpy as np
import pytest
from footage import as_frames
from people import RATE, SIZE, face_at, room, syllables
from skimage import data

import vidsal_av as vidsal
from vidsal_av.vision.liveness import change


def people_in(images):
    frames = vidsal.Chain.load().run(as_frames(images, RATE))
    return [sorted((each for each in frame.subjects if each.face), key=lambda each: each.box.left) for frame in frames]


def filmed_by_hand(images):
    """Sways, turns and zooms the pictures, and adds grain."""
    grain = np.random.default_rng(0).normal(0, 2, (5, *images[0].shape))
    for number, image in enumerate(images):
        view = cv2.getRotationMatrix2D(np.divide(SIZE, 2), 1.5 * np.sin(number / 9), 1 + number / 800)
        view[:, 2] += 6 * np.sin(number / 7)
        swayed = cv2.warpAffine(image, view, SIZE, borderMode=cv2.BORDER_REFLECT)
        yield (swayed + grain[number % len(grain)]).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("photo", [data.cat, data.clock, data.coffee, data.coins, data.logo])
def test_animals_and_round_things_are_no_faces(photo):
    image = cv2.resize(np.atleast_3d(photo())[..., :3] * np.ones(3, np.uint8), SIZE)
    assert people_in([image] * 12) == [[]] * 12


def test_a_face_in_deep_shadow_is_found():
    shadow = np.interp(np.arange(SIZE[0]), (0.45 * SIZE[0], 0.55 * SIZE[0]), (0.35, 0.1))[:, None]
    ((person,),) = people_in([(room((0.5, 0))[0] * shadow).astype(np.uint8)])
    assert person.face.box.overlap(face_at(0.5)) > 0.5


def test_a_poster_is_a_face_that_is_not_alive_however_the_camera_moves():
    images = [room((0.25, 0), (0.75, lips))[0] for lips in syllables(4)]
    people = people_in(list(filmed_by_hand(images)))
    assert all(talker.face.alive > 0.9 for _, talker in people)
    assert all(poster.speaking < 0.1 for poster, _ in people[RATE:])
    poster, _ = people[-1]
    assert poster.face.alive < 0.5
    assert poster.speaking == 0


def test_someone_who_has_moved_may_keep_still_for_a_while():
    images = [room((0.5, lips))[0] for lips in syllables(2)] + [room((0.5, 0))[0]] * 4 * RATE
    (person,) = people_in(images)[-1]
    assert person.face.alive > 0.9


def test_a_face_keeps_its_number_when_it_has_been_hidden():
    both = room((0.25, 0), (0.75, 0))[0]
    one = both.copy()
    face_at(0.25).grown(0.02, 0.03).of(one)[:] = 90, 120, 60
    people = people_in([both] * 6 + [one] * RATE * 2 + [both] * RATE)
    assert len(people[-RATE - 1]) == 1
    assert [each.id for each in people[-1]] == [each.id for each in people[0]]


def test_a_change_of_place_or_exposure_is_no_change_but_an_open_mouth_is():
    def crop(lips, shift=0):
        face = face_at(0.5).grown(0.04, 0.06).shifted(shift, shift).of(room((0.5, lips))[0])
        return cv2.resize(face[..., 1], (32, 32), interpolation=cv2.INTER_AREA) / np.float32(255)

    assert change(crop(0), 0.6 * crop(0) + 0.1) < 0.01
    assert change(crop(0), crop(0, 0.004)) < change(crop(0), crop(1)) / 2
