import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_core import FM, SparseRows, pair_term, pair_term_naive

EXAMPLE_MODEL = FM(w0=0.0, w=[0, 0, 0], V=[[1, 2], [3, -1], [2, 1]])


def create_random_model(n, k):
    rng = np.random.default_rng([n, k])
    return FM(rng.normal(), rng.normal(size=n), rng.normal(size=(n, k))), rng


def test_worked_example_matches_hand_computed_values():
    assert (
        EXAMPLE_MODEL.score([[1, 2, 3]]).tolist() == EXAMPLE_MODEL.score_naive([[1, 2, 3]]).tolist() == [44]
    )
    terms = EXAMPLE_MODEL.terms([1, 2, 3])
    assert (terms.pairs.tolist(), terms.pair.tolist()) == ([[0, 1], [0, 2], [1, 2]], [2, 12, 30])
    assert EXAMPLE_MODEL.pair_weights().tolist() == [[5, 1, 4], [1, 10, 5], [4, 5, 5]]


@given(st.integers(1, 20), st.integers(0, 4), st.sampled_from([0.1, 0.5, 1]))
def test_all_scoring_methods_match_the_definition(n, k, density):
    model, rng = create_random_model(n, k)
    X = rng.normal(size=(5, n)) * (rng.random((5, n)) < density)
    V, sparse = model.V, SparseRows.from_dense(X)
    expected = [
        model.w0 + model.w @ x + sum(V[i] @ V[j] * x[i] * x[j] for i, j in combinations(range(n), 2))
        for x in X
    ]
    for rows in (X, sparse):
        single_row_scores = [model.score(rows[[r]])[0] for r in range(5)]
        term_sums = [model.terms(rows[r]).score for r in range(5)]
        for scores in (
            model.score(rows),
            model.score_naive(rows),
            model.rotated().score(rows),
            single_row_scores,
            term_sums,
        ):
            np.testing.assert_allclose(scores, expected, atol=1e-10)


def test_naive_interaction_term_is_correct_across_chunks_in_bounded_memory():
    model, rng = create_random_model(2000, 2)
    X = rng.normal(size=(4, 2000))
    tracemalloc.start()
    naive = pair_term_naive(X, model.V)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(naive, pair_term(X, model.V))
    assert peak_bytes < 2000 * 2000 * 8 / 4


def test_fast_form_loses_float32_precision_that_the_naive_form_keeps():
    X, V = np.float32([[1e4, 1.1, 0.7]]), np.float32([[0.9], [0.3], [0.6]])
    exact = pair_term_naive(X.astype(float), V.astype(float))
    fast, naive = pair_term(X, V), pair_term_naive(X, V)
    assert fast.dtype == naive.dtype == np.float32
    assert abs(naive / exact - 1) < 1e-6 < abs(fast / exact - 1)


def test_rotated_factors_are_the_principal_axes_for_any_initial_rotation():
    model, rng = create_random_model(9, 3)
    V = model.rotated().V
    np.testing.assert_allclose(V.T @ V, np.diag(np.linalg.svd(model.V)[1] ** 2), atol=1e-10)
    rotated_model = FM(model.w0, model.w, model.V @ np.linalg.qr(rng.normal(size=(3, 3)))[0])
    np.testing.assert_allclose(rotated_model.rotated(2).V, V[:, :2], atol=1e-10)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FM(0, [0, 0], [[1]]), "one row for each"),
        (lambda: FM(np.inf, [0], [[1]]), "w0 is infinity"),
        (lambda: FM(0, [0, 0], [[1], [1, 2]]), "V must be an array"),
        (lambda: EXAMPLE_MODEL.score([[1, 2]]), "2 columns, but the model has 3"),
        (lambda: EXAMPLE_MODEL.score([1, 2, 3]), "2-dimensional"),
        (lambda: EXAMPLE_MODEL.score_naive([[1, np.nan, 3]]), r"X\[0, 1\] is NaN"),
        (lambda: EXAMPLE_MODEL.terms(SparseRows.from_dense(np.eye(3))), "one row"),
    ],
)
def test_invalid_input_raises_a_descriptive_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_scoring_sparse_rows_in_chunks_matches_the_definition(monkeypatch):
    monkeypatch.setattr("fm_core.model.MAX_SUM_ELEMENTS", 12)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(11, 6)) * (rng.random((11, 6)) < 0.4)
    model = FM(1, rng.normal(size=6), rng.normal(size=(6, 3)))
    np.testing.assert_allclose(model.score(SparseRows.from_dense(X)), model.score_naive(X))
