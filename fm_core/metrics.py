"""Evaluation metrics. Classification labels are −1 and +1, 0 and 1, or booleans."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import Vector
from fm_core.losses import LOGISTIC, SQUARED, Loss
from fm_core.validation import check_finite_array

MIN_PROBABILITY = 1e-15


@dataclass(frozen=True)
class ScoreMetrics:
    """The metrics of one set of rows. A metric that is undefined for them is None."""

    mean_loss: float  # for classification, the log loss
    rmse: float | None = None  # regression only
    auc: float | None = None  # classification only, and only if both classes occur


def evaluate_scores(loss: Loss, y: ArrayLike, score: ArrayLike) -> ScoreMetrics:
    """Return the metrics that apply to `loss`.

    Parameters
    ----------
    loss : SQUARED or LOGISTIC
    y : array of shape (m,)
    score : array of shape (m,)
        The raw scores ŷ, not probabilities.
    """
    score = check_finite_array("score", score, ndim=1)
    y = loss.check_targets(y, len(score))
    mean_loss = float(loss.value(y, score).mean())
    if loss is SQUARED:
        return ScoreMetrics(mean_loss, rmse=rmse(y, score))
    return ScoreMetrics(mean_loss, auc=auc(y, score) if np.ptp(y) else None)


def rmse(y: ArrayLike, prediction: ArrayLike) -> float:
    """Return the root mean squared error, in the units of y.

    Parameters
    ----------
    y, prediction : arrays of shape (m,)
    """
    prediction = check_finite_array("prediction", prediction, ndim=1)
    return float(np.sqrt(np.mean((SQUARED.check_targets(y, len(prediction)) - prediction) ** 2)))


def log_loss(y: ArrayLike, probability: ArrayLike) -> float:
    """Return the mean cross-entropy.

    Parameters
    ----------
    y : array of shape (m,)
    probability : array of shape (m,)
        The probabilities of +1. That of the true label is clipped to at least 10⁻¹⁵.
    """
    p = check_finite_array("probability", probability, ndim=1)
    if ((p < 0) | (p > 1)).any():
        raise ValueError("probability must lie between 0 and 1; for raw scores use LOGISTIC.value")
    likelihood = np.where(LOGISTIC.check_targets(y, len(p)) > 0, p, 1 - p)
    return float(-np.log(np.maximum(likelihood, MIN_PROBABILITY)).mean())


def roc_curve(y: ArrayLike, score: ArrayLike) -> tuple[Vector, Vector]:
    """Return the ROC curve, from (0, 0) to (1, 1) as the threshold decreases.

    Parameters
    ----------
    y : array of shape (m,)
        Must contain both classes.
    score : array of shape (m,)
        Raw scores or probabilities. Tied rows form one diagonal segment.

    Returns
    -------
    false_positive_rate, true_positive_rate : arrays of shape (distinct scores + 1,)
    """
    score = check_finite_array("score", score, ndim=1)
    is_positive = LOGISTIC.check_targets(y, len(score)) > 0
    if is_positive.all() or not is_positive.any():
        raise ValueError("ROC and AUC need rows of both classes, but y holds only one")
    order = np.argsort(-score)
    threshold_indices = np.flatnonzero(np.r_[np.diff(score[order]) != 0, True])
    true_positives = np.cumsum(is_positive[order])[threshold_indices]
    false_positives = threshold_indices + 1 - true_positives
    return np.r_[0, false_positives / false_positives[-1]], np.r_[0, true_positives / true_positives[-1]]


def auc(y: ArrayLike, score: ArrayLike) -> float:
    """Return the area under `roc_curve`: P(a positive row outscores a negative one), a tie counting ½.

    Parameters
    ----------
    y : array of shape (m,)
        Must contain both classes.
    score : array of shape (m,)
        Raw scores or probabilities.
    """
    false_positive_rate, true_positive_rate = roc_curve(y, score)
    return float(np.trapezoid(true_positive_rate, false_positive_rate))
