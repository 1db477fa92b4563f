"""Calibration of the mean of many sampled classifiers.

The Bayesian prediction is the samples' mean probability, but only their mean score is an FM, and σ(mean
score) is overconfident wherever the samples disagree. A linear function of an FM's score is still an FM's
score. So the line is fitted that best maps the mean score to the mean probability, on the training rows. It
uses no labels, and therefore no held-out rows.
"""

import numpy as np

from fm_core.arrays import Vector
from fm_core.losses import sigmoid

MAX_ROWS = 20_000
NEWTON_STEPS = 4
MIN_PROBABILITY = 1e-9
RIDGE = 1e-6  # toward the identity, which is the fit if all the scores are equal


class ScoreCalibrator:
    """The weighted means, over the samples, of the scores and the probabilities of `rows`."""

    def __init__(self, m: int, sample_weight: Vector | None, rng: np.random.Generator) -> None:
        self.rows = np.sort(rng.choice(m, min(m, MAX_ROWS), replace=False))
        self.row_weights = 1.0 if sample_weight is None else sample_weight[self.rows]
        self.score_sums, self.probability_sums = np.zeros((2, len(self.rows)))
        self.total_weight = 0.0

    def add_sample(self, scores: Vector, weight: float) -> None:
        """Add one sample's scores of `rows`."""
        self.score_sums += weight * scores
        self.probability_sums += weight * sigmoid(scores)
        self.total_weight += weight

    def fit_line(self) -> tuple[float, float]:
        """Return the slope, at least 0, and the intercept, by logistic regression on the probabilities."""
        design = np.stack([self.score_sums / self.total_weight, np.ones(len(self.rows))])
        targets = np.clip(self.probability_sums / self.total_weight, MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        logits = np.log(targets / (1 - targets))
        for _ in range(NEWTON_STEPS):  # iteratively reweighted least squares
            probabilities = sigmoid(logits)
            curvatures = self.row_weights * probabilities * (1 - probabilities)
            responses = curvatures * logits + self.row_weights * (targets - probabilities)
            line = np.linalg.solve(
                (design * curvatures) @ design.T + RIDGE * np.eye(2), design @ responses + [RIDGE, 0]
            )
            logits = line @ design
        slope = max(0.0, float(line[0]))
        return slope, float(line[1] + (line[0] - slope) * design[0].mean())
