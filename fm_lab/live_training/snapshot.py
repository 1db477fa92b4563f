"""Copies a Trainer's mutable state without copying its training data."""

from collections.abc import Iterator
from copy import deepcopy

from fm_core import Loss, Trainer
from fm_core.solvers.base import Solver
from fm_core.solvers.blocks import BlockLayout
from fm_core.solvers.divergence import DivergenceMonitor
from fm_core.solvers.problem import OptimizationProblem
from fm_core.solvers.standardization import Standardizer


def _find_immutable_members(owner: Trainer | Solver | DivergenceMonitor) -> Iterator[object]:
    for member in vars(owner).values():
        if isinstance(member, Solver | DivergenceMonitor):
            yield from _find_immutable_members(member)
        elif isinstance(member, OptimizationProblem | BlockLayout | Standardizer | Loss):
            yield member


def copy_trainer(trainer: Trainer) -> Trainer:
    """Return an independent Trainer whose future steps are identical to those of `trainer`."""
    return deepcopy(trainer, {id(member): member for member in _find_immutable_members(trainer)})
