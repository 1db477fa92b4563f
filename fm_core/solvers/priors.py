"""The priors of Gibbs sampling. In each field, w and each factor are normal, with learned parameters."""

import numpy as np
from numpy.typing import NDArray

from fm_core.arrays import Indices, Matrix, Vector
from fm_core.solvers.blocks import BlockLayout
from fm_core.solvers.problem import OptimizationProblem

DENSE_FIELD, REMAINDER_FIELD = -1, -2


def infer_fields(layout: BlockLayout, m: int) -> Indices:
    """Return each feature's field, (p,).

    A color that covers most of the m rows is a field. Dense columns share one field, and so does the rest.
    """
    colors = layout.colors + 1
    covers_most_rows = 2 * np.bincount(colors, layout.entry_counts)[colors] > m
    is_single_column = np.bincount(colors)[colors] == 1
    return np.where(covers_most_rows, np.where(is_single_column, DENSE_FIELD, colors), REMAINDER_FIELD)


class FieldPriors:
    """`mean` and `precision` have shape (1 + k, fields).

    Only a one-hot field learns a mean, since only there can the other parameters absorb it. Elsewhere the
    mean is 0, so an absent feature already equals an average one.
    """

    def __init__(
        self,
        problem: OptimizationProblem,
        layout: BlockLayout,
        factor_variance: float,
        pseudo_count_fraction: float,
    ) -> None:
        m = len(problem.y)
        labels = infer_fields(layout, m) if problem.fields is None else problem.fields[layout.columns]
        _, self.fields, self.field_sizes = np.unique(labels, return_inverse=True, return_counts=True)
        self.field_order = np.argsort(self.fields, kind="stable")
        self.field_starts = np.cumsum(self.field_sizes) - self.field_sizes
        self.is_one_hot = self._find_one_hot_fields(problem, layout)
        self.mean = np.zeros((1 + problem.k, len(self.field_sizes)), layout.dtype)

        # Each precision's Gamma hyperprior equals `pseudo_counts` parameters of variance `prior_variance`.
        # For V, the count includes `pseudo_count_fraction` of the field's size.
        linear_variance = 0.5 / problem.mean_squared_norm
        self.prior_variance = np.r_[linear_variance, np.full(problem.k, factor_variance)][:, None]
        self.pseudo_counts = np.ones(self.mean.shape)
        self.pseudo_counts[1:] = 8 + pseudo_count_fraction * self.field_sizes
        self.precision = (np.ones_like(self.mean) / self.prior_variance).astype(layout.dtype)

    def broadcast_to_features(self, values: Matrix) -> Matrix:
        """Repeat each field's value for its features: (…, fields) to (…, p)."""
        return values.take(self.fields, axis=-1, mode="wrap")

    def subtract_means(self, theta: Matrix) -> Matrix:
        """Return θ − μ, (1 + k, p)."""
        return theta - self.broadcast_to_features(self.mean)

    def sample_hyperparameters(self, theta: Matrix, rng: np.random.Generator) -> None:
        """Sample each precision, then each mean, conditional on θ (Rendle, 2012)."""
        sizes, starts = self.field_sizes, self.field_starts
        grouped = theta.take(self.field_order, axis=1, mode="wrap")
        sums = np.add.reduceat(grouped, starts, axis=1)
        squares = np.add.reduceat((grouped - self.mean.repeat(sizes, axis=1)) ** 2, starts, axis=1)
        rate = (self.pseudo_counts * self.prior_variance + squares + self.mean**2) / 2
        self.precision[:] = rng.gamma((self.pseudo_counts + sizes + self.is_one_hot) / 2, 1 / rate)
        noise = rng.standard_normal(self.mean.shape) / np.sqrt((sizes + 1) * self.precision)
        self.mean[:] = self.is_one_hot * (sums / (sizes + 1) + noise)

    def absorb_means(self, w0: float, theta: Matrix) -> tuple[float, Vector, Matrix]:
        """Return w₀, w and Vᵀ, with each field's mean absorbed into the other parameters.

        A row with one value in each one-hot field keeps its score. A missing value, or an unseen one whose
        parameters are 0, then scores as the field's mean.
        """
        centered = self.subtract_means(theta)
        means = self.mean[1:]  # (k, fields)
        other_means = means.sum(axis=1, keepdims=True) - means  # the sum over the other fields
        w0 += float(self.mean[0].sum() + 0.5 * (means * other_means).sum())
        w = centered[0] + np.einsum("fi,fi->i", centered[1:], self.broadcast_to_features(other_means))
        return w0, w, centered[1:]

    def _find_one_hot_fields(self, problem: OptimizationProblem, layout: BlockLayout) -> NDArray[np.bool]:
        """Return, for each field, whether every row has exactly one entry in it, of value 1."""
        is_binary = (layout.x_scale == 1) & (layout.entry_counts == problem.feature_counts[layout.columns])
        for block in layout.blocks:
            is_binary[block.features] &= block.x is None
        colors, starts = layout.colors[self.field_order], self.field_starts
        has_one_color = np.minimum.reduceat(colors, starts) == np.maximum.reduceat(colors, starts)
        covers_all_rows = np.bincount(self.fields, layout.entry_counts) == len(problem.y)
        return has_one_color & covers_all_rows & (np.bincount(self.fields, ~is_binary) == 0)
