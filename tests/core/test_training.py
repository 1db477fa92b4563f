"""The contract of Trainer, for every solver."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fm_core import FM, GRADIENT_SOLVERS, LOGISTIC, SOLVERS, SQUARED, Diverged, SparseRows, Trainer, auc, rmse
from fm_core.gradients import flatten

parametrize_solvers = pytest.mark.parametrize("solver", SOLVERS)


def generate_planted_data(m=600):
    """Return two one-hot fields, a multi-hot field and a real value, and FM targets with noise 0.1."""
    rng = np.random.default_rng(0)
    fields = [np.eye(size)[rng.integers(size, size=m)] for size in (6, 5)]
    X = np.hstack([*fields, rng.random((m, 4)) < 0.3, rng.normal(size=(m, 1))])
    return X, FM(1, rng.normal(0, 0.2, 16), rng.normal(0, 0.55, (16, 2))).score(X) + rng.normal(0, 0.1, m)


X, Y = generate_planted_data()


def train_for_epochs(X, y, solver, epochs, loss=SQUARED, **arguments):
    trainer = Trainer(X, y, loss, solver=solver, **{"k": 4} | arguments)
    for _ in range(epochs):
        trainer.epoch()
    return trainer


@parametrize_solvers
@pytest.mark.parametrize(
    ("x_unit", "x_mean", "y_unit"), [(1, 0, 1), (3e6, 0, 2e5), (1e-5, 0, 1e-6), (10, 1990, 1)]
)
def test_defaults_fit_the_interactions_in_any_units(solver, x_unit, x_mean, y_unit):
    rows, y = np.c_[X[:, :15], X[:, 15] * x_unit + x_mean], (Y + 50) * y_unit
    linear = np.c_[np.ones(600), X] @ np.linalg.lstsq(np.c_[np.ones(500), X[:500]], y[:500])[0]
    trainer = train_for_epochs(rows[:500], y[:500], solver, 25)
    assert rmse(y[500:], trainer.predict(rows[500:])) < 0.5 * rmse(y[500:], linear[500:])
    np.testing.assert_array_equal(trainer.predict(rows), trainer.model.score(rows))


@pytest.mark.parametrize("solver", [*GRADIENT_SOLVERS, "als"])
def test_classification_outperforms_the_linear_model(solver):
    y = np.where(np.median(Y) < Y, 1, -1)
    fm, linear = (train_for_epochs(X[:450], y[:450], solver, 15, LOGISTIC, k=k) for k in (4, 0))
    assert auc(y[450:], fm.predict(X[450:])) > auc(y[450:], linear.predict(X[450:])) + 0.05
    np.testing.assert_allclose(fm.predict(X), 1 / (1 + np.exp(-fm.model.score(X))))


@parametrize_solvers
def test_result_depends_on_the_seed_but_not_on_stepping_reads_or_threads(solver):
    shared = SparseRows.from_dense(X)

    def train_by_steps(seed):
        trainer = Trainer(shared, Y, SQUARED, k=8, solver=solver, seed=seed, batch_size=250)
        while trainer.epochs < 8:
            trainer.step()
            trainer.predict(X[:3])
            trainer.model.V[:] = 0
        return flatten(trainer.model).tolist()

    with ThreadPoolExecutor(3) as pool:
        first, second, other = pool.map(train_by_steps, [1, 1, 2])
    assert (
        first
        == second
        == flatten(train_for_epochs(X, Y, solver, 8, k=8, seed=1, batch_size=250).model).tolist()
    )
    assert first != other


@parametrize_solvers
def test_training_mutates_neither_its_input_nor_a_returned_model(solver):
    rows, y = X.copy(), Y.copy()
    trainer = train_for_epochs(rows, y, solver, 1)
    returned_model = trainer.model
    before = flatten(returned_model)
    trainer.epoch()
    for actual, expected in [(flatten(returned_model), before), (rows, X), (y, Y)]:
        np.testing.assert_array_equal(actual, expected)


@parametrize_solvers
def test_unseen_feature_does_not_change_the_score(solver):
    model = train_for_epochs(np.c_[np.zeros(600), X], Y, solver, 2).model
    np.testing.assert_allclose(model.score(np.c_[np.ones(600), X]), model.score(np.c_[np.zeros(600), X]))


@parametrize_solvers
def test_rare_feature_with_a_tiny_value_is_not_upscaled(solver):
    trainer = train_for_epochs(np.c_[np.eye(600)[0] * 1e-4, X], Y, solver, 10)
    assert rmse(Y, trainer.predict(np.c_[np.ones(600), X])) < 1.5 * Y.std()


@parametrize_solvers
@pytest.mark.parametrize("arguments", [{}, {"k": 0}, {"k": 1, "beta": 0, "init_scale": 0}])
@pytest.mark.parametrize(
    ("rows", "y"),
    [
        ([[1, 2]], [3]),
        (np.zeros((4, 2)), [1, 2, 3, 4]),
        (np.zeros((2, 0)), [2, 3]),
        (np.eye(3), [0.1, 0.1, 0.1]),
    ],
)
def test_degenerate_problems_train(solver, arguments, rows, y):
    predictions = train_for_epochs(rows, y, solver, 20, **arguments).predict(rows)
    assert predictions.mean() == pytest.approx(np.mean(y), abs=1)


def test_progress_counts_steps_and_fractional_epochs():
    trainer = Trainer(X, Y, SQUARED, batch_size=150)
    trainer.step()
    assert (trainer.steps, trainer.epochs) == (1, 0.25)
    trainer.batch_size = 200
    trainer.epoch()
    assert (trainer.steps, trainer.epochs) == (4, 1)


def test_beta_applies_to_all_parameters_and_none_restores_the_default():
    trainer = Trainer(X, Y, SQUARED)
    defaults = trainer.beta, trainer.beta_linear, trainer.beta_bias
    trainer.beta, trainer.beta_linear = 0.5, 0.1
    assert (trainer.beta, trainer.beta_linear, trainer.beta_bias) == (0.5, 0.1, 0.5)
    with pytest.raises(ValueError, match="beta must"):
        trainer.beta = np.nan
    assert trainer.beta == 0.5
    trainer.beta = trainer.beta_linear = None
    assert (trainer.beta, trainer.beta_linear, trainer.beta_bias) == defaults


def test_default_beta_increases_with_the_noise():
    noisy = Y + np.random.default_rng(1).normal(0, 2, 600)
    assert Trainer(X, noisy, SQUARED).beta > 10 * Trainer(X, Y, SQUARED).beta


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"solver": "newton"}, "solver must be one of"),
        ({"loss": "squared"}, "loss must be"),
        ({"loss": LOGISTIC}, "holds 5"),
        ({"y": [1, np.inf]}, r"y\[1\] is infinity"),
        ({"y": [1, 1e200]}, "y holds numbers beyond"),
        ({"y": [1]}, "one target for each row"),
        ({"X": np.zeros((0, 2)), "y": []}, "no rows"),
        ({"X": SparseRows.from_coo([0], [3 * 10**9], [1], (2, 3 * 10**9 + 1))}, "compact"),
        ({"k": 1.5}, "k must"),
        ({"seed": -1}, "seed must"),
        ({"batch_size": 0}, "batch_size must"),
        ({"learning_rate": -1}, "learning_rate must"),
        ({"init_scale": 1e200}, "init_scale"),
        ({"fields": [0]}, "fields must"),
        ({"sample_weight": [1]}, "sample_weight must have shape"),
        ({"sample_weight": [1, -1]}, "must not be negative"),
        ({"sample_weight": [0, 0]}, "all weights are zero"),
    ],
)
def test_invalid_input_raises_a_descriptive_error(overrides, message):
    with pytest.raises(ValueError, match=message):
        Trainer(**{"X": np.eye(2), "y": [1, 5], "loss": SQUARED} | overrides)


@pytest.mark.parametrize(("solver", "rate"), [("sgd", 10), ("sgd", 1e300), ("adam", 100), ("adagrad", 100)])
@pytest.mark.parametrize("batch_size", [1, 2])
def test_excessive_learning_rate_raises_diverged_and_restores_the_checkpoint(solver, rate, batch_size):
    rows, y = [[1, 0, 1], [0, 1, 1]], [1, 5]
    trainer = train_for_epochs(rows, y, solver, 2, learning_rate=0.01, batch_size=batch_size)
    checkpoint = flatten(trainer.model)
    trainer.learning_rate = rate
    with pytest.raises(Diverged, match=r"epoch 3.*Lower the learning rate") as raised:
        trainer.epoch()
    assert raised.value.epoch == 3
    np.testing.assert_array_equal(flatten(trainer.model), checkpoint)
    trainer.learning_rate = 0.1
    for _ in range(100):
        trainer.epoch()
    assert rmse(y, trainer.predict(rows)) < 1.5


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
def test_increasing_beta_during_training_is_not_divergence(solver):
    trainer = train_for_epochs(X, Y, solver, 5, beta=0)
    initial_norm = np.linalg.norm(trainer.model.V)
    trainer.beta = 3
    trainer.epoch()
    assert np.linalg.norm(trainer.model.V) < initial_norm
