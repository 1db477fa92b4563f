"""A mini-batch restricted to the features that occur in it, and the gradient of its loss."""

from typing import NamedTuple

import numpy as np

from fm_core.arrays import Indices, Matrix, Vector
from fm_core.losses import Loss
from fm_core.solvers.parameter_table import ParameterTable
from fm_core.solvers.problem import OptimizationProblem
from fm_core.sparse import SparseRows


class Batch(NamedTuple):
    """Training rows in the units of a ParameterTable."""

    features: Indices  # (p,) the table's rows that the batch touches; the last is that of w₀
    X: SparseRows  # (rows, p); the last column is empty
    y: Vector
    sample_weight: Vector | float


def select_batch(problem: OptimizationProblem, indices: Indices, parameters: ParameterTable) -> Batch:
    """Return the rows `indices` of `problem`."""
    X, features = problem.X[indices].compact()
    features, values = np.append(features, parameters.bias_index), X.values
    if (parameters.x_units != 1).any():
        values = values / parameters.expand_groups(parameters.x_units, features)[X.columns]
    return Batch(
        features,
        SparseRows(
            X.starts, X.columns, values.astype(parameters.values.dtype, copy=False), (len(X), len(features))
        ),
        problem.y[indices] / parameters.y_unit,
        1.0 if problem.sample_weight is None else problem.sample_weight[indices],
    )


def compute_loss_gradient(theta: Matrix, batch: Batch, loss: Loss) -> tuple[Matrix, Vector]:
    """Return the gradient of the batch's mean loss and its scores, in O(k · non-zeros).

    This is `fm_core.gradient` without the L2 term. `theta` and the gradient are (p, 1 + k): (w_i, v_i) for
    each of the batch's features, and w₀ in the last row.
    """
    X, V = batch.X, theta[:, 1:]
    sums = X @ theta  # each row's Σ w_i x_i, then its s_f
    S = sums[:, 1:]
    pair_term = 0.5 * (np.einsum("rf,rf->r", S, S) - X**2 @ np.einsum("if,if->i", V, V))
    score = theta[-1, 0] + sums[:, 0] + pair_term
    if not np.isfinite(score).all():  # overflow, which the solver reports as divergence
        return np.full_like(theta, np.nan), score
    g = (loss.multiplier(batch.y, score) * (batch.sample_weight / len(score))).astype(theta.dtype)

    sums[:, 0] = 1
    grad = X.T @ (g[:, None] * sums)  # Σ g · x_i for w_i, and Σ g · x_i s_f for v_{i,f}
    linear_grad = grad[:, 0].copy()
    grad -= (linear_grad if X.is_binary else (X**2).T @ g)[:, None] * theta  # Σ g · x_i² v_{i,f}
    grad[:, 0], grad[-1, 0] = linear_grad, g.sum()
    return grad, score
