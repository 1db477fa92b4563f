"""A sparse matrix in compressed sparse row (CSR) format.

SparseRows implements the operations that the model's formulas use (`X @ V`, `X**2`, `X.T @ G`), so the same
NumPy expression works on dense and sparse rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol, TypeIs

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import MAX_INDEX, Indices, Matrix, Vector, read_rows, write_rows
from fm_core.validation import check_finite_array, check_index_array, check_integer

CHUNK_SIZE = 1 << 16  # elements of a product's temporary array, which should fit in the CPU cache
MAX_CACHED_ENTRIES = 2_000_000  # a larger matrix keeps no copies of its entries
MIN_ASSIGNED_ENTRIES = 1024  # below this, the overhead of more NumPy calls outweighs their speed
MAX_SMALL_SIZE = 4096  # in elements; a dense product then takes less time than the calls of a sparse one
MAX_SCANNED_COLUMNS = 4096  # scanning this many takes less time than the NumPy calls of a sort
SCANNED_COLUMNS_PER_ENTRY = 8  # and scanning this many more takes less time than sorting one more entry


class SciPySparse(Protocol):
    """A SciPy sparse matrix or array of any format, recognized without importing SciPy."""

    def tocsr(self, copy: bool = ...) -> Any: ...


def is_scipy_sparse(X: object) -> TypeIs[SciPySparse]:
    return hasattr(type(X), "tocsr")


def concatenate_ranges(starts: Indices, lengths: Indices) -> Indices:
    """Return the concatenation of the ranges [start, start + length)."""
    offsets = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return offsets + np.arange(len(offsets))


def renumber_columns(columns: Indices, n: int) -> tuple[Indices, Indices]:
    """Return `np.unique(columns, return_inverse=True)` for indices below n, several times faster."""
    entry_bits = len(columns).bit_length()
    if n <= SCANNED_COLUMNS_PER_ENTRY * len(columns) + MAX_SCANNED_COLUMNS:
        is_used = np.zeros(n, bool)
        is_used[columns] = True
        used_columns, new_indices = is_used.nonzero()[0], np.empty(n, np.intp)
        new_indices[used_columns] = np.arange(len(used_columns))
        return used_columns, new_indices.take(columns)
    if n << entry_bits > MAX_INDEX:
        return np.unique(columns, return_inverse=True)
    keys = np.sort(columns << entry_bits | np.arange(len(columns)))  # `sort` is faster than `argsort`
    sorted_columns, is_first = keys >> entry_bits, np.ones(len(columns), bool)
    is_first[1:] = sorted_columns[1:] != sorted_columns[:-1]
    inverse = np.empty_like(columns)
    inverse[keys & ((1 << entry_bits) - 1)] = is_first.cumsum() - 1
    return sorted_columns[is_first], inverse


@dataclass(frozen=True, eq=False, repr=False)
class SparseRows:
    """An immutable (m, n) CSR matrix, which threads can share. Build one with a `from_…` method.

    Row r has `values[starts[r]:starts[r + 1]]` in `columns[starts[r]:starts[r + 1]]`, with ascending columns
    and no explicit zeros.
    """

    starts: Indices  # (m + 1,)
    columns: Indices  # (nnz,)
    values: Vector  # (nnz,)
    shape: tuple[int, int]

    def __post_init__(self) -> None:
        for array in (self.starts, self.columns, self.values):
            array.flags.writeable = False

    @classmethod
    def from_coo(
        cls, rows: ArrayLike, columns: ArrayLike, values: ArrayLike, shape: tuple[int, int]
    ) -> SparseRows:
        """Build the matrix with X[rows[e], columns[e]] = values[e].

        Parameters
        ----------
        rows, columns, values : arrays of shape (entries,)
            In any order. Duplicate entries are summed.
        shape : (m, n)
        """
        if len(shape) != 2:
            raise ValueError(f"shape must be (rows, columns), not {shape!r}")
        m, n = (check_integer("each size in shape", size, 0) for size in shape)
        r, c = check_index_array("rows", rows, m), check_index_array("columns", columns, n)
        x = check_finite_array("values", values, ndim=1)
        if not len(r) == len(c) == len(x):
            raise ValueError(
                f"rows, columns and values must have one length, not {len(r)}, {len(c)} and {len(x)}"
            )
        if not ((r[1:] > r[:-1]) | ((r[1:] == r[:-1]) & (c[1:] > c[:-1]))).all():
            order = np.argsort(r * n + c, kind="stable") if m * n <= MAX_INDEX else np.lexsort((c, r))
            r, c, x = r[order], c[order], x[order]
            first_entries = np.flatnonzero(np.r_[True, (r[1:] != r[:-1]) | (c[1:] != c[:-1])])
            with np.errstate(over="ignore"):
                r, c, x = (
                    r[first_entries],
                    c[first_entries],
                    check_finite_array("values", np.add.reduceat(x, first_entries)),
                )
        is_nonzero = x != 0
        return cls(
            np.r_[0, np.cumsum(np.bincount(r[is_nonzero], minlength=m))], c[is_nonzero], x[is_nonzero], (m, n)
        )

    @classmethod
    def from_dense(cls, X: ArrayLike) -> SparseRows:
        """Build the matrix from an array of shape (m, n)."""
        dense = check_finite_array("X", X, ndim=2)
        rows, columns = np.nonzero(dense)
        return cls.from_coo(rows, columns, dense[rows, columns], (dense.shape[0], dense.shape[1]))

    @classmethod
    def from_scipy(cls, X: SciPySparse) -> SparseRows:
        """Copy a SciPy sparse matrix or array of shape (m, n). Duplicate entries are summed."""
        csr = X.tocsr(copy=True)
        if csr.ndim != 2:
            raise ValueError(f"X must be 2-dimensional, but its shape is {csr.shape}")
        csr.sum_duplicates()  # also sorts each row's columns
        csr.eliminate_zeros()
        for entry in np.flatnonzero(~np.isfinite(csr.data))[:1]:
            row = np.searchsorted(csr.indptr, entry, side="right") - 1
            description = "NaN" if np.isnan(csr.data[entry]) else "infinity"
            raise ValueError(f"X must be finite, but X[{row}, {csr.indices[entry]}] is {description}")
        m, n = map(int, csr.shape)
        columns = check_index_array("X.indices", csr.indices, n)
        return cls(csr.indptr.astype(np.intp), columns, check_finite_array("X", csr.data), (m, n))

    def to_dense(self) -> Matrix:
        """Return the dense array, (m, n)."""
        dense = np.zeros(self.shape, np.result_type(self.values, np.float32))
        dense.ravel()[self.rows * self.shape[1] + self.columns] = self.values
        return dense

    def compact(self) -> tuple[SparseRows, Indices]:
        """Drop the empty columns.

        Returns
        -------
        X : SparseRows of shape (m, p)
        columns : array of shape (p,)
            The original index of each remaining column.
        """
        X, original_columns = self._compacted
        return X, original_columns.copy()

    @property
    def nnz(self) -> int:
        """The number of non-zeros."""
        return len(self.values)

    @property
    def lengths(self) -> Indices:
        """The number of non-zeros in each row, (m,)."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def rows(self) -> Indices:
        """The row of each non-zero, (nnz,)."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def is_binary(self) -> bool:
        """Whether every non-zero is 1, so that multiplications by the values can be skipped."""
        return bool((self.values == 1).all())

    def get_row(self, r: int) -> tuple[Indices, Vector]:
        """Return the columns and the values of the non-zeros in row r."""
        r = range(len(self))[r]
        entries = slice(self.starts[r], self.starts[r + 1])
        return self.columns[entries], self.values[entries]

    def view_rows(self, start: int, stop: int) -> SparseRows:
        """Return the rows [start, stop), which share this matrix's entries instead of copying them."""
        starts = self.starts[start : stop + 1]
        entries, shape = slice(starts[0], starts[-1]), (len(starts) - 1, self.shape[1])
        return SparseRows(starts - starts[0], self.columns[entries], self.values[entries], shape)

    def split_rows(self, max_rows: int) -> Iterator[tuple[slice, SparseRows]]:
        """Yield consecutive ranges of up to `max_rows` rows, each with a view of its entries."""
        for start in range(0, len(self), max_rows):
            stop = min(start + max_rows, len(self))
            yield slice(start, stop), self if len(self) <= max_rows else self.view_rows(start, stop)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"SparseRows(shape={self.shape}, nnz={self.nnz})"

    def __getitem__(self, rows: ArrayLike | slice) -> SparseRows:
        """Select rows by a slice, a mask or indices. A single index gives a (1, n) matrix."""
        if isinstance(rows, tuple):
            raise TypeError("SparseRows selects whole rows: use X[rows], or index X.to_dense()")
        if self._row_length and isinstance(rows, np.ndarray) and rows.ndim == 1 and rows.dtype.kind == "i":
            starts = np.arange(len(rows) + 1) * self._row_length
            columns = self.columns.reshape(len(self), -1).take(rows, axis=0).ravel()
            values = None if self.is_binary else self.values.reshape(len(self), -1).take(rows, axis=0).ravel()
        else:
            first_entries = np.atleast_1d(self.starts[:-1][rows])  # type: ignore[index]
            lengths = self.starts[1:][rows] - first_entries  # type: ignore[index]
            entries = concatenate_ranges(first_entries, lengths)
            starts, columns = np.concatenate(([0], lengths.cumsum())), self.columns.take(entries)
            values = None if self.is_binary else self.values.take(entries)
        shape = len(starts) - 1, self.shape[1]
        return SparseRows(starts, columns, np.ones(len(columns)) if values is None else values, shape)

    def __pow__(self, power: int) -> SparseRows:
        """Raise each entry to a positive power."""
        if self.is_binary:
            return self
        is_cached = power == 2 and self.nnz <= MAX_CACHED_ENTRIES
        return self._squared if is_cached else self.replace_values(self.values**power)

    def replace_values(self, values: Vector) -> SparseRows:
        """Return a matrix with the same sparsity pattern and new `values`, (nnz,)."""
        return SparseRows(self.starts, self.columns, values, self.shape)

    def subtract_row(self, row: Vector, shifted: Indices) -> SparseRows:
        """Return X − row, for `row`, (n,), that is non-zero in the columns `shifted`. They become dense."""
        rows, columns = np.arange(len(self)).repeat(len(shifted)), np.tile(shifted, len(self))
        values = np.r_[self.values, -row[columns]]
        return SparseRows.from_coo(np.r_[self.rows, rows], np.r_[self.columns, columns], values, self.shape)

    def __matmul__(self, V: Matrix) -> Matrix:
        """X @ V in O(k · nnz). V is (n, k) or (n,), and the result is (m, k) or (m,)."""
        if len(V) != self.shape[1]:
            raise ValueError(f"cannot multiply shape {self.shape} by shape {V.shape}")
        if self._dense is not None:
            return self._dense @ V
        if self.nnz > MAX_CACHED_ENTRIES and len(self) > 1:
            step = max(1, len(self) * MAX_CACHED_ENTRIES // (8 * self.nnz))
            return np.concatenate([chunk @ V for _, chunk in self.split_rows(step)])
        product = np.zeros((len(self), *V.shape[1:]), np.result_type(V, self.values))
        for rows, columns, values in self._length_groups:
            rows_per_chunk = max(1, CHUNK_SIZE // max(1, len(columns) * V[0].size))
            for start in range(0, len(rows), rows_per_chunk):
                chunk = slice(start, start + rows_per_chunk)
                terms = read_rows(V, columns[:, chunk])  # (length, rows, k)
                if values is not None:
                    terms = terms * (values[:, chunk, None] if V.ndim == 2 else values[:, chunk])
                product[chunk if len(rows) == len(self) else rows[chunk]] = terms.sum(axis=0)
        return product

    @property
    def T(self) -> TransposedRows:
        """The transpose, for `X.T @ G`."""
        return TransposedRows(self)

    @cached_property
    def _row_length(self) -> int:
        """The number of non-zeros in a row if all rows have the same, as with one-hot fields; otherwise 0."""
        lengths = self.lengths
        return int(lengths[0]) if len(lengths) and (lengths == lengths[0]).all() else 0

    @cached_property
    def _compacted(self) -> tuple[SparseRows, Indices]:
        original_columns, columns = renumber_columns(self.columns, self.shape[1])
        shape = len(self), len(original_columns)
        return SparseRows(self.starts, columns, self.values, shape), original_columns

    @cached_property
    def _squared(self) -> SparseRows:
        return self.replace_values(self.values**2)

    @cached_property
    def _dense(self) -> Matrix | None:
        """The dense array, if the matrix is dense enough or small enough for a dense product to be faster."""
        size = self.shape[0] * self.shape[1]
        return self.to_dense() if size <= max(4 * self.nnz, MAX_SMALL_SIZE) else None

    @cached_property
    def _length_groups(self) -> list[tuple[Indices, Indices, Matrix | None]]:
        """Rows grouped by length: their indices, then their columns and values as (length, rows)."""
        if self._row_length:
            shape = len(self), self._row_length
            values = None if self.is_binary else self.values.reshape(shape).T
            return [(np.arange(len(self)), self.columns.reshape(shape).T, values)]
        lengths = self.lengths
        order = np.argsort(lengths, kind="stable")
        boundaries = [0, *(np.flatnonzero(np.diff(lengths[order])) + 1), len(self)]
        groups = []
        for start, stop in pairwise(boundaries):
            rows = order[start:stop]
            entries = self.starts[rows] + np.arange(lengths[rows[0]])[:, None]
            groups.append((rows, self.columns[entries], None if self.is_binary else self.values[entries]))
        return groups


@dataclass(frozen=True)
class TransposedRows:
    """A view of Xᵀ that supports only `X.T @ G`."""

    X: SparseRows

    def __matmul__(self, G: Matrix) -> Matrix:
        """X.T @ G in O(k · nnz). G is (m, k) or (m,), and the result is (n, k) or (n,)."""
        X, n = self.X, self.X.shape[1]
        if X._dense is not None:
            return X._dense.T @ G
        if G.ndim == 1:
            return (self @ G[:, None])[:, 0]
        k, lengths, columns, values = G.shape[1], X.lengths, X.columns, X.values
        G = G.astype(np.result_type(G, values), copy=False)
        product = np.zeros((n, k), G.dtype)

        def compute_terms(factors: Matrix) -> Matrix:
            terms = factors.repeat(lengths, axis=0)
            return terms if X.is_binary else terms * (values[:, None] if terms.ndim == 2 else values)

        if k > 1 and 2 * n > X.nnz > MIN_ASSIGNED_ENTRIES:
            # Most columns have one entry, and assigning whole rows is several times faster than `np.add.at`.
            write_rows(product, columns, compute_terms(G))  # of a column's entries, the last is kept
            entries, last_entries = np.arange(X.nnz), np.empty(n, np.intp)
            last_entries.put(columns, entries)
            remaining = np.flatnonzero(last_entries.take(columns) != entries)
            lengths = np.diff(remaining.searchsorted(X.starts))
            columns, values = columns[remaining], values[remaining]
        if len(columns) * k <= CHUNK_SIZE:
            flat_indices = columns[:, None] * k + np.arange(k)
            np.add.at(product.ravel(), flat_indices.ravel(), compute_terms(G).ravel())
            return product
        product = product.T.copy()
        for sums, factors in zip(product, G.T.copy(), strict=True):
            np.add.at(sums, columns, compute_terms(factors))
        return product.T.copy()
