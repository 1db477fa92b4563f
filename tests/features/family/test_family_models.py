"""The family's formulas and counts, against independent implementations with explicit loops."""

from itertools import combinations

import numpy as np
import pytest

from fm_core import FM
from fm_lab.features.family import low_rank, models
from fm_lab.features.family.counts import ModelSize, count_multiplications, count_parameters
from fm_lab.features.family.settings import MODEL, RANK

FIELDS = [0, 1, 1, 2]
PAIRS = list(combinations(range(4), 2))


def sample_example(seed):
    rng = np.random.default_rng(seed)
    return rng.normal(size=4), FM(rng.normal(), rng.normal(size=4), rng.normal(size=(4, 2)))


def run_perceptron(perceptron, z):
    units = zip(perceptron.A.T, perceptron.b, perceptron.c, strict=True)
    return sum(c * max(0, b + sum(a * z)) for a, b, c in units)


def compute_expected_score(name, x, fm):
    V, linear = fm.V, fm.w0 + sum(fm.w * x)
    pooled = sum(V[i] * V[j] * x[i] * x[j] for i, j in PAIRS)
    U = [[V[i], *models.EXTRA_FIELD_VECTORS[i]] for i in range(4)]
    embeddings = np.concatenate([V[0] * x[0], V[1] * x[1] + V[2] * x[2], V[3] * x[3]])
    return {
        "lr": linear,
        "poly2": linear + sum(models.POLY2_WEIGHTS[i, j] * x[i] * x[j] for i, j in PAIRS),
        "mf": fm.w0 + fm.w[0] + fm.w[1] + sum(V[0] * V[1]),
        "fm": linear + sum(pooled),
        "ffm": linear + sum(sum(U[i][FIELDS[j]] * U[j][FIELDS[i]]) * x[i] * x[j] for i, j in PAIRS),
        "nfm": linear + run_perceptron(models.NFM_PERCEPTRON, pooled),
        "deepfm": linear + sum(pooled) + run_perceptron(models.DEEPFM_PERCEPTRON, embeddings),
    }[name]


@pytest.mark.parametrize("name", MODEL.options)
def test_score_matches_the_definition(name):
    for seed in range(20):
        x, fm = sample_example(seed)
        assert models.evaluate_model(name, x, fm).score == pytest.approx(compute_expected_score(name, x, fm))


@pytest.mark.parametrize("name", ["poly2", "ffm", "nfm", "deepfm"])
def test_only_the_reduced_model_equals_the_fm(name):
    for seed in range(20):
        x, fm = sample_example(seed)
        assert models.evaluate_model(name, x, fm, reduced=True).score == pytest.approx(fm.score([x])[0])
    x, fm = sample_example(0)
    assert models.evaluate_model(name, x, fm).score != pytest.approx(fm.score([x])[0])


def test_parameter_counts_match_the_array_sizes():
    size, (x, fm) = ModelSize(n=4, F=3, k=2, H=3, p=3), sample_example(0)

    def count_entries(perceptron):
        return sum(array.size for array in vars(perceptron).values())

    extra_counts = {
        "lr": 0,
        "poly2": len(PAIRS),
        "mf": fm.V.size,
        "fm": fm.V.size,
        "ffm": models.evaluate_model("ffm", x, fm).vectors.size,
        "nfm": fm.V.size + count_entries(models.NFM_PERCEPTRON),
        "deepfm": fm.V.size + count_entries(models.DEEPFM_PERCEPTRON),
    }
    assert {name: count_parameters(name, size) - 1 - fm.w.size for name in MODEL.options} == extra_counts


@pytest.mark.parametrize(("p", "k"), [(0, 2), (1, 2), (3, 2), (40, 8), (80, 64)])
def test_multiplication_counts_match_the_closed_forms(p, k):
    size, pair_count = ModelSize(n=10**6, F=7, k=k, H=200, p=p), p * (p - 1) // 2
    fm_count = p + k * (4 * p + 1) + 1
    assert {name: count_multiplications(name, size) for name in MODEL.options} == {
        "lr": p,
        "poly2": p + 2 * pair_count,
        "mf": k,
        "fm": fm_count,
        "ffm": p + (k + 2) * pair_count,
        "nfm": p + k * (4 * p + 2) + k * 200 + 200,
        "deepfm": fm_count + 7 * k * 200 + 200,
    }


@pytest.mark.parametrize("n", [2, 4, 9])
def test_any_symmetric_matrix_factorizes_off_the_diagonal(n):
    W = np.random.default_rng(n).normal(size=(n, n))
    V = low_rank.factorize_weights(W + W.T)
    assert np.triu(V @ V.T, 1) == pytest.approx(np.triu(W + W.T, 1))


def test_the_fit_reads_no_unobserved_weight():
    weights = low_rank.simulate_weights()
    corrupted = np.where(weights.observed, weights.poly2, 99)
    fits = [low_rank.fit_observed_pairs(W, weights.observed, 2) for W in (weights.poly2, corrupted)]
    assert np.array_equal(*fits)


def test_the_true_rank_predicts_the_unobserved_pairs_best():
    weights, observed_errors, unobserved_errors = low_rank.simulate_weights(), [], []
    for k in range(RANK.minimum, RANK.maximum + 1):
        V = low_rank.fit_observed_pairs(weights.poly2, weights.observed, k)
        observed_errors.append(np.linalg.norm((V @ V.T - weights.poly2)[weights.observed]))
        unobserved_errors.append(np.linalg.norm((V @ V.T - weights.truth)[weights.unobserved]))
    assert np.argmin(unobserved_errors) + 1 == np.linalg.matrix_rank(weights.truth) == low_rank.TRUE_RANK
    assert min(unobserved_errors) < np.linalg.norm(weights.truth[weights.unobserved]) / 3
    assert max(observed_errors[low_rank.TRUE_RANK :]) < observed_errors[low_rank.TRUE_RANK - 1]
