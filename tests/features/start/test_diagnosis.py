import pytest

from fm_lab.features.start.comparison import ComparisonConfig, get_comparison
from fm_lab.features.start.diagnosis import classify_outcome, diagnose_error


@pytest.mark.parametrize("seed", range(30))
def test_clear_cases_are_diagnosed_for_any_seed(seed):
    assert classify_outcome(get_comparison(ComparisonConfig(0.5, 0.2, 2, seed))) == "recovers"
    assert classify_outcome(get_comparison(ComparisonConfig(0.1, 0.2, 2, seed))) == "fails"
    assert diagnose_error(ComparisonConfig(0.1, 0.2, 2, seed))[0] == "cells"
    assert diagnose_error(ComparisonConfig(0.5, 0.2, 1, seed))[0] == "underfitting"
    assert diagnose_error(ComparisonConfig(0.9, 1.0, 2, seed))[0] == "noise"


# Each tuple is (train_fraction, noise, k).
@pytest.mark.parametrize(
    ("settings", "expected_cause", "retrained_settings"),
    [
        ((0.9, 1.0, 6), "overfitting", (0.9, 1.0, 2)),
        ((0.9, 0.5, 1), "underfitting", (0.9, 0.5, 2)),
        ((0.25, 0.0, 3), "cells", (0.9, 0.0, 3)),
        ((0.9, 1.0, 2), "noise", (0.9, 0.0, 2)),
        ((0.6, 1.0, 6), "fitted_noise", (0.6, 0.0, 6)),
        ((0.1, 1.0, 2), "several", (0.9, 0.0, 2)),
    ],
)
def test_removing_the_diagnosed_cause_lowers_the_test_error(settings, expected_cause, retrained_settings):
    config = ComparisonConfig(*settings, seed=0)
    cause, retrained = diagnose_error(config)
    assert cause == expected_cause
    assert retrained.test_rmse == get_comparison(ComparisonConfig(*retrained_settings, seed=0)).fm.test_rmse
    assert retrained.test_rmse < get_comparison(config).fm.test_rmse
