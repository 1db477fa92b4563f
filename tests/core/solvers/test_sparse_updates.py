"""Sparse updates minimize the dense objective, at a cost that does not depend on n."""

import tracemalloc

import numpy as np
import pytest

from fm_core import (
    FM,
    GRADIENT_SOLVERS,
    LOGISTIC,
    SOLVERS,
    SQUARED,
    Diverged,
    SparseRows,
    Trainer,
    gradient,
    rmse,
)
from fm_core.gradients import flatten, unflatten
from fm_core.solvers import parameter_table
from fm_core.solvers.descent import Adam
from fm_core.sparse import renumber_columns

RNG = np.random.default_rng(0)
X = RNG.uniform(0.5, 1.5, (40, 12)) * (RNG.random((40, 12)) < np.linspace(0.1, 0.5, 12))
Y, WEIGHTS = RNG.choice([-1.0, 1.0], 40), RNG.uniform(0.2, 3, 40)
WIDE_N = 400_000


def train_epochs(trainer, epoch_count):
    for _ in range(epoch_count):
        trainer.epoch()
    return trainer


@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
@pytest.mark.parametrize("rows", [X, X > 0], ids=["real", "binary"])
@pytest.mark.parametrize("x_unit", [1, 64])
def test_sgd_equals_dense_descent_while_hyperparameters_change(loss, rows, x_unit):
    x_units = np.r_[x_unit, np.ones(11)]
    rows, weights = rows * x_units, WEIGHTS / WEIGHTS.mean()
    trainer = Trainer(rows, Y, loss, 2, "sgd", beta=0, batch_size=4, rescale=True, sample_weight=WEIGHTS)
    theta, rates = flatten(trainer.model), np.r_[1, x_units**-2.0, x_units.repeat(2) ** -2.0]
    # The second decay factor is exactly 0, and the third is negative.
    for rate, beta in [(0.1, 0.3), (0.125, 8), (0.1, 15), (0.05, 0), (0.2, 0.01)]:
        trainer.learning_rate, trainer.beta = rate, beta
        trainer.beta_linear, trainer.beta_bias = beta / 2, 0.1
        for _ in range(3):
            position = round(trainer.epochs * 40) % 40
            trainer.step()
            batch = trainer._solver.permutation[position : position + 4]
            model = FM(*unflatten(theta, 12, 2))
            grad = gradient(model, rows[batch], Y[batch], loss, beta, beta / 2, 0.1, weights[batch])
            theta = theta - rate * rates * flatten(grad)
            np.testing.assert_allclose(flatten(trainer.model), theta, atol=1e-12)


@pytest.mark.parametrize(("solver", "rate"), [("adagrad", 0.5), ("adam", 0.02)])
def test_adaptive_solvers_reach_the_weighted_ridge_solution(solver, rate):
    design, weights = np.c_[np.ones(40), X], WEIGHTS / WEIGHTS.sum()
    expected = np.linalg.solve(design.T * weights @ design + 0.2 * np.eye(13), design.T * weights @ Y)
    trainer = Trainer(X, Y, SQUARED, 0, solver, beta=0.2, batch_size=4, sample_weight=WEIGHTS)
    for factor in (1, 0.2, 0.04):
        trainer.learning_rate = factor * rate
        train_epochs(trainer, 50)
    np.testing.assert_allclose(flatten(trainer.model), expected, atol=0.01)


def test_lazy_adam_moves_a_rare_feature_as_far_as_dense_adam():
    lazy, dense, lazy_total, dense_total = Adam(np.zeros((2, 1))), Adam(np.zeros((1, 1))), 0, 0
    for step in range(1, 1001):
        grad = np.full((1, 1), float(step % 20 == 0))
        dense_total += dense(grad, np.array([0]))
        lazy_total += grad * lazy(grad, np.array([0 if grad.any() else 1]))
    np.testing.assert_allclose(lazy_total, dense_total, rtol=0.05)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("offset", [0, 1e9])
def test_memory_of_steps_and_scoring_does_not_depend_on_n(solver, offset):
    rows, columns = np.nonzero(dense := np.c_[X, offset + X[:, -1]])
    wide = SparseRows.from_coo(rows, columns * 30_000, dense[rows, columns], (40, WIDE_N))
    trainer = train_epochs(Trainer(wide, Y, SQUARED, 2, solver), 1)
    model = trainer.model
    tracemalloc.start()
    actual, expected = trainer.score(wide), model.score(wide)
    if solver in GRADIENT_SOLVERS:
        train_epochs(trainer, 2)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < WIDE_N / 2
    np.testing.assert_allclose(actual, expected, atol=1e-6)
    np.testing.assert_allclose(expected[:2], model.score(wide[:2].to_dense()), atol=1e-6)


@pytest.mark.parametrize(("rate", "beta"), [(30, 0.01), (1, 1e6), (1e300, 1e300)])
def test_rollback_undoes_the_decay_of_absent_features(rate, beta):
    trainer = train_epochs(Trainer(X, Y, SQUARED, 2, "sgd", beta=0.1, learning_rate=0.1, batch_size=2), 1)
    trainer.replace_rows(X * (np.arange(12) > 5), Y)
    expected = flatten(train_epochs(trainer, 1).model)
    trainer.learning_rate, trainer.beta = rate, beta
    for _ in range(2):
        with pytest.raises(Diverged):
            trainer.epoch()
        np.testing.assert_array_equal(flatten(trainer.model), expected)


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e25, 0), (1, 1e9)])
def test_float32_parameters_give_the_float64_scores_and_detect_divergence(monkeypatch, solver, scale, offset):
    def train_model():
        return train_epochs(Trainer(X * scale, Y + offset, SQUARED, solver=solver, beta=0.01, beta_bias=0), 5)

    expected = train_model()
    monkeypatch.setattr(parameter_table, "MIN_FLOAT32_PARAMETERS", 0)
    actual = train_model()
    assert actual._solver.parameters.values.dtype == (np.float64 if offset else np.float32)
    np.testing.assert_allclose(
        actual.score(X * scale) - offset, expected.score(X * scale) - offset, atol=1e-4
    )
    for rate in (1e3, 1e15, 1e300):
        actual.learning_rate = rate
        with pytest.raises(Diverged):
            actual.epoch()


@pytest.mark.parametrize("n", [50, 10**6, 2**62])
def test_renumber_columns_equals_unique(n):
    columns = np.random.default_rng(0).integers(n, size=30)[np.arange(100) % 30]
    np.testing.assert_equal(renumber_columns(columns, n), tuple(np.unique(columns, return_inverse=True)))


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
def test_replacing_rows_by_themselves_keeps_the_model_scaling_and_optimizer_state(solver):
    rows, y = np.c_[X, 1990 + 10 * X[:, -1]], 1e4 * Y
    expected, actual = (train_epochs(Trainer(rows, y, SQUARED, solver=solver), 2) for _ in range(2))
    actual.replace_rows(rows, y)
    np.testing.assert_allclose(*(flatten(train_epochs(trainer, 2).model) for trainer in (actual, expected)))
    assert actual.epochs == 4


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
@pytest.mark.parametrize("first_row_count", [1, 100])
def test_features_that_first_occur_in_new_rows_learn_interactions(solver, first_row_count):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 2))
    y, zeros = values.prod(axis=1), np.zeros((400, 2))
    trainer = Trainer(np.c_[values, zeros][:first_row_count], y[:first_row_count], SQUARED, solver=solver)
    train_epochs(trainer, 1).replace_rows(np.c_[zeros, values], y)
    assert rmse(y, train_epochs(trainer, 20).predict(np.c_[zeros, values])) < 0.3


def test_the_default_betas_fall_with_the_rows_but_not_with_repeated_parts():
    trainer = Trainer(X[:20], Y[:20], SQUARED)
    first_betas = np.array([trainer.beta, trainer.beta_linear])
    for rows in [slice(20, 40), slice(0, 20)] * 2:
        trainer.replace_rows(X[rows], Y[rows])
        np.testing.assert_allclose([trainer.beta, trainer.beta_linear], first_betas / 2)


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
def test_parts_with_different_features_reach_the_ridge_solution_of_all_rows(solver):
    rows, beta = np.eye(4).repeat(16, axis=0), 0.25  # each part holds one feature
    y, parts = rows @ [1.0, -1.0, 2.0, -2.0], np.arange(64).reshape(4, 16)
    options = {"beta": beta, "batch_size": 16, "learning_rate": {"adagrad": 0.2}.get(solver, 0.02)}
    trainer = Trainer(rows[:16], y[:16], SQUARED, k=0, solver=solver, **options)
    for part in [*parts] * 400:
        trainer.replace_rows(rows[part], y[part])
        trainer.epoch()
    expected = np.linalg.solve(rows.T @ rows / 64 + beta * np.eye(4), rows.T @ y / 64)
    np.testing.assert_allclose(trainer.model.w, expected, atol=0.05)


def test_rejected_rows_leave_the_trainer_unchanged():
    expected, actual = (Trainer(X, Y, LOGISTIC, beta=0.1) for _ in range(2))
    for rows, y, message in [(X[:, 1:], Y, "11 columns"), (X, 2 * Y, "labels")]:
        with pytest.raises(ValueError, match=message):
            actual.replace_rows(rows, y)
    np.testing.assert_array_equal(
        *(flatten(train_epochs(trainer, 1).model) for trainer in (actual, expected))
    )
    with pytest.raises(ValueError, match="replace_rows needs"):
        Trainer(X, Y, SQUARED, solver="als", beta=0.1).replace_rows(X, Y)


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
def test_integer_weights_equal_repeated_rows(solver):
    counts, options = (
        np.arange(40) % 3,
        {"solver": solver, "beta": 0.1, "learning_rate": 0.05, "batch_size": 99},
    )
    weighted = Trainer(X, Y > 0, LOGISTIC, sample_weight=7 * counts, init_scale=0, **options)
    repeated = Trainer(X.repeat(counts, axis=0), Y.repeat(counts), LOGISTIC, init_scale=0, **options)
    np.testing.assert_allclose(*(train_epochs(trainer, 5).score(X) for trainer in (weighted, repeated)), 1e-6)
