import io
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import dump_svmlight_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import parametrize_with_checks

from fm_lab import cli
from fm_lab.estimators import FMClassifier, FMRegressor
from fm_lab.tables import BadInput

ROOT = Path(__file__).parents[1]
WEIGHT_REASON = "the copies of a repeated row are split, shuffled and counted separately"


@pytest.fixture(scope="module")
def ratings():
    """Return one-hot rows of 12 users and 8 items, and targets that are mostly their interaction."""
    rng = np.random.default_rng(0)
    pairs = rng.integers([12, 8], size=(500, 2))
    scores = rng.normal(size=12)[pairs[:, 0]] * rng.normal(size=8)[pairs[:, 1]]
    return sparse.csr_matrix(OneHotEncoder().fit_transform(pairs)), (scores + rng.normal(0, 0.1, 500)).round(
        3
    )


@parametrize_with_checks(
    [
        FMRegressor(k=2, epochs=5),
        FMClassifier(k=2, epochs=5),
        FMRegressor(k=2, solver="adam", epochs=10, early_stopping=False),
        FMClassifier(k=2, solver="adagrad", epochs=5, early_stopping=False),
    ],
    expected_failed_checks=lambda _: {
        f"check_sample_weight_equivalence_on_{kind}_data": WEIGHT_REASON for kind in ("dense", "sparse")
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator_class", [FMRegressor, FMClassifier])
def test_the_defaults_give_the_predictions_of_the_command(estimator_class, ratings, tmp_path, capsys):
    X, y = ratings
    y = 100 + 20 * y if estimator_class is FMRegressor else (y > 0).astype(int)
    train, test, model = (str(tmp_path / name) for name in ("train", "test", "model"))
    dump_svmlight_file(X[:400], y[:400], train)
    dump_svmlight_file(X[400:], y[400:], test)
    assert cli.main(["train", train, "--test", test, "--save", model]) == 0
    capsys.readouterr()
    assert cli.main(["predict", model, test]) == 0
    expected = pd.read_csv(io.StringIO(capsys.readouterr().out))["prediction"]

    estimator = estimator_class().fit(X[:400], y[:400])
    actual = (
        estimator.predict(X[400:])
        if estimator_class is FMRegressor
        else estimator.predict_proba(X[400:])[:, 1]
    )
    assert estimator.models_[0].k > 0
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("early_stopping", [True, False])
@pytest.mark.parametrize("solver", ["adam", "als", "gibbs"])
def test_weights_give_the_weighted_mean(solver, early_stopping):
    X, y = np.tile(np.eye(2), (200, 1)), np.tile([0.0, 20.0, 10.0, 30.0], 100)
    weights = np.tile([1, 9, 9, 1], 100)
    model = FMRegressor(k=1, solver=solver, epochs=20, early_stopping=early_stopping).fit(X, y, weights)
    np.testing.assert_allclose(model.predict(np.eye(2)), [9, 21], atol=0.7)


def test_a_row_of_weight_zero_changes_nothing(ratings):
    X, y = ratings
    model, is_kept = FMRegressor(k=2, epochs=3), np.arange(500) % 3 > 0
    expected = clone(model).fit(X[is_kept], y[is_kept], np.ones(is_kept.sum())).predict(X)
    np.testing.assert_array_equal(model.fit(X, np.where(is_kept, y, 1e6), is_kept).predict(X), expected)


def test_weighted_validation_rows_choose_the_model(ratings):
    X, y = ratings
    validation = {"X_val": sparse.vstack([X, X]), "y_val": np.r_[y, -y]}
    model = FMRegressor(k=2, solver="als", beta=1e-3, epochs=8)
    for weights, expected_k in ([100, 1], 2), ([1, 100], 0):
        model.fit(X, y, **validation, sample_weight_val=np.repeat(weights, 500))
        assert model.models_[0].k == expected_k


def test_several_classes_are_one_binary_model_each(ratings):
    X, y = ratings
    labels = np.array(["低", "mid", "high"])[np.digitize(y, [-0.2, 0.2])]
    model = FMClassifier(k=2, epochs=4)
    binary = np.column_stack(
        [clone(model).fit(X, labels == label).predict_proba(X)[:, 1] for label in np.unique(labels)]
    )
    np.testing.assert_allclose(model.fit(X, labels).predict_proba(X), binary / binary.sum(axis=1)[:, None])


def test_partial_fit_continues_after_fit_and_pickling(ratings):
    X, y = ratings
    model = FMRegressor(k=2, solver="adam", epochs=1, early_stopping=False).fit(X, y)
    initial_score, restored = model.score(X, y), pickle.loads(pickle.dumps(model))
    for estimator in model, restored:
        for start in [0, 250] * 5:
            estimator.partial_fit(X[start : start + 250], y[start : start + 250])
    assert initial_score < 0.7 < model.score(X, y)
    assert model.n_iter_.tolist() == [11]
    np.testing.assert_array_equal(restored.predict(X), model.predict(X))


def test_partial_fit_refuses_what_it_cannot_continue(ratings):
    X, y = ratings
    assert not hasattr(FMRegressor(), "partial_fit")
    with pytest.raises(ValueError, match="early_stopping=False"):
        FMRegressor(solver="adam", epochs=1).fit(X, y).partial_fit(X, y)
    with pytest.raises(ValueError, match=r"labels \[True\]"):
        FMClassifier(solver="adam").partial_fit(X, y > 0, classes=[0, 2])


@pytest.mark.parametrize("parameters", [{"k": 3}, {"solver": "sgd"}, {"beta": 0.1}])
def test_partial_fit_refuses_a_changed_parameter_that_it_would_ignore(ratings, parameters):
    model = FMRegressor(k=2, solver="adam").partial_fit(*ratings)
    assert model.set_params(learning_rate=0.01).partial_fit(*ratings).n_iter_.tolist() == [2]
    with pytest.raises(ValueError, match="cannot change"):
        model.set_params(**parameters).partial_fit(*ratings)


def test_a_failed_first_partial_fit_does_not_fix_the_classes(ratings):
    X, y = ratings
    model = FMClassifier(solver="adam")
    with pytest.raises(ValueError, match="not in classes_"):
        model.partial_fit(X, y > 0, classes=[0, 2])
    assert model.partial_fit(X, y > 0, classes=[False, True]).classes_.tolist() == [False, True]


@pytest.mark.parametrize("solver", ["sgd", "adagrad", "adam"])
def test_default_partial_fit_learns_interactions_from_small_batches(solver):
    rng = np.random.default_rng(0)
    codes, factors = rng.integers(20, size=(5000, 2)), rng.normal(size=(2, 20))
    X = np.hstack([np.eye(20)[codes[:, 0]], np.eye(20)[codes[:, 1]]])
    y = factors[0, codes[:, 0]] * factors[1, codes[:, 1]] + rng.normal(0, 0.2, 5000)
    model = FMRegressor(k=2, solver=solver)
    for start in [*range(0, 4000, 50)] * 3:
        model.partial_fit(X[start : start + 50], y[start : start + 50])
    assert model.score(X[4000:], y[4000:]) > 0.85


def test_a_target_of_none_is_refused(ratings):
    X, y = ratings
    with pytest.raises(ValueError, match="y contains NaN"):
        FMRegressor().fit(X, [None, *y[1:]])


@pytest.mark.parametrize("parameters", [{"solver": "als"}, {"beta": 0.1}, {"learning_rate": 0.1}])
def test_fields_are_refused_without_gibbs_sampling(ratings, parameters):
    with pytest.raises(ValueError, match="fields has no effect"):
        FMRegressor(fields=np.repeat([0, 1], [12, 8]), **parameters).fit(*ratings)


def test_an_error_can_be_returned_by_a_worker_process(ratings):
    with pytest.raises(BadInput) as error:
        FMRegressor(solver="als", learning_rate=0.1).fit(*ratings)
    restored = pickle.loads(pickle.dumps(error.value))
    assert (str(restored), restored.note) == (str(error.value), error.value.note)


def test_divergence_is_reported(ratings):
    with pytest.warns(ConvergenceWarning, match="learning rate"):
        FMRegressor(solver="sgd", learning_rate=1e3).fit(*ratings)


def test_a_column_far_from_zero_keeps_its_precision():
    rng = np.random.default_rng(0)
    offsets = rng.normal(size=(300, 2))
    X, y = offsets * 10 + [1.7e9, 0], offsets.prod(axis=1)
    assert FMRegressor(k=2, epochs=20).fit(X, y).score(X, y) > 0.95


def test_the_documented_examples_run():
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/estimators.md").read_text("utf-8"), re.S)
    assert examples
    check = "import sys; assert 'streamlit' not in sys.modules"
    subprocess.run([sys.executable, "-c", "\n".join([*examples, check])], cwd=ROOT, check=True)
