"""Posters and encodes go by the same worth as crops. The faces are scripted on a real frame."""

from dataclasses import replace

import av
import pytest
from people import SIZE, face_at, film, room

import vidsal_av as vidsal
from vidsal_av import Box, Face, Subject
from vidsal_av.core.frame import SUBJECTS
from vidsal_av.reframe.framing import Framing
from vidsal_av.render.emphasis import importance_of
from vidsal_av.stills.scoring import Candidate, ranked

FACE = Face(face_at(0.5))


def analysed(*people):
    picture = av.VideoFrame.from_ndarray(room(*people)[0]).reformat(format="yuv420p")
    (frame,) = vidsal.Chain.load("default").run([picture])
    return frame


@pytest.fixture(scope="module")
def portrait():
    return analysed((0.5, 0))


def candidate(frame, face):
    subjects = (Subject(1, Box(0.3, 0.1, 0.7, 1), 1, face),)
    return Candidate.of(frame.with_signal(SUBJECTS, subjects), Framing())


@pytest.mark.parametrize(
    "poor",
    [replace(FACE, eyes_open=0), replace(FACE, mouth_open=0.3), replace(FACE, turn=1.2), replace(FACE, alive=0), None],
    ids=["shut eyes", "open mouth", "turned away", "a picture of a face", "no face"],
)
def test_a_poster_shows_a_face_at_its_best(portrait, poor):
    good = candidate(portrait, FACE)
    assert ranked([candidate(portrait, poor), good], 1, good.on_faces) == [good]


def test_a_back_loses_even_to_a_talking_face_but_only_in_a_video_of_people(portrait):
    back, talking = candidate(portrait, None), candidate(portrait, replace(FACE, mouth_open=0.3, turn=0.9))
    assert ranked([back, talking], 1, on_faces=0.4) == [talking]
    assert ranked([back, talking], 1, on_faces=0) == [back]


def test_an_avatar_is_as_tight_as_head_and_shoulders(tmp_path):
    source = film(tmp_path / "in.mp4", [room((0.3, 0))[0]] * 3)
    (still,) = vidsal.thumbnail(source, tmp_path / "avatar.png", aspect="1:1", zoom=8).stills
    face = face_at(0.3)
    window = Box(still.x, still.y, still.x + still.width, still.y + still.height).relative_to(Box(0, 0, *SIZE))
    assert face.clipped(window) == face
    assert 1.8 < window.height / face.height < 3.3


@pytest.mark.parametrize("speaker", [0, 1])
def test_an_encode_favours_the_speaker(speaker):
    faces = [face_at(0.25), face_at(0.75)]
    subjects = tuple(Subject(place + 1, box, 1, Face(box), place == speaker) for place, box in enumerate(faces))
    importance = importance_of(analysed((0.25, 0), (0.75, 0)).with_signal(SUBJECTS, subjects))
    assert faces[speaker].of(importance).mean() > 1.5 * faces[1 - speaker].of(importance).mean()
