"""The time and peak memory of `fm-lab train` and `fm-lab predict` on generated files.

    python benchmarks/files.py [CASE ...]

A case is a number of ratings, `wide` (40 rows × 5,000 columns) or `long` (1,000,000 rows × 8 columns). Each
command runs in its own process. For ratings, the function `search_models` and the estimator are timed too, on
the same rows. Unix only.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

NOISE_STD = 0.6
CHUNK_ROWS = 100_000
# Runs in a child process: on Linux, the parent's memory would count towards later children's peaks.
TIME_INTERFACES = """
import json, pathlib, sys, time, timeit
from scipy.sparse import csr_array
from fm_lab.estimators import FMRegressor
from fm_lab.tables import prepare, read_table
from fm_lab.training.search import search_models

problem = prepare(read_table(pathlib.Path(sys.argv[1]).read_bytes(), "ratings"), 3)
train, validation = problem.train, problem.validation
X, X_val = (csr_array((s.X.values, s.X.columns, s.X.starts), s.X.shape) for s in (train, validation))
estimator = FMRegressor(fields=problem.encoding.fields)
calls = [
    lambda: search_models(problem.dataset),
    lambda: estimator.fit(X, train.actual, X_val=X_val, y_val=validation.actual),
]
print(json.dumps([timeit.timeit(call, timer=time.process_time, number=1) for call in calls]))
"""


class ProcessMeasurement(NamedTuple):
    stdout: str
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def write_ratings(path: Path, row_count: int) -> None:
    """Write `user::item::rating::time` lines like MovieLens 1M's, from a random model with k = 4."""
    rng = np.random.default_rng(0)
    user_count, item_count = max(50, row_count // 165), max(30, int(3.7 * row_count**0.5))
    # Column 0 is the bias, and the others are the latent vector.
    P, Q = rng.normal(0, 0.5, (user_count, 5)), rng.normal(0, 0.5, (item_count, 5))
    with path.open("w") as file:
        for start in range(0, row_count, CHUNK_ROWS):
            m = min(CHUNK_ROWS, row_count - start)
            users, items = ((count * rng.random(m) ** 2).astype(int) for count in (user_count, item_count))
            scores = 3.5 + P[users, 0] + Q[items, 0] + (P[users, 1:] * Q[items, 1:]).sum(axis=1)
            ratings = (scores + rng.normal(0, NOISE_STD, m)).round().clip(1, 5)
            columns = [users + 1, items + 1, ratings, rng.integers(956_703_932, 1_046_454_590, m)]
            np.savetxt(file, np.column_stack(columns), fmt="%d", delimiter="::")


def write_wide_table(path: Path) -> None:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(40, 4_999)).round(3)).add_prefix("gene")
    frame.assign(y=(frame["gene0"] + rng.normal(size=40)).round(3)).to_csv(path, index=False)


def write_long_table(path: Path) -> None:
    """Write two identifiers, two categories, three amounts and a rating, in chunks."""
    rng, m = np.random.default_rng(0), CHUNK_ROWS
    for index in range(1_000_000 // m):
        users, items = rng.integers(1, 6_000, m), rng.integers(1, 4_000, m)
        scores = 3 + np.sin(users) * np.cos(items) + 0.3 * np.sin(3 * items) + rng.normal(0, NOISE_STD, m)
        columns = {
            "user": users,
            "item": items,
            "city": rng.choice(["Paris", "Berlin", "Rome", "Oslo"], m),
            "device": rng.choice(["phone", "tablet", "desktop"], m),
            "age": rng.integers(18, 70, m),
            "price": rng.gamma(2, 10, m).round(2),
            "timestamp": rng.integers(956_703_932, 1_046_454_590, m),
            "y": scores.round().clip(1, 5).astype(int),
        }
        pd.DataFrame(columns).to_csv(path, mode="a", header=index == 0, index=False)


def measure_process(*arguments: str) -> ProcessMeasurement:
    """Run Python with `arguments` on one BLAS thread. Exit if it fails."""
    start_time = time.perf_counter()
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        assert process.stdout is not None
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(arguments)}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    wall_seconds = time.perf_counter() - start_time
    return ProcessMeasurement(stdout, wall_seconds, usage.ru_utime + usage.ru_stime, megabytes)


def measure_commands(case: str, directory: Path) -> None:
    data_path, model_path = directory / "data", directory / "model"
    if case.isalpha():
        {"wide": write_wide_table, "long": write_long_table}[case](data_path)
    else:
        write_ratings(data_path, int(case))
    target, separator = ("y", ",") if case.isalpha() else ("3", ":")
    baseline = measure_process(
        "-c", "import sys, pandas; pandas.read_csv(sys.argv[1], sep=sys.argv[2])", str(data_path), separator
    )
    train = measure_process(
        "-m", "fm_lab", "train", str(data_path), "--target", target, "--json", "--save", str(model_path)
    )
    report = json.loads(train.stdout)
    print(
        f"{case:>13}  train {train.wall_seconds:5.1f} s ({train.cpu_seconds:.1f} s of CPU, "
        f"{train.cpu_seconds / baseline.cpu_seconds:.0f} × read_csv), {train.peak_megabytes:,.0f} MB  "
        f"RMSE {report['test']['rmse']:.4f} (linear {report['baselines']['linear']['rmse']:.4f})  "
        f"model {model_path.stat().st_size / 1e6:.1f} MB"
    )
    predict = measure_process("-m", "fm_lab", "predict", str(model_path), str(data_path))
    print(
        f"{'':15}predict {predict.wall_seconds:5.1f} s ({predict.cpu_seconds:.1f} s of CPU), "
        f"{predict.peak_megabytes:,.0f} MB"
    )
    if not case.isalpha():
        function, estimator = json.loads(measure_process("-c", TIME_INTERFACES, str(data_path)).stdout)
        print(
            f"{'':15}search_models {function:.2f} s of CPU; FMRegressor.fit {estimator / function:.2f} ×, "
            f"the command {train.cpu_seconds / function:.2f} ×"
        )


def main() -> None:
    for case in sys.argv[1:] or ["1000", "1000000", "wide", "long"]:
        with tempfile.TemporaryDirectory() as directory:
            measure_commands(case, Path(directory))


if __name__ == "__main__":
    main()
