import cv2
import numpy as np
import pytest
from footage import as_frames, overlap, scene, sliding

import vidsal_av as vidsal
from vidsal_av.analysis.chain_file import built_in_chains
from vidsal_av.analysis.filters.blank import Blank
from vidsal_av.analysis.filters.regions.paint import Paint

CHAINS = sorted(built_in_chains())


def maps(images, chain="default", rate=24):
    return np.array([frame.map for frame in vidsal.saliency(as_frames(images, rate), chain)])


@pytest.mark.parametrize("chain", CHAINS)
def test_every_chain_finds_the_subject_at_one_half(chain):
    images, masks = sliding(16, 0.3, 0.45)
    assert np.mean(list(map(overlap, maps(images, chain), masks, strict=False))) > 0.6


@pytest.mark.parametrize("chain", CHAINS)
def test_blank_frames_give_empty_maps(chain):
    noise = np.random.default_rng(0).normal(0, 3, (4, 180, 320, 3))
    assert maps(list((noise + 120).astype(np.uint8)) + list(np.zeros_like(noise, np.uint8)), chain).max() == 0


@pytest.mark.parametrize("chain", CHAINS)
def test_a_shot_after_a_cut_is_as_if_alone(chain):
    first, second = sliding(12)[0], sliding(12, 0.7, 0.6, ground="gravel")[0]
    assert np.abs(maps(first + second, chain)[12:] - maps(second, chain)).max() < 0.02


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("size", [(2, 2), (400, 2), (6, 300)])
def test_any_shape(chain, size):
    images = np.random.default_rng(0).integers(256, size=(3, *size[::-1], 3), dtype=np.uint8)
    found = maps(list(images), chain)
    assert len(found) == 3
    assert 0 <= found.min() <= found.max() <= 1


def test_declared_look_ahead():
    default, fast = vidsal.Chain.load("default"), vidsal.Chain.load("fast")
    assert default.lookahead_seconds + default.lookahead_frames / 24 <= 0.9
    assert [len(fast.push(frame)) for frame in as_frames(sliding(6)[0])] == [0, 1, 1, 1, 1, 1]
    assert vidsal.Chain.load("default", lookahead=0.1).lookahead_seconds == pytest.approx(0.1)


def test_frame_rate_does_not_matter():
    slow, quick = maps(sliding(7, 0.3, 0.45)[0], rate=12), maps(sliding(31, 0.3, 0.45)[0], rate=60)
    overlaps = [overlap(a, b > 0.5) for a, b in zip(slow, quick[::5], strict=True)]
    assert min(overlaps[:-1]) > 0.88
    assert overlaps[-1] > 0.8  # No later look by the network corrects the last frames.


def test_resolution_does_not_matter():
    small, large = (maps(sliding(3, 0.3, 0.32, size=size)[0]) for size in ((640, 360), (3840, 2160)))
    assert overlap(small[-1], large[-1] > 0.5) > 0.93


def test_portrait():
    images, masks = sliding(6, 0.4, 0.5, size=(180, 320))
    assert overlap(maps(images)[-1], masks[-1]) > 0.85


@pytest.mark.parametrize("bars", [(40, 40, 0, 0), (0, 0, 100, 100), (30, 30, 60, 60)])
def test_black_bars_do_not_matter(bars):
    images = sliding(6, 0.3, 0.35)[0]
    last = list(
        vidsal.saliency(as_frames([cv2.copyMakeBorder(image, *bars, cv2.BORDER_CONSTANT) for image in images]))
    )[-1]
    assert last.area.pixels((last.source.width, last.source.height)) == (bars[2], bars[0], 320, 180)
    assert overlap(last.area.of(last.map), maps(images)[-1] > 0.5) > 0.9


def test_a_dark_scene_is_not_taken_for_bars():
    image, mask = scene((0.5, 0.5))
    pool_of_light = np.exp(-(np.linspace(-3, 3, 180) ** 2))[:, None, None]
    for dark in (image * pool_of_light, image * mask[..., None], image * 0.06):
        assert next(vidsal.saliency([dark.astype(np.uint8)])).area.pixels((320, 180)) == (0, 0, 320, 180)


def test_a_subject_that_stops_stays_salient():
    images, masks = sliding(12, 0.3, 0.45)
    assert overlap(maps(images + images[-1:] * 72)[-1], masks[-1]) > 0.85


def test_a_chain_says_what_is_missing():
    with pytest.raises(vidsal.OptionError, match=r"filter 1 \(Paint\) needs 'scores'"):
        vidsal.Chain([Paint()])


def test_a_chain_left_early_starts_afresh():
    chain, images = vidsal.Chain.load(), sliding(20)[0]
    for _ in chain.run(images):
        break
    assert [frame.number for frame in chain.run(images[:2])] == [0, 1]


@pytest.mark.parametrize("rate", [24, 60, 120])
@pytest.mark.parametrize(("place", "pts"), [(1, 0), (5, None), (5, 0)])
def test_time_recovers_from_one_bad_timestamp(rate, place, pts):
    frames = as_frames(sliding(1, size=(64, 36))[0] * 20, rate)
    frames[place].pts = pts
    times = [frame.time for frame in vidsal.Chain([Blank()]).run(frames)]
    assert np.diff(times).min() > 0
    assert times[-1] == pytest.approx(19 / rate)


@pytest.mark.parametrize("rate", [0, -1, float("nan")])
def test_an_impossible_rate(rate):
    with pytest.raises(vidsal.OptionError, match="rate cannot be"):
        vidsal.Chain.load(rate=rate)
