"""One SGD update on one sparse row: applied to every parameter, or only to the row's features."""

from collections.abc import Callable

import numpy as np

from fm_core import FM, SQUARED, Trainer, gradient
from fm_core.arrays import Vector
from fm_core.rows import RowsLike
from fm_lab.features.cost.algorithms import ProblemSize, generate_inputs

LEARNING_RATE = 0.01
BETA = 0.01


def apply_dense_update(model: FM, X: RowsLike, y: Vector) -> FM:
    """Return the model after θ ← θ − η · gradient, which reads and writes all 1 + n + nk parameters."""
    grad = gradient(model, X, y, SQUARED, BETA)
    return FM(
        model.w0 - LEARNING_RATE * grad.w0, model.w - LEARNING_RATE * grad.w, model.V - LEARNING_RATE * grad.V
    )


def create_trainer(X: RowsLike, y: Vector, k: int) -> Trainer:
    """Return a trainer whose `step` is the same update as `apply_dense_update`, on one row of X."""
    return Trainer(X, y, SQUARED, k, solver="sgd", beta=BETA, learning_rate=LEARNING_RATE, batch_size=1)


def bind_updates(size: ProblemSize) -> dict[str, Callable[[], object]]:
    """Return the dense and the sparse update, bound to random rows."""
    X, V = generate_inputs(size)
    y = np.random.default_rng(0).normal(size=size.m)
    model, first_row = FM(0.0, np.zeros(size.n), V), X[:1]
    return {
        "dense": lambda: apply_dense_update(model, first_row, y[:1]),
        "sparse": create_trainer(X, y, size.k).step,
    }
