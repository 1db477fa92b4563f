"""Projection of latent vectors on to a plane, for the maps of the training and data pages."""

from typing import NamedTuple

import numpy as np

from fm_core.arrays import Matrix


class PlaneProjection(NamedTuple):
    points: Matrix  # (n, 2)
    explained_ratio: float  # the fraction of the fitted vectors' sum of squares that lies in the plane


def project_to_plane(
    vectors: Matrix, fit_count: int | None = None, previous_points: Matrix | None = None
) -> PlaneProjection:
    """Project `vectors` on to their first two right singular vectors. They are not centered first.

    Parameters
    ----------
    vectors : array of shape (n, k)
        With k < 2, the missing coordinates are 0.
    fit_count : int, optional
        Only the first `fit_count` vectors determine the axes. By default all do.
    previous_points : array of shape (n, 2), optional
        Each axis takes the sign that moves the points least from these. If they are absent or all zero,
        it takes the sign that makes the first point's coordinate non-negative.
    """
    padded = np.pad(vectors, [(0, 0), (0, max(0, 2 - vectors.shape[1]))])
    _, singular_values, axes = np.linalg.svd(padded[:fit_count], full_matrices=False)
    points = np.zeros((len(vectors), 2))
    points[:, : len(axes[:2])] = padded @ axes[:2].T
    alignment = points[0]
    if previous_points is not None and previous_points.any():
        alignment = (points * previous_points).sum(axis=0)
    squares = singular_values**2
    explained_ratio = float(squares[:2].sum() / (squares.sum() or 1))
    return PlaneProjection(np.where(alignment < 0, -points, points), explained_ratio)
