"""A simulated click log whose true click probabilities are known."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from fm_core import sigmoid
from fm_core.arrays import Indices, Vector

FIELD_NAMES = ("user", "ad", "slot")
FIELD_PAIRS = tuple(combinations(range(len(FIELD_NAMES)), 2))
AD_FIELD = FIELD_NAMES.index("ad")
DAY_COUNT = 10
ROWS_PER_DAY = 8_000
LAST_DAY_ROWS = 24_000  # more than on other days, to reduce the noise of the test metrics
MEAN_CTR = 0.06
DEFAULT_DRIFT = 0.1

# The true log-odds has a linear term, low-rank interactions, and pair effects that no low rank represents.
TRUE_RANK = 2
LINEAR_STD, LOW_RANK_STD, PAIR_EFFECT_STD = 0.45, 0.7, 0.15
ZIPF_EXPONENT = 0.8
FIELD_SIZES = {"sparse": (300, 100, 6), "dense": (8, 6, 4), "additive": (300, 100, 6)}


@dataclass(frozen=True, eq=False)
class ClickLog:
    """m impressions in time order."""

    field_sizes: tuple[int, ...]
    ids: Indices  # (m, fields); within a field, id 0 is the most frequent
    days: Indices  # (m,) from 1 to DAY_COUNT
    probabilities: Vector  # (m,) the true click probabilities
    clicks: Vector  # (m,) 0 or 1

    def compute_pair_ids(self, first_field: int, second_field: int) -> Indices:
        """Return each row's index into the Cartesian product of two fields, (m,)."""
        return self.ids[:, first_field] * self.field_sizes[second_field] + self.ids[:, second_field]


def _sample_zipf_ids(size: int, row_count: int, rng: np.random.Generator) -> Indices:
    frequencies = np.arange(1, size + 1) ** -ZIPF_EXPONENT
    return rng.choice(size, row_count, p=frequencies / frequencies.sum())


def _sample_interactions(ids: Indices, sizes: tuple[int, ...], rng: np.random.Generator) -> Vector:
    """Return each row's interaction term. Each field pair's low-rank part has the std LOW_RANK_STD."""
    factor_std = (LOW_RANK_STD**2 / TRUE_RANK) ** 0.25
    vectors = [rng.normal(0, factor_std, (size, TRUE_RANK)) for size in sizes]
    total = np.zeros(len(ids))
    for a, b in FIELD_PAIRS:
        weights = vectors[a] @ vectors[b].T + rng.normal(0, PAIR_EFFECT_STD, (sizes[a], sizes[b]))
        total += weights[ids[:, a], ids[:, b]]
    return total


def _solve_bias(scores: Vector) -> float:
    """Return the bias at which the mean probability is MEAN_CTR, by fixed-point iteration."""
    bias = 0.0
    for _ in range(12):
        bias += float(np.log(MEAN_CTR / sigmoid(scores + bias).mean()))
    return bias


@lru_cache(maxsize=8)
def simulate_log(scenario: str, drift: float) -> ClickLog:
    """Return a log of DAY_COUNT days. The result is shared and must not be mutated.

    Parameters
    ----------
    scenario : {"sparse", "dense", "additive"}
        Many ids, few ids, or many ids and no interactions.
    drift : float
        The standard deviation of the daily step of each ad's random walk, in log-odds.
    """
    rng, sizes = np.random.default_rng(0), FIELD_SIZES[scenario]
    days = np.repeat(np.arange(1, DAY_COUNT + 1), [ROWS_PER_DAY] * (DAY_COUNT - 1) + [LAST_DAY_ROWS])
    ids = np.column_stack([_sample_zipf_ids(size, len(days), rng) for size in sizes])
    ad_walks = rng.normal(size=(DAY_COUNT, sizes[AD_FIELD])).cumsum(axis=0)
    scores = drift * (ad_walks - ad_walks.mean(axis=0))[days - 1, ids[:, AD_FIELD]]
    for field, size in enumerate(sizes):
        scores += rng.normal(0, LINEAR_STD, size)[ids[:, field]]
    if scenario != "additive":
        scores += _sample_interactions(ids, sizes, rng)
    probabilities = sigmoid(scores + _solve_bias(scores))
    return ClickLog(sizes, ids, days, probabilities, (rng.random(len(days)) < probabilities).astype(float))
