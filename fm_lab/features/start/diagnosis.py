"""Explains the FM's test RMSE by retraining it with one setting changed at a time."""

from dataclasses import replace
from typing import Literal

from fm_lab.features.start.comparison import (
    ComparisonConfig,
    ModelComparison,
    RatingPredictions,
    get_comparison,
)
from fm_lab.features.start.ratings import MAX_TRAIN_FRACTION, TRUE_K

# These values are text keys in start.toml.
type RecoveryOutcome = Literal["recovers", "partly", "fails"]
type ErrorCause = Literal["cells", "underfitting", "overfitting", "noise", "fitted_noise", "several"]

MAX_RMSE_RATIO = 0.97  # a changed setting explains a result only if it lowers the test RMSE to this ratio


def classify_outcome(comparison: ModelComparison) -> RecoveryOutcome:
    """Classify the FM's test RMSE relative to the linear model's."""
    ratio = comparison.fm.test_rmse / comparison.linear.test_rmse
    return "recovers" if ratio <= 0.5 else "partly" if ratio <= 0.8 else "fails"


def diagnose_error(config: ComparisonConfig) -> tuple[ErrorCause, RatingPredictions]:
    """Return the main cause of the FM's test RMSE, and the FM retrained without that cause as evidence.

    `k` is tested before `noise`: removing the noise always lowers the RMSE, and would mask a wrong `k`.
    """
    original = get_comparison(config).fm

    def has_lower_rmse(comparison: ModelComparison) -> bool:
        return comparison.fm.test_rmse <= MAX_RMSE_RATIO * original.test_rmse

    with_more_cells = get_comparison(replace(config, train_fraction=MAX_TRAIN_FRACTION))
    if has_lower_rmse(with_more_cells) and classify_outcome(with_more_cells) == "recovers":
        return "cells", with_more_cells.fm

    with_true_k = get_comparison(replace(config, k=TRUE_K))
    if has_lower_rmse(with_true_k):
        if config.k < TRUE_K:
            return "underfitting", with_true_k.fm
        if original.train_rmse < with_true_k.fm.train_rmse:
            return "overfitting", with_true_k.fm

    without_noise = get_comparison(replace(config, noise=0))
    if has_lower_rmse(without_noise) and classify_outcome(without_noise) == "recovers":
        return "fitted_noise" if original.train_rmse < config.noise / 2 else "noise", without_noise.fm

    return "several", get_comparison(ComparisonConfig(MAX_TRAIN_FRACTION, 0, TRUE_K, config.seed)).fm
