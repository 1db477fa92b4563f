import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_core import LOGISTIC, SQUARED, auc, log_loss, rmse, roc_curve, sigmoid
from fm_core.metrics import ScoreMetrics, evaluate_scores


@given(*[st.lists(st.integers(0, 4), min_size=1, max_size=12)] * 2)
def test_auc_is_the_fraction_of_correctly_ordered_pairs_with_ties_as_half(positives, negatives):
    y = [1] * len(positives) + [-1] * len(negatives)
    expected = np.mean([(p > q) + (p == q) / 2 for p in positives for q in negatives])
    assert auc(y, positives + negatives) == pytest.approx(expected)


def test_metrics_match_hand_computed_values():
    assert rmse([0, 0], [1, 7]) == 5
    assert [a.tolist() for a in roc_curve([1, -1, 1, -1], [3, 2, 2, 1])] == [[0, 0, 0.5, 1], [0, 0.5, 1, 1]]
    assert log_loss([1, -1], sigmoid([2, 3])) == pytest.approx(LOGISTIC.value([1, -1], [2, 3]).mean())
    assert log_loss([1], [0]) == pytest.approx(15 * np.log(10))


def test_evaluate_scores_returns_only_the_defined_metrics():
    assert evaluate_scores(SQUARED, [0, 0], [1, 7]) == ScoreMetrics(12.5, rmse=5)
    assert evaluate_scores(LOGISTIC, [1, -1], [0, 0]) == ScoreMetrics(np.log(2), auc=0.5)
    assert evaluate_scores(LOGISTIC, [1], [-1000]) == ScoreMetrics(1000)


@pytest.mark.parametrize(
    ("metric", "y", "prediction", "message"),
    [
        (auc, [1, 1], [0, 1], "both classes"),
        (log_loss, [1], [2], "between 0 and 1"),
        (rmse, [1], [1, 2], "shape"),
    ],
)
def test_invalid_input_raises_a_descriptive_error(metric, y, prediction, message):
    with pytest.raises(ValueError, match=message):
        metric(y, prediction)


@pytest.mark.parametrize("y", [[0, 1, 1, 0], [False, True, True, False]])
def test_binary_and_boolean_labels_equal_signed_labels(y):
    probability = [0.2, 0.9, 0.4, 0.5]
    assert auc(y, probability) == 0.75
    assert log_loss(y, probability) == pytest.approx(-np.log([0.8, 0.9, 0.4, 0.5]).mean())
