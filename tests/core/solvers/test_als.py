from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_core import FM, LOGISTIC, SQUARED, Diverged, SparseRows, Trainer, gradient, objective
from fm_core.gradients import flatten, unflatten
from fm_core.solvers import blocks, coordinate_solver, score_derivatives
from fm_core.solvers.als import ALS
from fm_core.solvers.base import Hyperparameters
from fm_core.solvers.coloring import color_features, sort_indices
from fm_core.solvers.problem import build_problem

BETAS = {"beta": 0.05, "beta_linear": 0.02, "beta_bias": 0.1}


def generate_rows(kind, m=90):
    rng = np.random.default_rng(0)
    pairs = np.hstack([np.eye(size)[rng.integers(size, size=m)] for size in (7, 5)])
    multi_hot, real = 1.0 * (rng.random((m, 6)) < 0.2), rng.normal(size=(m, 5)) * [1, 1, 1, 5, 0.1]
    long = np.c_[pairs, np.eye(40)[rng.integers(30, size=m)]]
    long[[3, 8]] = rng.normal(0, 0.3, (2, 52)) * (rng.random((2, 52)) < 0.9)
    return {
        "pairs": pairs,
        "interleaved": pairs[:, rng.permutation(12)],
        "multi-hot": np.c_[multi_hot, pairs, np.zeros(m)],
        "weighted": np.c_[pairs, multi_hot] * rng.normal(size=(m, 18)),
        "mostly dense": np.c_[real, pairs[:, :7]],
        "mostly fields": np.c_[pairs, multi_hot, real[:, 0]],
        "long rows": long,
    }[kind]


parametrize_row_kinds = pytest.mark.parametrize(
    "kind", ["pairs", "interleaved", "multi-hot", "weighted", "mostly dense", "mostly fields", "long rows"]
)


def generate_targets(loss, m=90):
    y = np.random.default_rng(1).normal(1, 3, m)
    return np.sign(y) if loss is LOGISTIC else y


def build_layout(X):
    return blocks.BlockLayout(build_problem(X, np.zeros(len(X)), SQUARED, 1, None))


@parametrize_row_kinds
@pytest.mark.parametrize("k", [0, 1, 2])
def test_epoch_minimizes_the_objective_along_each_coordinate_in_turn(kind, k, monkeypatch):
    """Independently of the update formula, fit a parabola to three values of the objective."""
    monkeypatch.setattr(blocks, "MAX_BLOCK_ENTRIES", 60)
    monkeypatch.setattr(score_derivatives, "MAX_TEMPORARY_ENTRIES", 60)
    monkeypatch.setattr(coordinate_solver, "CHUNK_ENTRIES", 100)
    X, y = generate_rows(kind), generate_targets(SQUARED)
    trainer, n = Trainer(X, y, SQUARED, k=k, solver="als", init_scale=0.5, **BETAS), X.shape[1]
    theta, order, layout = flatten(trainer.model), [0], build_layout(X)
    assert len(layout.long_rows) == (2 if kind == "long rows" else 0)
    for block in layout.blocks:
        columns = layout.columns[block.features]
        order += [*(1 + columns), *(1 + n + i * k + f for f in range(k) for i in columns)]
    for p in order:
        unit_vector = np.eye(len(theta))[p]
        low, middle, high = (
            objective(FM(*unflatten(theta + d * unit_vector, n, k)), X, y, SQUARED, **BETAS)
            for d in (-1, 0, 1)
        )
        theta[p] -= (high - low) / 2 / (high - 2 * middle + low)
    trainer.step()
    np.testing.assert_allclose(flatten(trainer.model), theta, atol=1e-9)


def test_separate_blocks_for_equal_entry_counts_do_not_change_the_model(monkeypatch):
    rng, parameters, common_counts = np.random.default_rng(0), [], []
    codes = rng.permutation(np.arange(35).repeat([1] * 10 + [2] * 10 + [3] * 10 + [4, 5, 6, 7, 8]))
    X, y = np.c_[np.eye(35)[codes], np.eye(4)[rng.integers(4, size=90)]], generate_targets(SQUARED)
    for min_group_size in (10, 11):
        monkeypatch.setattr(blocks, "MIN_SEPARATE_GROUP_SIZE", min_group_size)
        common_counts.append([block.common_entry_count for block in build_layout(X).blocks])
        trainer = Trainer(X, y, SQUARED, k=2, solver="als", **BETAS)
        trainer.step()
        parameters.append(flatten(trainer.model))
    assert common_counts == [[0, 1, 2, 3, 0], [0, 0]]
    np.testing.assert_allclose(*parameters, atol=1e-12)


@parametrize_row_kinds
@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_objective_is_monotonic_and_the_gradient_converges_to_zero(kind, loss):
    X, y = generate_rows(kind), generate_targets(loss)
    trainer = Trainer(X, y, loss, k=2, solver="als", beta=1)
    trainer.step()
    trainer.beta, trainer.beta_linear, trainer.beta_bias = BETAS.values()
    values = []
    for _ in range(200):
        trainer.step()
        values.append(objective(trainer.model, X, y, loss, **BETAS))
    assert np.diff(values).max() < 1e-12
    assert np.abs(flatten(gradient(trainer.model, X, y, loss, **BETAS))).max() < 2e-3


@parametrize_row_kinds
@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_float32_matches_float64_with_a_large_target_offset(kind, loss, monkeypatch):
    X, y, scores = generate_rows(kind), generate_targets(loss) + (1e7 if loss is SQUARED else 0), []
    for threshold in (0, 10**9):
        monkeypatch.setattr(blocks, "MIN_FLOAT32_NNZ", threshold)
        trainer = Trainer(X, y, loss, k=2, solver="als", beta=0.05, beta_bias=0)
        for _ in range(5):
            trainer.step()
        scores.append(trainer.score(X))
    assert 0 < np.abs(scores[0] - scores[1]).max() < 1e-3


@parametrize_row_kinds
@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_weighted_rows_converge_to_a_stationary_point_of_the_repeated_rows(kind, loss):
    X, y, rng = generate_rows(kind), generate_targets(loss), np.random.default_rng(2)
    repeat_counts, n = np.arange(len(y)) % 5, X.shape[1]
    problem = replace(build_problem(X, y, loss, 2, None), sample_weight=repeat_counts / repeat_counts.mean())
    solver = ALS(problem, FM(0, np.zeros(n), rng.normal(0, 0.1, (n, 2))))
    for _ in range(200):
        solver.step(Hyperparameters(**BETAS, learning_rate=0, batch_size=1, is_default_rate=True))
    repeated_rows = X.repeat(repeat_counts, axis=0), y.repeat(repeat_counts)
    assert np.abs(flatten(gradient(solver.get_model(), *repeated_rows, loss, **BETAS))).max() < 5e-3


def test_overflow_raises_diverged_and_restores_the_state(monkeypatch):
    trainer, reference = (
        Trainer(generate_rows("multi-hot"), generate_targets(SQUARED), SQUARED, solver="als", beta=0.1)
        for _ in "ab"
    )
    with monkeypatch.context() as patch:
        patch.setattr(blocks.FeatureBlock, "broadcast_to_entries", lambda *_: np.inf)
        with pytest.raises(Diverged, match="epoch 1"):
            trainer.step()
    trainer.step()
    reference.step()
    np.testing.assert_allclose(flatten(trainer.model), flatten(reference.model))


@given(st.integers(1, 30), st.integers(1, 90), st.sampled_from([0.02, 0.1, 0.4]), st.booleans())
def test_features_of_one_color_never_share_a_row(m, n, density, with_field):
    rng = np.random.default_rng([m, n])
    X = rng.random((m, n)) < density
    X = np.c_[X, np.eye(4, dtype=bool)[rng.integers(4, size=m)], X[:, :3]] if with_field else X
    colors = color_features(SparseRows.from_dense(X), X.sum(axis=0))
    assert ((colors >= 0) == X.any(axis=0)).all()
    assert all(len(set(colors[row])) == row.sum() for row in X)


def test_coloring_continues_beyond_the_capacity_of_the_bitmasks():
    X = np.c_[np.ones((3, 600)), np.zeros((3, 1))] * [[1], [0], [0]]
    colors = color_features(SparseRows.from_dense(X), np.count_nonzero(X, axis=0))
    assert colors.tolist() == [*range(600), -1]


@pytest.mark.parametrize(("kind", "count"), [("pairs", 2), ("interleaved", 3), ("long rows", 4)])
def test_block_count_is_small_with_interleaved_columns_or_long_rows(kind, count):
    assert len(build_layout(generate_rows(kind)).blocks) <= count


@pytest.mark.parametrize("max_key", [2**8 - 1, 2**8, 2**16 - 1, 2**16, 2**31 - 1])
def test_sort_indices_is_a_stable_argsort(max_key):
    keys = np.random.default_rng(0).choice([0, 5, max_key], 50).astype(np.int32)
    np.testing.assert_array_equal(sort_indices(keys), np.argsort(keys, kind="stable"))
