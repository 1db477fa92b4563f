"""One training run of fm_core, myFM or libFM, as CPU seconds and test error after each epoch.

The error is the RMSE or the log loss. Only training is timed, set-up included; scoring the test rows is not.
"""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.solver_data import BenchmarkDataset
from fm_core import SQUARED, SparseRows, Trainer
from fm_core.arrays import Vector

K = 8


@dataclass(frozen=True)
class TimedRun:
    elapsed_seconds: Vector  # cumulative, after each epoch
    test_errors: Vector

    def get_epoch_ms(self) -> float:
        """Return the mean duration of the epochs after the first, which includes the set-up."""
        return 1000 * float(np.diff(self.elapsed_seconds).mean())

    def get_best_error(self) -> float:
        return float(self.test_errors.min())

    def get_final_error(self) -> float:
        return float(self.test_errors[-1])

    def get_seconds_to_reach(self, target_error: float) -> float:
        """Return the time at which the test error first was at most `target_error`, or infinity."""
        return float(self.elapsed_seconds[self.test_errors <= target_error].min(initial=np.inf))


def run_fm_core(
    dataset: BenchmarkDataset, solver: str, epoch_count: int, seed: int = 0, **options: Any
) -> TimedRun:
    """Train on a copy of X, which has no cached layout. `options` override the defaults of `Trainer`."""
    X = dataset.X[:]
    durations, test_errors, start_time = [], [], process_time()
    trainer = Trainer(X, dataset.y, dataset.loss, k=K, solver=solver, seed=seed, **options)
    for _ in range(epoch_count):
        trainer.epoch()
        durations.append(process_time() - start_time)
        test_errors.append(dataset.compute_test_error(trainer.predict(dataset.X_test)))
        start_time = process_time()
    return TimedRun(np.cumsum(durations), np.array(test_errors))


def run_myfm(dataset: BenchmarkDataset, epoch_count: int, init_stdev: float, seed: int = 0) -> TimedRun:
    """Sample with a prior for each field. Each epoch's error uses the best burn-in of 0, 5 draws and 15%."""
    import myfm
    from scipy.sparse import csr_matrix
    from scipy.special import ndtr

    is_regression = dataset.loss is SQUARED
    X, X_test = (
        csr_matrix((matrix.values, matrix.columns, matrix.starts), matrix.shape, copy=True)
        for matrix in (dataset.X, dataset.X_test)
    )
    # myFM's priors assume targets of about unit scale.
    center, scale = (dataset.y.mean(), dataset.y.std()) if dataset.y.std() > 2 else (0.0, 1.0)
    prediction_sums, start_time = [np.zeros(len(dataset.y_test))], 0.0
    durations: list[float] = []
    test_errors: list[float] = []

    def record_epoch(epoch_index: int, draw: Any, *_: Any) -> tuple[bool, None]:
        nonlocal start_time
        durations.append(process_time() - start_time)
        scores = draw.predict_score(X_test, [])
        prediction_sums.append(
            prediction_sums[-1] + (center + scale * scores if is_regression else ndtr(scores))
        )
        averages = (
            (prediction_sums[-1] - prediction_sums[burn_in]) / (epoch_index + 1 - burn_in)
            for burn_in in {0, min(5, epoch_index), int(0.15 * epoch_index)}
        )
        test_errors.append(min(dataset.compute_test_error(average) for average in averages))
        start_time = process_time()
        return False, None

    estimator_class: Any = myfm.MyFMRegressor if is_regression else myfm.MyFMClassifier
    model = estimator_class(K, init_stdev=init_stdev, random_seed=seed)
    y = (dataset.y - center) / scale if is_regression else dataset.y > 0
    start_time = process_time()
    model.fit(
        X, y, n_iter=epoch_count, n_kept_samples=1, grouping=dataset.fields.tolist(), callback=record_epoch
    )
    return TimedRun(np.cumsum(durations), np.array(test_errors))


def run_libfm(
    binary: Path, dataset: BenchmarkDataset, epoch_count: int, options: str, seed: int = 0
) -> TimedRun:
    """Read libFM's own log. Its times include scoring, so they come from a second run with one test row.

    For classification, only the last epoch has an error: the log's own log loss clips the probabilities.
    """

    def format_rows(X: SparseRows, y: Vector) -> str:
        rows = (" ".join(f"{i}:{x:g}" for i, x in zip(*X.get_row(r), strict=True)) for r in range(len(X)))
        return "".join(f"{target:g} {row}\n" for target, row in zip(y, rows, strict=True))

    def run_binary(X_test: SparseRows, y_test: Vector) -> tuple[pd.DataFrame, Vector]:
        with TemporaryDirectory() as directory:
            Path(directory, "train").write_text(train_text)
            Path(directory, "test").write_text(format_rows(X_test, y_test))
            flags = (
                f"-task {task} -train train -test test -out out -rlog log -dim 1,1,{K} -iter {epoch_count}"
            )
            command = [str(binary.resolve()), *flags.split(), "-seed", str(seed + 1), *options.split()]
            subprocess.run(command, cwd=directory, check=True, capture_output=True)
            return pd.read_csv(Path(directory, "log"), sep="\t"), np.loadtxt(Path(directory, "out"))

    # libFM's SGD visits the rows in file order, so it needs them shuffled; its ALS is faster on sorted rows.
    order = np.random.default_rng(seed).permutation(len(dataset.y)) if "sgd" in options else slice(None)
    train_text = format_rows(dataset.X[order], dataset.y[order])
    task = "r" if dataset.loss is SQUARED else "c"
    log, predictions = run_binary(dataset.X_test, dataset.y_test)
    if dataset.loss is SQUARED:
        test_errors = log["rmse"].to_numpy()
    else:
        test_errors = np.r_[np.full(epoch_count - 1, np.inf), dataset.compute_test_error(predictions)]
    log, _ = run_binary(dataset.X_test[:1], dataset.y_test[:1])
    return TimedRun(log["time_learn"].cumsum().to_numpy(), test_errors)
