"""The inputs of the checks, smallest first. The smallest have integer values, to be followed by hand."""

from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np

from fm_lab.autograder.oracles import LOSS_ORACLES, Array

# (m, n, k). The later ones have three different sizes, so that a transposed array cannot pass.
CASE_SHAPES = [(1, 2, 1), (2, 3, 1), (2, 3, 2), (4, 5, 3), (3, 7, 2)]
MAX_INTEGER_N = 3
EXTREME_SCORE = 1000.0
INDEX_ARGUMENTS = ("indices", "movies", "rated")
ROW_ARGUMENTS = ("training", "validation")


class CheckCase(TypedDict):
    """A call of one of the student's functions, as JSON. `arguments` is in positional order."""

    function: str
    arguments: dict[str, Any]


def create_case(function: str, **arguments: Any) -> CheckCase:
    encoded = {
        name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in arguments.items()
    }
    return {"function": function, "arguments": encoded}


def decode_arguments(case: CheckCase) -> dict[str, Any]:
    """Return new arrays for each call, because the student's function may modify them."""

    def decode_value(name: str, value: Any) -> Any:
        if name in ROW_ARGUMENTS:
            return np.array(value[0], np.intp), np.array(value[1], float), np.array(value[2], float)
        return (
            np.array(value, np.intp if name in INDEX_ARGUMENTS else float)
            if isinstance(value, list)
            else value
        )

    return {name: decode_value(name, value) for name, value in case["arguments"].items()}


def _sample_values(rng: np.random.Generator, n: int, *shape: int) -> Array:
    """Return nonzero values. None of the integers is 1, which would hide a missing square or factor."""
    if n <= MAX_INTEGER_N:
        return rng.choice([-2.0, -1.0, 2.0, 3.0], shape)
    return (rng.uniform(0.1, 1.5, shape) * rng.choice([-1, 1], shape)).round(2)


def _sample_parameters(rng: np.random.Generator, n: int, k: int) -> dict[str, Any]:
    return {
        "w0": float(_sample_values(rng, n, 1)[0]),
        "w": _sample_values(rng, n, n),
        "V": _sample_values(rng, n, n, k),
    }


def _sample_rows(rng: np.random.Generator, m: int, n: int) -> Array:
    X = _sample_values(rng, n, m, n)
    if n > MAX_INTEGER_N:
        X[np.arange(m), rng.integers(n, size=m)] = 0
    return X


def generate_naive_cases(rng: np.random.Generator) -> Iterator[CheckCase]:
    for _, n, k in [*CASE_SHAPES, (1, 1, 2)]:
        yield create_case("predict_naive", x=_sample_rows(rng, 1, n)[0], **_sample_parameters(rng, n, k))


def generate_batch_cases(rng: np.random.Generator) -> Iterator[CheckCase]:
    for m, n, k in CASE_SHAPES:
        yield create_case("predict_batch", X=_sample_rows(rng, m, n), **_sample_parameters(rng, n, k))


def generate_loss_cases(rng: np.random.Generator) -> Iterator[CheckCase]:
    for function in LOSS_ORACLES:
        for labels in [1.0], [-1.0], [1.0, -1.0, -1.0, 1.0, 1.0]:
            m = len(labels)
            y = labels if function == "compute_logistic_loss" else rng.choice([1.0, 4.0, 5.0], m)
            yield create_case(function, y=y, y_hat=_sample_values(rng, m, m))
        y_hat = EXTREME_SCORE * np.array([-1, 1, -1, 1])
        yield create_case(function, y=[1.0, 1.0, -1.0, -1.0], y_hat=y_hat)


def generate_gradient_cases(rng: np.random.Generator) -> Iterator[CheckCase]:
    for function in "compute_objective", "compute_gradients":
        for m, n, k in CASE_SHAPES:
            for loss_function in LOSS_ORACLES:
                rows = {"X": _sample_rows(rng, m, n), "y": rng.choice([-1.0, 1.0], m)}
                parameters = _sample_parameters(rng, n, k)
                beta = 0.5 if n <= MAX_INTEGER_N else 0.3
                yield create_case(function, **rows, **parameters, loss_function=loss_function, beta=beta)


def generate_sparse_cases(rng: np.random.Generator) -> Iterator[CheckCase]:
    index_arrays = [[[0, 2]], [[0, 1], [0, 2]], [[4, 0, 2], [2, 5, 0], [1, 2, 4], [4, 0, 2]], [[3], [0], [3]]]
    for function in "predict_sparse", "apply_sgd_step":
        for indices, (n, k) in zip(index_arrays, [(3, 1), (3, 1), (7, 2), (5, 4)], strict=True):
            m, active_count = np.shape(indices)
            rows = {"indices": indices, "values": _sample_values(rng, n, m, active_count)}
            parameters = _sample_parameters(rng, n, k)
            if function == "predict_sparse":
                yield create_case(function, **rows, **parameters)
            else:
                g, learning_rate = _sample_values(rng, n, m), 0.1 if n <= MAX_INTEGER_N else 0.25
                yield create_case(function, **rows, g=g, **parameters, learning_rate=learning_rate, beta=0.5)


def generate_training_cases(rng: np.random.Generator) -> Iterator[CheckCase]:
    """Ratings of rank 2, which only the interaction term can fit; then noise, which it can only overfit."""
    yield create_case("initialize_parameters", n=5, k=3, rng=int(rng.integers(1000)))
    user_count, training_count = 16, 200
    n = 2 * user_count
    users, movies = np.divmod(rng.permutation(user_count**2), user_count)
    indices = np.column_stack([users, user_count + movies])
    signs = np.tile([[1, 1], [1, -1], [-1, 1], [-1, -1]], (user_count // 4, 1))
    planted = 3.0 + (rng.permutation(signs)[users] * rng.permutation(signs)[movies]).sum(axis=1)
    noise = rng.normal(3, 1, len(planted)).round(1)
    for y, early_stopping_rounds in (planted, 25), (noise, 3):
        columns = indices.tolist(), np.ones_like(indices).tolist(), y.tolist()
        yield create_case(
            "fit_model",
            training=[column[:training_count] for column in columns],
            validation=[column[training_count:] for column in columns],
            n=n,
            rng=int(rng.integers(1000)),
            report=None,
            k=4,
            learning_rate=0.05,
            beta=0.01,
            batch_size=32,
            max_epochs=25,
            early_stopping_rounds=early_stopping_rounds,
        )


def generate_recommendation_cases(rng: np.random.Generator) -> Iterator[CheckCase]:
    user_count = 2
    for movie_count, rated_count, count in (
        (3, 1, 1),
        (4, 1, 2),
        (12, 6, 5),
        (20, 8, 10),
        (4, 0, 3),
        (4, 2, 3),
    ):
        user, movies = int(rng.integers(user_count)), user_count + np.arange(movie_count)
        n, k = user_count + movie_count, 2
        w, V = rng.integers(-9, 10, n) / 10, rng.integers(-9, 10, (n, k)) / 10
        w += np.arange(n) / 10_000  # breaks ties: the other terms are multiples of 0.01
        rated = rng.choice(movies, rated_count, replace=False)
        yield create_case(
            "recommend_movies", user=user, movies=movies, rated=rated, w0=3.0, w=w.round(4), V=V, count=count
        )
