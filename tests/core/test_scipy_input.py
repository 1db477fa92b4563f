"""Every function that takes SparseRows takes SciPy's sparse matrices and arrays."""

import numpy as np
import pytest
from scipy import sparse

from fm_core import FM, SQUARED, SparseRows, Trainer, gradient, objective, pair_term, score_gradient
from fm_core.gradients import flatten

RNG = np.random.default_rng(0)
DENSE = RNG.normal(size=(6, 6)) * (RNG.random((6, 6)) < 0.5)  # square, so a matrix power would not raise
Y, MODEL = RNG.normal(size=6), FM(1, RNG.normal(size=6), RNG.normal(size=(6, 2)))


@pytest.mark.parametrize("container", ["matrix", "array"])
@pytest.mark.parametrize("sparse_format", ["csr", "csc", "coo", "lil", "dok", "bsr", "dia"])
def test_every_format_gives_the_dense_result(sparse_format, container):
    convert = getattr(sparse, f"{sparse_format}_{container}")
    for compute in [
        MODEL.score,
        MODEL.score_naive,
        lambda X: pair_term(X, MODEL.V),
        lambda X: objective(MODEL, X, Y, SQUARED),
        lambda X: flatten(gradient(MODEL, X, Y, SQUARED)),
        lambda X: Trainer(X, Y, SQUARED, beta=0.1).predict(X),
    ]:
        np.testing.assert_allclose(compute(convert(DENSE)), compute(DENSE), atol=1e-12)
    np.testing.assert_allclose(score_gradient(MODEL, convert(DENSE[:1])).V, score_gradient(MODEL, DENSE[0]).V)


def test_one_dimensional_array_is_one_row():
    assert MODEL.terms(sparse.coo_array(DENSE[0])).score == pytest.approx(MODEL.score(DENSE)[0])


def test_non_canonical_matrix_is_normalized_without_being_modified():
    data, indices, indptr = [1.0, 2.0, 3.0, 0.0, 5.0, -5.0], [2, 0, 2, 1, 0, 0], [0, 4, 6]
    matrix = sparse.csr_matrix((data, indices, indptr), shape=(2, 3))
    X = SparseRows.from_scipy(matrix)
    assert (X.starts.tolist(), X.columns.tolist(), X.values.tolist()) == ([0, 2, 2], [0, 2], [2, 4])
    assert (matrix.data.tolist(), matrix.indices.tolist(), matrix.indptr.tolist()) == (data, indices, indptr)
    matrix.data[:] = 7
    assert X.values.tolist() == [2, 4]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (sparse.csc_array([[0, 0], [np.nan, 1]]), r"X\[1, 0\] is NaN"),
        (sparse.csr_array([[1j, 0]]), "complex"),
        (sparse.coo_array([1, 0]), "2-dimensional"),
        (sparse.csr_array([[1, 0]]), "2 columns, but the model has 6"),
    ],
)
def test_invalid_matrix_raises_a_descriptive_error(matrix, message):
    with pytest.raises(ValueError, match=message):
        MODEL.score(matrix)
