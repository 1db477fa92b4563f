"""Trains a linear model, a degree-2 polynomial model (Poly2) and an FM on one table of ratings.

The models are retrained during a drag, so each solver exploits the table's structure: every row of the design
matrix is one user and one item.
"""

from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from fm_core import FM
from fm_core.arrays import Matrix
from fm_lab.features.start.ratings import CELL_COUNT, ONE_HOT_X, TABLE_SIZE, RatingsTable, generate_ratings
from fm_lab.runtime.cache import Cache

# L2 coefficients, relative to the sum of squared errors. V has one for each epoch: starting high avoids poor
# local minima.
LINEAR_L2 = 1.0
FACTOR_L2_SCHEDULE = np.geomspace(5, 0.25, 20)
MAX_K = 6

_INITIAL_FACTORS = np.random.default_rng(0).normal(0, 0.5, (TABLE_SIZE, MAX_K))
_COMPARISON_CACHE = Cache(LRUCache(maxsize=1200))  # more than the slider positions of one seed


@dataclass(frozen=True)
class ComparisonConfig:
    train_fraction: float
    noise: float
    k: int
    seed: int


@dataclass(frozen=True, eq=False)
class RatingPredictions:
    """A trained model's predictions. `interactions` and `scores` are (TABLE_SIZE, TABLE_SIZE)."""

    model: FM  # on ONE_HOT_X; Poly2's pair weights are `interactions`
    interactions: Matrix
    scores: Matrix
    parameter_count: int
    train_rmse: float
    test_rmse: float


@dataclass(frozen=True, eq=False)
class ModelComparison:
    table: RatingsTable
    linear: RatingPredictions
    poly2: RatingPredictions
    fm: RatingPredictions


def train_linear(table: RatingsTable) -> FM:
    """Solve ridge regression in closed form, with the mean training rating as the bias."""
    X, y = ONE_HOT_X[table.train_mask], table.ratings[table.train_mask]
    w = np.linalg.solve(X.T @ X + LINEAR_L2 * np.eye(X.shape[1]), X.T @ (y - y.mean()))
    return FM(float(y.mean()), w, np.zeros((len(w), 0)))


def solve_field(targets: Matrix, mask: Matrix, other: Matrix, l2: Matrix) -> Matrix:
    """Return the best (wᵢ, vᵢ) for each row of `targets`, given `other`, the (wⱼ, vⱼ) of each column.

    With the columns fixed, ŷ − w₀ − wⱼ = wᵢ + ⟨vᵢ, vⱼ⟩ is linear, so each row is one ridge regression.
    `mask` is 1 in the training cells and 0 elsewhere. `l2` is the diagonal matrix of L2 coefficients.
    """
    design = other.copy()
    design[:, 0] = 1
    gram_matrices = (mask[:, None, :] * design.T) @ design + l2
    moments = (mask * (targets - other[:, 0])) @ design
    return np.linalg.solve(gram_matrices, moments[:, :, None])[:, :, 0]


def train_fm(table: RatingsTable, k: int) -> FM:
    """Train an FM by alternating least squares: all the users, then all the items, then the bias."""
    ratings = table.ratings.reshape(TABLE_SIZE, TABLE_SIZE)
    mask = table.train_mask.reshape(TABLE_SIZE, TABLE_SIZE).astype(float)
    cell_weights = mask / mask.sum()
    w0 = np.vdot(cell_weights, ratings)
    items: Matrix = np.column_stack([np.zeros(TABLE_SIZE), _INITIAL_FACTORS[:, :k]])
    for factor_l2 in FACTOR_L2_SCHEDULE:
        l2 = np.diag([LINEAR_L2] + [factor_l2] * k)
        users = solve_field(ratings - w0, mask, items, l2)
        items = solve_field(ratings.T - w0, mask.T, users, l2)
        w0 = np.vdot(cell_weights, ratings - users[:, :1] - items[:, 0] - users[:, 1:] @ items[:, 1:].T)
    parameters = np.vstack([users, items])
    return FM(w0, parameters[:, 0], parameters[:, 1:])


def evaluate_model(
    table: RatingsTable, model: FM, interactions: Matrix, interaction_parameter_count: int
) -> RatingPredictions:
    """Score every cell: the bias and the linear term of `model`, plus `interactions`."""
    scores = model.w0 + model.w[:TABLE_SIZE, None] + model.w[TABLE_SIZE:] + interactions
    squared_errors = (scores.ravel() - table.ratings) ** 2
    train_rmse, test_rmse = (
        float(squared_errors[mask].mean() ** 0.5) for mask in (table.train_mask, ~table.train_mask)
    )
    parameter_count = 1 + model.n + interaction_parameter_count
    return RatingPredictions(model, interactions, scores, parameter_count, train_rmse, test_rmse)


def compare_models(table: RatingsTable, k: int) -> ModelComparison:
    """Train the three models on the training cells only, and evaluate them on all cells."""
    shape = TABLE_SIZE, TABLE_SIZE
    linear = evaluate_model(table, train_linear(table), np.zeros(shape), 0)
    # Poly2 can fit every training cell. Its exact fit of least norm has the w of ridge regression with
    # coefficient 1, and each pair's weight is that regression's residual, or 0 if the pair never occurred.
    pair_weights = np.where(table.train_mask, table.ratings - linear.scores.ravel(), 0).reshape(shape)
    fm = train_fm(table, k)
    return ModelComparison(
        table,
        linear,
        poly2=evaluate_model(table, linear.model, pair_weights, CELL_COUNT),
        fm=evaluate_model(table, fm, fm.V[:TABLE_SIZE] @ fm.V[TABLE_SIZE:].T, fm.V.size),
    )


def get_comparison(config: ComparisonConfig) -> ModelComparison:
    """Return the comparison for `config`, from a cache that all sessions share."""
    return _COMPARISON_CACHE.get_or_compute(
        config,
        lambda: compare_models(generate_ratings(config.train_fraction, config.noise, config.seed), config.k),
    )
