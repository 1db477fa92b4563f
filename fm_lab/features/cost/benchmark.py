"""Times two algorithms as one dimension of the problem grows.

The benchmark runs in a subprocess and measures that thread's CPU time. In the server's process, every
NumPy call would contend for the GIL with other sessions, which costs more than the fast algorithm itself.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

import fm_lab
from fm_lab.features.cost.algorithms import ProblemSize, bind_algorithms
from fm_lab.features.cost.updates import bind_updates

DIMENSION_VALUES = {
    "n": tuple(2**exponent for exponent in range(4, 14)),
    "k": tuple(2**exponent for exponent in range(1, 11)),
    "nonzeros": tuple(2**exponent for exponent in range(1, 9)),
}
UPDATE_FEATURE_COUNTS = tuple(2**exponent for exponent in range(7, 17))
FITTED_POINT_COUNT = 4  # slopes are fitted to the largest sizes, where call overhead is negligible
MAX_ROUNDS = 4
TIME_BUDGET_SECONDS = 1.0  # no round starts after this much CPU time, so load does not cost rounds

# Windows measures CPU time in ticks of 16 ms, so the minimum wall-clock time is more accurate there.
read_clock = time.perf_counter if sys.platform == "win32" else time.thread_time

type Timings = dict[str, list[float]]  # for each algorithm, the seconds at each size


@dataclass(frozen=True)
class TimingBenchmark:
    """The field `dimension` of `base_size` takes each of `dimension_values`; the others are fixed."""

    dimension: str
    base_size: ProblemSize
    operation: Literal["interaction", "update"] = "interaction"

    @classmethod
    def from_settings(cls, dimension: str, n: int, k: int, m: int) -> TimingBenchmark:
        """Return the benchmark closest to n, k and m that is large enough to show the asymptotic slopes."""
        base_sizes = {
            "n": ProblemSize(0, k, m),
            "k": ProblemSize(max(n, 512), 0, m),
            "nonzeros": ProblemSize(2048, k, min(16 * m, 1024), 0),
        }
        return cls(dimension, base_sizes[dimension])

    @property
    def dimension_values(self) -> tuple[int, ...]:
        return UPDATE_FEATURE_COUNTS if self.operation == "update" else DIMENSION_VALUES[self.dimension]

    @property
    def sizes(self) -> list[ProblemSize]:
        return [replace(self.base_size, **{self.dimension: value}) for value in self.dimension_values]


UPDATE_BENCHMARK = TimingBenchmark("n", ProblemSize(0, k=8, m=256, nonzeros=3), "update")


def fit_power_law(sizes: Sequence[float], costs: Sequence[float]) -> tuple[float, float]:
    """Return the slope and intercept of ln(cost) against ln(size), fitted to the largest sizes."""
    slope, intercept = np.polyfit(np.log(sizes[-FITTED_POINT_COUNT:]), np.log(costs[-FITTED_POINT_COUNT:]), 1)
    return float(slope), float(intercept)


def measure_min_time(run: Callable[[], object]) -> float:
    """Return the minimum seconds of repeated calls over 3 ms. Interference can only make a call slower."""
    durations: list[float] = []
    while sum(durations) < 0.003:
        start = read_clock()
        run()
        durations.append(read_clock() - start)
    return min(durations)


def measure_timings(benchmark: TimingBenchmark) -> Timings:
    """Return each minimum time over several rounds. They are interleaved, so a load spike biases no slope."""
    started_at = read_clock()
    bind = bind_updates if benchmark.operation == "update" else bind_algorithms
    algorithms_by_size = [bind(size) for size in benchmark.sizes]
    timings = {algorithm: [np.inf] * len(algorithms_by_size) for algorithm in algorithms_by_size[0]}
    for algorithms in algorithms_by_size:
        *_, run_cheaper_algorithm = algorithms.values()
        run_cheaper_algorithm()  # SparseRows computes its layout on first use
    np.empty(2**21)  # freeing 16 MB raises malloc's mmap threshold, so large blocks are reused too
    for _ in range(MAX_ROUNDS):
        for size_index, algorithms in enumerate(algorithms_by_size):
            for algorithm, run in algorithms.items():
                timings[algorithm][size_index] = min(timings[algorithm][size_index], measure_min_time(run))
        if read_clock() - started_at > TIME_BUDGET_SECONDS:
            break
    return timings


def run_benchmark(benchmark: TimingBenchmark) -> Timings:
    """Return the result of `measure_timings` in a subprocess."""
    command = [sys.executable, "-m", __name__, json.dumps(astuple(benchmark))]
    timings: Timings = json.loads(subprocess.check_output(command, cwd=Path(fm_lab.__file__).parents[1]))
    return timings


if __name__ == "__main__":
    dimension, size_fields, operation = json.loads(sys.argv[1])
    print(json.dumps(measure_timings(TimingBenchmark(dimension, ProblemSize(*size_fields), operation))))
