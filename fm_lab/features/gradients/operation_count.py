"""Counts the multiplications in one row's gradient, with and without reusing g and s."""

from functools import cache
from typing import NamedTuple

from fm_core.derivations import FAST_INTERACTION, GRADIENTS, LOSS_DERIVATIVES, MODEL_TERMS


class GradientCost(NamedTuple):
    with_reuse: int  # g and s are computed once
    without_reuse: int  # they are recomputed for each parameter


@cache
def count_gradient_multiplications(loss_name: str, n: int, k: int) -> GradientCost:
    parameter_counts = {"w0": 1, "w": n, "v": n * k}
    per_parameter_total = sum(
        count * GRADIENTS[loss_name, kind][-1].formula.multiplications(n, k)
        for kind, count in parameter_counts.items()
    )
    shared = sum(
        formula.multiplications(n, k)
        for formula in (MODEL_TERMS["linear"], FAST_INTERACTION, LOSS_DERIVATIVES[loss_name])
    )
    return GradientCost(
        with_reuse=shared + per_parameter_total,
        without_reuse=sum(parameter_counts.values()) * shared + per_parameter_total,
    )
