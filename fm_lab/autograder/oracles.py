"""The expected outputs, from the definitions. The options of each function reproduce known mistakes."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Options = dict[str, Any]


def evaluate_scores(
    X: Array,
    w0: float,
    w: Array,
    V: Array,
    pair_weight: float = 1,
    diagonal_weight: float = 0,
    x_power: int = 2,
    bias_weight: float = 1,
) -> Array:
    """Return ŷ for each row of X, (m, n), or for one row, (n,), from the n × n matrix of inner products."""
    W = V @ V.T
    pairs = np.einsum("...i,ij,...j->...", X, np.triu(W, 1), X)
    diagonal = (diagonal_weight * X**2 + (X**2 - X**x_power) / 2) @ np.diag(W)
    return bias_weight * w0 + X @ w + pair_weight * pairs + diagonal


def build_dense_rows(indices: Array, values: Array, n: int) -> Array:
    X = np.zeros((len(indices), n))
    np.put_along_axis(X, indices, values, axis=1)
    return X


def evaluate_sparse_scores(
    indices: Array, values: Array, w0: float, w: Array, V: Array, ignores_values: bool = False, **options: Any
) -> Array:
    X = build_dense_rows(indices, np.ones_like(values) if ignores_values else values, len(w))
    return evaluate_scores(X, w0, w, V, **options)


def evaluate_rmse(rows: tuple[Array, Array, Array], w0: float, w: Array, V: Array) -> float:
    """Return the RMSE on `rows` = (indices, values, y), at a cost that does not depend on n."""
    indices, values, y = rows
    scores = w0 + (w[indices] * values).sum(axis=1)
    for (i, x_i), (j, x_j) in combinations(zip(indices.T, values.T, strict=True), 2):
        scores += (V[i] * V[j]).sum(axis=1) * x_i * x_j
    return float(np.sqrt(np.mean((scores - y) ** 2)))


def evaluate_squared_loss(
    y: Array, y_hat: Array, loss_weight: float = 1, g_weight: float = 1
) -> tuple[Array, Array]:
    residual = y_hat - y
    return loss_weight * residual * residual / 2, g_weight * residual


def evaluate_logistic_loss(
    y: Array, y_hat: Array, g_weight: float = 1, has_chain_rule: bool = True
) -> tuple[Array, Array]:
    margin = y * y_hat
    slope = (np.tanh(margin / 2) - 1) / 2
    loss = np.maximum(-margin, 0) + np.log1p(np.exp(-np.abs(margin)))
    return loss, g_weight * slope * (y if has_chain_rule else 1)


LOSS_ORACLES: dict[str, Callable[..., tuple[Array, Array]]] = {
    "compute_squared_loss": evaluate_squared_loss,
    "compute_logistic_loss": evaluate_logistic_loss,
}


def evaluate_objective(
    X: Array,
    y: Array,
    w0: float,
    w: Array,
    V: Array,
    loss_function: str,
    beta: float,
    l2_weight: float = 1,
    bias_l2_weight: float = 1,
    sums_rows: bool = False,
) -> float:
    loss, _ = LOSS_ORACLES[loss_function](y, evaluate_scores(X, w0, w, V))
    squared_norm = bias_l2_weight * w0 * w0 + np.vdot(w, w) + np.vdot(V, V)
    return float(loss.sum() / (1 if sums_rows else len(y)) + l2_weight * beta * squared_norm / 2)


def _differentiate_interaction(x: Array, V: Array, diagonal_weight: float = 0, x_power: int = 2) -> Array:
    """Return ∂ŷ/∂V for one row: x_i Σ_{j≠i} v_j x_j."""
    products = np.outer(x, x)
    np.fill_diagonal(products, (1 + diagonal_weight) * x**2 - x**x_power)
    return products @ V


def evaluate_gradients(
    X: Array,
    y: Array,
    w0: float,
    w: Array,
    V: Array,
    loss_function: str,
    beta: float,
    l2_weight: float = 1,
    bias_l2_weight: float = 1,
    theta_power: int = 1,
    g_weight: float = 1,
    sums_rows: bool = False,
    **options: Any,
) -> tuple[float, Array, Array]:
    _, g = LOSS_ORACLES[loss_function](y, evaluate_scores(X, w0, w, V))
    g = g_weight * g / (1 if sums_rows else len(y))
    beta *= l2_weight
    derivatives = np.array([_differentiate_interaction(x, V, **options) for x in X])
    return (
        g.sum() + bias_l2_weight * beta * w0**theta_power,
        g @ X + beta * w**theta_power,
        np.tensordot(g, derivatives, 1) + beta * V**theta_power,
    )


def evaluate_sgd_step(
    indices: Array,
    values: Array,
    g: Array,
    w0: float,
    w: Array,
    V: Array,
    learning_rate: float,
    beta: float,
    direction: float = -1,
    theta_power: int = 1,
    l2_weight: float = 1,
    l2_scope: str = "occurrence",
    accumulation: str = "sum",
    **options: Any,
) -> tuple[float, Array, Array]:
    """`l2_scope` is "occurrence", "active" or "all". `accumulation` is "sum", "last" or "sequential"."""
    step, beta = direction * learning_rate, l2_weight * beta
    initial = np.column_stack([w, V])
    updated = initial.copy()
    for x, active, g_row in zip(build_dense_rows(indices, values, len(w)), indices, g, strict=True):
        theta = updated if accumulation == "sequential" else initial
        gradient = g_row * np.column_stack([x, _differentiate_interaction(x, theta[:, 1:], **options)])
        if l2_scope == "occurrence":
            gradient += beta * theta**theta_power
        updated[active] = (initial if accumulation == "last" else updated)[active] + step * gradient[active]
    if l2_scope != "occurrence":
        regularized = np.unique(indices) if l2_scope == "active" else np.arange(len(w))
        updated[regularized] += step * beta * initial[regularized]
    return w0 + step * g.mean(), updated[:, 0], updated[:, 1:]


def evaluate_recommendations(
    user: int,
    movies: Array,
    rated: Array,
    w0: float,
    w: Array,
    V: Array,
    count: int,
    direction: float = -1,
    linear_weight: float = 1,
    keeps_rated: bool = False,
    positions_in: str = "",
) -> list[int]:
    """With `positions_in`, "movies" or "candidates", return positions in that list."""
    candidates = [movie for movie in movies.tolist() if keeps_rated or movie not in rated]
    ranking = sorted(
        candidates, key=lambda movie: direction * (linear_weight * w[movie] + V[user] @ V[movie])
    )
    if positions_in:
        ranking = list(map((movies.tolist() if positions_in == "movies" else candidates).index, ranking))
    return ranking[:count]


_SCORE_MISTAKES: list[tuple[str, Options]] = [
    ("x_not_squared", {"x_power": 1}),
    ("half_dropped", {"pair_weight": 2}),
    ("diagonal_kept", {"diagonal_weight": 0.5}),
    ("diagonal_kept", {"pair_weight": 2, "diagonal_weight": 1}),
    ("interaction_sign", {"diagonal_weight": 1}),
    ("interaction_sign", {"pair_weight": -1}),
    ("bias_missing", {"bias_weight": 0}),
]
_L2_MISTAKES: list[tuple[str, Options]] = [
    ("l2_missing", {"l2_weight": 0}),
    ("l2_doubled", {"l2_weight": 2}),
]
_OBJECTIVE_MISTAKES: list[tuple[str, Options]] = [
    *_L2_MISTAKES,
    ("bias_not_regularized", {"bias_l2_weight": 0}),
    ("sum_for_mean", {"sums_rows": True}),
]
_DERIVATIVE_MISTAKES: list[tuple[str, Options]] = [
    ("x_not_squared", {"x_power": 1}),
    ("self_term_kept", {"diagonal_weight": 1}),
    ("beta_without_theta", {"theta_power": 0}),
]

# For each of the student's functions: its oracle, and each known mistake with the options that reproduce it.
ORACLES: dict[str, tuple[Callable[..., Any], list[tuple[str, Options]]]] = {
    "predict_naive": (
        evaluate_scores,
        [
            ("pairs_counted_twice", {"pair_weight": 2}),
            ("diagonal_kept", {"diagonal_weight": 1}),
            *_SCORE_MISTAKES,
        ],
    ),
    "predict_batch": (evaluate_scores, _SCORE_MISTAKES),
    "compute_squared_loss": (
        evaluate_squared_loss,
        [
            ("derivative_sign", {"g_weight": -1}),
            ("loss_half_dropped", {"loss_weight": 2}),
            ("loss_half_dropped", {"loss_weight": 2, "g_weight": 2}),
        ],
    ),
    "compute_logistic_loss": (
        evaluate_logistic_loss,
        [("derivative_sign", {"g_weight": -1}), ("label_factor_missing", {"has_chain_rule": False})],
    ),
    "compute_objective": (evaluate_objective, _OBJECTIVE_MISTAKES),
    "compute_gradients": (
        evaluate_gradients,
        [*_DERIVATIVE_MISTAKES, *_OBJECTIVE_MISTAKES, ("derivative_sign", {"g_weight": -1})],
    ),
    "predict_sparse": (
        evaluate_sparse_scores,
        [*_SCORE_MISTAKES, ("values_ignored", {"ignores_values": True})],
    ),
    "apply_sgd_step": (
        evaluate_sgd_step,
        [
            *_DERIVATIVE_MISTAKES,
            *_L2_MISTAKES,
            ("repeated_indices", {"accumulation": "last"}),
            ("sequential_updates", {"accumulation": "sequential"}),
            ("update_sign", {"direction": 1}),
            ("l2_scope", {"l2_scope": "active"}),
            ("l2_scope", {"l2_scope": "all"}),
        ],
    ),
    "recommend_movies": (
        evaluate_recommendations,
        [
            ("ascending_order", {"direction": 1}),
            ("rated_kept", {"keeps_rated": True}),
            ("linear_term_missing", {"linear_weight": 0}),
            ("positions_returned", {"positions_in": "movies"}),
            ("positions_returned", {"positions_in": "candidates"}),
        ],
    ),
}
