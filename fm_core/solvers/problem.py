"""The validated input of a solver, and the statistics from which scaling and defaults are derived."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import Indices, Vector
from fm_core.losses import SQUARED, Loss
from fm_core.rows import RowsLike, check_sparse_rows
from fm_core.sparse import SparseRows
from fm_core.validation import check_finite_array, check_index_array, check_integer

MAX_PARAMETERS = 200_000_000
MAX_INPUT_MAGNITUDE = 1e30  # the objective contains x⁴ and y², which must not overflow float64
MIN_TARGET_SCALE = 1e-100  # the solvers divide by its square, which must not underflow
MIN_CHUNK_ENTRIES = 1 << 16
MIN_COUNT_TO_UPSCALE = 30  # the non-zeros needed to trust that a feature's values are small


def sum_column_powers(X: SparseRows, power: int) -> Vector:
    """Return Σ x^power over each column, (n,), in chunks that bound the temporary arrays."""
    sums = np.zeros(X.shape[1])
    step = max(MIN_CHUNK_ENTRIES, len(sums))
    for start in range(0, X.nnz, step):
        entries = slice(start, start + step)
        sums += np.bincount(X.columns[entries], X.values[entries] ** power, len(sums))
    return sums


def select_unit(scale: Vector) -> Vector:
    """Return 1 where `scale` is from ¼ to 2, so that data of order 1 is not rescaled; elsewhere `scale`."""
    return np.where((scale >= 0.25) & (scale <= 2), 1.0, scale)


@dataclass(frozen=True, eq=False)
class OptimizationProblem:
    """Training rows X, (m, n), targets y, (m,), and the loss and latent dimension of the FM to fit."""

    X: SparseRows
    y: Vector
    loss: Loss
    k: int
    fields: Indices | None
    sample_weight: Vector | None = None  # (m,) positive, with mean 1; None if all rows have equal weight
    # The scales of the rows on which training began, if these rows replace them.
    fixed_x_scale: Vector | None = None
    fixed_y_scale: float | None = None

    def select_rows(self, indices: Indices) -> OptimizationProblem:
        """Return the problem on the rows `indices`."""
        weights = None if self.sample_weight is None else normalize_weights(self.sample_weight[indices])
        return replace(self, X=self.X[indices], y=self.y[indices], sample_weight=weights)

    def inherit_scales(self, previous: OptimizationProblem) -> OptimizationProblem:
        """Return this problem with the scales of `previous`. Targets have none until two of them differ."""
        y_scale: float | None = previous.y_scale
        if previous.has_constant_target:
            targets = np.append(self.y, previous.y[0])
            y_scale = float(targets.std()) if np.ptp(targets) > MIN_TARGET_SCALE else None
        return replace(self, fixed_x_scale=previous.x_scale, fixed_y_scale=y_scale)

    @cached_property
    def feature_counts(self) -> Indices:
        """The number of non-zeros of each feature, (n,)."""
        return np.bincount(self.X.columns, minlength=self.X.shape[1])

    @cached_property
    def occurring_features(self) -> Indices:
        """The features that have a non-zero, in ascending order."""
        return np.flatnonzero(self.feature_counts)

    @cached_property
    def square_sums(self) -> Vector:
        """Σ x² over each column, (n,)."""
        return sum_column_powers(self.X, 2)

    @cached_property
    def x_scale(self) -> Vector:
        """The root mean square of each feature's non-zeros, (n,)."""
        if self.fixed_x_scale is not None:
            return self.fixed_x_scale
        X, counts = self.X, self.feature_counts
        if X.is_binary:
            return np.ones(X.shape[1])
        squares = self.square_sums
        scale = np.where(squares > 0, np.sqrt(squares / np.maximum(counts, 1)), 1.0)
        # Upscaling a rare feature from a few small values would amplify its larger values in new rows.
        is_rare = counts < min(MIN_COUNT_TO_UPSCALE, len(self.y) / 2)
        return np.where(is_rare, np.maximum(scale, min(1, np.median(scale[counts > 0]))), scale)

    @cached_property
    def x_unit(self) -> Vector:
        """Each feature's unit, (n,)."""
        return select_unit(self.x_scale)

    @cached_property
    def min_x_unit(self) -> float:
        """The smallest of the features' units and 1."""
        return float(self.x_unit.min(initial=1))

    @cached_property
    def has_constant_target(self) -> bool:
        """Whether this is a regression problem whose targets are all equal."""
        return self.loss is SQUARED and self.fixed_y_scale is None and bool(np.ptp(self.y) == 0)

    @cached_property
    def y_scale(self) -> float:
        """The scores' scale: the targets' standard deviation (magnitude if constant), or 1 for log-odds."""
        if self.loss is not SQUARED:
            return 1.0
        if self.fixed_y_scale is not None:
            return self.fixed_y_scale
        scale = abs(float(self.y[0])) if self.has_constant_target else float(self.y.std())
        return scale if scale > MIN_TARGET_SCALE else 1.0

    @cached_property
    def y_unit(self) -> float:
        """The score's unit. w is measured in y_unit / x_unit, and V in √y_unit / x_unit."""
        return float(select_unit(np.array(self.y_scale)))

    @cached_property
    def mean_squared_norm(self) -> float:
        """The mean of ‖x‖² over the rows, in the features' units: for one-hot fields, their number."""
        X = self.X
        total = X.nnz if X.is_binary else np.sum(self.square_sums / self.x_unit**2)
        return max(1.0, float(total) / len(X))

    @cached_property
    def eigenvalue_bound(self) -> float:
        """Gershgorin's bound on the eigenvalues of XᵀX / m, in the features' units."""
        X = self.X.replace_values(np.abs(self.X.values) / self.x_unit[self.X.columns])
        return float((X.T @ (X @ np.ones(X.shape[1]))).max(initial=0)) / len(X)

    @property
    def factor_variance(self) -> float:
        """The prior variance of V at which the interaction term has about 5% of a unit target variance."""
        return 0.35 / (self.mean_squared_norm * max(1, self.k) ** 0.5)


def normalize_weights(weights: Vector) -> Vector | None:
    """Return the positive `weights` scaled to mean 1, or None if they are all equal."""
    weights = weights / weights.max()  # so that their sum cannot overflow
    return None if (weights == 1).all() else weights / weights.mean()


def check_sample_weight(sample_weight: ArrayLike, m: int) -> Vector:
    """Return `sample_weight` as m non-negative floats, of which at least one is positive."""
    weights = check_finite_array("sample_weight", sample_weight)
    if weights.shape != (m,):
        raise ValueError(f"sample_weight must have shape ({m},), one for each row of X, not {weights.shape}")
    if (weights < 0).any():
        raise ValueError(f"sample_weight must not be negative, but it holds {weights.min():g}")
    if not weights.any():
        raise ValueError("sample_weight must hold a positive weight, but all weights are zero")
    return weights


def build_problem(
    X: RowsLike,
    y: ArrayLike,
    loss: Loss,
    k: int,
    fields: ArrayLike | None,
    sample_weight: ArrayLike | None = None,
) -> OptimizationProblem:
    """Validate these arguments of `Trainer`, and raise a ValueError that names an invalid one."""
    if not isinstance(loss, Loss):
        raise ValueError(f"loss must be fm_core.SQUARED or fm_core.LOGISTIC, not {loss!r}")
    X = check_sparse_rows(X)
    (m, n), k = X.shape, check_integer("k", k, 0)
    y = loss.check_targets(y, m).copy()
    if n * (k + 1) > MAX_PARAMETERS:
        raise ValueError(
            f"{n:,} features with k = {k} need more than {MAX_PARAMETERS:,} parameters; "
            "lower k, or drop the empty columns with X.compact()"
        )
    for name, values in (("X", X.values), ("y", y)):
        if max(values.max(initial=0), -values.min(initial=0)) > MAX_INPUT_MAGNITUDE:
            raise ValueError(f"{name} holds numbers beyond ±{MAX_INPUT_MAGNITUDE:g}; scale them down")
    if fields is not None:
        fields = check_index_array("fields", fields, 2**31)
        if len(fields) != n:
            raise ValueError(f"fields must have one entry for each of the {n} columns, not {len(fields)}")
    if sample_weight is None:
        return OptimizationProblem(X, y, loss, k, fields)
    weights = check_sample_weight(sample_weight, m)
    return OptimizationProblem(X, y, loss, k, fields, weights).select_rows(np.flatnonzero(weights))
