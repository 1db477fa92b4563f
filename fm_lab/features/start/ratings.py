"""A synthetic user-by-item table of ratings, split into training and test cells.

Cell c is the rating of user c // TABLE_SIZE for item c % TABLE_SIZE.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fm_core.arrays import Vector

TABLE_SIZE = 16  # the number of users, and of items; much smaller tables give erratic results
CELL_COUNT = TABLE_SIZE**2
TRUE_K = 2  # the latent dimension of the generating model
MAX_TRAIN_FRACTION = 0.9

# The design matrix, (CELL_COUNT, 2 · TABLE_SIZE): a one-hot user, then a one-hot item.
ONE_HOT_X = np.hstack(
    [np.repeat(np.eye(TABLE_SIZE), TABLE_SIZE, axis=0), np.tile(np.eye(TABLE_SIZE), (TABLE_SIZE, 1))]
)


@dataclass(frozen=True, eq=False)
class RatingsTable:
    ratings: Vector  # (CELL_COUNT,), from 1 to 5
    train_mask: NDArray[np.bool_]  # (CELL_COUNT,); the other cells are the test set


def generate_ratings(train_fraction: float, noise: float, seed: int) -> RatingsTable:
    """Generate ratings from user and item biases, 2-dimensional latent vectors and Gaussian noise.

    Users and items are sorted by the angle of their latent vectors, which makes the pattern visible;
    no model uses the order. For a fixed `seed`, a larger `train_fraction` only adds training cells, and
    `noise`, the standard deviation, only scales the same random draw.
    """
    rng = np.random.default_rng(seed)
    positions = np.arange(TABLE_SIZE) + rng.random((2, TABLE_SIZE)) + rng.uniform(0, TABLE_SIZE, (2, 1))
    angles = 2 * np.pi / TABLE_SIZE * positions  # row 0: users; row 1: items
    interactions = 1.4 * np.cos(np.subtract.outer(angles[0], angles[1])).ravel()
    biases = ONE_HOT_X @ rng.uniform(-0.3, 0.3, 2 * TABLE_SIZE)
    ratings = 3 + biases + interactions + noise * rng.standard_normal(CELL_COUNT)

    # Cells join the training set in the order of a jittered random Latin square, so that all users and
    # items have about the same number of training cells.
    symbols, rows, columns = (rng.permutation(TABLE_SIZE) for _ in range(3))
    latin_square = symbols[(rows[:, None] + columns) % TABLE_SIZE]
    ranks = (latin_square.ravel() + rng.uniform(0, 2, CELL_COUNT)).argsort().argsort()
    return RatingsTable(ratings.clip(1, 5), ranks < round(train_fraction * CELL_COUNT))


@cache
def find_default_cell(seed: int) -> int:
    """Return the index of the highest-rated cell that is a test cell at every training fraction."""
    table = generate_ratings(MAX_TRAIN_FRACTION, 0, seed)
    return int(np.where(table.train_mask, 0, table.ratings).argmax())
