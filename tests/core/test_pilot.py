"""ALS on its defaults continues from the pilot run that estimates the betas."""

import numpy as np
import pytest

from fm_core import FM, LOGISTIC, SQUARED, Trainer, rmse
from fm_core.datasets import build_one_hot_rows

TRAINING_ROWS, NOISE_STD = 4000, 0.3


def generate_ratings(scale=1.0):
    """Return one-hot rows and the noisy scores of a rank-2 FM. Feature 0 is in no row."""
    rng = np.random.default_rng(0)
    X = build_one_hot_rows(rng.integers([1, 0], [41, 50], size=(5000, 2)), [41, 50])
    truth = FM(3, rng.normal(0, 0.5, 91), rng.normal(0, 0.7, (91, 2)))
    return X, scale * (truth.score(X) + rng.normal(0, NOISE_STD, 5000))


def create_trainer(X, y, loss=SQUARED, solver="als", **options):
    return Trainer(X[:TRAINING_ROWS], y[:TRAINING_ROWS], loss, solver=solver, **options)


@pytest.mark.parametrize("k", [2, 8, 12])
@pytest.mark.parametrize("scale", [1e-4, 1, 1e6])
def test_one_default_epoch_is_near_the_noise_level_and_a_random_start_is_not(k, scale):
    X, y = generate_ratings(scale)
    default = create_trainer(X, y, k=k)
    random_start = create_trainer(X, y, k=k, warm_start=False)
    assert random_start.beta == default.beta
    errors = []
    for trainer in default, random_start:
        trainer.epoch()
        errors.append(rmse(y[TRAINING_ROWS:], trainer.predict(X[TRAINING_ROWS:])) / scale)
    assert errors[0] < 1.3 * NOISE_STD < errors[1]


def test_every_factor_is_initialized_and_an_absent_feature_stays_at_zero():
    model = create_trainer(*generate_ratings(), k=12).model
    assert np.linalg.matrix_rank(model.V) == 12
    assert model.w[0] == 0
    assert not model.V[0].any()


@pytest.mark.parametrize(
    "options",
    [{"beta": 1e-3}, {"init_scale": 0.1}, {"solver": "adam"}, {"solver": "gibbs"}, {"loss": LOGISTIC}],
)
def test_any_other_configuration_starts_untrained(options):
    X, y = generate_ratings()
    assert not create_trainer(X, y > 3, **options).model.w.any()


def test_the_seed_determines_the_initial_model():
    X, y = generate_ratings()
    first, repeated, other = (create_trainer(X, y, seed=seed).model.V for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, repeated)
    assert not np.allclose(first, other)
