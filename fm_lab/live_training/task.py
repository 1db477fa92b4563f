"""A data set to train on, with its metric and its linear baseline."""

import math
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fm_core import GRADIENT_SOLVERS, SQUARED, SparseRows
from fm_core.arrays import Vector
from fm_core.datasets import Dataset
from fm_core.metrics import evaluate_scores
from fm_lab.runtime.cache import Cache
from fm_lab.runtime.job_queue import JobContext
from fm_lab.training.config import TrainingConfig
from fm_lab.training.early_stopping import Fit
from fm_lab.training.search import fit_linear

MAX_SAMPLE_ROWS = 10_000  # training rows on which the training curve is evaluated
STEP_OVERHEAD = 20_000  # the fixed cost of a step, in array elements


class LossAndMetric(NamedTuple):
    loss: float  # the mean over the rows
    metric: float  # RMSE or AUC


@dataclass(frozen=True, eq=False)
class TrainingTask:
    """Immutable, so sessions may share it. Each derived value is computed once across threads.

    Parameters
    ----------
    data : Dataset
    tunes_linear_beta : bool
        For sparse data: regularize w with the linear baseline's tuned β, and leave w₀ unregularized.
    target_scale : float
        The factor that converts the RMSE of a standardized target to its original unit.
    rescale : bool
        Passed to the Trainer.
    fitted_baseline : Fit, optional
        The result of `fit_linear(data)`, if the caller already has it.
    """

    data: Dataset
    tunes_linear_beta: bool = False
    target_scale: float = 1.0
    rescale: bool = False
    fitted_baseline: Fit | None = None
    _cache: Cache = field(default_factory=Cache, init=False, repr=False)

    @property
    def metric_name(self) -> str:
        return "rmse" if self.data.loss is SQUARED else "auc"

    @property
    def linear_baseline(self) -> Fit:
        """The model without interactions, at its tuned β."""
        return self.get_linear_baseline()

    @property
    def baseline_metrics(self) -> LossAndMetric:
        """The linear baseline's result on the validation rows."""
        X, y = self.data.X_validation, self.data.y_validation
        return self._cache.get_or_compute(
            "baseline_metrics", lambda: self.evaluate_scores(y, self.linear_baseline.fm.score(X))
        )

    @property
    def training_sample(self) -> tuple[SparseRows, Vector]:
        """Up to MAX_SAMPLE_ROWS evenly spaced training rows, and their targets."""
        return self._cache.get_or_compute("training_sample", self._sample_training_rows)

    def get_linear_baseline(self, job_context: JobContext = nullcontext) -> Fit:
        """Return `linear_baseline`, entering `job_context` only if it has to be fitted."""
        if self.fitted_baseline:
            return self.fitted_baseline
        return self._cache.get_or_compute("linear_baseline", lambda: fit_linear(self.data), job_context)

    def evaluate_scores(self, y: Vector, scores: Vector) -> LossAndMetric:
        """Evaluate raw `scores`, (m,), against targets `y`, (m,). With a single class, the AUC is 0.5."""
        metrics = evaluate_scores(self.data.loss, y, scores)
        if metrics.rmse is not None:
            return LossAndMetric(metrics.mean_loss, self.target_scale * metrics.rmse)
        return LossAndMetric(metrics.mean_loss, 0.5 if metrics.auc is None else metrics.auc)

    def get_trainer_arguments(self, config: TrainingConfig) -> dict[str, Any]:
        """Return the Trainer's keyword arguments, omitting those that `config.solver` ignores."""
        arguments: dict[str, Any] = {
            "k": config.k,
            "solver": config.solver,
            "init_scale": config.init_scale,
            "seed": config.seed,
        }
        if config.solver != "gibbs":
            arguments["beta"] = config.beta
            if self.tunes_linear_beta:
                arguments |= {"beta_linear": self.linear_baseline.beta, "beta_bias": 0.0}
        if config.solver in GRADIENT_SOLVERS:
            arguments |= {"learning_rate": config.learning_rate, "batch_size": config.batch_size}
        return arguments

    def get_changed_arguments(self, previous: TrainingConfig, current: TrainingConfig) -> dict[str, Any]:
        """Return the Trainer arguments of `current` that differ from those of `previous`."""
        before, after = self.get_trainer_arguments(previous), self.get_trainer_arguments(current)
        return {name: value for name, value in after.items() if value != before[name]}

    def count_rows_per_step(self, config: TrainingConfig) -> int:
        row_count = len(self.data.y)
        return min(config.batch_size, row_count) if config.solver in GRADIENT_SOLVERS else row_count

    def count_steps_per_epoch(self, config: TrainingConfig) -> int:
        return math.ceil(len(self.data.y) / self.count_rows_per_step(config))

    def estimate_run_bytes(self, config: TrainingConfig) -> int:
        """Return roughly the memory of one copy of a run: its parameters, solver state and checkpoints."""
        m, n = self.data.X.shape
        row_bytes = 16 if config.solver in GRADIENT_SOLVERS else 24 + 4 * config.k
        feature_bytes = 40 * (config.k + 1) + (500 if config.solver == "gibbs" else 0)
        return 20_000 + m * row_bytes + n * feature_bytes

    def estimate_step_cost(self, config: TrainingConfig) -> float:
        """Return roughly how many array elements one step processes."""
        m, n = self.data.X.shape
        nonzero_count = self.count_rows_per_step(config) * self.data.X.nnz / m
        updated_count = min(n, nonzero_count)
        return STEP_OVERHEAD + (config.k + 1) * (3 * nonzero_count + 2 * updated_count)

    def _sample_training_rows(self) -> tuple[SparseRows, Vector]:
        row_count = len(self.data.y)
        indices = np.linspace(0, row_count - 1, min(row_count, MAX_SAMPLE_ROWS)).astype(np.intp)
        return self.data.X[indices], self.data.y[indices]
