"""The parameters of a gradient solver, stored so that no operation of a step costs O(n)."""

from typing import NamedTuple

import numpy as np

from fm_core.arrays import Indices, Matrix, Vector, read_rows, write_rows
from fm_core.model import FM
from fm_core.solvers.base import Hyperparameters
from fm_core.solvers.problem import OptimizationProblem
from fm_core.sparse import CHUNK_SIZE

UNITS_PER_OCTAVE = 4  # the features' units are rounded to this grid, which bounds the number of groups
MIN_DECAY_FACTOR = 1e-20  # a smaller one is multiplied into the values, before they overflow
MIN_FLOAT32_PARAMETERS = 2**20  # from this size the table exceeds the CPU cache, and memory traffic dominates
MAX_FLOAT32_BIAS = 100  # in the score's unit; float32 would round away the updates of a larger w₀


class SavedRows(NamedTuple):
    """What `ParameterTable.restore_checkpoint` needs to undo all decay, and all writes to `features`."""

    values: Matrix  # the table's array itself, not a copy
    decay_factors: Matrix | None
    features: Indices
    rows: Matrix


class ParameterTable:
    """θ as an (n + 1, 1 + k) matrix: row i is (w_i, v_i), and the last row is (w₀, 0, …, 0).

    With `rescale`, θ is that of x / x_unit and y / y_unit. Rows of one unit form a group, which shares its
    betas. θ = decay factor · value, with a factor for each group and column, so decay is O(k).
    """

    def __init__(self, model: FM, problem: OptimizationProblem, rescale: bool) -> None:
        x_unit, y_unit = (problem.x_unit, problem.y_unit) if rescale else (np.ones(model.n), 1.0)
        exponents = np.rint(UNITS_PER_OCTAVE * np.log2(x_unit)).astype(np.int16)
        group_exponents, groups = np.unique(exponents, return_inverse=True)
        self.groups = np.append(groups, len(group_exponents)).astype(np.int16)  # w₀ has its own
        self.x_units = np.append(2.0 ** (group_exponents / UNITS_PER_OCTAVE), 1.0)  # (groups,)
        self.y_unit, self.bias_index = y_unit, model.n
        self.units = np.r_[y_unit, np.full(model.k, np.sqrt(y_unit))] / self.x_units[:, None]
        self.decay_factors: Matrix | None = None  # (groups, 1 + k); None stands for all ones
        self.values: Matrix = np.zeros((model.n + 1, 1 + model.k))
        self.values[:-1, 0], self.values[:-1, 1:], self.values[-1, 0] = model.w, model.V, model.w0
        if (self.units != 1).any():
            self.values /= self.units[self.groups]
        if (
            self.values.size >= MIN_FLOAT32_PARAMETERS
            and (rescale or (problem.y_unit == 1 and (problem.x_unit == 1).all()))
            and abs(self.values[-1, 0]) <= MAX_FLOAT32_BIAS
            and not problem.has_constant_target
        ):
            self.values = self.values.astype(np.float32)

    def expand_groups(self, group_values: Matrix, features: Indices) -> Matrix:
        """Return the row of `group_values` for each of `features`."""
        return read_rows(group_values, self.groups.take(features))

    def compute_betas(self, hyperparameters: Hyperparameters) -> Matrix:
        """Return the L2 coefficients in the table's units, (groups, 1 + k)."""
        betas = np.full(self.units.shape, hyperparameters.beta)
        betas[:, 0] = hyperparameters.beta_linear
        betas[-1] = hyperparameters.beta_bias
        return betas * (self.units / self.y_unit) ** 2

    def read_theta(self, features: Indices) -> Matrix:
        """Return a copy of the rows `features` of θ."""
        theta = read_rows(self.values, features)
        if self.decay_factors is not None:
            theta *= self.expand_groups(self.decay_factors, features)
        return theta

    def write_theta(self, features: Indices, theta: Matrix) -> None:
        """Set the rows `features` of θ."""
        if self.decay_factors is not None:
            theta = theta / self.expand_groups(self.decay_factors, features)
        write_rows(self.values, features, theta)

    def apply_decay(self, factors: Matrix) -> None:
        """Multiply all of θ by `factors`, (groups, 1 + k). If θ grows, this costs O(nk)."""
        self.decay_factors = factors if self.decay_factors is None else self.decay_factors * factors
        if np.abs(self.decay_factors).min() < MIN_DECAY_FACTOR or np.abs(factors).max() > 1:
            # A new array, since SavedRows may refer to the current one.
            values = self.values * self.decay_factors[self.groups]
            self.values, self.decay_factors = values.astype(self.values.dtype, copy=False), None

    def save_checkpoint(self, features: Indices) -> SavedRows:
        """Return the argument of `restore_checkpoint`. Until then, only `features` may be written."""
        return SavedRows(self.values, self.decay_factors, features, read_rows(self.values, features))

    def restore_checkpoint(self, saved: SavedRows) -> None:
        self.values, self.decay_factors = saved.values, saved.decay_factors
        write_rows(self.values, saved.features, saved.rows)

    def build_model(self, features: Indices) -> FM:
        """Return the FM of the columns `features`, in the caller's units."""
        theta = self._read_in_original_units(features)
        return FM(theta[-1, 0], theta[:-1, 0].copy(), theta[:-1, 1:].copy())

    def compute_squared_norms(self, features: Indices) -> Vector:
        """Return ‖V‖², ‖w‖² and w₀² of `build_model(features)`."""
        squares = np.zeros(self.values.shape[1])
        for chunk in np.array_split(features, 1 + len(features) * len(squares) // CHUNK_SIZE):
            theta = self._read_in_original_units(chunk)
            squares += np.einsum("if,if->f", theta[:-1], theta[:-1])
        return np.array([squares[1:].sum(), squares[0], theta[-1, 0] ** 2])

    def _read_in_original_units(self, features: Indices) -> Matrix:
        rows = np.append(features, self.bias_index)
        theta = self.read_theta(rows).astype(float, copy=False)
        return theta if (self.units == 1).all() else theta * self.expand_groups(self.units, rows)
