"""Tune it: choose one hyperparameter of a small training run, graded by its validation RMSE."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from random import Random
from typing import Any

from cachetools import LRUCache

from fm_core import Trainer, rmse
from fm_core.datasets import Dataset
from fm_lab.features.exercises.exercise import Exercise, Grade
from fm_lab.features.exercises.formatting import format_message, join_paragraphs
from fm_lab.features.exercises.formulas import to_formula
from fm_lab.features.exercises.progress import AnswerRecord
from fm_lab.features.exercises.sampling import sample_until_accepted
from fm_lab.runtime.cache import Cache
from fm_lab.runtime.job_queue import JobContext
from fm_lab.training.loop import TrainingLoop

MAX_DATASET_SAMPLES = 12
MAX_RESTARTS = 10

_sweeps = Cache(LRUCache(512))


@dataclass(frozen=True)
class SweepRun:
    """The RMSE at initialization and after each completed epoch. `diverged_epoch` is 0 if none diverged."""

    training_rmse: tuple[float, ...]
    validation_rmse: tuple[float, ...]
    diverged_epoch: int

    @property
    def final_rmse(self) -> float:
        """The last validation RMSE, rounded as displayed so that the grade agrees with the page."""
        return math.inf if self.diverged_epoch else round(self.validation_rmse[-1], 3)


@dataclass(frozen=True)
class Sweep:
    """A seed's run for each option, and the validation RMSE to reach.

    `answer_without_restarts` is the first option that reached the target from its first initialization.
    """

    runs: dict[str, SweepRun]
    target_rmse: float
    answer_without_restarts: str = ""

    @property
    def passing_options(self) -> list[str]:
        return [option for option, run in self.runs.items() if run.final_rmse <= self.target_rmse]


@dataclass(frozen=True, eq=False)
class Tune(Exercise):
    """An exercise that asks for a hyperparameter value that reaches a target validation RMSE.

    Parameters
    ----------
    data : callable
        Maps a dataset seed to the dataset.
    knob : str
        The `Trainer` keyword to tune.
    options : sequence of float
        Its selectable values, in ascending order.
    start : float
        The initially selected option, which must miss the target.
    fixed : mapping
        The other `Trainer` keywords.
    epochs : int
    slack : float
        The target is the best option's RMSE times `slack`.
    smallest : bool
        Accept only the first option that reaches the target.
    true_value : callable, optional
        Maps a dataset seed to the value of `knob` in the generating model. That value is then the first
        option to reach the target.
    """

    kind = "tune"

    data: Callable[[int], Dataset]
    knob: str
    options: Sequence[float]
    start: float
    fixed: Mapping[str, Any]
    epochs: int
    slack: float
    smallest: bool = field(default=False, kw_only=True)
    true_value: Callable[[int], float] | None = field(default=None, kw_only=True)

    @property
    def initial_option(self) -> str:
        return f"{self.start:g}"

    def prepare_instance(self, seed: int, job_context: JobContext) -> None:
        self.get_sweep(seed, job_context)

    def needs_training(self, seed: int) -> bool:
        return (self, seed) not in _sweeps

    def get_sweep(self, seed: int, job_context: JobContext = nullcontext) -> Sweep:
        sample_sweep = partial(sample_until_accepted, self.key, seed, self._try_sweep, MAX_DATASET_SAMPLES)
        return _sweeps.get_or_compute((self, seed), sample_sweep, job_context)

    def format_question(self, seed: int, language: str) -> str:
        target_rmse = self.get_sweep(seed).target_rmse
        goal = format_message(language, "tune.goal", target=target_rmse, epochs=self.epochs)
        return join_paragraphs(self.get_text(language, "ask"), goal)

    def get_choices(self, seed: int) -> dict[str, str]:
        return {f"{value:g}": f"{value:g}" for value in self.options}

    def get_accepted_options(self, seed: int) -> list[str]:
        passing_options = self.get_sweep(seed).passing_options
        return passing_options[:1] if self.smallest else passing_options

    def get_answer(self, seed: int) -> str:
        runs = self.get_sweep(seed).runs
        return min(self.get_accepted_options(seed), key=lambda option: runs[option].final_rmse)

    def grade_answer(self, seed: int, answer: str, language: str) -> Grade:
        if answer not in self.get_choices(seed):
            return Grade("invalid", "empty", format_message(language, "tune.empty"))
        accepted_options = self.get_accepted_options(seed)
        description = self.describe_run(seed, answer, language)
        if answer in accepted_options:
            return Grade("correct", message=description)
        if self.get_sweep(seed).runs[answer].diverged_epoch:
            reason = "diverged"
        else:
            reason = "low" if float(answer) < float(accepted_options[0]) else "high"
        advice = self.get_text(language, "low" if reason == "low" else "high")
        return Grade("incorrect", reason, f"{description} {advice}")

    def grade_record(self, seed: int, record: AnswerRecord, language: str) -> Grade:
        """Keep the credit for a record that was solved against the runs without restarts."""
        grade = self.grade_answer(seed, record.answer, language)
        was_correct = record.solved and record.answer == self.get_sweep(seed).answer_without_restarts
        if was_correct and grade.status == "incorrect":
            message = format_message(language, "tune.credited", answer=self.get_answer(seed))
            return Grade("correct", message=message)
        return grade

    def describe_run(self, seed: int, option: str, language: str) -> str:
        run, setting = self.get_sweep(seed).runs[option], f"${to_formula(self.knob).latex} = {option}$"
        if run.diverged_epoch:
            return format_message(language, "tune.diverged", setting=setting, epoch=run.diverged_epoch)
        return format_message(
            language, "tune.ended", setting=setting, validation=run.final_rmse, training=run.training_rmse[-1]
        )

    def format_solution(self, seed: int, language: str) -> str:
        accepted_options = self.get_accepted_options(seed)
        rows = [format_message(language, "tune.head", knob=to_formula(self.knob).latex), "|--:|--:|--:|:-:|"]
        for option, run in self.get_sweep(seed).runs.items():
            if run.diverged_epoch:
                rmse_cells = f"— | {format_message(language, 'tune.blew_up')}"
            else:
                rmse_cells = f"{run.training_rmse[-1]:.3f} | {run.final_rmse:.3f}"
            rows.append(f"| {option} | {rmse_cells} | {'✓' if option in accepted_options else ''} |")
        description = self.describe_run(seed, self.get_answer(seed), language)
        return join_paragraphs("\n".join(rows), description, self.get_text(language, "why"))

    def train_option(self, data: Dataset, value: float, seed: int) -> SweepRun:
        """Train on `data` with `knob` set to `value`, from the initialization of `seed`."""
        trainer = Trainer(data.X, data.y, data.loss, seed=seed, **{**self.fixed, self.knob: value})
        training_rmse, validation_rmse = [], []

        def record_rmse() -> None:
            training_rmse.append(rmse(data.y, trainer.predict(data.X)))
            validation_rmse.append(rmse(data.y_validation, trainer.predict(data.X_validation)))

        record_rmse()
        loop = TrainingLoop(trainer, self.epochs)
        for _ in loop:
            record_rmse()
        diverged_epoch = loop.diverged.epoch if loop.diverged else 0
        return SweepRun(tuple(training_rmse), tuple(validation_rmse), diverged_epoch)

    def _try_sweep(self, rng: Random) -> Sweep | None:
        """Return None unless `start` misses the target by 10% and the passing options are contiguous."""
        data_seed = int(rng.random() * 2**32)
        data = self.data(data_seed)
        runs = {f"{value:g}": self.train_option(data, value, data_seed) for value in self.options}
        best_rmse = min(run.final_rmse for run in runs.values())
        if best_rmse == math.inf:
            return None
        sweep = Sweep(runs, math.ceil(100 * best_rmse * self.slack) / 100)
        indices = [list(runs).index(option) for option in sweep.passing_options]
        is_contiguous = indices[-1] - indices[0] < len(indices)
        if not is_contiguous or runs[self.initial_option].final_rmse <= 1.1 * sweep.target_rmse:
            return None
        if self.true_value is None:
            return sweep
        return self._restart_stalled_runs(sweep, data, data_seed, self.true_value(data_seed))

    def _restart_stalled_runs(
        self, sweep: Sweep, data: Dataset, data_seed: int, true_value: float
    ) -> Sweep | None:
        """Retrain from new initializations each option from `true_value` up that missed the target.

        Such a model can represent the data, so a miss means that the optimizer stalled.
        Return None unless exactly those options then reach the target.
        """
        runs = dict(sweep.runs)
        sufficient_options = {f"{value:g}": value for value in self.options if value >= true_value}
        for option, value in sufficient_options.items():
            for restart in range(1, MAX_RESTARTS + 1):
                if runs[option].final_rmse <= sweep.target_rmse:
                    break
                runs[option] = self.train_option(data, value, data_seed + restart)
        restarted = Sweep(runs, sweep.target_rmse, answer_without_restarts=sweep.passing_options[0])
        return restarted if restarted.passing_options == list(sufficient_options) else None
