import itertools

import numpy as np
import pytest

from fm_core.gradients import flatten
from fm_lab.features.cost.algorithms import ProblemSize, generate_inputs, list_multiplication_counts
from fm_lab.features.cost.benchmark import DIMENSION_VALUES, TimingBenchmark, fit_power_law, run_benchmark
from fm_lab.features.cost.settings import ROW_COUNT, K, N
from fm_lab.features.cost.updates import apply_dense_update, create_trainer

SMALL_BENCHMARK = TimingBenchmark("k", ProblemSize(8, 0, 2))


def test_every_setting_gives_the_asymptotic_slopes_within_50_mb():
    for dimension, n, k, m in itertools.product(DIMENSION_VALUES, N.options, K.options, ROW_COUNT.options):
        benchmark = TimingBenchmark.from_settings(dimension, n, k, m)
        counts = list_multiplication_counts(benchmark.sizes)
        naive_slope, _ = fit_power_law(benchmark.dimension_values, counts["naive"])
        fast_slope, _ = fit_power_law(benchmark.dimension_values, counts["fast"])
        assert 0.7 < naive_slope <= 1 if dimension == "k" else naive_slope == pytest.approx(2, abs=0.02)
        assert fast_slope == pytest.approx(1, abs=0.1)
        value_count = sum(
            size.n * size.k + 2 * size.m * (size.nonzeros or size.n) for size in benchmark.sizes
        )
        assert value_count * 8 < 50e6


def test_the_fit_excludes_the_small_sizes():
    sizes = DIMENSION_VALUES["n"]
    slope, intercept = fit_power_law(sizes, [max(3 * n**2, 1e6) for n in sizes])
    assert (slope, np.exp(intercept)) == pytest.approx((2, 3))


def test_a_run_times_both_algorithms_at_every_size():
    timings = run_benchmark(SMALL_BENCHMARK)
    assert list(timings) == ["naive", "fast"]
    seconds = np.array(list(timings.values()))
    assert seconds.shape == (2, len(DIMENSION_VALUES["k"]))
    assert np.isfinite(seconds).all()


def test_the_timed_sparse_update_equals_the_dense_update():
    X, _ = generate_inputs(ProblemSize(n=40, k=3, m=1, nonzeros=3))
    y = np.array([0.7])
    trainer = create_trainer(X, y, k=3)
    model = trainer.model
    for _ in range(3):
        trainer.step()
        model = apply_dense_update(model, X, y)
    assert flatten(trainer.model) == pytest.approx(flatten(model))
