import cv2
import numpy as np
import pytest
from footage import as_frames, scene, sliding

from vidsal_av import Chain
from vidsal_av.analysis.filters.blank import Blank
from vidsal_av.analysis.filters.shots import Shots

GRASS, GRAVEL = sliding(10)[0], sliding(10, ground="gravel")[0]


def starts(images, rate=24):
    return [frame.number for frame in Chain([Shots(), Blank()]).run(as_frames(images, rate)) if frame.starts_shot]


def test_a_hard_cut():
    assert starts(GRASS + GRAVEL) == [0, 10]


def test_a_jump_cut_on_the_same_background():
    assert starts([scene((0.2, 0.5))[0]] * 8 + [scene((0.8, 0.5))[0]] * 8) == [0, 8]


@pytest.mark.parametrize(("light", "frames"), [(90, 1), (255, 1), (255, 2), (70, 5)])
def test_a_flash_is_no_cut(light, frames):
    lit = [cv2.add(image, (light,) * 3) if 3 <= number < 3 + frames else image for number, image in enumerate(GRASS)]
    assert starts(lit) == [0]


def test_a_fast_pan_is_no_cut():
    assert starts([scene(pan=pan)[0] for pan in np.cumsum([0, 0, 0, 0.05, 0.15, 0.2, 0.2, 0.1, 0, 0])]) == [0]


def test_repeated_frames_are_no_cuts():
    assert starts([image for image in GRASS for _ in range(5)], 60) == [0]


def test_a_fade_through_black_ends_the_shot():
    gains = [0.8, 0.6, 0.4, 0.2, 0, 0, 0, 0]
    out, back = ([(image * gain).astype(np.uint8) for gain in gains] for image in (GRASS[-1], GRAVEL[0]))
    assert starts(GRASS + out + back[::-1] + GRAVEL) == [0, 14, 22]
