"""The state that ALS and Gibbs sampling share between epochs, and its conversion to an FM."""

from abc import abstractmethod

import numpy as np

from fm_core.arrays import Matrix, Vector, read_rows
from fm_core.model import FM
from fm_core.solvers.base import Diverged, Hyperparameters, Solver
from fm_core.solvers.blocks import get_layout, scale_values
from fm_core.solvers.long_rows import LongRowUpdater
from fm_core.solvers.problem import OptimizationProblem
from fm_core.solvers.score_derivatives import GeneralDerivatives, PairDerivatives

RECOMPUTE_INTERVAL = 64  # in epochs; the incrementally updated residuals and sums accumulate rounding error
CHUNK_ENTRIES = 32_000  # approximate; keeps the temporary arrays of that recomputation in the CPU cache


class CoordinateSolver(Solver):
    """Stores w₀, and θ as (1 + k, p): w stacked on Vᵀ, for the p features that occur, in layout order.

    The features and the target are scaled to order 1 internally, as float32 requires. `units` converts back.
    """

    relaxation = 1.0  # multiplies each step toward the minimum; from 0 to 2
    target: Vector  # (m,) the regression target of the current epoch
    residuals: Vector  # (m,) e = ŷ − target, updated incrementally
    row_weights: Vector | None  # (m,) ω, each row's weight in the current epoch; None if all are 1

    def __init__(self, problem: OptimizationProblem, initial_model: FM) -> None:
        self.problem, self.layout, self.epoch_count = problem, get_layout(problem), 0
        self.y_scale = problem.y_scale
        self.score_units = np.r_[self.y_scale, np.full(problem.k, np.sqrt(self.y_scale))][:, None]
        self.w0 = initial_model.w0 / self.y_scale
        theta = np.vstack([initial_model.w, initial_model.V.T])[:, self.layout.columns] / self.units
        self.theta: Matrix = np.ascontiguousarray(theta, self.layout.dtype)
        weights = problem.sample_weight
        self.row_weights = None if weights is None else weights.astype(self.layout.dtype)
        self.curvatures = np.ones_like(self.theta)
        self.damping = 8 * np.finfo(self.layout.dtype).eps  # avoids 0 / 0 when β = 0 and h = 0
        self.cached_model: FM | None = initial_model
        self.recompute_residuals()

    @property
    def units(self) -> Matrix:
        """The factors that convert θ to the caller's units, (1 + k, p)."""
        return self.score_units / self.layout.x_scale

    def step(self, hyperparameters: Hyperparameters) -> None:
        checkpoint = self.w0, self.theta.copy()
        self.epoch_count += 1
        self.rows_seen += len(self.residuals)
        try:
            self.run_epoch(hyperparameters)
            is_finite = np.isfinite(self.residuals @ self.residuals) and np.isfinite(self.theta).all()
        except np.linalg.LinAlgError:  # a matrix of curvatures overflowed
            is_finite = False
        if not is_finite:
            self.w0, self.theta = checkpoint
            self.recompute_residuals()
            raise Diverged(self.epoch_count, "Raise beta, lower init_scale, or scale the features.")
        self.commit_epoch()
        if self.epoch_count % RECOMPUTE_INTERVAL == 0:
            self.recompute_residuals()

    @abstractmethod
    def run_epoch(self, hyperparameters: Hyperparameters) -> None:
        """Update w₀ and θ once, keeping `residuals` and `derivatives` consistent with them."""

    def commit_epoch(self) -> None:
        """Make the finished epoch visible to `get_model`."""
        self.cached_model = None

    def recompute_residuals(self) -> None:
        """Compute the residuals and the sums s_f from θ, in its units and dtype."""
        problem, layout, (m, n) = self.problem, self.layout, self.problem.X.shape
        w, V = np.zeros(n, layout.dtype), np.zeros((n, problem.k), layout.dtype)
        w[layout.columns], V[layout.columns] = self.theta[0], self.theta[1:].T
        self.target = problem.y
        self.residuals = (self.w0 - self.target / self.y_scale).astype(layout.dtype)
        chunks = problem.X.split_rows(1 + CHUNK_ENTRIES * m // max(1, problem.X.nnz))
        if layout.has_only_pairs:  # ŷ = w₀ + w_i + w_j + ⟨v_i, v_j⟩, which needs no s_f
            for rows, X in chunks:
                i, j = X.columns.reshape(-1, 2).T.copy()
                interactions = np.einsum("rf,rf->r", read_rows(V, i), read_rows(V, j))
                self.residuals[rows] += read_rows(w, i) + read_rows(w, j) + interactions
            self.derivatives: PairDerivatives | GeneralDerivatives = PairDerivatives()
            return
        S, squared_norms = np.empty((m, problem.k), layout.dtype), np.einsum("if,if->i", V, V)
        for rows, X in chunks:
            X = X.replace_values(scale_values(X, problem.x_scale, layout.dtype))
            S[rows] = sums = X @ V
            self.residuals[rows] += X @ w + (np.einsum("rf,rf->r", sums, sums) - X**2 @ squared_norms) / 2
        self.derivatives = GeneralDerivatives(S, layout.blocks)
        self.long_rows = LongRowUpdater(layout.long_rows, self.residuals, S)

    def get_model(self) -> FM:
        if self.cached_model is None:
            self.cached_model = self.build_model(self.w0, self.theta[0], self.theta[1:])
        return self.cached_model

    def build_model(self, w0: float, w: Vector, factors: Matrix) -> FM:
        """Return the FM in the caller's units and column order, from w, (p,), and Vᵀ, (any k, p)."""
        n, columns, x_scale = self.problem.X.shape[1], self.layout.columns, self.layout.x_scale
        full_w, full_V = np.zeros(n), np.zeros((n, len(factors)))
        full_w[columns] = w * (self.y_scale / x_scale)
        full_V[columns] = (factors * (np.sqrt(self.y_scale) / x_scale)).T
        return FM(w0 * self.y_scale, full_w, full_V)
