"""The split of an FM's score into a user vector q and an item vector z: ŷ = w₀ + b_U + ⟨q, z⟩."""

from typing import NamedTuple

import numpy as np

from fm_core import FM
from fm_core.arrays import Matrix
from fm_core.rows import Rows


class ScoringRule(NamedTuple):
    """The default reproduces the FM's ranking. Each flag introduces a common mistake."""

    drops_item_term: bool = False
    uses_cosine: bool = False

    @property
    def name(self) -> str:
        return ("fm", "drop", "cosine", "both")[self.drops_item_term + 2 * self.uses_cosine]


EXACT_RULE = ScoringRule()
SCORING_RULES = EXACT_RULE, ScoringRule(True, False), ScoringRule(False, True), ScoringRule(True, True)


def compute_user_vectors(fm: FM, user_rows: Rows) -> Matrix:
    """Return q = (1, s_U), (users, k + 1), for rows that have only user features."""
    return np.column_stack([np.ones(len(user_rows)), user_rows @ fm.V])


def compute_item_vectors(fm: FM, item_rows: Rows) -> Matrix:
    """Return z = (b_I, s_I), (items, k + 1), for rows that have only item features."""
    return np.column_stack([fm.score(item_rows) - fm.w0, item_rows @ fm.V])


def transform_vectors(vectors: Matrix, rule: ScoringRule) -> Matrix:
    """Return the user or item vectors whose inner products are the scores under `rule`."""
    if rule.drops_item_term:
        vectors = np.column_stack([np.zeros(len(vectors)), vectors[:, 1:]])
    if rule.uses_cosine:
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors = vectors / np.where(norms > 0, norms, 1)
    return vectors


def score_items(user_vectors: Matrix, item_vectors: Matrix, rule: ScoringRule = EXACT_RULE) -> Matrix:
    """Return the score of every item for every user, (users, items)."""
    return transform_vectors(user_vectors, rule) @ transform_vectors(item_vectors, rule).T
