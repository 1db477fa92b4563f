"""Evaluates algebraically equal forms of the logistic loss in float64, and classifies their errors."""

import math
from decimal import Decimal, localcontext
from functools import cache
from typing import Literal

from fm_core import LOGISTIC
from fm_core.derivations import CROSS_ENTROPY, LOGISTIC_REWRITE, build_loss_variables

# "rough" has wrong digits, and "zero" has underflowed. These values are text keys in losses.toml.
type Accuracy = Literal["right", "rough", "zero", "infinite", "undefined"]

# Each form equals ln(1 + e^(−yŷ)) in exact arithmetic.
LOSS_FORMS = {line.key: line for line in LOGISTIC_REWRITE} | {
    line.key: line for line in CROSS_ENTROPY if line.key == "cross_entropy"
}
RELATIVE_TOLERANCE = 1e-6


@cache
def compute_exact_loss(margin: float) -> float:
    """Return the logistic loss at yŷ = `margin`, computed with enough decimal digits to be exact."""
    with localcontext(prec=30 + int(abs(margin) / 2)):
        return float((1 + Decimal(-margin).exp()).ln())


@cache
def evaluate_loss_forms(margin: float) -> dict[str, float]:
    """Return the float64 value at y = +1, ŷ = `margin` of each of LOSS_FORMS, and of fm_core's ("stable")."""
    variables = build_loss_variables("logistic", 1.0, margin)
    values = {key: line.formula.value(**variables) for key, line in LOSS_FORMS.items()}
    return values | {"stable": float(LOGISTIC.value(1, margin))}


def classify_accuracy(value: float, margin: float) -> Accuracy:
    """Compare `value` with the exact logistic loss at yŷ = `margin`."""
    if not math.isfinite(value):
        return "infinite" if math.isinf(value) else "undefined"
    if math.isclose(value, compute_exact_loss(margin), rel_tol=RELATIVE_TOLERANCE):
        return "right"
    return "rough" if value else "zero"
