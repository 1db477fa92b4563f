"""MovieLens as implicit feedback: the positives, their split, and training rows with sampled negatives."""

from dataclasses import dataclass

import numpy as np

from fm_core import SparseRows
from fm_core.arrays import Indices, Vector
from fm_core.datasets import build_one_hot_rows
from fm_lab.data import load_movies
from fm_lab.data.movielens import MIN_LIKED_RATING, select_frequent_movie_ratings
from fm_lab.features.retrieval.metrics import Mask

MIN_MOVIE_RATING_COUNT = 20
MIN_USER_POSITIVE_COUNT = 10  # so that each user has a validation positive
VALIDATION_FRACTION, TEST_FRACTION = 0.1, 0.2
NEGATIVES_PER_POSITIVE = 4


@dataclass(frozen=True, eq=False)
class ImplicitFeedback:
    """`training`, `validation` and `test` are disjoint masks of the positives, (users, items).

    A row's fields are the user, the item and the item's decade.
    """

    titles: list[str]
    decade_indices: Indices  # (items,)
    training: Mask
    validation: Mask
    test: Mask

    def encode_pairs(self, users: Indices, items: Indices) -> SparseRows:
        codes = np.column_stack([users, items, self.decade_indices[items]])
        return build_one_hot_rows(codes, [*self.training.shape, int(self.decade_indices.max()) + 1])

    def encode_sides(self) -> tuple[SparseRows, SparseRows]:
        """Return one row for each user and one for each item. A pair's row is the sum of its two."""
        user_count, item_count = self.training.shape
        users, items = np.arange(user_count), np.arange(item_count)
        rows = self.encode_pairs(np.zeros_like(items), items)
        return (
            SparseRows.from_coo(users, users, np.ones(user_count), (user_count, rows.shape[1])),
            SparseRows.from_coo(rows.rows, rows.columns, rows.columns >= user_count, rows.shape),
        )

    def sample_training_rows(self, seed: int = 0) -> tuple[SparseRows, Vector]:
        """Return X and y = ±1: the training positives, and uniformly sampled items as their negatives.

        A sample that is a training positive is discarded. One that is a held-out positive is kept, because
        discarding it would leak the held-out data.
        """
        users, items = self.training.nonzero()
        negative_users = users.repeat(NEGATIVES_PER_POSITIVE)
        negative_items = np.random.default_rng(seed).integers(len(self.titles), size=len(negative_users))
        is_negative = ~self.training[negative_users, negative_items]
        X = self.encode_pairs(
            np.r_[users, negative_users[is_negative]], np.r_[items, negative_items[is_negative]]
        )
        return X, np.where(np.arange(len(X)) < len(users), 1.0, -1.0)


def load_feedback(seed: int = 0) -> ImplicitFeedback:
    """Split each user's positives at random. The bundled ratings have no timestamps to split by."""
    ratings = select_frequent_movie_ratings(MIN_MOVIE_RATING_COUNT)
    liked = ratings[ratings["rating"] >= MIN_LIKED_RATING]
    liked = liked[liked.groupby("userId")["rating"].transform("size") >= MIN_USER_POSITIVE_COUNT]
    liked = liked.sample(frac=1, random_state=seed)
    groups = liked.groupby("userId")["rating"]
    quantiles = ((groups.cumcount() + 0.5) / groups.transform("size")).to_numpy()
    users = np.unique(liked["userId"], return_inverse=True)[1]
    movie_ids, items = np.unique(liked["movieId"], return_inverse=True)
    parts = np.full((users.max() + 1, len(movie_ids)), -1)
    parts[users, items] = np.digitize(quantiles, [TEST_FRACTION, TEST_FRACTION + VALIDATION_FRACTION])
    movies = load_movies().loc[movie_ids]
    return ImplicitFeedback(
        titles=[f"{title} ({year})" for title, year in zip(movies["title"], movies["year"], strict=True)],
        decade_indices=np.unique(movies["year"].to_numpy(int) // 10, return_inverse=True)[1],
        training=parts == 2,
        validation=parts == 1,
        test=parts == 0,
    )
