"""Training until the validation loss stops falling."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from fm_core import FM, GRADIENT_SOLVERS, Trainer
from fm_core.arrays import Vector
from fm_core.datasets import Dataset
from fm_lab.training.loop import TrainingLoop

MIN_RELATIVE_IMPROVEMENT = 1e-4


class ProgressCallback(Protocol):
    def __call__(self, message: str, fraction: float | None = None, /) -> None:
        """Receive one line of text, and the completed fraction of the current run's maximum epochs."""


def ignore_progress(message: str, fraction: float | None = None) -> None:
    """The default progress callback."""


@dataclass(frozen=True, eq=False)
class Fit:
    """A trained model, with its validation losses and the hyperparameters that produced it."""

    fm: FM  # in the units of the Trainer's targets
    losses: Vector  # one for each validation row
    solver: str = ""
    beta: float | None = None  # on V, or on w for the linear model; None for Gibbs sampling
    epochs: int = 0
    diverged: int | None = None  # the epoch in which training diverged

    @property
    def loss(self) -> float:
        return float(self.losses.mean())


def compute_validation_losses(dataset: Dataset, model: FM | Trainer) -> Vector:
    """Return the loss of each validation row, multiplied by its weight relative to the mean weight."""
    losses = dataset.loss.value(dataset.y_validation, model.score(dataset.X_validation))
    weights = dataset.validation_weight
    return losses if weights is None else losses * weights / weights.mean()


def train_to_best_epoch(
    dataset: Dataset, trainer: Trainer, max_epochs: int, progress: ProgressCallback = ignore_progress
) -> Fit:
    """Train for up to `max_epochs` further epochs, and return the model with the lowest validation loss.

    Gibbs sampling runs every epoch and returns the last model, because more draws only improve its average.
    """
    start_epoch = round(trainer.epochs)
    loop = TrainingLoop(trainer, start_epoch + max_epochs)
    epochs = (epoch - start_epoch for epoch in loop)
    if trainer.solver == "gibbs":
        for epoch in epochs:
            progress(f"FM, draw {epoch} of {max_epochs}", epoch / max_epochs)
        fm = trainer.model
        best = Fit(fm, compute_validation_losses(dataset, fm), trainer.solver, None, max_epochs)
    else:
        beta, label = (trainer.beta, "FM") if trainer.k else (trainer.beta_linear, "linear model")
        max_stalled_epochs = 10 if trainer.solver in GRADIENT_SOLVERS else 6 if trainer.k else 3
        best, stalled_epochs = Fit(trainer.model, np.array([np.inf]), trainer.solver, beta), 0
        for epoch in epochs:
            losses = compute_validation_losses(dataset, trainer)
            loss = losses.mean()
            progress(f"{label}, β {beta:.2g}, epoch {epoch}: loss {loss:.4f}", epoch / max_epochs)
            stalled_epochs = 0 if loss < best.loss * (1 - MIN_RELATIVE_IMPROVEMENT) else stalled_epochs + 1
            if loss < best.loss:
                best = Fit(trainer.model, losses, trainer.solver, beta, epoch)
            if stalled_epochs == max_stalled_epochs:
                break
    return replace(best, diverged=loop.diverged.epoch) if loop.diverged else best
