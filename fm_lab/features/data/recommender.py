"""User cold start: recommendations for a new user from a few ratings, without retraining."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fm_core import rmse
from fm_core.arrays import Matrix, Vector
from fm_lab.features.data.builtin_tables import MOVIE_COLUMN, USER_COLUMN
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.tables import TableProblem

MIN_RATING_COUNT = 15  # for a movie to be recommended
MIN_REASON_EFFECT = 0.02  # in stars: what a rating must add to a prediction to be cited as its reason
PERSONALIZED_MIN_QUANTILE = 0.8


@dataclass(frozen=True, eq=False)
class ItemCatalog:
    """The movies, by descending rating count. For a new user with θ = (w_u, v_u), ŷ = `baseline` + H θ."""

    ids: list[str]
    titles: list[str]
    candidate_count: int  # of the movies with at least MIN_RATING_COUNT ratings
    baseline: Vector  # ŷ for the average user
    H: Matrix  # ∂ŷ/∂θ: 1, then the sum of the movie's latent vectors
    prior_covariance: Matrix  # Λ⁻¹: the covariance of the trained users' θ, divided by the noise variance


class Recommendation(NamedTuple):
    item_index: int
    prediction: float
    baseline: float
    reason_index: int | None  # the rated movie that raises the prediction most, preferring a liked one


def supports_recommendations(problem: TableProblem) -> bool:
    return problem.kinds[USER_COLUMN] == problem.kinds[MOVIE_COLUMN] == "category"


def get_catalog(evaluated: EvaluatedModel) -> ItemCatalog:
    """Return the catalog of a MovieLens model whose problem `supports_recommendations`."""

    def build_catalog() -> ItemCatalog:
        labeled, fm = evaluated.labeled, evaluated.model.fm
        movies, users = labeled.rank_features(MOVIE_COLUMN), labeled.rank_features(USER_COLUMN)
        X, validation = labeled.encode_with_attributes(MOVIE_COLUMN, movies), labeled.problem.validation
        H = np.column_stack([np.ones(len(movies)), X @ fm.V])
        thetas = np.column_stack([fm.w[users], fm.V[users]])
        noise_variance = rmse(validation.actual, fm.score(validation.X)) ** 2
        return ItemCatalog(
            ids=[evaluated.model.encoding.labels[movie] for movie in movies],
            titles=[labeled.feature_names[movie] for movie in movies],
            candidate_count=int((labeled.feature_counts[movies] >= MIN_RATING_COUNT).sum()),
            baseline=fm.score(X) + H @ thetas.mean(axis=0),
            H=H,
            prior_covariance=np.atleast_2d(np.cov(thetas.T)) / noise_variance,
        )

    return evaluated.cache.get_or_compute("catalog", build_catalog)


def fold_in_user(catalog: ItemCatalog, ratings: Mapping[int, float]) -> Matrix:
    """Solve one ALS step, θ = (HᵀH + Λ)⁻¹ Hᵀe, where e is each rating minus the average user's.

    It is computed in the equivalent form Λ⁻¹Hᵀ (HΛ⁻¹Hᵀ + I)⁻¹ e, which needs no inverse of the covariance.

    Returns
    -------
    array of shape (k + 1, len(ratings))
        Each rating's contribution to θ. Since θ is linear in e, the columns sum to θ.
    """
    rated = list(ratings)
    H, covariance = catalog.H[rated], catalog.prior_covariance
    residuals = np.array(list(ratings.values())) - catalog.baseline[rated]
    return covariance @ H.T @ np.linalg.solve(H @ covariance @ H.T + np.eye(len(H)), np.diag(residuals))


def recommend_items(
    catalog: ItemCatalog, ratings: Mapping[int, float], personalized: bool = False, count: int = 8
) -> list[Recommendation]:
    """Return the unrated movies with the highest ŷ. `ratings` maps catalog indices to stars.

    With `personalized`, the top fifth by ŷ are ranked by how far ŷ exceeds the average user's.
    """
    rated, theta_parts = np.array(list(ratings), dtype=np.intp), fold_in_user(catalog, ratings)
    baseline = catalog.baseline[: catalog.candidate_count]
    scores = predictions = baseline + catalog.H[: catalog.candidate_count] @ theta_parts.sum(axis=1)
    if personalized and ratings:
        is_eligible = predictions >= np.quantile(predictions, PERSONALIZED_MIN_QUANTILE)
        scores = np.where(is_eligible, predictions - baseline, -np.inf)
    top_items = [int(item) for item in np.argsort(-scores)[: count + len(rated)] if item not in ratings]
    is_liked = np.array(list(ratings.values())) > catalog.baseline[rated]

    def find_reason(item: int) -> int | None:
        effects = catalog.H[item, 1:] @ theta_parts[1:]  # w_u shifts all movies equally, so it is omitted
        for candidates in (np.where(is_liked, effects, 0), effects):
            if (candidates > MIN_REASON_EFFECT).any():
                return int(rated[candidates.argmax()])
        return None

    return [
        Recommendation(item, float(predictions[item]), float(baseline[item]), find_reason(item))
        for item in top_items[:count]
    ]
