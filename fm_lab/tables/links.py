"""Inverse link functions, which map a classifier's raw score to the probability of the positive class."""

import math
from collections.abc import Callable

import numpy as np

from fm_core import sigmoid
from fm_core.arrays import Vector


def compute_normal_cdf(scores: Vector) -> Vector:
    """Return Φ(score) for each score, where Φ is the standard normal distribution function."""
    return np.array([0.5 * math.erfc(-score / math.sqrt(2)) for score in scores.tolist()])


LINK_FUNCTIONS: dict[str, Callable[[Vector], Vector]] = {"logistic": sigmoid, "probit": compute_normal_cdf}
