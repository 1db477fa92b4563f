"""MovieLens as a data set whose rows one-hot encode a user and a movie."""

import numpy as np
import pandas as pd

from fm_core import LOGISTIC, SQUARED
from fm_core.datasets import Dataset, build_one_hot_rows
from fm_lab.data import load_ratings

MIN_LIKED_RATING = 4.0


def select_frequent_movie_ratings(min_rating_count: int) -> pd.DataFrame:
    """Return the ratings of the movies that have at least `min_rating_count` ratings."""
    frame = load_ratings()
    return frame[frame.groupby("movieId")["rating"].transform("size") >= min_rating_count]


def movielens(liked: bool = False, fewest: int = 20, seed: int = 0) -> Dataset:
    """Return MovieLens with a random fifth of the rows held out for validation.

    The users' features come first, then the movies', each in order of id.

    Parameters
    ----------
    liked : bool
        If true, the target is +1 for a rating of four stars or more and −1 otherwise. If false, the rating.
    fewest : int
        The minimum number of ratings for a movie to be included.
    seed : int
        Seeds the split.
    """
    frame = select_frequent_movie_ratings(fewest)
    codes = np.column_stack(
        [np.unique(frame[name], return_inverse=True)[1] for name in ("userId", "movieId")]
    )
    X = build_one_hot_rows(codes, (codes.max(axis=0) + 1).tolist())
    stars = frame["rating"].to_numpy()
    y = np.where(stars >= MIN_LIKED_RATING, 1.0, -1.0) if liked else stars
    held_out = np.random.default_rng(seed).permutation(len(y)) < len(y) // 5
    return Dataset(X[~held_out], y[~held_out], X[held_out], y[held_out], LOGISTIC if liked else SQUARED)
