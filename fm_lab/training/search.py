"""Hyperparameter search on the validation rows: β, the solver, and the linear baseline."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from fm_core.arrays import Vector
from fm_core.datasets import Dataset
from fm_core.solvers.blocks import is_wide
from fm_lab.training.early_stopping import Fit, ProgressCallback, ignore_progress, train_to_best_epoch

DEFAULT_K = 8
# Work is counted in non-zeros visited, not in seconds, so that a seed gives one result on any computer.
WORK_BUDGET = 400_000_000
COLUMN_OVERHEAD = 5_000  # the cost of visiting one column, however few its rows
MIN_EPOCHS, MAX_EPOCHS = 25, 150
BETA_FACTOR, MAX_BETA_TRIALS = 3.0, 8


class SearchResult(NamedTuple):
    """`fm` is the best fit with interactions. It may validate worse than `linear`."""

    fm: Fit
    linear: Fit

    @property
    def best(self) -> Fit:
        return self.fm if self.fm.loss < self.linear.loss else self.linear


def estimate_epoch_cost(dataset: Dataset, k: int) -> int:
    """Return the work of one epoch, in the unit of WORK_BUDGET."""
    X = dataset.X
    return (k + 1) * (X.nnz + COLUMN_OVERHEAD * int(X.lengths.max(initial=0)) + 1)


def is_significantly_lower(losses: Vector, other_losses: Vector, standard_errors: float = 2.0) -> bool:
    """Return whether the mean paired difference of two models' losses exceeds `standard_errors`."""
    differences = other_losses - losses
    return bool(differences.mean() > standard_errors * differences.std() / np.sqrt(len(differences)))


def search_beta(train: Callable[[float], Fit], best: Fit, trial_count: int) -> Fit:
    """Multiply, or else divide, `best.beta` by BETA_FACTOR for as long as the validation loss falls."""
    trial_count = min(trial_count, MAX_BETA_TRIALS)
    for factor in BETA_FACTOR, 1 / BETA_FACTOR:
        initial = best
        while trial_count > 0 and best.beta:
            trial_count -= 1
            candidate = train(best.beta * factor)
            # Weaker regularization needs a margin: a few validation rows can favor it by chance.
            if not is_significantly_lower(candidate.losses, best.losses, 0.0 if factor > 1 else 0.7):
                break
            best = candidate
        if best is not initial:
            break
    return best


def fit_linear(dataset: Dataset, progress: ProgressCallback = ignore_progress) -> Fit:
    """Return the model without interactions, at its own best β."""
    trainer = dataset.create_trainer(k=0, solver="adam" if is_wide(dataset.X) else "als", beta_bias=0.0)
    max_epochs = int(np.clip(WORK_BUDGET // (10 * estimate_epoch_cost(dataset, 0)), 8, MAX_EPOCHS))

    def train(beta: float) -> Fit:
        trainer.beta_linear = beta  # the objective is convex, so each β can start from the previous model
        return train_to_best_epoch(dataset, trainer, max_epochs, progress)

    return search_beta(train, train(trainer.beta_linear), MAX_BETA_TRIALS)


def search_models(
    dataset: Dataset,
    *,
    solver: str | None = None,
    k: int = DEFAULT_K,
    seed: int = 0,
    beta: float | None = None,
    learning_rate: float | None = None,
    epochs: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> SearchResult:
    """Fit the linear baseline and an FM, choosing each hyperparameter that is None on the validation rows.

    With no `solver`, a `learning_rate` selects Adam, as do a few very long rows. Otherwise a `beta` selects
    ALS, and the default is Gibbs sampling, or ALS if that validates better.
    """
    linear = fit_linear(dataset, progress)
    epoch_cost = estimate_epoch_cost(dataset, k)
    max_epochs = epochs or int(np.clip(WORK_BUDGET // epoch_cost, MIN_EPOCHS, MAX_EPOCHS))
    extra_run_count = 2 * WORK_BUDGET // (epoch_cost * max_epochs)

    def train(solver_name: str, trial_beta: float | None) -> Fit:
        progress(f"FM by {solver_name}")
        betas = {"beta": trial_beta, "beta_linear": linear.beta, "beta_bias": 0.0}
        # With a warm start, a run that is given the reported β and epochs would not reproduce the model.
        options = {"learning_rate": learning_rate, "rescale": True, "warm_start": False}
        trainer = dataset.create_trainer(k=k, solver=solver_name, seed=seed, **options, **betas)
        return train_to_best_epoch(dataset, trainer, max_epochs, progress)

    def tune(solver_name: str) -> Fit:
        initial = train(solver_name, beta)
        if beta is not None or initial.diverged or k == 0:
            return initial
        return search_beta(partial(train, solver_name), initial, extra_run_count)

    if solver is not None or learning_rate is not None or is_wide(dataset.X):
        candidates = [solver or "adam"]
    elif beta is None:
        candidates = ["gibbs", "als"] if extra_run_count >= 3 else ["gibbs"]  # ALS can win on small tables
    else:
        candidates = ["als"]
    return SearchResult(min(map(tune, candidates), key=lambda fit: fit.loss), linear)
