import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from fm_core import SOLVERS, SQUARED, SparseRows
from fm_core.datasets import Dataset, plane, planted
from fm_lab.live_training import run as run_module
from fm_lab.live_training import task as task_module
from fm_lab.live_training.run import TrainingRun
from fm_lab.live_training.task import TrainingTask
from fm_lab.training.config import get_preset_config


def create_sparse_dataset():
    """Return unscaled sparse rows, of which two are long enough for ALS to treat them separately."""
    rng = np.random.default_rng(0)
    X = (rng.random((120, 80)) < 0.05) * rng.normal(100, 10, (120, 80))
    X[:2] = rng.normal(100, 10, (2, 80))
    X, y = SparseRows.from_dense(X), rng.normal(50, 20, 120)
    return Dataset(X[:100], y[:100], X[100:], y[100:], SQUARED)


DATASET_LOADERS = {
    "dense": lambda: planted(rows=100),
    "one_hot": lambda: plane("band", bins=8, rows=100),
    "long_rows": create_sparse_dataset,
}


@pytest.mark.parametrize(
    ("dataset_name", "solver"),
    [(name, solver) for name in DATASET_LOADERS for solver in SOLVERS],
)
def test_copy_is_independent_and_trains_identically(dataset_name, solver):
    task = TrainingTask(DATASET_LOADERS[dataset_name](), rescale=True)
    run = TrainingRun(task, replace(get_preset_config("planted", solver), learning_rate=0.001))
    run.train_steps(3)
    duplicate = run.copy()
    run.train_steps(15)
    assert (duplicate.trainer.steps, len(duplicate.checkpoints)) == (3, 2)
    duplicate.train_steps(15)
    assert duplicate.trainer.steps == 18
    assert np.array_equal(duplicate.trainer.model.V, run.trainer.model.V)
    assert duplicate.checkpoints[-1].validation_loss == run.checkpoints[-1].validation_loss


def test_long_curve_is_downsampled_evenly(monkeypatch):
    monkeypatch.setattr(run_module, "MAX_STORED_CHECKPOINTS", 40)
    config = replace(get_preset_config("planted", "adam"), batch_size=1, epochs=10)
    run = TrainingRun(TrainingTask(planted(rows=50)), config)
    while not run.has_ended:
        run.train_steps(1)
        assert len(run.checkpoints) <= 40
    epochs = [checkpoint.epoch for checkpoint in run.checkpoints]
    assert (epochs[0], epochs[-1]) == (0, 10)
    assert np.diff(epochs).max() < 1.5


def test_concurrent_sessions_fit_the_linear_baseline_once(monkeypatch):
    thread_count = 8
    barrier, fit_linear, fitted_datasets = threading.Barrier(thread_count), task_module.fit_linear, []

    def record_fit(dataset):
        fitted_datasets.append(dataset)
        threading.Event().wait(0.05)  # releases the GIL, so that the other threads reach the cache
        return fit_linear(dataset)

    def get_baseline(_):
        barrier.wait()
        return task.linear_baseline

    monkeypatch.setattr(task_module, "fit_linear", record_fit)
    task = TrainingTask(planted(rows=50))
    with ThreadPoolExecutor(thread_count) as executor:
        assert len(set(executor.map(get_baseline, range(thread_count)))) == 1
    assert len(fitted_datasets) == 1
