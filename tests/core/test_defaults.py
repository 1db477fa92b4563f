"""Training with no hyperparameter given, on imbalanced, badly scaled, constant and tiny data."""

import numpy as np
import pytest

from fm_core import FM, GRADIENT_SOLVERS, LOGISTIC, SOLVERS, SQUARED, SparseRows, Trainer, rmse, sigmoid
from fm_core.datasets import build_one_hot_rows


def train_with_defaults(X, y, loss, solver, epochs, seed=0):
    trainer = Trainer(X, y, loss, solver=solver, seed=seed)
    for _ in range(epochs):
        trainer.epoch()
    return trainer


def compute_log_loss_ratio(solver, positive_rate, signal, row_count, field_size, epochs):
    """Return the expected held-out log loss over the base rate's, on 10 one-hot fields."""
    rng, total_rows = np.random.default_rng(0), row_count + 4000
    columns = rng.integers(field_size, size=(total_rows, 10)) + np.arange(10) * field_size
    effects = signal * rng.normal(size=10 * field_size)[columns].sum(axis=1) / np.sqrt(10)
    probability = sigmoid(effects + np.log(positive_rate / (1 - positive_rate)))
    y = np.where(rng.random(total_rows) < probability, 1, -1)[:row_count]
    rows = np.arange(total_rows).repeat(10)
    X = SparseRows.from_coo(rows, columns.ravel(), np.ones(columns.size), (total_rows, 10 * field_size))

    def compute_expected_log_loss(prediction):
        truth = probability[row_count:]
        return -np.mean(truth * np.log(prediction) + (1 - truth) * np.log(1 - prediction))

    trainer = train_with_defaults(X[:row_count], y, LOGISTIC, solver, epochs)
    base_loss = compute_expected_log_loss(np.mean(y > 0))
    return compute_expected_log_loss(trainer.predict(X[row_count:])) / base_loss


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("positive_rate", [0.001, 0.01, 0.5])
@pytest.mark.parametrize(("row_count", "field_size"), [(20_000, 1000), (4000, 200)])
def test_uninformative_features_give_the_base_rate_log_loss(solver, positive_rate, row_count, field_size):
    epochs = 2 if solver == "sgd" else 10
    assert compute_log_loss_ratio(solver, positive_rate, 0, row_count, field_size, epochs) < 1.03


@pytest.mark.parametrize("solver", ["adagrad", "adam", "als", "gibbs"])
def test_informative_features_beat_the_base_rate(solver):
    assert compute_log_loss_ratio(solver, 0.1, 1, 4000, 20, epochs=10) < 0.95


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("offset", [1e5, 1.7e9, -1.7e12])
def test_interacting_columns_are_fitted_at_any_offset(solver, offset):
    rng = np.random.default_rng(0)
    deviations = rng.uniform(-10, 10, (600, 2))
    y = deviations.prod(axis=1) / 25 + rng.normal(0, 0.1, 600)
    X = deviations + offset
    trainer = train_with_defaults(X[:500], y[:500], SQUARED, solver, 20)
    assert rmse(y[500:], trainer.predict(X[500:])) < 0.15
    np.testing.assert_allclose(trainer.model.score(SparseRows.from_dense(X)), trainer.predict(X), atol=1e-5)
    assert (trainer.model.center is None) == (offset == 1e5)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("target", [0.001, 0, -7e8, 1e-200])
def test_a_constant_target_is_predicted_exactly(solver, target):
    X = np.random.default_rng(0).normal(size=(60, 4))
    trainer = train_with_defaults(X[:50], np.full(50, target), SQUARED, solver, 5)
    np.testing.assert_allclose(trainer.predict(X), target, rtol=1e-9)


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
@pytest.mark.parametrize("row_count", [2, 3, 4, 5])
def test_the_default_learning_rate_fits_tiny_tables_without_diverging(solver, row_count):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(row_count, rng.integers(1, 40)))
        y = rng.normal(0, rng.choice([0.3, 1, 100]), row_count)
        trainer = train_with_defaults(X, y, SQUARED, solver, 30, seed)
        assert rmse(y, trainer.predict(X)) < 1.05 * y.std()


@pytest.mark.parametrize("factor_std", [0.3, 3])
def test_the_estimated_beta_is_near_the_best_for_noisy_and_for_separable_classes(factor_std):
    rng = np.random.default_rng(0)
    X = build_one_hot_rows(rng.integers(12, size=(9000, 3)), [12] * 3)
    truth = FM(0, rng.normal(size=36), rng.normal(0, factor_std, (36, 6)))
    y = rng.random(9000) < sigmoid(truth.score(X))

    def compute_log_loss(beta_factor):
        trainer = Trainer(X[:4000], y[:4000], LOGISTIC, solver="als")
        trainer.beta_linear, trainer.beta_bias = trainer.beta_linear, 0
        trainer.beta *= beta_factor
        for _ in range(30):
            trainer.epoch()
        return LOGISTIC.value(y[4000:], trainer.score(X[4000:])).mean()

    assert compute_log_loss(1) < min(map(compute_log_loss, (1 / 16, 1 / 4, 4))) + 0.01
