"""Synthetic datasets with a known ground truth, each split into training and validation rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fm_core.arrays import Indices, Matrix, Vector
from fm_core.losses import LOGISTIC, SQUARED, Loss
from fm_core.model import FM
from fm_core.sparse import SparseRows
from fm_core.training import Trainer

VALIDATION_ROWS = 1000


@dataclass(frozen=True, eq=False)
class Dataset:
    """Training and validation rows with their targets. `fields`, (n,), is each column's field."""

    X: SparseRows
    y: Vector
    X_validation: SparseRows
    y_validation: Vector
    loss: Loss
    fields: Indices | None = None
    sample_weight: Vector | None = None
    validation_weight: Vector | None = None

    def create_trainer(self, **trainer_arguments: Any) -> Trainer:
        """Return a Trainer on the training rows. The keyword arguments are those of `Trainer`."""
        return Trainer(
            self.X,
            self.y,
            self.loss,
            fields=self.fields,
            sample_weight=self.sample_weight,
            **trainer_arguments,
        )


def _split_dataset(X: SparseRows, y: Vector, loss: Loss) -> Dataset:
    validation, training = slice(VALIDATION_ROWS), slice(VALIDATION_ROWS, None)
    return Dataset(X[training], y[training], X[validation], y[validation], loss)


def build_one_hot_rows(codes: Indices, sizes: list[int]) -> SparseRows:
    """Return rows with a single 1 in each field, (m, sum(sizes)).

    Parameters
    ----------
    codes : array of shape (m, fields)
        Each row's category index in each field.
    sizes : list of int
        Each field's number of categories.
    """
    m, fields = codes.shape
    columns = codes + np.cumsum([0, *sizes[:-1]])
    rows = np.repeat(np.arange(m), fields)
    return SparseRows.from_coo(rows, columns.ravel(), np.ones(m * fields), shape=(m, sum(sizes)))


def create_planted_model(n: int = 16, rank: int = 3) -> FM:
    """Return an FM whose factors are cosines of the feature index, so that VVᵀ has a visible pattern."""
    positions = (np.arange(n) + 0.5) / n
    V = np.cos(np.pi * np.outer(positions, np.arange(1, rank + 1))) * np.linspace(0.9, 0.7, rank)
    return FM(0.0, 0.35 * (-1.0) ** np.arange(n), V)


def planted(
    two_classes: bool = False, rows: int = 1000, noise: float = 0.3, stretch: float = 1.0, seed: int = 0
) -> Dataset:
    """Generate rows with four real-valued non-zeros each, and targets from the planted FM.

    Parameters
    ----------
    two_classes : bool
        Whether to use the target's sign as a binary label.
    rows : int
        The number of training rows; VALIDATION_ROWS more are generated.
    noise : float
        The standard deviation of the normal noise on the targets.
    stretch : float
        Multiplies the first feature after the targets are computed, like a change of unit.
    seed : int
    """
    rng = np.random.default_rng(seed)
    true_model, m = create_planted_model(), VALIDATION_ROWS + rows
    is_nonzero = rng.permuted(np.tile(np.arange(true_model.n) < 4, (m, 1)), axis=1)
    X = is_nonzero * rng.choice([-1, 1], (m, true_model.n)) * rng.uniform(0.5, 1.5, (m, true_model.n))
    y = true_model.score(X) + noise * rng.standard_normal(m)
    X[:, 0] *= stretch
    if two_classes:
        return _split_dataset(SparseRows.from_dense(X), np.where(y > 0, 1.0, -1.0), LOGISTIC)
    return _split_dataset(SparseRows.from_dense(X), y, SQUARED)


# Each shape is positive where the class is +1, on the square from −1 to 1.
SHAPES: dict[str, Callable[[Vector, Vector], Vector]] = {
    "xor": lambda a, b: a * b,
    "circle": lambda a, b: 0.55 - a**2 - b**2,
    "chequer": lambda a, b: np.sin(2 * np.pi * a) * np.sin(2 * np.pi * b),
    "band": lambda a, b: 0.5 - np.abs(a - b),
    "spiral": lambda a, b: np.sin(np.arctan2(b, a) + 7 * np.hypot(a, b)),
}


def sample_plane_points(shape: str, rows: int, noise: float, seed: int) -> tuple[Matrix, Vector]:
    """Return points, (VALIDATION_ROWS + rows, 2), and their labels, validation points first. See `plane`."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-1, 1, (VALIDATION_ROWS + rows, 2))
    displaced = points + 0.1 * noise * rng.standard_normal(points.shape)
    return points, np.where(SHAPES[shape](*displaced.T) > 0, 1.0, -1.0)


def encode_points(points: Matrix, bins: int | None) -> SparseRows:
    """Encode `points`, (m, 2), as two real-valued features, or as two one-hot fields of `bins` bins."""
    if bins is None:
        return SparseRows.from_dense(points)
    return build_one_hot_rows(np.clip((points + 1) / 2 * bins, 0, bins - 1).astype(np.intp), [bins, bins])


def plane(shape: str, bins: int | None = 16, rows: int = 1000, noise: float = 0.3, seed: int = 0) -> Dataset:
    """Generate a binary classification dataset of points in the square from −1 to 1.

    Parameters
    ----------
    shape : str
        The decision boundary: a key of SHAPES.
    bins : int or None
        The number of one-hot bins on each axis, or None for the raw coordinates.
    rows : int
        The number of training rows; VALIDATION_ROWS more are generated.
    noise : float
        Each point is labeled after a normal displacement of standard deviation `noise` / 10.
    seed : int
    """
    points, y = sample_plane_points(shape, rows, noise, seed)
    return _split_dataset(encode_points(points, bins), y, LOGISTIC)
