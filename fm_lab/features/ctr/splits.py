"""The training, validation and test rows of a click log."""

from typing import Literal, NamedTuple

import numpy as np

from fm_core.arrays import Indices
from fm_lab.features.ctr.simulation import DAY_COUNT, ClickLog

type SplitMethod = Literal["random", "time", "next_day"]

SPLIT_METHODS: tuple[SplitMethod, ...] = ("random", "time", "next_day")
SHUFFLE_SEED, DOWNSAMPLING_SEED = 1, 2


class LogSplit(NamedTuple):
    """Disjoint row indices. `training` is shuffled, so that each of its prefixes is a uniform sample."""

    training: Indices
    validation: Indices
    test: Indices


def split_log(log: ClickLog, method: SplitMethod) -> LogSplit:
    """Test on one day, validate on the day before, and train on all earlier days.

    "next_day" tests on the last day, and "time" on the day before it. "random" reassigns the rows of "time"
    at random, with the same three sizes.
    """
    rng = np.random.default_rng(SHUFFLE_SEED)
    test_day = DAY_COUNT if method == "next_day" else DAY_COUNT - 1
    days = log.days[log.days <= test_day]
    if method == "random":
        days = rng.permutation(days)
    return LogSplit(
        rng.permutation(np.flatnonzero(days < test_day - 1)),
        np.flatnonzero(days == test_day - 1),
        np.flatnonzero(days == test_day),
    )


def downsample_negatives(log: ClickLog, rows: Indices, keep_rate: float) -> Indices:
    """Keep each clicked row of `rows`, and each other row with probability `keep_rate`."""
    is_sampled = np.random.default_rng(DOWNSAMPLING_SEED).random(len(rows)) < keep_rate
    return rows[is_sampled | (log.clicks[rows] == 1)]
