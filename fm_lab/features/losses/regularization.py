"""The smallest L2-regularized problem: one weight w and one row, with ŷ = w."""

import math
from functools import cache

from fm_core import Loss


@cache
def find_optimal_weight(loss: Loss, y: float, beta: float) -> float:
    """Return the w that minimizes loss(y, w) + β/2 · w², or ±∞ if there is no minimum."""
    low, high = -50.0, 50.0
    for _ in range(60):  # the derivative g + βw increases with w, so bisection finds its root
        w = (low + high) / 2
        low, high = (w, high) if loss.multiplier(y, w) + beta * w < 0 else (low, w)
    return w if abs(w) < 49 else math.copysign(math.inf, w)
