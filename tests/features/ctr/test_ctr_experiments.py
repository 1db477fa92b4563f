from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from fm_core import sigmoid
from fm_lab.features.ctr import experiments
from fm_lab.features.ctr.encoding import assign_buckets, encode_crosses, encode_hashed, find_collisions
from fm_lab.features.ctr.experiments import Experiment, compute_excess_loss, run_experiment
from fm_lab.features.ctr.formulas import COLLISION_PROBABILITY, CORRECTED_PROBABILITY, SHIFTED_SIGMOID
from fm_lab.features.ctr.simulation import DAY_COUNT, DEFAULT_DRIFT, MEAN_CTR, simulate_log
from fm_lab.features.ctr.split_section import classify_estimates
from fm_lab.features.ctr.splits import SPLIT_METHODS, downsample_negatives, split_log


@pytest.fixture
def log():
    return simulate_log("sparse", DEFAULT_DRIFT)


def test_clicks_follow_the_true_probabilities(log):
    assert log.probabilities.mean() == pytest.approx(MEAN_CTR, rel=1e-3)
    for rows in np.array_split(np.argsort(log.probabilities), 5):
        p = log.probabilities[rows]
        assert abs(log.clicks[rows].sum() - p.sum()) < 4 * np.sqrt(np.sum(p * (1 - p)))


@pytest.mark.parametrize(("drift", "is_stationary"), [(0.0, True), (0.1, False)])
def test_only_drift_changes_the_probability_of_equal_ids(drift, is_stationary):
    log = simulate_log("dense", drift)
    assert (np.ptp(log.probabilities[(log.ids == 0).all(axis=1)]) == 0) == is_stationary


@pytest.mark.parametrize("method", SPLIT_METHODS)
def test_splits_are_disjoint_and_only_the_random_one_trains_on_the_test_days(log, method):
    training, validation, test = split = split_log(log, method)
    assert len(np.unique(np.concatenate(split))) == sum(map(len, split))
    is_ordered = log.days[training].max() < log.days[validation].min() < log.days[test].min()
    assert is_ordered == (method != "random")
    assert (log.days[test].max() == DAY_COUNT) == (method == "next_day")


def test_the_correction_recovers_the_click_rate_of_a_downsampled_log(log):
    rows = downsample_negatives(log, np.arange(len(log.clicks)), 0.1)
    assert log.clicks[rows].sum() == log.clicks.sum()
    q = log.clicks[rows].mean()
    assert CORRECTED_PROBABILITY.value(q=q, r=0.1) == pytest.approx(log.clicks.mean(), rel=0.03)
    assert SHIFTED_SIGMOID.value(score=np.log(q / (1 - q)), r=0.1) == pytest.approx(
        CORRECTED_PROBABILITY.value(q=q, r=0.1)
    )


def test_crossed_rows_share_one_column_for_each_common_id_and_pair():
    log, rows = simulate_log("dense", DEFAULT_DRIFT), np.arange(60)
    X = encode_crosses(log, rows)
    dense = X @ np.eye(X.shape[1])
    common_counts = (log.ids[rows, None] == log.ids[None, rows]).sum(axis=2)
    assert np.array_equal(dense @ dense.T, common_counts + common_counts * (common_counts - 1) // 2)


def test_features_that_collide_within_a_row_are_summed(log):
    X = encode_hashed(log, np.arange(200), 4)
    assert X.values.max() > 1
    assert np.array_equal(X @ np.ones(4), np.full(200, 3))


@pytest.mark.parametrize("bucket_count", [1_000, 4_000, 20_000])
def test_the_collision_rate_matches_its_formula(bucket_count):
    buckets = assign_buckets((3_000, 900, 100), bucket_count)
    counts = Counter(buckets.tolist())
    assert find_collisions(buckets).tolist() == [counts[bucket] > 1 for bucket in buckets]
    expected = COLLISION_PROBABILITY.value(n=4_000, B=bucket_count)
    assert expected == pytest.approx(1 - (1 - 1 / bucket_count) ** 3_999, abs=1e-3)
    assert find_collisions(buckets).mean() == pytest.approx(expected, abs=0.03)


def test_the_excess_loss_is_the_kl_divergence():
    expected = 0.2 * np.log(0.2 / 0.5) + 0.8 * np.log(0.8 / 0.5)
    assert compute_excess_loss(np.array([0.2, 0.3]), np.array([0.5, 0.3])) == pytest.approx(expected / 2)


def test_metrics_match_scikit_learn(log):
    result = run_experiment(Experiment(row_count=4_000, keep_rate=0.2))
    clicks = log.clicks[log.days == DAY_COUNT]
    expected = log_loss(clicks, sigmoid(result.scores + np.log(0.2)))
    assert [result.metrics.log_loss, result.losses.mean()] == pytest.approx([expected, expected])
    assert result.uncorrected_metrics.log_loss == pytest.approx(log_loss(clicks, sigmoid(result.scores)))
    assert result.metrics.auc == pytest.approx(roc_auc_score(clicks, result.scores), abs=1e-6)


def test_the_test_labels_do_not_affect_the_model(log, monkeypatch):
    experiment = Experiment(row_count=1_000)
    expected = run_experiment(experiment)
    flipped = replace(log, clicks=np.where(log.days == DAY_COUNT, 1 - log.clicks, log.clicks))
    monkeypatch.setattr(experiments, "simulate_log", lambda *_: flipped)
    result = run_experiment(experiment)
    assert np.array_equal(result.scores, expected.scores)
    assert result.metrics.auc == pytest.approx(1 - expected.metrics.auc)


@pytest.mark.parametrize(
    ("losses", "expected"), [((1, 2, 2), "leak"), ((1, 1.2, 2), "both"), ((1.9, 2, 2), "none")]
)
def test_classify_estimates(losses, expected):
    assert classify_estimates(*losses) == expected
