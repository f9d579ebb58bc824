"""Who speaks is told from the lips and the sound, wherever in the file the voice is."""

import json
from functools import cache
from operator import itemgetter

import numpy as np
import pytest
from people import RATE, SOUND_RATE, conversation, face_at, film, room, syllables, voice_of

import vidsal_av as vidsal

HEARD, MUTED = syllables(3), syllables(3, seed=7)[::-1]
VOICE = voice_of(HEARD)
HISS = np.random.default_rng(0).normal(0, 0.05, VOICE.shape)
CHORD = 0.1 * np.sin(2 * np.pi * np.outer((262, 330, 392), np.arange(len(VOICE)) / SOUND_RATE)).sum(axis=0)


@cache
def two_mouths():
    return [room((0.25, left), (0.75, right))[0] for left, right in zip(MUTED, HEARD, strict=True)]


@cache
def one_mouth():
    return [room((0.25, left), (0.75, 0))[0] for left in HEARD]


def speech_by_side(video, start=0.5):
    """Gives the mean chance of speaking, left and right."""
    vidsal.mask(video, video.with_suffix(".jsonl"))
    frames = map(json.loads, video.with_suffix(".jsonl").read_text().splitlines()[round(start * RATE) :])
    people = [sorted(filter(itemgetter("face"), frame["subjects"]), key=itemgetter("x")) for frame in frames]
    assert {len(each) for each in people} == {2}
    assert len({person["id"] for each in people for person in each}) == 2
    return np.mean([[person["speaking"] for person in each] for each in people], axis=0)


SOUNDS = {
    "in step": [VOICE],
    "early": [voice_of(HEARD, -0.1)],
    "late": [voice_of(HEARD, 0.1)],
    "quiet": [VOICE / 300],
    "in inverted stereo": [[VOICE, -VOICE]],
    "on one channel": [[10 * HISS, VOICE / 10]],
    "on the second track": [CHORD, VOICE],
}


@pytest.mark.parametrize("sound", SOUNDS)
def test_of_two_moving_mouths_the_sound_chooses(tmp_path, sound):
    left, right = speech_by_side(film(tmp_path / "two.mp4", two_mouths(), *SOUNDS[sound]))
    assert right > 0.55 > 0.4 > left


@pytest.mark.parametrize("tracks", [[], [0 * VOICE], [CHORD + HISS]], ids=["no track", "silence", "a chord"])
def test_where_no_voice_is_ever_heard_the_lips_decide(tmp_path, tracks):
    left, right = speech_by_side(film(tmp_path / "mute.mp4", one_mouth(), *tracks))
    assert left > 0.7 > 0.1 > right


def test_lips_that_move_on_after_the_voice_has_stopped_do_not_speak(tmp_path):
    first_half = np.arange(len(VOICE)) < len(VOICE) / 2
    assert speech_by_side(film(tmp_path / "mime.mp4", one_mouth(), VOICE * first_half), start=2.2).max() < 0.25


def test_a_hand_before_a_mouth_does_not_out_speak_one_who_talks(tmp_path):
    x, chin = face_at(0.25).centre[0], face_at(0.25).bottom
    hands = [(x + 0.02, chin + 0.06 - 0.06 * each) for each in MUTED]
    images = [room((0.25, 0), (0.75, lips), hand=hand)[0] for lips, hand in zip(HEARD, hands, strict=True)]
    left, right = speech_by_side(film(tmp_path / "hand.mp4", images, VOICE))
    assert right > 2 * left


def test_one_who_laughs_does_not_out_speak_one_who_talks(tmp_path):
    laugh = np.interp(np.arange(len(HEARD)) / RATE, (0, 0.6, 0.9, 2.2, 2.8), (0, 0, 1, 0.8, 0))
    left, right = speech_by_side(conversation(tmp_path / "laugh.mp4", laugh, 0.6 * HEARD, VOICE))
    assert right > 2 * left
