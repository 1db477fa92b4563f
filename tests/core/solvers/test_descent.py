import numpy as np
import pytest

from fm_core import FM, GRADIENT_SOLVERS, LOGISTIC, SQUARED, Trainer, numeric_gradient, rmse
from fm_core.gradients import flatten, unflatten

RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(7, 3)) * [1, 1, 5], RNG.choice([-1.0, 1.0], 7)


def compute_reference_direction(solver, history):
    """Return the published direction from the whole gradient history, without running averages."""
    history = np.array(history)
    if solver == "sgd":
        return history[-1]
    if solver == "adagrad":
        return history[-1] / np.linalg.norm(history, axis=0)
    age = np.arange(len(history))[::-1]
    return np.average(history, 0, 0.9**age) / np.sqrt(np.average(history**2, 0, 0.999**age))


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_steps_match_the_published_updates_on_the_finite_difference_gradient(solver, loss):
    trainer = Trainer(
        X, Y, loss, k=2, solver=solver, beta=0.2, beta_linear=0.1, learning_rate=0.01, batch_size=99
    )
    theta, history = flatten(trainer.model), []
    for rate in (0.01, 0.01, 0.003, 0.003):
        trainer.learning_rate = rate
        trainer.step()
        history.append(flatten(numeric_gradient(FM(*unflatten(theta, 3, 2)), X, Y, loss, 0.2, 0.1)))
        theta = theta - rate * compute_reference_direction(solver, history)
        np.testing.assert_allclose(flatten(trainer.model), theta, atol=1e-6)


def test_epoch_visits_each_row_once_in_a_new_order():
    trainer = Trainer(
        np.eye(7), np.arange(7) ** 2, SQUARED, k=0, solver="sgd", beta=0, learning_rate=0.1, batch_size=1
    )
    rows = []
    for _ in range(14):
        before = trainer.model.w
        trainer.step()
        rows += np.flatnonzero(trainer.model.w != before).tolist()
    assert sorted(rows[:7]) == sorted(rows[7:]) == list(range(7))
    assert rows[:7] != rows[7:]


def test_default_sgd_learning_rate_decays_only_between_epochs():
    trainer, rates = Trainer(X, Y, SQUARED, solver="sgd", beta=0.1, batch_size=4), []
    for _ in range(3):
        rates.append(trainer.learning_rate)
        trainer.step()
    assert rates[0] == rates[1] > rates[2]


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
def test_zero_initialized_factors_stay_zero(solver):
    trainer = Trainer(X, Y, SQUARED, solver=solver, init_scale=0)
    for _ in range(3):
        trainer.epoch()
    assert trainer.model.w.any()
    assert not trainer.model.V.any()


@pytest.mark.parametrize("solver", GRADIENT_SOLVERS)
def test_default_learning_rate_is_robust_to_outliers(solver):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(800, 30))
    rows[:2] *= 30
    y = rows[:, 0] + rng.normal(0, 0.1, 800)
    trainer = Trainer(rows, y, SQUARED, solver=solver)
    for _ in range(10):
        trainer.epoch()
    assert rmse(y[2:], trainer.predict(rows[2:])) < 0.5
