import numpy as np
import pytest
from footage import scene
from hypothesis import given
from hypothesis import strategies as st
from skimage import color, measure, segmentation

from vidsal_av.vision.arrays import size_of
from vidsal_av.vision.contrast import colour_dissimilarity
from vidsal_av.vision.edges import boundaries
from vidsal_av.vision.geodesic import border_costs, geodesic_distances
from vidsal_av.vision.graph import region_graph
from vidsal_av.vision.guided import guided_filter
from vidsal_av.vision.manifold import manifold_saliency
from vidsal_av.vision.online import hinge_update
from vidsal_av.vision.regions import Regions
from vidsal_av.vision.slic import grid_points, lab_planes, seeds_at, slic
from vidsal_av.vision.smoothing import smooth
from vidsal_av.vision.windows import window_objectness

IMAGE, MASK = scene((0.4, 0.5))


def superpixels(image, count=200):
    lab = lab_planes(image)
    return slic(lab, seeds_at(lab, grid_points(size_of(image), count)), count, 20, 5)


def row_of(colours):
    """Regions side by side, half the long side apart."""
    count = len(colours)
    touching = np.abs(np.subtract.outer(range(count), range(count))) == 1
    centres = np.column_stack([np.arange(count) / 2, np.zeros(count)])
    return Regions(
        np.arange(count)[None], np.arange(count), np.full(count, 1 / count), centres, np.array(colours), touching
    )


def test_lab_matches_scikit_image():
    assert np.abs(lab_planes(IMAGE).transpose(1, 2, 0) - color.rgb2lab(IMAGE)).mean() < 0.5


def test_slic_fits_the_subject_as_well_as_scikit_image():
    def misplaced(labels):
        share = np.bincount(labels.ravel(), MASK.ravel()) / np.maximum(np.bincount(labels.ravel()), 1)
        return ((share > 0.5)[labels] != MASK).mean()

    regions = superpixels(IMAGE)
    assert 170 < len(regions) < 230
    assert misplaced(regions.labels) < misplaced(segmentation.slic(IMAGE, 200, 20)) + 0.002


@given(st.integers(4, 60), st.integers(4, 60), st.integers(4, 100))
def test_regions_are_connected_and_cover_the_picture(width, height, count):
    regions = superpixels(np.random.default_rng(count).integers(256, size=(height, width, 3), dtype=np.uint8), count)
    assert measure.label(regions.labels, background=-1, connectivity=1).max() == len(regions)
    assert regions.areas.sum() == pytest.approx(1)


def test_colour_dissimilarity_follows_the_equations():
    assert colour_dissimilarity(row_of([[0, 0, 0], [0.6, 0, 0]])) == pytest.approx([1 - np.exp(-0.6 / 1.5 / 2)] * 2)


def test_boundaries_lie_on_edges():
    image = np.zeros((64, 64, 3), np.uint8)
    image[:, 32:] = 200
    strength = boundaries(image)
    assert strength[:, 31:33].min() > 0.8
    assert strength[:, :12].max() == 0


def test_windows_find_the_object():
    scores = window_objectness(IMAGE)
    y, x = np.unravel_index(scores.argmax(), scores.shape)
    assert MASK[y * 180 // scores.shape[0], x * 320 // scores.shape[1]]


def test_geodesic_distance_adds_steps_above_the_usual_one():
    regions = row_of([[0, 0, 0]] * 4)
    steps = np.diag([0.1, 0.5, 0.1], 1)
    found = geodesic_distances(regions, steps + steps.T, np.array([[0, np.inf, np.inf, np.inf]]))
    assert found[0] == pytest.approx([0, 0, 0.4, 0.4], abs=1e-6)


def test_both_rankers_find_the_subject():
    regions = superpixels(IMAGE)
    graph, subject = region_graph(regions, np.empty(0), 0), regions.mean(MASK.astype(np.float32)) > 0.5
    geodesic = geodesic_distances(regions, graph.distances, border_costs(regions, graph.distances)[None])[0]
    for ranks in (geodesic, manifold_saliency(graph.affinities(graph.links), regions.sides)):
        assert ranks[subject].min() > np.quantile(ranks[~subject], 0.95)


def test_motion_separates_what_colour_cannot():
    regions, histograms = row_of([[0.5, 0, 0]] * 3), np.array([[0.0], [0.0], [1.0]])
    assert region_graph(regions, histograms, 0.5).distances[1] == pytest.approx([0, 0, 0.5])
    assert region_graph(regions, histograms, 0).distances.max() == 0


@given(st.floats(0, 1000), st.floats(0.1, 0.9))
def test_smoothing_minimises_the_papers_energy(strength, mu):
    random = np.random.default_rng(1)
    weights = np.triu(random.random((7, 7)), 1)
    weights, scores, trust = weights + weights.T, random.random(7), np.array([1 - mu] * 4 + [mu] * 3)
    x = smooth(scores, trust, weights, strength)
    assert trust * (x - scores) + strength * (weights.sum(axis=1) * x - weights @ x) == pytest.approx(0, abs=1e-8)
    assert smooth(np.full(7, 0.3), trust, weights, strength) == pytest.approx(0.3)
    assert smooth(scores, trust, weights, 0) == pytest.approx(scores)


def test_the_guided_filter_gives_a_soft_map_the_pictures_edge():
    guide = np.repeat([[0.0] * 20 + [1.0] * 20], 8, axis=0).astype(np.float32)
    soft = np.repeat([np.clip((np.arange(40) - 16.5) / 6, 0, 1)], 8, axis=0).astype(np.float32)
    sharp = guided_filter(soft, [guide], 6, 1e-4)
    assert sharp[4, 20] - sharp[4, 19] > 0.6


@given(st.lists(st.floats(-2, 2), min_size=3, max_size=3), st.sampled_from([-1, 1]), st.floats(0, 5))
def test_one_update_of_double_importance_equals_two_and_never_overshoots(weights, label, importance):
    weights, example = np.array(weights), np.array([0.3, -0.8, 1])
    twice = hinge_update(hinge_update(weights, example, label, importance), example, label, importance)
    assert hinge_update(weights, example, label, 2 * importance) == pytest.approx(twice, abs=1e-9)
    assert label * twice @ example <= max(1, label * weights @ example) + 1e-9
