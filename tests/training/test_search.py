import numpy as np
import pytest

from fm_core import LOGISTIC, SQUARED, SparseRows
from fm_core.datasets import Dataset, build_one_hot_rows
from fm_core.solvers import blocks
from fm_lab.training import search
from fm_lab.training.search import search_models


def split_rows(X, y, loss, row_count):
    return Dataset(X[:row_count], y[:row_count], X[row_count:], y[row_count:], loss)


def test_gibbs_sampling_wins_the_default_search_on_sparse_interactions():
    rng = np.random.default_rng(0)
    codes, factors = rng.integers(60, size=(3000, 2)), rng.normal(size=(2, 60, 2))
    scores = 2 * np.vecdot(factors[0, codes[:, 0]], factors[1, codes[:, 1]])
    y = np.where(scores + rng.logistic(size=3000) > 0, 1.0, -1.0)
    result = search_models(split_rows(build_one_hot_rows(codes, [60, 60]), y, LOGISTIC, 1500), epochs=60)
    assert result.best.solver == "gibbs"
    assert result.best.loss < 0.85 * result.linear.loss


@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_a_wide_table_is_fitted_without_a_block_layout(loss, monkeypatch):
    monkeypatch.delattr(blocks, "BlockLayout")
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(100, 3))
    X = SparseRows.from_dense(0.5 * latent @ rng.normal(size=(3, 1000)) + rng.normal(size=(100, 1000)))
    dataset = split_rows(X, latent[:, 0] if loss is SQUARED else np.sign(latent[:, 0]), loss, 40)
    constant_loss = loss.value(dataset.y_validation, loss.fit_constant(dataset.y)).mean()
    assert search_models(dataset).best.loss < 0.5 * constant_loss


def test_the_reported_beta_and_epochs_reproduce_the_als_model(monkeypatch):
    monkeypatch.setattr(search, "MAX_BETA_TRIALS", 0)  # so that the estimated β is the reported one
    rng = np.random.default_rng(0)
    codes, factors = rng.integers(40, size=(3000, 2)), rng.normal(size=(2, 40))
    y = factors[0, codes[:, 0]] * factors[1, codes[:, 1]] + rng.normal(0, 0.5, 3000)
    dataset = split_rows(build_one_hot_rows(codes, [40, 40]), y, SQUARED, 2000)
    reported = search_models(dataset, solver="als").fm
    repeated = search_models(dataset, solver="als", beta=reported.beta, epochs=reported.epochs).fm
    np.testing.assert_allclose(repeated.losses, reported.losses, atol=1e-9)
