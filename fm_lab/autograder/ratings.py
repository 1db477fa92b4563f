"""Trains the student's model on MovieLens, and lists its recommendations."""

import io
from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np

from fm_lab.autograder.execution import Namespace, get_definition
from fm_lab.autograder.marking import CheckFailedError, CheckFailure, convert_parameters
from fm_lab.autograder.oracles import Array, evaluate_recommendations, evaluate_rmse

ModelParameters = tuple[float, Array, Array]
HYPERPARAMETER_NAMES = ("k", "learning_rate", "beta", "batch_size", "max_epochs", "early_stopping_rounds")
RECOMMENDATION_COUNT = 8


class RatingsBenchmark:
    """The rows, the movies' titles, and fm_core's validation RMSE after each epoch, from an `.npz` file."""

    def __init__(self, archive: bytes) -> None:
        self._arrays = dict(np.load(io.BytesIO(archive)))
        self.titles: list[str] = self._arrays["titles"].tolist()
        self.user_count = int(self._arrays["user_count"])
        self.n = self.user_count + len(self.titles)
        self.linear_curve: list[float] = self._arrays["linear_curve"].tolist()
        self.library_curve: list[float] = self._arrays["library_curve"].tolist()

    def create_rows(self, split: str) -> tuple[Array, Array, Array]:
        """Return new arrays (indices, values, y) for `split`, "training" or "validation"."""
        indices = self._arrays[f"{split}_indices"].astype(np.intp, order="C")
        return indices, np.ones(indices.shape), self._arrays[f"{split}_ratings"].astype(float)

    def train_model(
        self, namespace: Namespace, on_epoch: Callable[[float], None]
    ) -> tuple[ModelParameters, float]:
        """Return the result of the student's `fit_model`, and its validation RMSE."""
        hyperparameters = get_definition(namespace, "HYPERPARAMETERS")
        if not isinstance(hyperparameters, dict) or set(hyperparameters) != set(HYPERPARAMETER_NAMES):
            raise CheckFailedError(
                CheckFailure("hyperparameters", {"names": ", ".join(HYPERPARAMETER_NAMES)})
            )
        validation = self.create_rows("validation")

        def evaluate_model(output: Any) -> tuple[ModelParameters, float]:
            parameters = convert_parameters("fit_model", output, self.n, hyperparameters["k"])
            return parameters, evaluate_rmse(validation, *parameters)

        def record_epoch(w0: float, w: Array, V: Array) -> None:
            on_epoch(evaluate_model((w0, w, V))[1])

        rows = self.create_rows("training"), self.create_rows("validation")
        arguments = [hyperparameters[name] for name in HYPERPARAMETER_NAMES]
        fit_model = get_definition(namespace, "fit_model")
        return evaluate_model(fit_model(*rows, self.n, np.random.default_rng(0), record_epoch, *arguments))

    def list_movies(
        self, namespace: Namespace, parameters: ModelParameters
    ) -> dict[str, list[tuple[str, float]]]:
        """Return (title, stars) lists for `USER`: "favorites", "recommended", and the "linear" terms' top."""
        user = get_definition(namespace, "USER")
        if not isinstance(user, Integral) or not 0 <= (user := int(user)) < self.user_count:
            raise CheckFailedError(CheckFailure("user", {"maximum": self.user_count - 1}))
        splits = self.create_rows("training"), self.create_rows("validation")
        indices, _, stars = map(np.concatenate, zip(*splits, strict=True))
        rated, stars = indices[indices[:, 0] == user, 1], stars[indices[:, 0] == user]
        movies, (w0, w, V) = np.arange(self.user_count, self.n), parameters
        linear_scores = w0 + w[user] + w
        scores = linear_scores + V @ V[user]
        recommend_movies = get_definition(namespace, "recommend_movies")
        recommended = recommend_movies(
            user, movies.copy(), rated.copy(), w0, w.copy(), V.copy(), RECOMMENDATION_COUNT
        )
        linear_top = evaluate_recommendations(int(user), movies, rated, w0, w, 0 * V, RECOMMENDATION_COUNT)
        favorites = np.argsort(-stars, kind="stable")[:RECOMMENDATION_COUNT]
        columns = {
            "favorites": zip(rated[favorites], stars[favorites], strict=True),
            "recommended": ((movie, scores[int(movie)]) for movie in recommended),
            "linear": ((movie, linear_scores[movie]) for movie in linear_top),
        }
        return {
            name: [(self.titles[int(movie) - self.user_count], float(score)) for movie, score in column]
            for name, column in columns.items()
        }
