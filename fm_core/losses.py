"""The loss functions, each with its derivative g = ∂loss/∂ŷ, a factor of every parameter's gradient."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from fm_core.arrays import Vector
from fm_core.validation import check_finite_array


def sigmoid(z: ArrayLike) -> Vector:
    """Return σ(z) = 1 / (1 + e^−z), elementwise. No exponent is positive, so nothing overflows."""
    z = np.asarray(z)
    return np.exp(np.minimum(z, 0)) / (1 + np.exp(-np.abs(z)))


class Loss(ABC):
    """A loss on the raw score ŷ. Targets y and scores are scalars or arrays of shape (m,)."""

    name: str
    curvature: float  # the maximum of ∂²loss/∂ŷ²

    @abstractmethod
    def value(self, y: ArrayLike, score: ArrayLike) -> Vector:
        """Return the loss of each row.

        Parameters
        ----------
        y, score : scalars or arrays of shape (m,)

        Returns
        -------
        array of shape (m,), or a scalar if both arguments are scalars
        """

    @abstractmethod
    def multiplier(self, y: ArrayLike, score: ArrayLike) -> Vector:
        """Return the loss derivative g = ∂loss/∂ŷ of each row.

        Parameters
        ----------
        y, score : scalars or arrays of shape (m,)

        Returns
        -------
        array of shape (m,), or a scalar if both arguments are scalars
        """

    @abstractmethod
    def to_prediction(self, score: Vector) -> Vector:
        """Convert scores to predictions: target values, or probabilities of +1."""

    @abstractmethod
    def fit_constant(self, y: Vector, sample_weight: Vector | None = None) -> float:
        """Return the constant score that minimizes the mean loss, weighted by `sample_weight` of mean 1."""

    def check_targets(self, y: ArrayLike, m: int | None = None) -> Vector:
        """Return y as floats that are valid for this loss, with shape (m,) if m is given."""
        y = check_finite_array("y", y)
        if m is not None and y.shape != (m,):
            raise ValueError(f"y must have shape ({m},), one target for each row of X, not {y.shape}")
        if m == 0:
            raise ValueError("X and y are empty: they have no rows")
        return y

    def _check_arguments(self, y: ArrayLike, score: ArrayLike) -> tuple[Vector, Vector]:
        """Return y and `score` as floats of matching shapes. Either may be a scalar."""
        y, score = self.check_targets(y), check_finite_array("score", score)
        if y.shape != score.shape and y.size != 1 and score.size != 1:
            raise ValueError(f"y and score must have one shape, not {y.shape} and {score.shape}")
        return y, score

    def __repr__(self) -> str:
        return self.name.upper()


class Squared(Loss):
    """For regression."""

    name = "squared"
    curvature = 1.0

    def value(self, y: ArrayLike, score: ArrayLike) -> Vector:
        """½(y − ŷ)²"""
        y, score = self._check_arguments(y, score)
        return 0.5 * (y - score) ** 2

    def multiplier(self, y: ArrayLike, score: ArrayLike) -> Vector:
        """g = ŷ − y"""
        y, score = self._check_arguments(y, score)
        return score - y

    def to_prediction(self, score: Vector) -> Vector:
        return score

    def fit_constant(self, y: Vector, sample_weight: Vector | None = None) -> float:
        mean = np.average(y, weights=sample_weight)
        return float(np.clip(mean, y.min(), y.max()))  # exact for a constant y, despite rounding


class Logistic(Loss):
    """For binary classification, with labels −1 and +1. Labels 0 and 1, or booleans, are converted."""

    name = "logistic"
    curvature = 0.25

    def value(self, y: ArrayLike, score: ArrayLike) -> Vector:
        """ln(1 + e^(−yŷ)), without computing the exponential, which could overflow."""
        y, score = self._check_arguments(y, score)
        return np.logaddexp(0, -y * score)

    def multiplier(self, y: ArrayLike, score: ArrayLike) -> Vector:
        """g = (σ(yŷ) − 1)·y, computed as −σ(−yŷ)·y to avoid cancellation when σ(yŷ) is near 1."""
        y, score = self._check_arguments(y, score)
        return -sigmoid(-y * score) * y

    def to_prediction(self, score: Vector) -> Vector:
        return sigmoid(score)

    def fit_constant(self, y: Vector, sample_weight: Vector | None = None) -> float:
        """Return the log-odds. An absent class counts as half a row, which keeps them finite."""
        negative_count, positive_count = np.bincount(y > 0, sample_weight, minlength=2)
        return float(np.log((positive_count or 0.5) / (negative_count or 0.5)))

    def check_targets(self, y: ArrayLike, m: int | None = None) -> Vector:
        y = super().check_targets(y, m)
        if (np.abs(y) == 1).all():
            return y
        if ((y == 0) | (y == 1)).all():
            return 2 * y - 1
        invalid = y[~np.isin(y, (-1, 0, 1))]
        cause = f"{invalid[0]:g}" if invalid.size else "both -1 and 0"
        raise ValueError(f"logistic labels must be -1 and +1, or 0 and 1, but y holds {cause}")


SQUARED = Squared()
LOGISTIC = Logistic()
