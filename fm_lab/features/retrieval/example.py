"""A small FM with fixed parameters: one user with an age group, and six items in two genres."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fm_core import FM
from fm_core.arrays import Matrix, Vector
from fm_lab.features.retrieval.formulas import DEFINITIONS
from fm_lab.features.retrieval.scoring import compute_item_vectors, compute_user_vectors

BIAS = 0.5
USER_FEATURE_COUNT = 2
_PARAMETERS = np.array(  # each feature's w, then its v
    [
        [0.2, 0.0, 0.0],  # the user's id, whose v follows from s_U
        [0.1, 0.5, 0.0],  # the age group
        [1.0, 0.4, 0.1],  # the items' ids
        [-1.5, 1.0, 0.5],
        [-0.5, -0.8, 0.7],
        [0.9, -1.5, -0.4],
        [0.4, -0.4, -0.7],
        [1.8, -2.0, -1.3],
        [0.2, 1.0, 0.0],  # the genres
        [0.1, 0.0, 1.0],
    ]
)
_ITEM_GENRES = [1, 0, 1, 1, 0, 0]
USER_ROW = (np.arange(len(_PARAMETERS)) < USER_FEATURE_COUNT).astype(float)
ITEM_ROWS = np.hstack([np.zeros((6, USER_FEATURE_COUNT)), np.eye(6), np.eye(2)[_ITEM_GENRES]])


@dataclass(frozen=True, eq=False)
class RetrievalExample:
    fm: FM
    user_vectors: Matrix  # (1, k + 1)
    item_vectors: Matrix  # (items, k + 1)

    def score_full_rows(self) -> Vector:
        """Return each item's ŷ by the FM's definition, without the split."""
        return self.fm.score_naive(USER_ROW + ITEM_ROWS)

    def build_variables(self, item_index: int) -> dict[str, Any]:
        """Return the variables of `formulas.SPLIT` for the row of the user and one item."""
        fm, x = self.fm, USER_ROW + ITEM_ROWS[item_index]
        variables = {"w0": fm.w0, "w": fm.w, "V": fm.V, "x": x, "n": fm.n, "m": USER_FEATURE_COUNT}
        definitions = {name: formula.value(**variables) for name, formula in DEFINITIONS.items()}
        return variables | definitions | {"q": self.user_vectors[0], "z": self.item_vectors[item_index]}


def create_example(user_sum: tuple[float, ...]) -> RetrievalExample:
    """Return the example in which the user's latent vectors add up to `user_sum`, which is s_U."""
    V = _PARAMETERS[:, 1:].copy()
    V[0] = np.array(user_sum) - V[1]
    fm = FM(BIAS, _PARAMETERS[:, 0], V)
    return RetrievalExample(fm, compute_user_vectors(fm, USER_ROW[None]), compute_item_vectors(fm, ITEM_ROWS))


def compute_ranks(scores: Vector) -> list[int]:
    """Return each score's rank, from 1. Scores that differ only by rounding error share a rank."""
    ranks: list[int] = (1 + (scores > scores[:, None] + 1e-9).sum(axis=1)).tolist()
    return ranks
