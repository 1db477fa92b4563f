"""Item cold start: the test error on movies that are absent from the training rows."""

from collections.abc import Sequence
from contextlib import nullcontext

import numpy as np
import pandas as pd

from fm_lab.features.data.builtin_tables import (
    MOVIE_ATTRIBUTES,
    MOVIE_COLUMN,
    MOVIELENS_GIBBS_EPOCHS,
    TARGET_COLUMNS,
    get_table,
)
from fm_lab.features.data.experiment import yield_job_slot
from fm_lab.runtime.cache import Cache
from fm_lab.runtime.job_queue import JobContext
from fm_lab.tables import BaselineComparison, Split, compare_with_baselines, prepare, split_randomly
from fm_lab.training.early_stopping import train_to_best_epoch
from fm_lab.training.search import DEFAULT_K, fit_linear

_comparison_cache = Cache()


def split_by_movie(seed: int = 0) -> Split:
    """Return a split of MovieLens in which all ratings of a movie are in the same part."""
    movie_codes, movie_ids = pd.factorize(get_table("films").frame[MOVIE_COLUMN])
    movie_split = split_randomly(np.zeros(len(movie_ids)), seed)
    parts = movie_split.train, movie_split.validation, movie_split.test
    return Split(*(np.flatnonzero(np.isin(movie_codes, part)) for part in parts))


def evaluate_cold_start(
    attributes: Sequence[str], hold_out_movies: bool, job_context: JobContext = nullcontext, seed: int = 0
) -> BaselineComparison:
    """Return the test errors with the user, the movie and its `attributes` as columns.

    With no `attributes`, the FM is matrix factorization. Without `hold_out_movies`, the split is by rating.
    """
    kinds = {name: "ignored" for name in MOVIE_ATTRIBUTES if name not in attributes}

    def train_and_compare() -> BaselineComparison:
        split = split_by_movie(seed) if hold_out_movies else None
        problem = prepare(get_table("films"), TARGET_COLUMNS["films"], kinds=kinds, seed=seed, split=split)
        trainer = problem.trainer(k=DEFAULT_K, solver="gibbs")
        models = [
            train_to_best_epoch(problem.dataset, trainer, MOVIELENS_GIBBS_EPOCHS, yield_job_slot).fm,
            fit_linear(problem.dataset, yield_job_slot).fm,
        ]
        if hold_out_movies:
            # An unseen movie is scored as the average movie, which is obscure, whereas most ratings are of
            # popular movies and are higher. The validation movies estimate that offset.
            for model in models:
                model.w0 += float(np.mean(problem.validation.y - model.score(problem.validation.X)))
        return compare_with_baselines(problem, *models)

    return _comparison_cache.get_or_compute((*kinds, hold_out_movies, seed), train_and_compare, job_context)
