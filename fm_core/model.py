"""The Factorization Machine: ŷ = w₀ + Σᵢ wᵢxᵢ + Σ_{i<j} ⟨vᵢ, vⱼ⟩ xᵢxⱼ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import Indices, Matrix, Vector
from fm_core.rows import Rows, RowsLike, check_row, check_rows, compact_if_wide
from fm_core.sparse import SciPySparse, SparseRows, is_scipy_sparse
from fm_core.validation import check_finite_array

MAX_SUM_ELEMENTS = 1 << 20  # of S = XV; more sparse rows are scored in chunks


def pair_term(X: Rows | SciPySparse, V: Matrix) -> Vector:
    """Return the interaction term Σ_{i<j} ⟨v_i, v_j⟩ x_i x_j of each row, in O(kn).

    Parameters
    ----------
    X : array or SparseRows of shape (m, n)
    V : array of shape (n, k)

    Returns
    -------
    array of shape (m,)
    """
    if isinstance(X, SparseRows) or is_scipy_sparse(X):
        X = check_rows(X, len(V))
    X, features = compact_if_wide(X)
    V = V if features is None else V[features]
    S = X @ V
    square_of_sums = np.einsum("rf,rf->r", S, S)  # rowsum((XV)²)
    sum_of_squares = X**2 @ np.einsum("if,if->i", V, V)  # rowsum(X²V²) = X² rowsum(V²)
    return 0.5 * (square_of_sums - sum_of_squares)


def pair_term_naive(X: Matrix, V: Matrix) -> Vector:
    """Return the interaction term Σ_{i<j} ⟨v_i, v_j⟩ x_i x_j of each row by its definition, in O(kn²).

    Parameters
    ----------
    X : array of shape (m, n)
    V : array of shape (n, k)

    Returns
    -------
    array of shape (m,)
    """
    m, n = X.shape
    total = np.zeros(m, dtype=np.result_type(X, V, np.float32))
    for start in range(0, n, 128):  # 128 rows of the n × n matrix at a time, to bound memory use
        i, j = slice(start, start + 128), slice(start, n)
        weights = np.triu(V[i] @ V[j].T, 1)  # ⟨v_i, v_j⟩ where j > i, and 0 elsewhere
        total += (X[:, i] * (X[:, j] @ weights.T)).sum(axis=1)
    return total


@dataclass(frozen=True, eq=False)
class Terms:
    """One row's score, term by term. Only its p non-zero features have terms."""

    bias: float
    features: Indices  # (p,) the columns of the non-zeros
    values: Vector  # (p,) x_i
    linear: Vector  # (p,) w_i x_i
    pairs: Indices  # (p(p − 1)/2, 2) the columns i < j of each pair
    pair: Vector  # (p(p − 1)/2,) ⟨v_i, v_j⟩ x_i x_j

    @property
    def score(self) -> float:
        """ŷ, the sum of all the terms."""
        return float(self.bias + self.linear.sum() + self.pair.sum())


class FM:
    """A Factorization Machine.

    Parameters
    ----------
    w0 : float
        The bias.
    w : array of shape (n,)
        The linear weights.
    V : array of shape (n, k)
        The latent vectors, one in each row. With k = 0 the model is linear.
    center : array of shape (n,), optional
        The parameters then apply to x − center. `Trainer` sets it only for columns so far from 0, such as
        timestamps, that the equivalent parameters for x would cancel out in float64.
    """

    def __init__(self, w0: float, w: ArrayLike, V: ArrayLike, center: ArrayLike | None = None) -> None:
        self.w0 = float(check_finite_array("w0", w0, ndim=0))
        self.w: Vector = check_finite_array("w", w, ndim=1)
        self.V: Matrix = check_finite_array("V", V, ndim=2)
        if len(self.V) != len(self.w):
            raise ValueError(f"V needs one row for each entry of w: shapes {self.V.shape} and {self.w.shape}")
        self.center: Vector | None = None if center is None else check_finite_array("center", center).copy()
        if self.center is not None and self.center.shape != self.w.shape:
            raise ValueError(f"center must have the shape of w, {self.w.shape}, not {self.center.shape}")
        self._centered_columns = np.flatnonzero(() if self.center is None else self.center)

    def __repr__(self) -> str:
        return f"FM(n={self.n}, k={self.k})"

    @property
    def n(self) -> int:
        """The number of features."""
        return len(self.w)

    @property
    def k(self) -> int:
        """The latent dimension."""
        return self.V.shape[1]

    def copy(self) -> FM:
        """Return a copy that shares no array with this model."""
        return FM(self.w0, self.w.copy(), self.V.copy(), self.center)

    def prepare_rows(self, X: RowsLike) -> Rows:
        """Validate X, (m, n), and return the rows to which the parameters apply: X, or X − center."""
        X = check_rows(X, self.n)
        if self.center is None:
            return X
        return (
            X.subtract_row(self.center, self._centered_columns)
            if isinstance(X, SparseRows)
            else X - self.center
        )

    def prepare_row(self, x: RowsLike) -> Vector:
        """Validate one row, and return x or x − center as a dense vector, (n,)."""
        x = check_row(x, self.n)
        return x if self.center is None else x - self.center

    def score(self, X: RowsLike) -> Vector:
        """Return the raw score ŷ of each row, in O(k · non-zeros).

        Parameters
        ----------
        X : array or SparseRows of shape (m, n)

        Returns
        -------
        array of shape (m,)
        """
        chunk_rows = max(1, MAX_SUM_ELEMENTS // max(1, self.k))
        if isinstance(X, SparseRows) and len(X) > chunk_rows:
            return np.concatenate([self.score(chunk) for _, chunk in X.split_rows(chunk_rows)])
        X, features = compact_if_wide(self.prepare_rows(X))
        w, V = (self.w, self.V) if features is None else (self.w[features], self.V[features])
        return self.w0 + X @ w + pair_term(X, V)

    def score_naive(self, X: RowsLike) -> Vector:
        """Return the raw score ŷ of each row by the definition: a sum over all pairs, in O(kn²).

        Parameters
        ----------
        X : array or SparseRows of shape (m, n)

        Returns
        -------
        array of shape (m,)
        """
        rows = self.prepare_rows(X)
        if isinstance(rows, SparseRows):
            uncentered = FM(self.w0, self.w, self.V)
            return np.array([uncentered.terms(rows[r]).score for r in range(len(rows))])
        return self.w0 + rows @ self.w + pair_term_naive(rows, self.V)

    def terms(self, x: RowsLike) -> Terms:
        """Decompose one row's score into its terms.

        Parameters
        ----------
        x : array of shape (n,), or SparseRows of shape (1, n)
        """
        x = self.prepare_row(x)
        features = np.flatnonzero(x)
        a, b = np.triu_indices(len(features), 1)
        i, j = features[a], features[b]
        pair = self.pair_weights(features)[a, b] * x[i] * x[j]
        return Terms(self.w0, features, x[features], (self.w * x)[features], np.column_stack([i, j]), pair)

    def pair_weights(self, features: Indices | None = None) -> Matrix:
        """Return VVᵀ, whose entry (i, j) is ⟨v_i, v_j⟩.

        Parameters
        ----------
        features : integer array of shape (p,), optional
            The features to include. By default, all n.

        Returns
        -------
        array of shape (p, p)
        """
        V = self.V if features is None else self.V[features]
        return V @ V.T

    def rotated(self, k: int | None = None) -> FM:
        """Return the model with V rotated to its principal axes, by descending singular value.

        Scores depend only on VVᵀ, so the rotation changes none. Each axis is oriented by its factor's skew,
        which is stable under small changes of V.

        Parameters
        ----------
        k : int, optional
            Keep only the first k factors: the best rank-k approximation of VVᵀ.
        """
        _, axes = np.linalg.eigh(self.V.T @ self.V)  # the right singular vectors, by ascending singular value
        V = self.V @ axes[:, ::-1][:, :k]
        return FM(self.w0, self.w, V * np.where((V * np.abs(V)).sum(axis=0) < 0, -1, 1), self.center)
