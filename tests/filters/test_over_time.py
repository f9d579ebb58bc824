import itertools
from dataclasses import replace

import numpy as np
import pytest
from footage import as_frames, overlap, scene, sliding

import vidsal_av as vidsal
from vidsal_av import Chain
from vidsal_av.analysis.chain_file import build_filter
from vidsal_av.analysis.filters.blank import Blank
from vidsal_av.analysis.filters.flow import FLOW, Flow
from vidsal_av.analysis.filters.pace import Pace
from vidsal_av.analysis.filters.refine import Refine
from vidsal_av.analysis.filters.regions import SCORES
from vidsal_av.analysis.filters.regions.integrator import Integrator
from vidsal_av.analysis.filters.regions.saliency_flow import SaliencyFlow
from vidsal_av.analysis.step import SKIPPED
from vidsal_av.core.frame import REGIONS


def run(images, *names):
    return list(Chain([*(build_filter({"name": name}) for name in names), Blank()]).run(as_frames(images)))


def on_subject(frame, mask):
    return frame.regions.mean(mask.astype(np.float32)) > 0.5


def test_identities_stay_on_their_object_and_are_never_reused():
    images, masks = zip(*(scene((0.25 + 0.015 * n, 0.5), pan=0.008 * n) for n in range(24)), strict=True)
    frames = run(images, "flow", "tracker")
    first, last = frames[0], frames[-1]
    places = last.regions.places_in(first.regions)
    was, now = on_subject(first, masks[0]), on_subject(last, masks[-1])
    assert (was[places[places >= 0]] == now[places >= 0]).mean() > 0.97
    assert (places[now] >= 0).mean() > 0.7
    assert 10 < (places < 0).sum() < 110  # Births, where the pan and the cup uncover new ground.
    dead = set()
    for before, after in itertools.pairwise(frames):
        assert len(set(after.regions.ids)) == len(after.regions)
        dead |= set(before.regions.ids) - set(after.regions.ids)
        assert not dead & set(after.regions.ids)
    assert dead


def test_speed_finds_the_subject_that_a_panning_camera_follows():
    images, masks = zip(*(scene((0.5, 0.5), pan=0.01 * n) for n in range(4)), strict=True)
    frame = run(images, "flow", "camera", "superpixels", "speed")[-1]
    speed, subject = frame.feature("relative_speed"), on_subject(frame, masks[-1])
    assert speed[subject].mean() > 0.6
    assert np.median(speed[~subject]) < 0.1


def test_motion_difference_answers_to_a_change_of_velocity():
    images, masks = zip(*(scene((x, 0.5)) for x in (0.4, 0.4125, 0.425, 0.425)), strict=True)
    frames = run(images, "flow", "superpixels", "motion")
    steady, stopping = (np.median(frames[n].feature("motion")[on_subject(frames[n], masks[n])]) for n in (2, 3))
    assert steady < 0.25
    assert stopping == pytest.approx(0.3 / (0.3 + 0.05), abs=0.12)  # It slows by 0.3 long sides a second.


def test_saliency_flow_remembers_for_exactly_its_history():
    frame, step = run([scene()[0]], "superpixels")[0], SaliencyFlow(history=2)
    scores = [
        step.push(frame.with_signal(SCORES, np.full(len(frame.regions), s)))[0][SCORES][0] for s in (1, 0, 0, 0, 1)
    ]
    assert scores == [1, 0.5, 0.5, 0, 0.5]


def test_a_new_region_inherits_from_its_nearest_neighbour_if_one_is_near():
    frame = run([scene((0.5, 0.5))[0]], "superpixels")[0]
    scores = np.linspace(0, 1, len(frame.regions))
    for recolouring, expected in ((0, scores / 2), (0.9, 0 * scores)):
        step = SaliencyFlow()
        step.push(frame.with_signal(SCORES, scores))
        new = replace(frame.regions, ids=frame.regions.ids + 1000, colours=frame.regions.colours + recolouring)
        assert step.push(frame.with_signal(REGIONS, new).with_signal(SCORES, 0 * scores))[0][SCORES] == pytest.approx(
            expected
        )


def test_the_online_update_learns_from_masks_and_only_from_them():
    integrator = Integrator({"colour": -1.0}, slope=4)
    chain = Chain(
        [
            *(build_filter({"name": name}) for name in ("superpixels", "colour")),
            integrator,
            build_filter({"name": "paint"}),
        ]
    )
    images, masks = sliding(12)
    assert overlap(list(chain.run(images))[-1].map, masks[-1]) < 0.1
    assert integrator.weights == {"colour": -1}
    for frame, mask in zip(chain.run(images), masks, strict=True):
        integrator.partial_fit(frame, mask, rate=100)
    assert overlap(frame.map, masks[-1]) > 0.7


def flows(images, **keys):
    return list(Chain([Flow(**keys), Blank()]).run(as_frames(images)))


def panned(shares):
    return [scene((0.5 - share, 0.5), pan=share)[0] for share in shares]


def test_calm_frames_coast_on_the_right_velocity():
    frames = flows(panned(0.002 * np.arange(14)), coast=0.025)
    assert [np.median(frame[FLOW].offsets[..., 0]) for frame in frames] == pytest.approx([0.32] * 14, abs=0.12)
    assert len({frame[FLOW].offsets.round(3).tobytes() for frame in frames}) < 8


def test_fast_motion_is_measured_on_every_frame_even_between_repeated_ones():
    images = panned(0.03 * np.array([0, 1, 2, 2, 3, 4, 4, 5]))
    for coasting, measured in zip(flows(images, coast=0.025), flows(images), strict=True):
        assert np.array_equal(coasting[FLOW].offsets, measured[FLOW].offsets)


def test_a_change_of_exposure_is_not_motion():
    image = scene((0.5, 0.5))[0] // 2
    assert flows([image, image + 25])[1][FLOW].peak_speed < 0.03


@pytest.mark.parametrize(("step", "runs"), [(0, 3), (0.02, 6)])
def test_the_pace_follows_the_motion(step, runs):
    pace = Pace(6, when_calm=3)
    assert sum(not pace.apply(frame).get(SKIPPED, False) for frame in flows(panned(step * np.arange(24)))) == runs


def test_a_subject_that_darts_off_after_a_calm_is_followed():
    images, masks = zip(*(scene((0.25 + 0.025 * max(n - 13, 0), 0.5)) for n in range(32)), strict=True)
    frames = Chain.load().run(as_frames(images))
    assert min(overlap(frame.map, mask) for frame, mask in zip(frames, masks, strict=True)) > 0.7


def test_at_a_high_frame_rate_every_other_frame_gets_flow_and_each_map_is_in_its_place():
    images, masks = sliding(24, 0.25, 0.7)
    frames = list(Chain.load().run(as_frames(images, 60)))
    assert [frame.number for frame in frames if frame[FLOW].interval] == [0, *range(1, 24, 2)]
    assert min(overlap(frame.map, mask) for frame, mask in zip(frames, masks, strict=True)) > 0.7
    middles = np.array([np.nonzero(frame.map > 0.5)[1].mean() for frame in frames])
    assert np.mean(middles[2::2] - middles[1:-1:2]) > 2.5  # The cup moves six pixels, and a held map none.


def test_a_crop_makes_only_the_maps_that_it_looks_at(clip, tmp_path, monkeypatch):
    made, apply = [], Refine.apply
    monkeypatch.setattr(Refine, "apply", lambda step, frame: made.append(frame.number) or apply(step, frame))
    vidsal.crop(clip, tmp_path / "fresh.mp4", aspect="9:16", save_path=tmp_path / "fresh.json")
    assert made == [0, 5, 10, 15, 20]
    vidsal.analyze(clip, tmp_path / "a.mkv")
    assert made[5:] == list(range(24))
    vidsal.crop(clip, tmp_path / "stored.json", aspect="9:16", analysis=tmp_path / "a.mkv")
    assert (tmp_path / "stored.json").read_text() == (tmp_path / "fresh.json").read_text()
