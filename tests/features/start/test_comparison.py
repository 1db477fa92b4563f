import numpy as np
import pytest

from fm_core import SQUARED, gradient
from fm_lab.features.start.comparison import (
    ComparisonConfig,
    compare_models,
    get_comparison,
    train_fm,
    train_linear,
)
from fm_lab.features.start.ratings import ONE_HOT_X, TABLE_SIZE, RatingsTable, generate_ratings


@pytest.mark.parametrize("seed", range(30))
def test_poly2_memorizes_and_only_the_fm_generalizes(seed):
    comparison = get_comparison(ComparisonConfig(0.5, 0.2, 2, seed))
    linear, poly2, fm = comparison.linear, comparison.poly2, comparison.fm
    assert poly2.train_rmse < 1e-4
    assert not poly2.interactions.ravel()[~comparison.table.train_mask].any()
    assert poly2.test_rmse == pytest.approx(linear.test_rmse, abs=1e-4)
    assert fm.test_rmse < 0.4 * linear.test_rmse


def test_test_ratings_do_not_affect_training():
    table = generate_ratings(0.5, 0.2, 0)
    original = compare_models(table, k=2)
    corrupted = compare_models(
        RatingsTable(np.where(table.train_mask, table.ratings, 9), table.train_mask), k=2
    )
    for name in ("linear", "poly2", "fm"):
        assert getattr(corrupted, name).scores == pytest.approx(getattr(original, name).scores)
        assert getattr(corrupted, name).test_rmse > 5


def test_the_linear_weights_minimize_the_objective():
    table = generate_ratings(0.5, 0.2, 0)
    X, y = ONE_HOT_X[table.train_mask], table.ratings[table.train_mask]
    assert gradient(train_linear(table), X, y, SQUARED, beta=1 / len(y)).w == pytest.approx(0, abs=1e-12)


def test_a_cells_terms_equal_the_models_terms():
    fm, cell = get_comparison(ComparisonConfig(0.5, 0.2, 3, 0)).fm, 5 * TABLE_SIZE + 9
    expected = fm.model.terms(ONE_HOT_X[cell])
    assert [fm.interactions[5, 9]] == pytest.approx(expected.pair)
    assert fm.scores.ravel() == pytest.approx(fm.model.score(ONE_HOT_X))


def test_poly2_is_the_least_norm_fit_with_one_feature_for_each_pair():
    table = generate_ratings(0.4, 0.3, 1)
    X, y = np.hstack([ONE_HOT_X, np.eye(TABLE_SIZE**2)]), table.ratings[table.train_mask]
    weights = np.linalg.pinv(X[table.train_mask]) @ (y - y.mean())
    poly2 = compare_models(table, k=2).poly2
    assert [*poly2.model.w, *poly2.interactions.ravel()] == pytest.approx(weights, abs=1e-9)


@pytest.mark.parametrize("k", [1, 2, 6])
def test_als_converges_to_a_stationary_point_of_the_fm_objective(monkeypatch, k):
    monkeypatch.setattr("fm_lab.features.start.comparison.FACTOR_L2_SCHEDULE", [1.0] * 1000)
    table = generate_ratings(0.7, 0.3, 2)
    X, y = ONE_HOT_X[table.train_mask], table.ratings[table.train_mask]
    model = train_fm(table, k)
    data_gradient = gradient(model, X, y, SQUARED)
    assert np.abs(model.V).max() > 0.5
    assert data_gradient.w0 == pytest.approx(0, abs=1e-8)
    assert len(y) * data_gradient.w == pytest.approx(-model.w, abs=1e-4)
    assert len(y) * data_gradient.V == pytest.approx(-model.V, abs=1e-4)


def test_parameter_counts():
    comparison = get_comparison(ComparisonConfig(0.5, 0.2, 3, 0))
    assert comparison.linear.parameter_count == 33
    assert comparison.poly2.parameter_count == 33 + 256
    assert comparison.fm.parameter_count == 33 + 32 * 3
