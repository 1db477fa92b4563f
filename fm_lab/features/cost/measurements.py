"""Benchmark results, measured in the background and shared by all users."""

from functools import partial

from fm_lab.features.cost.benchmark import TimingBenchmark, Timings, run_benchmark
from fm_lab.ui.scene.background import BackgroundResults


class SharedMeasurements:
    """A measurement is identified by its benchmark and a run index.

    No finished measurement has the index `next_run_index`, so requesting it measures again. Users who
    request it before the next measurement finishes share one run.
    """

    def __init__(self) -> None:
        self.next_run_index = 1
        self._results = BackgroundResults(max_count=512)

    def request_timings(self, benchmark: TimingBenchmark, run_index: int) -> Timings | None:
        """Return None until the measurement has finished."""
        return self._results.request((benchmark, run_index), partial(self._measure_timings, benchmark))

    def _measure_timings(self, benchmark: TimingBenchmark) -> Timings:
        timings = run_benchmark(benchmark)
        self.next_run_index += 1
        return timings


MEASUREMENTS = SharedMeasurements()
