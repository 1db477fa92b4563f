"""The accepted types of input rows, dense or sparse, and their validation."""

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import Indices, Matrix, Vector
from fm_core.sparse import SciPySparse, SparseRows, is_scipy_sparse
from fm_core.validation import check_finite_array

Rows = Matrix | SparseRows
RowsLike = ArrayLike | SparseRows | SciPySparse


def compact_if_wide(X: Rows) -> tuple[Rows, Indices | None]:
    """Return `X.compact()` if X is sparse with more columns than non-zeros, and otherwise (X, None)."""
    return X.compact() if isinstance(X, SparseRows) and X.nnz < X.shape[1] else (X, None)


def check_rows(X: RowsLike, n: int | None = None) -> Rows:
    """Validate X as (m, n), keeping it dense or sparse. With n = None, any column count is valid."""
    if is_scipy_sparse(X):
        X = SparseRows.from_scipy(X)
    rows = X if isinstance(X, SparseRows) else check_finite_array("X", X, ndim=2)
    if n is not None and rows.shape[1] != n:
        raise ValueError(f"X has shape {rows.shape}: {rows.shape[1]} columns, but the model has {n} features")
    return rows


def check_sparse_rows(X: RowsLike, n: int | None = None) -> SparseRows:
    """Validate X as (m, n), and return it as SparseRows."""
    rows = check_rows(X, n)
    return rows if isinstance(rows, SparseRows) else SparseRows.from_dense(rows)


def check_row(x: RowsLike, n: int) -> Vector:
    """Validate x, a vector or a sparse row, and return it as a dense vector, (n,)."""
    if is_scipy_sparse(x):
        csr = x.tocsr()
        x = csr.toarray() if csr.ndim == 1 else SparseRows.from_scipy(csr)
    row = x.to_dense()[0] if isinstance(x, SparseRows) and len(x) == 1 else x
    if isinstance(row, SparseRows) or np.shape(row) != (n,):
        shape = row.shape if isinstance(row, SparseRows) else np.shape(row)
        raise ValueError(f"x must be one row of {n} features, but its shape is {shape}")
    return check_finite_array("x", row)
