"""The file that `autograder.ratings.RatingsBenchmark` reads: MovieLens, with fm_core's learning curves."""

import io

import numpy as np
import pandas as pd

from fm_core import Trainer, rmse
from fm_core.datasets import Dataset
from fm_core.rows import check_sparse_rows
from fm_lab.data import load_movies
from fm_lab.data.movielens import movielens, select_frequent_movie_ratings
from fm_lab.runtime.cache import Cache
from fm_lab.training.loop import TrainingLoop

MIN_RATING_COUNT = 20
EPOCH_COUNT = 40
LIBRARY_K = 16

_cache = Cache()


def _record_curve(dataset: Dataset, k: int) -> list[float]:
    """Return the validation RMSE after each epoch of ALS, from a random model as the student's curve is."""
    trainer, curve = Trainer(dataset.X, dataset.y, dataset.loss, k=k, solver="als", warm_start=False), []
    for _ in TrainingLoop(trainer, EPOCH_COUNT):
        curve.append(rmse(dataset.y_validation, trainer.score(dataset.X_validation)))
    return curve


def _build_archive() -> bytes:
    dataset, ratings = movielens(fewest=MIN_RATING_COUNT), select_frequent_movie_ratings(MIN_RATING_COUNT)
    movies = load_movies().loc[np.unique(ratings["movieId"])]
    titles = [
        title if pd.isna(year) else f"{title} ({year})"
        for title, year in zip(movies["title"], movies["year"], strict=True)
    ]
    arrays = {}
    for split, X, y in (
        ("training", dataset.X, dataset.y),
        ("validation", dataset.X_validation, dataset.y_validation),
    ):
        # Column-major order compresses better.
        arrays[f"{split}_indices"] = check_sparse_rows(X).columns.reshape(-1, 2).astype(np.int16, order="F")
        arrays[f"{split}_ratings"] = y.astype(np.float16)  # exact for half stars
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        allow_pickle=False,
        titles=titles,
        user_count=ratings["userId"].nunique(),
        linear_curve=_record_curve(dataset, 0),
        library_curve=_record_curve(dataset, LIBRARY_K),
        **arrays,
    )
    return buffer.getvalue()


def get_ratings_archive() -> bytes:
    return _cache.get_or_compute("archive", _build_archive)
