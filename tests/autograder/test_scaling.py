"""The growth checks: of time on a simulated clock, and of memory."""

import numpy as np
import pytest

from fm_lab.autograder import scaling
from fm_lab.autograder.marking import CheckFailedError

CACHE_ELEMENT_COUNT = 20_000


@pytest.fixture
def check_cost(monkeypatch):
    """`check_cost(cost)` checks a function that takes `cost(m, n)` microseconds."""
    elapsed_seconds = [0.0]
    monkeypatch.setattr(scaling, "read_clock", lambda: elapsed_seconds[0])

    def run_check(cost):
        def predict_batch(X, w0, w, V):
            elapsed_seconds[0] += 1e-6 * cost(*X.shape)

        scaling.check_linear_time(predict_batch, scaling.measure_row_seconds(predict_batch, is_batch=True))

    return run_check


def test_a_linear_method_passes_when_its_arrays_exceed_the_cache(check_cost):
    check_cost(lambda m, n: m * n * (4 if m * n > CACHE_ELEMENT_COUNT else 1))


def test_a_python_loop_over_the_features_passes(check_cost):
    check_cost(lambda m, n: 20 * n)


@pytest.mark.parametrize("cost", [lambda m, n: m * n**2 / 100, lambda m, n: n**2])
def test_a_quadratic_method_fails(check_cost, cost):
    with pytest.raises(CheckFailedError):
        check_cost(cost)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_matrix_of_pair_weights_fails_without_a_clock(dtype):
    def predict_batch(X, w0, w, V):
        X, V = X.astype(dtype), V.astype(dtype)
        return ((X @ (V @ V.T)) * X).sum(axis=1)

    with pytest.raises(CheckFailedError):
        scaling.check_linear_memory(predict_batch)


@pytest.mark.parametrize("copy_count", [1, 50])
def test_linear_temporary_arrays_pass_at_any_size(copy_count):
    scaling.check_linear_memory(lambda X, w0, w, V: [X[:, :, None] * V for _ in range(copy_count)])
