"""The split of the score, the ranking metrics and the data split, against their definitions."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fm_core import FM
from fm_lab.features.retrieval.experiment import select_model
from fm_lab.features.retrieval.feedback import ImplicitFeedback, load_feedback
from fm_lab.features.retrieval.formulas import DEFINITIONS, METRIC_FORMULAS, SPLIT
from fm_lab.features.retrieval.metrics import compute_discounts, evaluate_ranking
from fm_lab.features.retrieval.scoring import (
    ScoringRule,
    compute_item_vectors,
    compute_user_vectors,
    score_items,
)


@pytest.mark.parametrize(("n", "u", "k"), [(2, 1, 1), (7, 3, 2), (8, 5, 4)])
def test_every_line_of_the_split_equals_the_full_model(n, u, k):
    rng = np.random.default_rng(n)
    fm, x = FM(rng.normal(), rng.normal(size=n), rng.normal(size=(n, k))), rng.normal(size=(1, n))
    is_user_feature = np.arange(n) < u
    q = compute_user_vectors(fm, x * is_user_feature)[0]
    z = compute_item_vectors(fm, x * ~is_user_feature)[0]
    variables = {"w0": fm.w0, "w": fm.w, "V": fm.V, "x": x[0], "n": n, "m": u, "q": q, "z": z}
    variables |= {name: formula.value(**variables) for name, formula in DEFINITIONS.items()}
    assert [line.formula.value(**variables) for line in SPLIT] == pytest.approx([fm.terms(x[0]).score] * 4)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (ScoringRule(), 16),
        (ScoringRule(drops_item_term=True), 14),
        (ScoringRule(uses_cosine=True), 16 / (3 * math.sqrt(29))),
        (ScoringRule(True, True), 14 / (math.sqrt(8) * 5)),
    ],
)
def test_each_scoring_rule_matches_a_manual_calculation(rule, expected):
    scores = score_items(np.array([[1.0, 2, 2]]), np.array([[2.0, 3, 4], [0, 0, 0]]), rule)
    assert scores[0] == pytest.approx([expected, 0])


def compute_dcg(items, positives):
    return sum(1 / math.log2(rank + 1) for rank, item in enumerate(items, 1) if item in positives)


@pytest.mark.parametrize("seed", range(5))
def test_recall_and_ndcg_match_their_brute_force_definitions(seed):
    rng = np.random.default_rng(seed)
    scores = rng.integers(6, size=(8, 30)).astype(float)  # with ties
    parts = rng.permuted(
        [[0] * 8 + [1] * (1 + 2 * user) + [2] * (21 - 2 * user) for user in range(8)], axis=1
    )
    evaluation = evaluate_ranking(scores, parts == 0, parts == 1, max_cutoff=12)
    for user, user_scores in enumerate(scores):
        ranking = sorted(np.flatnonzero(parts[user]), key=lambda item: -user_scores[item])
        positives = np.flatnonzero(parts[user] == 1).tolist()
        for cutoff in range(1, 13):
            expected = {
                "recall": sum(item in positives for item in ranking[:cutoff]) / len(positives),
                "ndcg": compute_dcg(ranking[:cutoff], positives) / compute_dcg(positives[:cutoff], positives),
            }
            variables = {"h": evaluation.hits[user], "d": compute_discounts(12), "k": cutoff}
            variables |= {"T": len(positives), "m": min(cutoff, len(positives))}
            for name, value in expected.items():
                assert evaluation.metrics[name][user, cutoff - 1] == pytest.approx(value)
                assert METRIC_FORMULAS[name].value(**variables) == pytest.approx(value)


def test_every_movielens_user_has_positives_in_each_disjoint_part():
    feedback = load_feedback()
    parts = np.array([feedback.training, feedback.validation, feedback.test])
    assert parts.sum(axis=0).max() == 1
    assert parts.any(axis=2).all()
    assert parts.sum(axis=(1, 2)) / parts.sum() == pytest.approx([0.7, 0.1, 0.2], abs=0.005)


@pytest.fixture
def small_feedback():
    parts = np.random.default_rng(0).permuted(np.tile(np.arange(50) % 10, (12, 1)), axis=1)
    return ImplicitFeedback(["title"] * 50, np.arange(50) % 3, parts < 3, parts == 3, parts == 4)


def test_only_training_positives_have_positive_labels(small_feedback):
    X, y = small_feedback.sample_training_rows()
    users, items, _ = (X.columns.reshape(-1, 3) - [0, 12, 62]).T
    assert (small_feedback.training[users, items] == (y > 0)).all()
    assert (y > 0).sum() == small_feedback.training.sum()
    assert small_feedback.test[users, items].any()  # excluding test positives from the negatives is a leak


def test_model_selection_does_not_read_the_test_positives(small_feedback):
    model = select_model(replace(small_feedback, test=None))
    assert np.array_equal(model.fm.V, select_model(small_feedback).fm.V)
