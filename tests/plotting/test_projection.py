import numpy as np
import pytest

from fm_lab.plotting.projection import project_to_plane

VECTORS = np.array([[0.0, -3, 0], [2, 0, 0], [0, 0, 1], [5, 6, 7]])


def test_only_the_fitted_vectors_determine_the_axes():
    points, explained_ratio = project_to_plane(VECTORS, fit_count=3)
    assert points[:, 0] == pytest.approx([3, 0, 0, -6])
    assert np.abs(points[:, 1]) == pytest.approx([0, 2, 0, 5])
    assert explained_ratio == pytest.approx(13 / 14)


@pytest.mark.parametrize("signs", [(1, -1), (-1, 1), (-1, -1)])
def test_axis_signs_follow_the_previous_points(signs):
    expected = project_to_plane(VECTORS).points * signs
    assert project_to_plane(VECTORS, previous_points=expected).points == pytest.approx(expected)


@pytest.mark.parametrize("shape", [(4, 0), (4, 1), (1, 3)])
def test_rank_below_two_preserves_the_inner_products(shape):
    vectors = np.random.default_rng(0).normal(size=shape)
    points = project_to_plane(vectors).points
    assert points.shape == (shape[0], 2)
    assert points @ points.T == pytest.approx(vectors @ vectors.T)
