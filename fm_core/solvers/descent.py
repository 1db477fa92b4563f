"""Mini-batch gradient descent: θ ← θ − η · direction. SGD, Adagrad and Adam differ only in the direction.

A step reads and writes only the features that occur in its batch, so it costs O(k · non-zeros) for any n.
"""

from collections.abc import Callable

import numpy as np

from fm_core.arrays import Indices, Matrix, Vector, read_rows, write_rows
from fm_core.model import FM
from fm_core.solvers.base import Diverged, Hyperparameters, Solver
from fm_core.solvers.batch import Batch, compute_loss_gradient, select_batch
from fm_core.solvers.divergence import OUTLIER_FACTOR, DivergenceMonitor
from fm_core.solvers.parameter_table import ParameterTable
from fm_core.solvers.problem import OptimizationProblem
from fm_core.solvers.row_statistics import RowStatistics
from fm_core.sparse import SparseRows

type Direction = Callable[[Matrix, Indices], Matrix]  # from the gradient's rows, and their indices in θ

EPSILON = 1e-8  # avoids 0 / 0 for a parameter whose gradient has always been 0
MAX_SQUARED_NORM = 1e60  # with ‖θ‖² above this, the objective is about to overflow


class SGD:
    """The gradient itself."""

    def __init__(self, theta: Matrix) -> None:
        pass

    def __call__(self, grad: Matrix, features: Indices) -> Matrix:
        return grad


class Adagrad:
    """The gradient divided by the root of its accumulated squares, so rare features take larger steps."""

    def __init__(self, theta: Matrix) -> None:
        self.sum_of_squares = np.zeros(theta.shape, theta.dtype)

    def __call__(self, grad: Matrix, features: Indices) -> Matrix:
        sum_of_squares = read_rows(self.sum_of_squares, features) + grad**2
        write_rows(self.sum_of_squares, features, sum_of_squares)
        return grad / (np.sqrt(sum_of_squares) + EPSILON)


class Adam:
    """The gradient's first moment divided by the root of its second moment (Kingma and Ba, 2015).

    A feature that was absent from some batches catches up on those steps when it next occurs.
    """

    def __init__(self, theta: Matrix) -> None:
        self.first_moment, self.second_moment = (
            np.zeros(theta.shape, theta.dtype),
            np.zeros(theta.shape, theta.dtype),
        )
        self.t, self.last_step = 0, np.zeros(len(theta), np.int64)

    def __call__(self, grad: Matrix, features: Indices) -> Matrix:
        self.t += 1
        elapsed = (self.t - self.last_step[features, None]).astype(grad.dtype)  # 1 if in every batch
        self.last_step[features] = self.t
        first_moment = 0.9**elapsed * read_rows(self.first_moment, features) + 0.1 * grad
        second_moment = 0.999**elapsed * read_rows(self.second_moment, features) + 0.001 * grad**2
        write_rows(self.first_moment, features, first_moment)
        write_rows(self.second_moment, features, second_moment)
        # Bias correction: both moving averages are initialized to 0.
        mean = first_moment / (1 - 0.9**self.t)
        mean_square = second_moment / (1 - 0.999**self.t)
        step_count = (1 - 0.9**elapsed) / 0.1  # 1 + 0.9 + 0.9² + …, with a term for each elapsed step
        return step_count * mean / (np.sqrt(mean_square) + EPSILON)


DIRECTIONS: dict[str, Callable[[Matrix], Direction]] = {"sgd": SGD, "adagrad": Adagrad, "adam": Adam}


class Descent(Solver):
    """Shuffles the rows at each epoch, and updates the parameters once for each batch.

    With `rescale`, the parameters are those of features and a target scaled to order 1. The objective is the
    same either way, and on data of order 1 so is every update.
    """

    def __init__(
        self,
        problem: OptimizationProblem,
        initial_model: FM,
        rng: np.random.Generator,
        name: str,
        rescale: bool,
    ) -> None:
        self.problem, self.rng, self.name, self.rescale = problem, rng, name, rescale
        self.statistics = RowStatistics(problem)
        self._load_model(initial_model)
        self._begin_monitoring()

    def step(self, hyperparameters: Hyperparameters) -> None:
        """Apply θ ← θ − η · direction to the parameters that the next batch touches."""
        batch = self._get_next_batch(hyperparameters.batch_size)
        theta = self.parameters.read_theta(batch.features)  # a row (w_i, v_i) for each feature, then w₀
        grad = self._compute_loss_gradient(theta, batch, hyperparameters)
        grad += self._compute_betas(batch, hyperparameters) * theta
        theta -= hyperparameters.learning_rate * self.direction(grad, batch.features)
        self._commit_or_roll_back(batch.features, theta, hyperparameters)

    def get_model(self) -> FM:
        return self.parameters.build_model(np.arange(self.problem.X.shape[1]))

    def score(self, X: SparseRows) -> Vector:
        X, features = X.compact()
        return self.parameters.build_model(features).score(X)

    def replace_problem(self, problem: OptimizationProblem, init_scale: float) -> None:
        """Begin an epoch over new rows. Those of their features that have v_i = 0 are initialized."""
        previous, self.problem = self.problem, problem
        self.statistics.add_rows(problem)
        self.rows_seen = -(-self.rows_seen // len(previous.y)) * len(problem.y)
        if problem.y_unit != previous.y_unit:  # all earlier targets were equal
            self._load_model(self.get_model())
        parameters, features = self.parameters, problem.occurring_features
        theta = parameters.read_theta(features)
        is_new = ~theta[:, 1:].any(axis=1)
        theta[is_new, 1:] = self.rng.normal(0, init_scale / parameters.y_unit**0.5, (is_new.sum(), problem.k))
        parameters.write_theta(features, theta)
        self._begin_monitoring()

    def _load_model(self, model: FM) -> None:
        self.parameters = ParameterTable(model, self.problem, self.rescale)
        self.direction = DIRECTIONS[self.name](self.parameters.values)

    def _begin_monitoring(self) -> None:
        self.monitor = DivergenceMonitor(self.problem, self.parameters)
        trained_rows = np.append(self.problem.occurring_features, self.parameters.bias_index)
        self.checkpoint = self.parameters.save_checkpoint(trained_rows)

    def _get_next_batch(self, batch_size: int) -> Batch:
        row_count = len(self.problem.y)
        position = self.rows_seen % row_count
        if position == 0:
            self.permutation = self.rng.permutation(row_count)
        indices = self.permutation[position : position + batch_size]
        self.rows_seen += len(indices)
        return select_batch(self.problem, indices, self.parameters)

    def _compute_loss_gradient(self, theta: Matrix, batch: Batch, hyperparameters: Hyperparameters) -> Matrix:
        """At the default learning rate, limit an outlier to the Polyak step size, loss / ‖grad‖²."""
        loss = self.problem.loss
        grad, score = compute_loss_gradient(theta, batch, loss)
        if hyperparameters.is_default_rate:
            squared_norm = float(np.vdot(grad, grad))
            if squared_norm > OUTLIER_FACTOR * self.problem.mean_squared_norm:
                mean_loss = np.mean(batch.sample_weight * loss.value(batch.y, score))
                grad *= np.minimum(1.0, mean_loss / (hyperparameters.learning_rate * squared_norm))
        return grad

    def _compute_betas(self, batch: Batch, hyperparameters: Hyperparameters) -> Matrix:
        """Return the L2 coefficient of each parameter that `batch` touches, (p, 1 + k).

        SGD decays the other parameters too. Adagrad and Adam leave them, and make up for it: a feature's β is
        weighted by its frequency in the batch over its frequency in all rows, which averages 1 over an epoch.
        """
        parameters, dtype = self.parameters, self.parameters.values.dtype
        group_betas = parameters.compute_betas(hyperparameters).astype(dtype)
        betas = parameters.expand_groups(group_betas, batch.features)
        if self.name != "sgd":
            batch_frequencies = np.bincount(batch.X.columns) / len(batch.y)
            frequencies = self.statistics.compute_frequencies(batch.features[:-1])
            betas[:-1] *= (batch_frequencies / frequencies).astype(dtype)[:, None]
        return betas

    def _commit_or_roll_back(
        self, features: Indices, theta: Matrix, hyperparameters: Hyperparameters
    ) -> None:
        """Store the rows `theta`, or restore the checkpoint and raise Diverged."""
        parameters, squared_norm = self.parameters, float(np.vdot(theta, theta))
        if self.name == "sgd":  # an absent feature's gradient is βθ, so its step is θ ← (1 − ηβ)θ
            factors = 1 - hyperparameters.learning_rate * parameters.compute_betas(hyperparameters)
            parameters.apply_decay(factors)
            if factors.min() < -1:  # so absent features can overflow too
                squared_norm += float(np.vdot(parameters.values, parameters.values))
        if not squared_norm < MAX_SQUARED_NORM * max(1, self.problem.y_unit / parameters.y_unit) ** 2:
            raise self._roll_back(hyperparameters, np.inf)
        parameters.write_theta(features, theta)
        if self.rows_seen % len(self.problem.y) == 0:
            if (value := self.monitor.detect_divergence(parameters, hyperparameters)) is not None:
                raise self._roll_back(hyperparameters, value)
            self.checkpoint = parameters.save_checkpoint(self.checkpoint.features)

    def _roll_back(self, hyperparameters: Hyperparameters, objective_value: float) -> Diverged:
        """Restore the checkpoint, reset the optimizer's state, and return the exception to raise."""
        self.parameters.restore_checkpoint(self.checkpoint)
        self.direction = DIRECTIONS[self.name](self.parameters.values)
        epoch = -(-self.rows_seen // len(self.problem.y))
        rate = hyperparameters.learning_rate
        remedy = f"Lower the learning rate (try {rate / 10:g} in place of {rate:g}), or scale the features."
        return Diverged(epoch, remedy, objective_value)
