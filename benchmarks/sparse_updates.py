"""Measure how the gradient solvers scale with n, and compare them with libFM's SGD.

    python -m benchmarks.sparse_updates [scaling] [epochs] [--libfm PATH]

Times are CPU times with k = 8, and the exit status is 1 if a target is missed.
"""

import argparse
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat

import numpy as np
import pandas as pd

from benchmarks.solver_runs import K
from benchmarks.solvers import BenchmarkRow
from fm_core import GRADIENT_SOLVERS, LOGISTIC, SparseRows, Trainer

LARGE_N = 10**6
CRITEO_FIELD_SIZES = [50] * 13 + np.geomspace(4, 1e7, 26).astype(int).tolist()  # binned numbers, then ids
ROUND_COUNT = 3


def generate_hashed_rows(row_count: int, field_sizes: list[int], n: int, skew: float = 0) -> SparseRows:
    """Return one-hot fields hashed to n columns. A field's r-th value has a frequency of about r^−skew."""
    uniform, sizes = np.random.default_rng(0).random((row_count, len(field_sizes))), np.array(field_sizes)
    ranks = (1 + uniform * ((sizes + 1.0) ** (1 - skew) - 1)) ** (1 / (1 - skew))
    columns = (ranks.astype(np.int64) + sizes.cumsum() - sizes) * 2_654_435_761 % n
    X = SparseRows.from_coo(
        np.arange(row_count).repeat(len(sizes)), columns.ravel(), np.ones(columns.size), (row_count, n)
    )
    return X.replace_values(np.ones(X.nnz))  # values that collide in a row count once


def create_trainer(X: SparseRows, solver: str, batch_size: int | None = None) -> Trainer:
    """Return a classifier of random labels. `beta` is given, so that there is no pilot run."""
    y = np.random.default_rng(0).random(len(X)) < 0.25
    return Trainer(X, y, LOGISTIC, K, solver, beta=10 / len(X), batch_size=batch_size)


def measure_ms(function: Callable[[], object], call_count: int = 1) -> float:
    """Return the CPU milliseconds of a call of `function`, as the mean of `call_count` calls."""
    return 1000 * repeat(function, timer=process_time, repeat=1, number=call_count)[0] / call_count


def measure_scaling() -> Iterator[BenchmarkRow]:
    """Compare n = 10⁶ with n = 10⁴, on rows of 20 non-zeros."""
    matrices = [generate_hashed_rows(50_000, [n] * 20, n) for n in (LARGE_N, 10**4)]

    def compare_calls(label: str, functions: list[Callable[[], object]]) -> BenchmarkRow:
        rounds = [[measure_ms(function, 50) for function in functions] for _ in range(2 * ROUND_COUNT + 1)]
        large, small = np.median(rounds, axis=0)
        return BenchmarkRow(f"{label}, n = 10⁶ / n = 10⁴: ms", large, small, None)

    def score_first_row(trainer: Trainer, X: SparseRows) -> None:
        trainer.score(X[:1])

    for solver in GRADIENT_SOLVERS:
        trainers = [create_trainer(X, solver, batch_size=128) for X in matrices]
        yield compare_calls(f"{solver}, a step on 128 rows", [trainer.step for trainer in trainers])
    scorers = zip(trainers, matrices, strict=True)
    yield compare_calls("scoring one row", [partial(score_first_row, *pair) for pair in scorers])


def measure_libfm_epoch_ms(binary: Path, directory: Path) -> float:
    """Return the faster of two passes of libFM's SGD over the file `train`, without loading and scoring."""
    (directory / "test").write_text(f"1 {LARGE_N - 1}:1\n")
    flags = f"-task c -train train -test test -rlog log -dim 1,1,{K} -iter 2 -method sgd -learn_rate 0.01"
    subprocess.run([binary.resolve(), *flags.split()], cwd=directory, check=True, capture_output=True)
    return 1000 * float(pd.read_csv(directory / "log", sep="\t")["time_learn"].min())


def compare_epochs(binary: Path) -> Iterator[BenchmarkRow]:
    """Alternate between libFM and each solver at n = 10⁶, and compare the medians over the rounds."""
    for label, X in [
        ("200,000 × 39 skewed fields", generate_hashed_rows(200_000, CRITEO_FIELD_SIZES, LARGE_N, 1.1)),
        ("1,000,000 × 2 uniform fields", generate_hashed_rows(10**6, [LARGE_N // 2] * 2, LARGE_N)),
    ]:
        trainers = [create_trainer(X, solver) for solver in GRADIENT_SOLVERS]
        reference_times, rounds = [], []
        with TemporaryDirectory() as directory:
            with Path(directory, "train").open("w") as file:
                for index, columns in enumerate(np.split(X.columns, X.starts[1:-1])):
                    print(index % 2, ":1 ".join(map(str, columns.tolist())) + ":1", file=file)
            for _ in range(ROUND_COUNT):
                reference_times.append(measure_libfm_epoch_ms(binary, Path(directory)))
                rounds.append([min(measure_ms(trainer.epoch) for _ in range(2)) for trainer in trainers])
        for solver, epoch_ms in zip(GRADIENT_SOLVERS, np.median(rounds, axis=0), strict=True):
            target = 1 if solver == "adagrad" else None
            yield BenchmarkRow(f"{label}, {solver}: ms", epoch_ms, median(reference_times), target)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="*", choices=["scaling", "epochs"])
    parser.add_argument("--libfm", type=Path, help="the path of a libFM binary")
    options = parser.parse_args()
    suites = {"scaling": measure_scaling(), "epochs": compare_epochs(options.libfm)}
    names = options.suites or list(suites)
    if names != ["scaling"] and options.libfm is None:
        parser.error("the suite epochs needs --libfm PATH")
    rows = []
    for name in names:
        for row in suites[name]:
            print(row, flush=True)
            rows.append(row)
    return int(any(row.is_missed for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())
