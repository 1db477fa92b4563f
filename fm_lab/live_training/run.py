"""A training run, evaluated at checkpoints that depend only on its settings, and never on the clock."""

import copy
import math
import time
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from fm_core import Diverged, Trainer
from fm_lab.live_training.snapshot import copy_trainer
from fm_lab.live_training.task import TrainingTask
from fm_lab.training.config import TrainingConfig
from fm_lab.training.loop import TrainingLoop

CHECKPOINT_COUNT = 160  # approximate, for a whole run; it varies if steps are few or expensive
MAX_STORED_CHECKPOINTS = 600  # a longer curve is downsampled
MAX_CHECKPOINT_COST = 1_200_000  # array elements processed between two checkpoints: a few milliseconds


class Checkpoint(NamedTuple):
    epoch: float
    seconds: float  # CPU time spent in the trainer
    training_loss: float
    validation_loss: float
    training_metric: float
    validation_metric: float


class TrainingRun:
    """A training loop with its learning curve.

    Attributes
    ----------
    config : TrainingConfig
        Applies to the next step.
    config_history : dict
        The configurations that steps have used, keyed by the step count from which each applied.
    best_checkpoint, best_config, best_model
        At the lowest validation loss. For Gibbs sampling use `trainer.model`: `best_model` is not updated.
    """

    def __init__(self, task: TrainingTask, config: TrainingConfig) -> None:
        self.task = task
        self.config = self.initial_config = self.best_config = config
        self.config_history: dict[int, TrainingConfig] = {}
        arguments = task.get_trainer_arguments(config)
        start_time = time.thread_time()
        self._loop = TrainingLoop(task.data.create_trainer(rescale=task.rescale, **arguments), config.epochs)
        self._cpu_seconds = time.thread_time() - start_time
        self.checkpoints = [self._evaluate_model()]
        self.last_checkpoint_step = 0
        self.best_checkpoint, self.best_model = self.checkpoints[0], self.trainer.model

    @property
    def trainer(self) -> Trainer:
        return self._loop.trainer

    @property
    def divergence(self) -> Diverged | None:
        return self._loop.diverged

    @property
    def has_ended(self) -> bool:
        return self._loop.finished

    def copy(self) -> Self:
        """Return an independent run in the same state."""
        duplicate = copy.copy(self)
        duplicate._loop = replace(self._loop, trainer=copy_trainer(self.trainer))
        duplicate.checkpoints, duplicate.config_history = list(self.checkpoints), dict(self.config_history)
        return duplicate

    def set_config(self, config: TrainingConfig) -> None:
        """Use `config` from the next step. It must satisfy `config.can_continue(self.config)`."""
        for name, value in self.task.get_changed_arguments(self.config, config).items():
            setattr(self.trainer, name, value)
        self.config, self._loop.max_epochs = config, config.epochs

    def get_argument_changes(self) -> dict[int, dict[str, Any]]:
        """Return the Trainer attributes that changed during the run, keyed by step count."""
        changes, previous = {}, self.initial_config
        for step, config in self.config_history.items():
            if changed := self.task.get_changed_arguments(previous, config):
                changes[step] = changed
            previous = config
        return changes

    def train_steps(self, step_count: int) -> None:
        """Train up to `step_count` steps, and record a checkpoint unless training diverges."""
        if self.has_ended:
            return
        if self.config != next(reversed(self.config_history.values()), None):
            self.config_history[self.trainer.steps] = self.config
        start_time = time.thread_time()
        self._loop.advance(step_count)
        self._cpu_seconds += time.thread_time() - start_time
        if not self.divergence:
            self._record_checkpoint()

    def train_to_checkpoint(self, max_step: float = math.inf) -> None:
        """Train to the next checkpoint, or to `max_step` if that is earlier. Early checkpoints are denser."""
        epoch_interval = (0.15 * self.config.epochs + 3 * self.trainer.epochs) / CHECKPOINT_COUNT
        row_interval = epoch_interval * len(self.task.data.y)
        step_count = math.ceil(row_interval / self.task.count_rows_per_step(self.config))
        affordable_count = MAX_CHECKPOINT_COST / self.task.estimate_step_cost(self.config)
        self.train_steps(max(1, int(min(step_count, affordable_count, max_step - self.trainer.steps))))

    def _record_checkpoint(self) -> None:
        checkpoint = self._evaluate_model()
        self.checkpoints.append(checkpoint)
        self.last_checkpoint_step = self.trainer.steps
        if checkpoint.validation_loss < self.best_checkpoint.validation_loss:
            self.best_checkpoint, self.best_config = checkpoint, self.config
            if self.config.solver != "gibbs":  # its posterior mean is expensive, and only the last is used
                self.best_model = self.trainer.model
        if len(self.checkpoints) > MAX_STORED_CHECKPOINTS:
            self._downsample_checkpoints()

    def _evaluate_model(self) -> Checkpoint:
        task, trainer = self.task, self.trainer
        X_sample, y_sample = task.training_sample
        training = task.evaluate_scores(y_sample, trainer.score(X_sample))
        validation = task.evaluate_scores(task.data.y_validation, trainer.score(task.data.X_validation))
        return Checkpoint(
            trainer.epochs,
            self._cpu_seconds,
            training.loss,
            validation.loss,
            training.metric,
            validation.metric,
        )

    def _downsample_checkpoints(self) -> None:
        epochs = np.array([checkpoint.epoch for checkpoint in self.checkpoints])
        evenly_spaced_epochs = np.linspace(0, epochs[-1], MAX_STORED_CHECKPOINTS // 2)
        indices = np.unique(np.searchsorted(epochs, evenly_spaced_epochs))
        self.checkpoints = [self.checkpoints[index] for index in indices]
