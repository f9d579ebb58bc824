"""A subject keeps its number, and can be recognised on the sheet."""

import cv2
import numpy as np
from footage import scene, write
from script import at

import vidsal_av as vidsal
from vidsal_av import Face
from vidsal_av.analysis.filters.faces import FACES, TrackedFace
from vidsal_av.analysis.filters.subjects import Subjects
from vidsal_av.analysis.intake import GRAY
from vidsal_av.core.frame import Frame
from vidsal_av.stills.portrait import HEIGHT, WIDTH

RED, BLUE = (220, 30, 30), (30, 30, 220)


def subjects_of(script, seconds):
    """`script` gives, for a time, each thing's colour and place, and the place of any face."""
    step, found = Subjects(), []
    step.forget()
    for number in range(10 * seconds):
        things, face = script(number / 10)
        image, saliency = np.full((180, 320, 3), 128, np.uint8), np.zeros((180, 320), np.float32)
        for colour, x in things:
            at(x).of(image)[:], at(x).of(saliency)[:] = colour, 1
        frame = Frame(number=number, time=number / 10, size=(320, 180), source=None, image=image, saliency=saliency)
        faces = (TrackedFace(1, Face(at(face, 0.42, 0.05, 0.1)), None),) if face else ()
        found.append(step.apply(frame.with_signal(GRAY, image[::2, ::2, 0]).with_signal(FACES, faces)).subjects)
    return found


def from_the_left(subjects):
    return [each.id for each in sorted(subjects, key=lambda each: each.box.left)]


def test_two_that_pass_through_each_other_keep_their_numbers():
    found = subjects_of(lambda time: ([(RED, 0.3 + 0.1 * time), (BLUE, 0.7 - 0.1 * time)], None), 4)
    assert len(found[20]) == 1
    assert from_the_left(found[-1]) == from_the_left(found[0])[::-1]


def test_what_comes_back_after_a_long_while_keeps_its_number_and_a_stranger_gets_its_own():
    def with_visitor(colour):
        return subjects_of(lambda time: ([(RED, 0.8)] * (time < 1) + [(colour, 0.7)] * (time > 6), None), 7)[-1]

    assert [from_the_left(with_visitor(colour)) for colour in (RED, BLUE)] == [[1], [2]]


def test_a_face_that_was_seen_on_an_animal_does_not_take_its_number_away():
    found = subjects_of(lambda time: ([(RED, 0.2 + 0.15 * time)], 0.5 if 2 <= time < 3 else None), 4)
    assert {each.id for subjects in found for each in subjects} == {1}


def test_the_sheet_outlines_each_subject_in_the_whole_picture(tmp_path):
    video = write(tmp_path / "in.mp4", [scene((0.25, 0.5), (0.75, 0.5))[0]] * 8, rate=8)
    listed = vidsal.subjects(video, tmp_path / "sheet.png").subjects
    sheet = cv2.imread(str(tmp_path / "sheet.png"), cv2.IMREAD_COLOR_RGB)
    assert len(listed) == 2
    for tile, subject in zip(np.hsplit(sheet[WIDTH - HEIGHT :], 2), listed, strict=True):
        outline = vidsal.Box.around((tile == (255, 210, 0)).all(axis=2))
        assert outline.overlap(subject.box) > 0.7
