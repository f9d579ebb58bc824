import numpy as np
import pytest
from footage import scene
from hypothesis import given
from hypothesis import strategies as st

from vidsal_av.vision.arrays import pixel_grid
from vidsal_av.vision.camera import camera_flow, relative_speed
from vidsal_av.vision.flow import Search, dense_flow, invert, warp
from vidsal_av.vision.flow_histogram import flow_histograms


def test_flow_points_to_where_pixels_were_and_warping_undoes_it():
    before, after = (scene(pan=pan)[0][..., 1].copy() for pan in (0, 3 / 320))
    flow = dense_flow(after, before)
    assert np.median(flow, axis=(0, 1)) == pytest.approx((3, 0), abs=0.1)
    assert np.abs(warp(before, flow).astype(int) - after)[:, :-4].mean() < 1
    assert np.median(invert(flow), axis=(0, 1)) == pytest.approx((-3, 0), abs=0.1)


@given(st.integers(2, 170), st.integers(2, 170), st.booleans(), st.sampled_from([4, 8, 12]))
def test_flow_takes_any_shape(width, height, fine, patch):
    image = np.random.default_rng(0).integers(256, size=(height, width), dtype=np.uint8)
    assert np.array_equal(dense_flow(image, image, Search(fine, patch)), np.zeros((height, width, 2)))


@given(st.floats(-5, 5), st.floats(-0.03, 0.03), st.floats(-0.03, 0.03))
def test_camera_motion_is_recovered_despite_a_large_subject(pan, zoom, roll):
    camera = (pixel_grid((160, 90)) @ np.array([[zoom, roll], [-roll, zoom]]) + (pan, 1)).astype(np.float32)
    flow = camera.copy()
    flow[15:75, 40:120] += (6, -4)
    assert np.abs(camera_flow(flow) - camera).max() < 0.1


def test_faint_motion_is_not_stretched():
    assert relative_speed(np.full((30, 30), 0.002)).max() < 0.05
    assert relative_speed(np.full((30, 30), 1.0)).min() > 0.95


def test_histograms_tell_opposite_motions_apart_and_keep_speed():
    flow = np.zeros((2, 4, 2), np.float32)
    flow[0, :, 0], flow[1, :, 0] = 2, -3
    histograms = flow_histograms(flow, np.repeat([[0], [1]], 4, axis=1), 2)
    assert histograms[0] == pytest.approx([2, 0, 0, 0, 0, 0, 0, 0, 0])
    assert histograms[1] == pytest.approx([0, 0, 0, 0, 1.5, 1.5, 0, 0, 0], abs=1e-5)
