"""A two-dimensional map of the latent vectors, and nearest neighbors by cosine similarity."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fm_core.arrays import Indices, Matrix
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.labeled_problem import LabeledProblem
from fm_lab.plotting.projection import project_to_plane

MAX_PLOTTED_VALUES = 500  # the most frequent; the vector of a rare value is mostly noise
MIN_VALUES_PER_MAP = 12


@dataclass(frozen=True, eq=False)
class EmbeddingProjection:
    """Values are indexed by descending frequency. Only the first `plotted_count` can be neighbors."""

    features: Indices
    names: list[str]
    vectors: Matrix
    points: Matrix  # (len(names), 2)
    explained_ratio: float

    @property
    def plotted_count(self) -> int:
        return min(MAX_PLOTTED_VALUES, len(self.names))

    @cached_property
    def _unit_vectors(self) -> Matrix:
        return _normalize_vectors(self.vectors[: self.plotted_count])

    def find_neighbors(self, index: int, count: int = 8) -> dict[int, float]:
        """Return the cosine similarity, by index, of the `count` values most similar to value `index`."""
        cosines = self._unit_vectors @ _normalize_vectors(self.vectors[index])
        neighbors = [other for other in np.argsort(-cosines, kind="stable")[: count + 1] if other != index]
        return {int(other): float(cosines[other]) for other in neighbors[:count]}


def _normalize_vectors(vectors: Matrix) -> Matrix:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def list_mappable_columns(labeled: LabeledProblem) -> list[str]:
    """Return the columns with at least MIN_VALUES_PER_MAP features, the widest first."""
    return [name for name, span in labeled.problem.encoding.spans.items() if len(span) >= MIN_VALUES_PER_MAP]


def project_embeddings(evaluated: EvaluatedModel, column: str | None) -> EmbeddingProjection:
    """Project one column's values, or all features if `column` is None.

    The vector of an id includes the vectors of its attributes, such as a movie's genres and year.
    """

    def compute_projection() -> EmbeddingProjection:
        labeled, V = evaluated.labeled, evaluated.model.fm.V
        features = labeled.rank_features(column)
        if column is None:
            vectors = V[features]
        else:
            vectors = labeled.encode_with_attributes(column, features) @ V
            vectors -= vectors[:MAX_PLOTTED_VALUES].mean(axis=0)  # a shared component separates no values
        names = [labeled.feature_names[feature] for feature in features]
        return EmbeddingProjection(features, names, vectors, *project_to_plane(vectors, MAX_PLOTTED_VALUES))

    return evaluated.cache.get_or_compute(("projection", column), compute_projection)


def find_name(names: Sequence[str], query: str) -> int | None:
    """Return the index of an exact match, or else of the first case-insensitive substring match."""
    if query in names:
        return names.index(query)
    substring = query.casefold().strip()
    return next((index for index, name in enumerate(names) if substring in name.casefold()), None)
