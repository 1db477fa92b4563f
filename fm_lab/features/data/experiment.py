"""An encoded table with its default model, and the evaluation of models on its test rows."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import NamedTuple

from fm_core.arrays import Vector
from fm_lab.features.data.labeled_problem import LabeledProblem
from fm_lab.live_training.run import TrainingRun
from fm_lab.live_training.task import TrainingTask
from fm_lab.runtime.cache import Cache
from fm_lab.runtime.job_queue import JOB_QUEUE, JobContext
from fm_lab.runtime.memory_quota import MEMORY_QUOTA
from fm_lab.tables import BaselineComparison, Note, Table, TableModel, compare_with_baselines, fit
from fm_lab.tables.libfm_export import SPLIT_NAMES
from fm_lab.training.config import TrainingConfig, derive_config
from fm_lab.training.search import DEFAULT_K

# The memory of the encoded rows, a trainer with its playback snapshots, and two models.
BYTES_PER_NON_ZERO, BYTES_PER_ROW, BYTES_PER_FEATURE = 80, 160, 3_000
# The peak memory of encoding, as a multiple of the table's size.
ENCODING_PEAK_RATIO, SPARSE_ENCODING_PEAK_RATIO = 5, 10


def yield_job_slot(progress_message: str, fraction: float | None = None) -> None:
    """A progress callback that lets other jobs run between epochs, and raises if this job is cancelled."""
    JOB_QUEUE.run_checkpoint()


@dataclass(frozen=True, eq=False)
class EvaluatedModel:
    """A trained model with its test errors. `cache` holds what is derived from it."""

    labeled: LabeledProblem
    model: TableModel
    test: BaselineComparison
    notes: list[Note]
    solver: str
    k: int
    beta: float | None
    epochs: int
    cache: Cache = field(default_factory=Cache)

    @property
    def test_predictions(self) -> Vector:
        X_test = self.labeled.problem.test.X
        to_prediction = self.labeled.problem.loss.to_prediction
        return self.cache.get_or_compute("predictions", lambda: to_prediction(self.model.fm.score(X_test)))


class _DefaultFit(NamedTuple):
    evaluated: EvaluatedModel
    task: TrainingTask


class TableExperiment:
    """Thread-safe, so sessions may share it.

    The default model is the one that `fm-lab train` gives with the same `solver` and `epochs`.
    """

    def __init__(self, labeled: LabeledProblem, solver: str | None = None, epochs: int | None = None) -> None:
        self.labeled, self.problem = labeled, labeled.problem
        self.non_zero_count: int = sum(getattr(self.problem, name).X.nnz for name in SPLIT_NAMES)
        self._solver, self._epochs = solver, epochs
        self._cache = Cache()

    @property
    def has_default_model(self) -> bool:
        return "default_fit" in self._cache

    @property
    def task(self) -> TrainingTask:
        """The task for live training. It reuses the default model's linear baseline."""
        return self._get_default_fit().task

    def get_default_model(self, job_context: JobContext = nullcontext) -> EvaluatedModel:
        """Return the default model, entering `job_context` only if it has to be trained."""
        return self._get_default_fit(job_context).evaluated

    def get_default_config(self, solver: str) -> TrainingConfig:
        """Return the initial configuration of a live run with `solver`, which uses the default model's β."""
        default = self.get_default_model()
        beta = default.beta if default.k else None
        min_epochs = default.epochs if solver == default.solver else 0
        return self._cache.get_or_compute(
            ("config", solver), lambda: derive_config(self.problem.dataset, solver, beta, min_epochs)
        )

    def evaluate_run(self, run: TrainingRun) -> EvaluatedModel:
        """Evaluate a run's model at its best validation loss or, for Gibbs sampling, its final average."""
        if run.config.solver == "gibbs":
            fm, checkpoint, beta = run.trainer.model, run.checkpoints[-1], None
        else:
            fm, checkpoint, beta = run.best_model, run.best_checkpoint, run.best_config.beta
        test = compare_with_baselines(self.problem, fm, self.task.linear_baseline.fm)
        hyperparameters = run.config.solver, run.config.k, beta, round(checkpoint.epoch)
        return EvaluatedModel(self.labeled, self.problem.model(fm), test, test.notes, *hyperparameters)

    def estimate_bytes(self) -> int:
        """Return the memory that this experiment needs once it has been trained."""
        return (
            BYTES_PER_NON_ZERO * self.non_zero_count
            + BYTES_PER_ROW * self.problem.row_count
            + BYTES_PER_FEATURE * len(self.problem.encoding)
        )

    def _get_default_fit(self, job_context: JobContext = nullcontext) -> _DefaultFit:
        return self._cache.get_or_compute("default_fit", self._train_default_model, job_context)

    def _train_default_model(self) -> _DefaultFit:
        problem = self.problem
        result = fit(problem, solver=self._solver, epochs=self._epochs, progress=yield_job_slot)
        best = result.fit
        hyperparameters = best.solver, DEFAULT_K if best.fm.k else 0, best.beta, best.epochs
        evaluated = EvaluatedModel(self.labeled, result.model, result.test, result.notes, *hyperparameters)
        task = TrainingTask(
            problem.dataset,
            tunes_linear_beta=True,
            target_scale=problem.scale,
            rescale=True,
            fitted_baseline=result.linear,
        )
        return _DefaultFit(evaluated, task)


def measure_table_bytes(table: Table) -> int:
    return int(table.frame.memory_usage(deep=True).sum())


def estimate_encoding_peak(table: Table) -> int:
    """Return the peak memory, in bytes, of encoding `table`."""
    ratio = SPARSE_ENCODING_PEAK_RATIO if table.format == "sparse" else ENCODING_PEAK_RATIO
    return ratio * measure_table_bytes(table)


def allocate_experiment(table: Table, create: Callable[[], TableExperiment]) -> TableExperiment:
    """Call `create`, which encodes `table`, within the memory quota. Raises MemoryQuotaExceededError."""
    return MEMORY_QUOTA.allocate(estimate_encoding_peak(table), create, TableExperiment.estimate_bytes)
