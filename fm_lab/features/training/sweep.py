"""A hyperparameter sweep: one run for each value of k or β."""

from dataclasses import replace
from typing import Any, NamedTuple

from fm_lab.live_training.run import Checkpoint, TrainingRun
from fm_lab.live_training.task import TrainingTask
from fm_lab.runtime.job_queue import JOB_QUEUE
from fm_lab.training.config import TrainingConfig

SWEEP_VALUES: dict[str, tuple[Any, ...]] = {
    "k": (0, 1, 2, 3, 4, 8, 16),
    "beta": (0.0, 1e-5, 1e-4, 2e-4, 1e-3, 1e-2, 1e-1, 1.0),
}
MAX_RUN_COST = 400_000_000  # array elements processed by each run: about a second
MAX_CHUNK_COST = 4_000_000  # between two checks for cancellation


class SweepResult(NamedTuple):
    baseline_loss: float
    epochs: float  # of every run: `config.epochs`, or fewer if that exceeds MAX_RUN_COST
    final_checkpoints: dict[float, Checkpoint | None]  # by swept value; None if the run diverged

    @property
    def best_value(self) -> float | None:
        """The value with the lowest validation loss, or None if every run diverged."""
        losses = {value: final.validation_loss for value, final in self.final_checkpoints.items() if final}
        return min(losses, key=lambda value: losses[value], default=None)


def sweep_parameter(task: TrainingTask, config: TrainingConfig, parameter: str) -> SweepResult:
    """Train `config` with each of `SWEEP_VALUES[parameter]`, for the same number of steps."""
    configs = {value: replace(config, **{parameter: value}) for value in SWEEP_VALUES[parameter]}
    steps_per_epoch = task.count_steps_per_epoch(config)
    max_step_cost = max(map(task.estimate_step_cost, configs.values()))
    step_count = max(1, min(config.epochs * steps_per_epoch, int(MAX_RUN_COST / max_step_cost)))
    steps_per_chunk = max(1, int(MAX_CHUNK_COST / max_step_cost))
    final_checkpoints: dict[float, Checkpoint | None] = {}
    epochs = 0.0
    for value, run_config in configs.items():
        run = TrainingRun(task, run_config)
        while run.trainer.steps < step_count and not run.has_ended:
            run.train_steps(min(steps_per_chunk, step_count - run.trainer.steps))
            JOB_QUEUE.run_checkpoint()
        final_checkpoints[value] = None if run.divergence else run.checkpoints[-1]
        epochs = max(epochs, run.trainer.epochs)
    return SweepResult(task.baseline_metrics.loss, epochs, final_checkpoints)
