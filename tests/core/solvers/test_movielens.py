"""The defaults on real ratings, against what libFM and myFM reach on the same split at their best."""

import numpy as np
import pytest

from benchmarks.solver_data import load_movielens
from fm_core import SQUARED, Trainer, objective, rmse


@pytest.fixture(scope="module")
def data():
    return load_movielens()


@pytest.mark.parametrize(
    ("solver", "epochs", "peer_rmse"), [("gibbs", 200, 0.858), ("als", 40, 0.874), ("adagrad", 20, 0.875)]
)
def test_defaults_match_the_best_rmse_of_peer_libraries(data, solver, epochs, peer_rmse):
    trainer = Trainer(data.X, data.y, SQUARED, solver=solver)
    for _ in range(epochs):
        trainer.epoch()
    assert rmse(data.y_test, trainer.predict(data.X_test)) < peer_rmse + 0.004
    assert trainer.model.k <= 48


def test_float32_als_decreases_the_objective_without_regularization(data):
    trainer, values = Trainer(data.X, data.y, SQUARED, solver="als", beta=0), []
    for _ in range(20):
        trainer.step()
        values.append(objective(trainer.model, data.X, data.y, SQUARED))
    assert (np.diff(values) < 0).all()
