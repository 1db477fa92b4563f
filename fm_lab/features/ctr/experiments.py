"""One experiment: train a model on a click log, select β on the validation rows, and score the test rows."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fm_core import LOGISTIC, SparseRows, sigmoid
from fm_core.arrays import Indices, Vector
from fm_core.datasets import Dataset
from fm_core.metrics import auc, log_loss
from fm_lab.features.ctr.encoding import encode_crosses, encode_hashed, encode_one_hot
from fm_lab.features.ctr.formulas import CORRECTED_PROBABILITY, LOG_LOSS
from fm_lab.features.ctr.simulation import DEFAULT_DRIFT, simulate_log
from fm_lab.features.ctr.splits import SplitMethod, downsample_negatives, split_log
from fm_lab.plotting.calibration import CalibrationBins, compute_calibration_bins
from fm_lab.training.early_stopping import Fit, train_to_best_epoch

MODELS = ("lr", "poly2", "fm")
LATENT_DIMENSION = 4
# The candidates for m·β: the L2 coefficient of the summed loss, whose optimum varies little with m.
SUMMED_LOSS_BETAS = (0.6, 2.5, 10.0)
MAX_EPOCHS, BATCHES_PER_EPOCH, MIN_BATCH_SIZE = 6, 16, 64
LEARNING_RATE, INIT_SCALE = 0.3, 0.1


@dataclass(frozen=True)
class Experiment:
    """Equal experiments give equal results."""

    model: str = "fm"
    scenario: str = "sparse"
    row_count: int | None = None  # of training rows before downsampling; None for all of them
    keep_rate: float = 1.0  # the probability of keeping a negative training row
    bucket_count: int | None = None  # None for no hashing
    split_method: SplitMethod = "next_day"
    drift: float = DEFAULT_DRIFT

    def encode_rows(self, rows: Indices) -> SparseRows:
        log = simulate_log(self.scenario, self.drift)
        if self.bucket_count:
            return encode_hashed(log, rows, self.bucket_count)
        return encode_crosses(log, rows) if self.model == "poly2" else encode_one_hot(log, rows)


class ClickMetrics(NamedTuple):
    log_loss: float
    auc: float
    predicted_ctr: float
    calibration: CalibrationBins


@dataclass(frozen=True, eq=False)
class ExperimentResult:
    """Scores, losses and metrics are those of the test rows."""

    beta: float
    parameter_count: int
    training_row_count: int
    scores: Vector  # before the correction for downsampling
    losses: Vector
    metrics: ClickMetrics
    uncorrected_metrics: ClickMetrics
    excess_loss: float  # the expected log loss, less that of the true probabilities


def compute_click_metrics(clicks: Vector, probabilities: Vector) -> ClickMetrics:
    return ClickMetrics(
        log_loss(clicks, probabilities),
        auc(clicks, probabilities),
        float(probabilities.mean()),
        compute_calibration_bins(probabilities, clicks),
    )


def compute_excess_loss(true_probabilities: Vector, predicted: Vector) -> float:
    """Return the mean KL divergence of `predicted` from `true_probabilities`. It has no label noise."""
    variables = {"t": true_probabilities, "m": len(predicted)}
    return float(LOG_LOSS.value(p=predicted, **variables) - LOG_LOSS.value(p=true_probabilities, **variables))


def select_best_fit(dataset: Dataset, k: int) -> Fit:
    """Train with Adagrad for each candidate β. Return the β and epoch with the lowest validation loss."""
    row_count = len(dataset.y)
    trainers = (
        dataset.create_trainer(
            k=k,
            solver="adagrad",
            beta=summed_loss_beta / row_count,
            beta_bias=0,
            learning_rate=LEARNING_RATE,
            batch_size=max(MIN_BATCH_SIZE, -(-row_count // BATCHES_PER_EPOCH)),
            init_scale=INIT_SCALE,
        )
        for summed_loss_beta in SUMMED_LOSS_BETAS
    )
    fits = (train_to_best_epoch(dataset, trainer, MAX_EPOCHS) for trainer in trainers)
    return min(fits, key=lambda fit: fit.loss)


def run_experiment(experiment: Experiment) -> ExperimentResult:
    log, keep_rate = simulate_log(experiment.scenario, experiment.drift), experiment.keep_rate
    training, validation, test = split_log(log, experiment.split_method)
    training = downsample_negatives(log, training[: experiment.row_count], keep_rate)
    labels = 2 * log.clicks - 1
    dataset = Dataset(
        experiment.encode_rows(training),
        labels[training],
        experiment.encode_rows(validation),
        labels[validation],
        LOGISTIC,
        # These weights give the validation rows the class ratio of the downsampled training rows.
        validation_weight=np.where(labels[validation] > 0, 1.0, keep_rate),
    )
    k = LATENT_DIMENSION if experiment.model == "fm" else 0
    fit = select_best_fit(dataset, k)
    assert fit.beta is not None
    scores = fit.fm.score(experiment.encode_rows(test))
    probabilities = CORRECTED_PROBABILITY.value(q=sigmoid(scores), r=keep_rate)
    metrics = compute_click_metrics(log.clicks[test], probabilities)
    return ExperimentResult(
        beta=fit.beta,
        parameter_count=1 + fit.fm.n * (1 + k),
        training_row_count=len(training),
        scores=scores,
        losses=LOGISTIC.value(labels[test], scores + np.log(keep_rate)),
        metrics=metrics,
        uncorrected_metrics=(
            metrics if keep_rate == 1 else compute_click_metrics(log.clicks[test], sigmoid(scores))
        ),
        excess_loss=compute_excess_loss(log.probabilities[test], probabilities),
    )


def is_significantly_worse(result: ExperimentResult, reference: ExperimentResult) -> bool:
    """Return whether the paired difference of the test losses exceeds twice its standard error."""
    differences = result.losses - reference.losses
    return bool(differences.mean() > 2 * differences.std() / len(differences) ** 0.5)


class LogBaselines(NamedTuple):
    """What the last day of a log gives without training."""

    true_metrics: ClickMetrics  # of the true probabilities
    observed_ctr: float
    constant_log_loss: float  # of predicting `observed_ctr` for every row
    formula_log_loss: float  # of the true probabilities, from LOG_LOSS


@lru_cache(maxsize=8)
def compute_baselines(scenario: str) -> LogBaselines:
    log = simulate_log(scenario, DEFAULT_DRIFT)
    test = split_log(log, "next_day").test
    clicks, probabilities = log.clicks[test], log.probabilities[test]
    return LogBaselines(
        compute_click_metrics(clicks, probabilities),
        float(clicks.mean()),
        log_loss(clicks, np.full(len(test), clicks.mean())),
        LOG_LOSS.value(t=clicks, p=probabilities, m=len(test)),
    )


@lru_cache(maxsize=32)
def compute_unseen_pair_rate(scenario: str, row_count: int) -> float:
    """Return the fraction of test rows whose (user, ad) pair is in none of `row_count` training rows."""
    log = simulate_log(scenario, DEFAULT_DRIFT)
    split, pair_ids = split_log(log, "next_day"), log.compute_pair_ids(0, 1)
    return float(np.isin(pair_ids[split.test], pair_ids[split.training[:row_count]], invert=True).mean())
