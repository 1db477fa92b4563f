"""Checks how the cost of the student's functions grows with the number of features n."""

import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from fm_lab.autograder.marking import CheckFailedError, CheckFailure

# CPU time is not inflated by other processes, but it is coarse on Windows and absent in the browser.
read_clock = time.perf_counter if sys.platform in ("win32", "emscripten") else time.thread_time

MIN_WINDOW_SECONDS = 0.003  # some browsers' clocks tick once a millisecond
FEATURE_COUNTS = [2**exponent for exponent in range(3, 13)]
TIMED_ROW_COUNT = TIMED_K = 16
BATCH_LIMIT_SECONDS, NAIVE_LIMIT_SECONDS = 0.25, 0.01  # n stops doubling once a call takes this long
MIN_QUADRATIC_SECONDS = 0.04  # less than an n × n matrix or a loop over pairs takes at the largest n
# With 8 times the features, a linear method takes 8 times as long, and a quadratic one up to 64 times.
GROWTH_FACTOR, MAX_TIME_RATIO = 8, 16
# With 8 times the features in an eighth of the rows, a linear method takes as long; a quadratic one, 8×.
MAX_EQUAL_SIZE_RATIO = 2.5
RATIO_SAMPLE_COUNT, CONCLUSIVE_RATIO_FACTOR = 3, 2
TRACED_ROW_COUNT, TRACED_FEATURE_COUNT, MAX_MEMORY_RATIO = 2, 512, 16
SPARSE_FEATURE_COUNT = 200_000

TimedCall = Callable[[], object]


def measure_seconds(call: TimedCall, window_seconds: float = MIN_WINDOW_SECONDS) -> float:
    start, count = read_clock(), 0
    while (elapsed := read_clock() - start) < window_seconds or not count:
        call()
        count += 1
    return elapsed / count


def _measure_ratio(small_call: TimedCall, large_call: TimedCall, max_ratio: float) -> float:
    """Return the median of a few ratios. Both windows are long, so that other processes slow them equally."""
    ratios = []
    for _ in range(RATIO_SAMPLE_COUNT):
        large_seconds = measure_seconds(large_call)
        ratios.append(large_seconds / measure_seconds(small_call, max(large_seconds / 2, MIN_WINDOW_SECONDS)))
        if (
            min(ratios) > CONCLUSIVE_RATIO_FACTOR * max_ratio
            or max(ratios) < max_ratio / CONCLUSIVE_RATIO_FACTOR
        ):
            break
    return float(np.median(ratios))


def _bind_dense_input(function: Callable[..., Any], row_shape: tuple[int, ...], n: int) -> TimedCall:
    rng = np.random.default_rng(0)
    return partial(function, rng.random((*row_shape, n)), 0.0, rng.random(n), rng.random((n, TIMED_K)))


def measure_row_seconds(function: Callable[..., Any], is_batch: bool) -> dict[int, float]:
    """Return the time per row for each n, which doubles until a call is too slow."""
    row_count, limit = (TIMED_ROW_COUNT, BATCH_LIMIT_SECONDS) if is_batch else (1, NAIVE_LIMIT_SECONDS)
    times = {}
    for n in FEATURE_COUNTS:
        call = _bind_dense_input(function, (row_count,) if is_batch else (), n)
        seconds = measure_seconds(call)
        if seconds < MIN_QUADRATIC_SECONDS:
            seconds = min(seconds, measure_seconds(call))
        times[n] = seconds / row_count
        if seconds >= limit and n >= GROWTH_FACTOR * FEATURE_COUNTS[0]:
            break
    return times


def check_linear_time(predict_batch: Callable[..., Any], row_seconds: dict[int, float]) -> None:
    """Raise CheckFailedError if the time grows quadratically. `row_seconds` is from `measure_row_seconds`."""
    n = max(row_seconds)
    if row_seconds[n] * TIMED_ROW_COUNT < MIN_QUADRATIC_SECONDS and n == FEATURE_COUNTS[-1]:
        return
    small_call, large_call = (
        _bind_dense_input(predict_batch, (TIMED_ROW_COUNT,), size) for size in (n // GROWTH_FACTOR, n)
    )
    if (ratio := _measure_ratio(small_call, large_call, MAX_TIME_RATIO)) <= MAX_TIME_RATIO:
        return
    # A linear method also slows down once its arrays exceed the CPU's cache, so compare inputs of equal size.
    tall_call = _bind_dense_input(predict_batch, (GROWTH_FACTOR * TIMED_ROW_COUNT,), n // GROWTH_FACTOR)
    if _measure_ratio(tall_call, large_call, MAX_EQUAL_SIZE_RATIO) > MAX_EQUAL_SIZE_RATIO:
        values = {"function": "predict_batch", "small": n // GROWTH_FACTOR, "large": n, "ratio": ratio}
        raise CheckFailedError(CheckFailure("growth", values, "quadratic_time"))


def _measure_peak_bytes(call: TimedCall) -> int:
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def check_linear_memory(predict_batch: Callable[..., Any]) -> None:
    """Raise CheckFailedError if `predict_batch` builds an n × n matrix.

    Its time can look linear: under load, a multithreaded matrix product has a large fixed cost.
    """
    n = TRACED_FEATURE_COUNT
    small_bytes, large_bytes = (
        _measure_peak_bytes(_bind_dense_input(predict_batch, (TRACED_ROW_COUNT,), size))
        for size in (n // GROWTH_FACTOR, n)
    )
    if large_bytes >= max(np.float32().nbytes * n**2, MAX_MEMORY_RATIO * small_bytes):
        values = {"function": "predict_batch", "small": n // GROWTH_FACTOR, "large": n}
        failure = CheckFailure(
            "memory_growth", values | {"ratio": large_bytes / small_bytes}, "quadratic_time"
        )
        raise CheckFailedError(failure)


def check_sparse_cost(predict_sparse: Callable[..., Any], apply_sgd_step: Callable[..., Any]) -> None:
    """Raise CheckFailedError if either function creates an array over all features.

    Unlike a time, the allocated memory does not depend on the computer or on its load.
    """
    n = SPARSE_FEATURE_COUNT
    rows, g = (np.array([[0, 1], [0, 2]], np.intp), np.ones((2, 2))), np.zeros(2)
    model = 0.0, np.full(n, 0.1), np.full((n, 2), 0.1)
    calls = {
        "predict_sparse": partial(predict_sparse, *rows, *model),
        "apply_sgd_step": partial(apply_sgd_step, *rows, g, *model, 0.01, 0.01),
    }
    for function, call in calls.items():
        if (byte_count := _measure_peak_bytes(call)) >= n:
            values = {"function": function, "n": n, "megabytes": byte_count / 1e6}
            raise CheckFailedError(CheckFailure("allocation", values, "dense_cost"))
