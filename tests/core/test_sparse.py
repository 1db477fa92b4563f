from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array

from fm_core import SparseRows, sparse


@pytest.mark.parametrize("max_small_size", [0, sparse.MAX_SMALL_SIZE])
@given(
    st.integers(0, 30),
    st.integers(0, 40),
    st.integers(0, 4),
    st.sampled_from([0, 0.05, 0.15, 1]),
    st.booleans(),
)
def test_products_and_selections_match_dense_numpy(max_small_size, m, n, k, density, binary):
    rng = np.random.default_rng([m, n, k])
    dense = (rng.random((m, n)) < density) * (1.0 if binary else rng.normal(size=(m, n)))
    X, V, G = SparseRows.from_dense(dense), rng.normal(size=(n, k)), rng.normal(size=(m, k))
    w, g, mask = rng.normal(size=n), rng.normal(size=m), rng.random(m) < 0.5
    assert (X.shape, len(X), X.nnz) == ((m, n), m, np.count_nonzero(dense))
    with patch.object(sparse, "MAX_SMALL_SIZE", max_small_size):  # 0 selects the sparse products
        pairs = [(X @ V, dense @ V), (X @ w, dense @ w), (X**2 @ V, dense**2 @ V)]
        pairs += [(X.T @ G, dense.T @ G), (X.T @ g, dense.T @ g)]
    for actual, expected in pairs:
        np.testing.assert_allclose(actual, expected, atol=1e-12, strict=True)
    for rows in (mask, slice(None, None, -2), rng.permutation(m).repeat(2), []):
        np.testing.assert_array_equal(X[rows].to_dense(), dense[rows])


@pytest.mark.parametrize("max_rows", [1, 3, 7, 8])
def test_split_rows_covers_every_row_once(max_rows):
    dense = np.triu(np.arange(35.0).reshape(7, 5))  # rows of every length, the empty row included
    chunks = list(SparseRows.from_dense(dense).split_rows(max_rows))
    assert [rows.start for rows, _ in chunks] == list(range(0, 7, max_rows))
    for rows, chunk in chunks:
        np.testing.assert_array_equal(chunk.to_dense(), dense[rows])
    assert sum(len(chunk) for _, chunk in chunks) == 7


def test_product_is_correct_across_chunks():
    rng = np.random.default_rng(0)
    dense = (rng.random((3000, 50)) < 0.03) * rng.normal(size=(3000, 50))
    V = rng.normal(size=(50, 200))
    np.testing.assert_allclose(SparseRows.from_dense(dense) @ V, dense @ V, atol=1e-12)


def test_duplicate_entries_are_summed_and_zeros_are_dropped():
    X = SparseRows.from_coo([1, 0, 1, 0, 0], [2, 1, 2, 0, 0], [1, 5, 2, 1, -1], shape=(3, 3))
    assert X.to_dense().tolist() == [[0, 5, 0], [0, 0, 3], [0, 0, 0]]
    assert X.nnz == 2
    assert [part.tolist() for part in X.get_row(-2)] == [[2], [3]]
    assert X[1].to_dense().tolist() == [[0, 0, 3]]


@pytest.mark.parametrize("n", [3_000_000_001, 2**62])
def test_compact_drops_empty_columns_at_any_index(n):
    X, original_columns = SparseRows.from_coo([2, 0, 0], [7, n - 1, 7], [3, 2, 1], shape=(3, n)).compact()
    assert original_columns.tolist() == [7, n - 1]
    assert X.to_dense().tolist() == [[1, 2], [0, 0], [3, 0]]


def test_from_coo_copies_its_arguments():
    columns, values = np.array([0, 1]), np.array([1.0, 2.0])
    X = SparseRows.from_coo([0, 1], columns, values, shape=(2, 2))
    values[0], columns[0] = 9, 1
    assert X.to_dense().tolist() == [[1, 0], [0, 2]]


@pytest.mark.parametrize(
    ("rows", "columns", "values", "message"),
    [
        ([2], [0], [1], "rows holds 2"),
        ([0], [-1], [1], "columns holds -1"),
        ([0], [0.5], [1], "integers"),
        ([0], [0], [np.nan], "NaN"),
        ([0, 0], [0, 0], [1e308, 1e308], "infinity"),
        ([0, 1], [0], [1], "one length"),
        ([0], [0], ["one"], "real numbers"),
    ],
)
def test_invalid_entries_raise_a_descriptive_error(rows, columns, values, message):
    with pytest.raises(ValueError, match=message):
        SparseRows.from_coo(rows, columns, values, shape=(2, 2))


@pytest.mark.parametrize("n", [300, 6000, 100_000])
@pytest.mark.parametrize("is_binary", [True, False])
@pytest.mark.parametrize("row_count", [500, 4000])
def test_products_of_large_matrices_equal_scipy(monkeypatch, n, is_binary, row_count):
    monkeypatch.setattr("fm_core.sparse.MAX_CACHED_ENTRIES", 5000)
    rng = np.random.default_rng(0)
    matrix = random_array((row_count, n), density=4 / n, rng=rng, format="csr")
    matrix = matrix.sign() if is_binary else matrix
    X, V, G = SparseRows.from_scipy(matrix), rng.normal(size=(n, 9)), rng.normal(size=(row_count, 9))
    np.testing.assert_allclose(X**2 @ V, matrix**2 @ V, atol=1e-12)
    np.testing.assert_allclose(X.T @ G, matrix.T @ G, atol=1e-12)
    np.testing.assert_allclose(X.T @ G[:, 0], matrix.T @ G[:, 0], atol=1e-12)
