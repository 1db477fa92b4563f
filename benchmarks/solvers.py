"""fm_core's solvers against myFM and libFM, in CPU time on one thread, as ratios within one run.

    pip install -r benchmarks/requirements.txt
    python -m benchmarks.solvers [--libfm PATH] [--frappe DIRECTORY] [--repeats N] [SUITE ...]

fm_core runs on its defaults. Each reference library gets the best of a few configurations, selected on the
test rows. Repeats are interleaved, each with another seed, and the median is shown. The exit status is 1 if
a target is missed.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", TQDM_DISABLE="1")

import argparse
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np

from benchmarks.solver_data import (
    CLASSIFICATION_CASES,
    REGRESSION_CASES,
    BenchmarkDataset,
    load_frappe,
    load_movielens,
)
from benchmarks.solver_runs import K, TimedRun, run_fm_core, run_libfm, run_myfm
from fm_core import GRADIENT_SOLVERS, SQUARED, SparseRows, Trainer

MYFM_INIT_STDEVS = (0.1, 0.2, 0.3)
LIBFM_ALS_OPTIONS = [f"-method als -init_stdev 0.1 -regular 0,3,{beta}" for beta in (12, 15, 18)]
LIBFM_SGD_OPTIONS = [
    f"-method sgd -init_stdev 0.03 -learn_rate 0.005 -regular 0,0.02,{beta}" for beta in (0.05, 0.08, 0.11)
]
RMSE_TOLERANCE, SGD_RMSE_TOLERANCE, LOG_LOSS_TOLERANCE = 0.004, 0.002, 0.005
SGD_EPOCH_COUNT, SCALING_EPOCH_COUNT = 150, 8

RunsByConfig = list[list[TimedRun]]  # for each configuration, one run for each seed


@dataclass(frozen=True)
class BenchmarkRow:
    """One comparison: `value / reference`, or their difference, must be at most `target`."""

    label: str
    value: float
    reference: float
    target: float | None
    is_difference: bool = False

    @property
    def result(self) -> float:
        return self.value - self.reference if self.is_difference else self.value / self.reference

    @property
    def is_missed(self) -> bool:
        return self.target is not None and not self.result <= self.target  # NaN misses too

    def __str__(self) -> str:
        result = f"{self.result:+.4f}" if self.is_difference else f"×{self.result:.2f}"
        status = "" if self.target is None else f"{'MISSED' if self.is_missed else 'met'} (≤ {self.target:g})"
        return f"{self.label:58}{self.value:10.4g}{self.reference:10.4g}{result:>10}  {status}"


def run_interleaved(jobs: Sequence[Callable[..., TimedRun]], repeat_count: int) -> RunsByConfig:
    """Run every job with seed 0, then with seed 1, and so on. Return the runs grouped by job."""
    runs_by_seed = [[job(seed=seed) for job in jobs] for seed in range(repeat_count)]
    return [list(runs) for runs in zip(*runs_by_seed, strict=True)]


def compute_best_median(runs_by_config: RunsByConfig, metric: Callable[[TimedRun], float]) -> float:
    """Return the minimum over the configurations of the median of `metric` over the seeds."""
    return min(float(np.median([metric(run) for run in runs])) for runs in runs_by_config)


def compare_epoch_time(
    label: str, runs: list[TimedRun], references: RunsByConfig, target: float | None
) -> BenchmarkRow:
    value, reference = (compute_best_median(group, TimedRun.get_epoch_ms) for group in ([runs], references))
    return BenchmarkRow(f"{label}: ms per epoch", value, reference, target)


def compare_time_to_rmse(
    label: str, runs: list[TimedRun], references: RunsByConfig, target_rmse: float, target: float | None
) -> BenchmarkRow:
    metric = partial(TimedRun.get_seconds_to_reach, target_error=target_rmse)
    value, reference = (compute_best_median(group, metric) for group in ([runs], references))
    return BenchmarkRow(f"{label}: s to RMSE {target_rmse:.4g}", value, reference, target)


def compare_rmse(
    label: str,
    runs_by_config: RunsByConfig,
    references: RunsByConfig,
    target: float | None = RMSE_TOLERANCE,
    metric: Callable[[TimedRun], float] = TimedRun.get_best_error,
) -> BenchmarkRow:
    """Compare `metric` of fm_core's runs with the references' best RMSE at any epoch."""
    reference = compute_best_median(references, TimedRun.get_best_error)
    return BenchmarkRow(
        label, compute_best_median(runs_by_config, metric), reference, target, is_difference=True
    )


def run_gibbs_and_myfm(
    dataset: BenchmarkDataset, gibbs_epoch_count: int, myfm_epoch_count: int, repeat_count: int
) -> RunsByConfig:
    myfm_jobs = [partial(run_myfm, dataset, myfm_epoch_count, stdev) for stdev in MYFM_INIT_STDEVS]
    return run_interleaved(
        [partial(run_fm_core, dataset, "gibbs", gibbs_epoch_count), *myfm_jobs], repeat_count
    )


def compare_gibbs_with_myfm(repeat_count: int) -> Iterator[BenchmarkRow]:
    dataset = load_movielens()
    runs, *references = run_gibbs_and_myfm(dataset, 200, 200, repeat_count)
    yield compare_epoch_time("Gibbs / myFM", runs, references, target=0.5)
    yield compare_time_to_rmse("Gibbs / myFM", runs, references, target_rmse=0.870, target=0.5)
    yield compare_rmse(
        "Gibbs − myFM: RMSE in 200 epochs", [runs], references, metric=TimedRun.get_final_error
    )


def compare_als_with_libfm(repeat_count: int, binary: Path) -> Iterator[BenchmarkRow]:
    dataset = load_movielens()
    libfm_jobs = [partial(run_libfm, binary, dataset, 60, options) for options in LIBFM_ALS_OPTIONS]
    trainer = Trainer(dataset.X, dataset.y, SQUARED, k=K, solver="als")
    run_als = partial(run_fm_core, dataset, "als", 60)
    run_without_pilot = partial(run_als, beta=trainer.beta, beta_linear=trainer.beta_linear, beta_bias=0)
    runs, runs_without_pilot, *references = run_interleaved(
        [run_als, run_without_pilot, *libfm_jobs], repeat_count
    )
    yield compare_epoch_time("ALS / libFM ALS", runs, references, target=0.5)
    yield compare_time_to_rmse("ALS, choosing β too / libFM ALS", runs, references, 0.880, target=0.5)
    yield compare_time_to_rmse("ALS, given β / libFM ALS", runs_without_pilot, references, 0.880, target=None)
    yield compare_rmse("ALS − libFM ALS: best RMSE", [runs], references)


def compare_descent_with_libfm(binary: Path) -> Iterator[BenchmarkRow]:
    dataset = load_movielens()
    references = [[run_libfm(binary, dataset, SGD_EPOCH_COUNT, options)] for options in LIBFM_SGD_OPTIONS]
    for solver in GRADIENT_SOLVERS:
        runs = [run_fm_core(dataset, solver, SGD_EPOCH_COUNT)]
        yield compare_rmse(f"{solver} − libFM SGD: best RMSE", [runs], references, SGD_RMSE_TOLERANCE)


def compare_regression(repeat_count: int) -> Iterator[BenchmarkRow]:
    """Compare Gibbs sampling with myFM. The target RMSE is 1% above myFM's best in 60 epochs."""
    for name, (load_dataset, target) in REGRESSION_CASES.items():
        runs, *references = run_gibbs_and_myfm(load_dataset(), 40, 60, repeat_count)
        target_rmse = 1.01 * compute_best_median(references, TimedRun.get_best_error)
        yield compare_epoch_time(f"{name}, Gibbs / myFM", runs, references, target=None)
        yield compare_time_to_rmse(f"{name}, Gibbs / myFM", runs, references, target_rmse, target)


def compare_classification(
    repeat_count: int, libfm_binary: Path | None, frappe_directory: Path | None
) -> Iterator[BenchmarkRow]:
    """Compare Gibbs sampling with the reference library of lower log loss, each on its defaults."""
    cases = {"frappe": partial(load_frappe, frappe_directory)} if frappe_directory else {}
    for name, load_dataset in (cases | CLASSIFICATION_CASES).items():
        dataset = load_dataset()
        jobs = {"myFM": partial(run_myfm, dataset, init_stdev=0.1)}
        if libfm_binary:
            jobs["libFM"] = partial(run_libfm, libfm_binary, dataset, options="-method mcmc")
        run_gibbs = partial(run_fm_core, dataset, "gibbs")
        runs, *references = run_interleaved(
            [partial(job, 100) for job in (run_gibbs, *jobs.values())], repeat_count
        )
        errors = [compute_best_median([group], TimedRun.get_final_error) for group in references]
        best = int(np.argmin(errors))
        library, error = list(jobs)[best], errors[best]
        seconds = compute_best_median([runs], partial(TimedRun.get_seconds_to_reach, target_error=error))
        reference_seconds = compute_best_median([references[best]], lambda run: run.elapsed_seconds[-1])
        yield BenchmarkRow(
            f"{name}, {library}: s to its log loss in 100 epochs", seconds, reference_seconds, 0.5
        )
        if name == "frappe":  # the only log loss that falls much further
            runs, references[best] = run_interleaved(
                [partial(run_gibbs, 300), partial(jobs[library], 300)], repeat_count
            )
        final_error, error = (
            compute_best_median([group], TimedRun.get_final_error) for group in (runs, references[best])
        )
        label = f"{name}, {library}: log loss in {len(runs[0].test_errors)} epochs"
        yield BenchmarkRow(label, final_error, error, LOG_LOSS_TOLERANCE, is_difference=True)


def measure_epoch_cost(dataset: BenchmarkDataset, solver: str, k: int = K) -> tuple[float, float]:
    """Return the milliseconds per epoch, and the peak megabytes of the set-up and the first epoch."""
    tracemalloc.start()
    trainer = Trainer(dataset.X[:], dataset.y, SQUARED, k=k, solver=solver)
    trainer.epoch()
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    start_time = process_time()
    for _ in range(SCALING_EPOCH_COUNT):
        trainer.epoch()
    return (process_time() - start_time) * 1000 / SCALING_EPOCH_COUNT, peak_bytes / 1e6


def append_long_row(dataset: BenchmarkDataset, nnz: int) -> BenchmarkDataset:
    """Return `dataset` with one more training row, which has `nnz` non-zeros and unit norm."""
    X = dataset.X
    columns = np.random.default_rng(0).choice(X.shape[1], nnz, replace=False)
    rows, values = np.r_[X.rows, np.full(nnz, len(X))], np.r_[X.values, np.full(nnz, nnz**-0.5)]
    X = SparseRows.from_coo(rows, np.r_[X.columns, columns], values, (len(X) + 1, X.shape[1]))
    return replace(dataset, X=X, y=np.r_[dataset.y, dataset.y.mean()])


def measure_scaling(repeat_count: int) -> Iterator[BenchmarkRow]:
    baseline = load_movielens()
    cases = [
        ("ten times MovieLens", load_movielens(10), K, 20, 12),
        ("k = 64 / k = 8", baseline, 64, 16, 12),
        ("with a row of 1,000", append_long_row(baseline, 1000), K, None, None),
        ("with a row of 5,000", append_long_row(baseline, 5000), K, None, None),
    ]
    for solver in ("als", "gibbs", "adam"):
        for name, dataset, k, max_time_ratio, max_memory_ratio in cases:
            samples = [
                (*measure_epoch_cost(dataset, solver, k), *measure_epoch_cost(baseline, solver))
                for _ in range(repeat_count)
            ]
            epoch_ms, peak_mb, baseline_ms, baseline_mb = np.median(samples, axis=0)
            yield BenchmarkRow(f"{solver}, {name}: ms per epoch", epoch_ms, baseline_ms, max_time_ratio)
            yield BenchmarkRow(f"{solver}, {name}: peak MB", peak_mb, baseline_mb, max_memory_ratio)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "suites", nargs="*", help="gibbs, als, descent, regression, classification, scaling; all by default"
    )
    parser.add_argument("--libfm", type=Path, help="the path of a libFM binary")
    parser.add_argument("--frappe", type=Path, help="the directory of frappe.{validation,test}.libfm")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    suites = {
        "gibbs": compare_gibbs_with_myfm(options.repeats),
        "als": compare_als_with_libfm(options.repeats, options.libfm),
        "descent": compare_descent_with_libfm(options.libfm),
        "regression": compare_regression(options.repeats),
        "classification": compare_classification(options.repeats, options.libfm, options.frappe),
        "scaling": measure_scaling(options.repeats),
    }
    if unknown_names := set(options.suites) - set(suites):
        parser.error(f"no such suite: {', '.join(unknown_names)}")
    has_missed_target = False
    for name in options.suites or suites:
        if name in ("als", "descent") and options.libfm is None:
            print(f"\n{name} was not measured: give --libfm PATH")
            continue
        print(f"\n{name:58}{'fm_core':>10}{'reference':>10}")
        for row in suites[name]:
            print(row, flush=True)
            has_missed_target |= row.is_missed
    return int(has_missed_target)


if __name__ == "__main__":
    raise SystemExit(main())
