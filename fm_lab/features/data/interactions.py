"""The strongest interactions between fields, and between the features of two fields."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from fm_core import SparseRows
from fm_core.arrays import Indices, Matrix
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.labeled_problem import LabeledProblem

MAX_FIELDS = 24  # those with the largest latent vectors
MAX_FEATURES_PER_FIELD = 200  # the most frequent


class Interaction(NamedTuple):
    indices: tuple[int, int]  # of two fields, or of two features
    strength: float


def get_field_name(labeled: LabeledProblem, field: int) -> str:
    """Return the name of a column, or the number of a field in a libffm file."""
    columns = labeled.problem.encoding.columns
    return f"#{field + 1}" if columns[0].kind == "sparse" else columns[field].name


def rank_field_interactions(evaluated: EvaluatedModel) -> list[Interaction]:
    """Return the standard deviation of each field pair's interaction over training rows, largest first.

    With s_a = Σ v_i x_i over field a, the interaction terms of fields a and b sum to ⟨s_a, s_b⟩. Each s is
    centered first, because the contribution of its mean is linear in the other field.
    """

    def compute_ranking() -> list[Interaction]:
        X, V = evaluated.labeled.training_sample, evaluated.model.fm.V
        entry_fields = evaluated.model.encoding.fields[X.columns]
        squared_norms = np.bincount(entry_fields, X.values**2 * np.einsum("if,if->i", V, V)[X.columns])
        field_count = min(MAX_FIELDS, np.count_nonzero(squared_norms))
        sums: dict[int, Matrix] = {}
        for field in np.argsort(-squared_norms, kind="stable")[:field_count]:
            s = X.replace_values(X.values * (entry_fields == field)) @ V
            sums[int(field)] = s - s.mean(axis=0)
        interactions = (
            Interaction((a, b), float(np.einsum("rf,rf->r", sums[a], sums[b]).std()))
            for a, b in combinations(sorted(sums), 2)
        )
        return sorted(interactions, key=lambda interaction: -interaction.strength)

    return evaluated.cache.get_or_compute("field_interactions", compute_ranking)


def rank_feature_interactions(
    evaluated: EvaluatedModel, fields: tuple[int, int], count: int = 10
) -> list[Interaction]:
    """Return the `count` weights ⟨v_i, v_j⟩ of largest magnitude between two fields, in descending order.

    Only frequent features that co-occur in a training row are considered.
    """

    def compute_ranking() -> list[Interaction]:
        X, V = evaluated.labeled.training_sample, evaluated.model.fm.V
        features = evaluated.labeled.rank_features(None)
        feature_fields = evaluated.model.encoding.fields[features]
        i, j = (features[feature_fields == field][:MAX_FEATURES_PER_FIELD] for field in fields)
        co_occurs = _build_indicator_matrix(X, i).T @ _build_indicator_matrix(X, j) > 0
        rows, columns = np.nonzero(np.triu(co_occurs, 1) if fields[0] == fields[1] else co_occurs)
        weights = (V[i] @ V[j].T)[rows, columns]
        interactions = (
            Interaction((int(i[rows[pair]]), int(j[columns[pair]])), float(weights[pair]))
            for pair in np.argsort(-np.abs(weights), kind="stable")[:count]
        )
        return sorted(interactions, key=lambda interaction: -interaction.strength)

    return evaluated.cache.get_or_compute(("feature_interactions", fields, count), compute_ranking)


def _build_indicator_matrix(X: SparseRows, features: Indices) -> Matrix:
    """Return an (m, len(features)) array that is 1 where a row has a non-zero for the feature."""
    column_indices = np.full(X.shape[1], len(features))  # other features go to a discarded last column
    column_indices[features] = np.arange(len(features))
    indicators = np.zeros((len(X), len(features) + 1), dtype=np.float32)
    indicators[X.rows, column_indices[X.columns]] = 1
    return indicators[:, :-1]
