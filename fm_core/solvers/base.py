"""The solver interface, its hyperparameters and its exception."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from fm_core.arrays import Vector
from fm_core.model import FM
from fm_core.sparse import SparseRows


class Diverged(ArithmeticError):
    """Training diverged, and the trainer was rolled back to its last checkpoint.

    Attributes
    ----------
    epoch : int
        The epoch that diverged, counted from 1.
    remedy : str
        The hyperparameter change to try.
    objective : float
        The objective at detection, which may be infinity.
    """

    def __init__(self, epoch: int, remedy: str, objective: float = np.inf) -> None:
        super().__init__(epoch, remedy, objective)
        self.epoch, self.remedy, self.objective = epoch, remedy, objective

    def __str__(self) -> str:
        return f"Training diverged in epoch {self.epoch}; the last good model is kept. {self.remedy}"


@dataclass(frozen=True)
class Hyperparameters:
    """The values that may change between two steps."""

    beta: float
    beta_linear: float
    beta_bias: float
    learning_rate: float
    batch_size: int
    is_default_rate: bool  # enables gradient clipping, and backoff on divergence

    @property
    def betas(self) -> tuple[float, float, float]:
        """The L2 coefficients, in the argument order of `objective` and `gradient`."""
        return self.beta, self.beta_linear, self.beta_bias


class Solver(ABC):
    """A model and the state of the algorithm that trains it."""

    rows_seen = 0  # increases by m in each epoch

    @abstractmethod
    def step(self, hyperparameters: Hyperparameters) -> None:
        """Apply one update, or restore the last checkpoint and raise Diverged."""

    @abstractmethod
    def get_model(self) -> FM:
        """Return the current model. Later steps do not modify it."""

    def score(self, X: SparseRows) -> Vector:
        """Return the current model's scores of X, in O(k · non-zeros) for any n."""
        return self.get_model().score(X)
