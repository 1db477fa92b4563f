"""Top-K ranking and its metrics, with binary relevance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fm_core.arrays import Indices, Matrix, Vector

type Mask = NDArray[np.bool_]


class RankingEvaluation(NamedTuple):
    """Each array is (users, max_cutoff). Column K − 1 of a metric is its value at K."""

    top_items: Indices
    hits: Mask
    metrics: dict[str, Matrix]  # "recall" and "ndcg"


def compute_discounts(max_cutoff: int) -> Vector:
    """Return 1 / log₂(rank + 1) for the ranks from 1 to `max_cutoff`."""
    return 1 / np.log2(np.arange(max_cutoff) + 2)


def evaluate_ranking(scores: Matrix, excluded: Mask, positives: Mask, max_cutoff: int) -> RankingEvaluation:
    """Rank each user's items by descending score, and compute Recall@K and NDCG@K up to `max_cutoff`.

    The arrays are (users, items). Every user needs a positive, and `max_cutoff` items that are not
    `excluded`. Equal scores rank by item index.
    """
    top_items = np.argsort(np.where(excluded, np.inf, -scores), axis=1, kind="stable")[:, :max_cutoff].copy()
    hits = np.take_along_axis(positives, top_items, axis=1)
    positive_counts, discounts = positives.sum(axis=1, keepdims=True), compute_discounts(max_cutoff)
    ideal_hits = np.arange(max_cutoff) < positive_counts
    recall = hits.cumsum(axis=1) / positive_counts
    ndcg = (hits * discounts).cumsum(axis=1) / (ideal_hits * discounts).cumsum(axis=1)
    return RankingEvaluation(top_items, hits, {"recall": recall, "ndcg": ndcg})
