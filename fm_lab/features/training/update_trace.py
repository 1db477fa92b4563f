"""One training row traced through the gradient formulas, for the slow-motion section."""

from typing import NamedTuple

import numpy as np

from fm_core import FM, Trainer, gradient
from fm_core.datasets import Dataset
from fm_core.derivations import (
    GRADIENTS,
    LOSS_DERIVATIVES,
    PARAMETERS,
    UPDATE,
    build_gradient_variables,
    build_model_variables,
)
from fm_core.formula import format_number_latex

MAX_DISPLAYED_FACTORS = 3


class UpdateTrace(NamedTuple):
    """The stages of one plain gradient step. The strings are LaTeX."""

    features: str
    target: str
    score: str
    loss_derivative: str
    parameter: str  # the one whose gradient is derived
    gradient: str
    formula_gradient: float
    computed_gradient: float  # from `fm_core.gradient`, to compare with `formula_gradient`
    update_rule: str
    learning_rate: str
    active_parameter_count: int  # those on which the row's score depends
    parameter_count: int
    changes: dict[int, list[tuple[float, float]]]  # by feature number: w, then each factor, before and after


def compute_max_gradient_at_zero(data: Dataset) -> float:
    """Return the largest absolute entry of ∂L/∂V at V = 0, on the first 50 rows."""
    n = data.X.shape[1]
    zero_model = FM(0.0, np.zeros(n), np.zeros((n, 2)))
    return float(np.abs(gradient(zero_model, data.X[:50], data.y[:50], data.loss).V).max())


def trace_update(trainer: Trainer, data: Dataset, row_index: int) -> UpdateTrace:
    """Return a gradient step on training row `row_index`, without changing `trainer`."""
    model, loss_name, y = trainer.model, data.loss.name, float(data.y[row_index])
    features, x = data.X.get_row(row_index)
    V = model.V[features] if model.k else np.zeros((len(x), 1))  # formulas need k ≥ 1; zeros add nothing
    row_variables = build_model_variables(x, model.w0, model.w[features], V)
    betas = {"w0": trainer.beta_bias, "w": trainer.beta_linear, "v": trainer.beta}

    def get_variables(kind: str, i: int = 0, f: int = 0) -> dict[str, object]:
        variables = build_gradient_variables(row_variables, loss_name, y, betas[kind], kind, i, f)
        return variables | {"learning_rate": trainer.learning_rate}

    def compute_change(kind: str, i: int = 0, f: int = 0) -> tuple[float, float]:
        variables = get_variables(kind, i, f)
        return PARAMETERS[kind].value(**variables), UPDATE.value(**variables)

    factors = range(min(model.k, MAX_DISPLAYED_FACTORS))
    changes = {0: [compute_change("w0")]} | {
        int(feature) + 1: [compute_change("w", i), *(compute_change("v", i, f) for f in factors)]
        for i, feature in enumerate(features)
    }
    X_row, first_feature = data.X[row_index : row_index + 1], features[0]
    grad = gradient(model, X_row, [y], data.loss, betas["v"], betas["w"], betas["w0"])
    if model.k:
        kind, parameter, computed_gradient = "v", f"v_{{{first_feature + 1},1}}", grad.V[first_feature, 0]
    else:
        kind, parameter, computed_gradient = "w", f"w_{{{first_feature + 1}}}", grad.w[first_feature]
    g, g_variables = LOSS_DERIVATIVES[loss_name], get_variables("w0")
    formula, variables = GRADIENTS[loss_name, kind][-1].formula, get_variables(kind)
    formula_gradient = formula.value(**variables)
    return UpdateTrace(
        features=",\\ ".join(
            f"x_{{{feature + 1}}} = {format_number_latex(value, 3)}"
            for feature, value in zip(features, x, strict=True)
        ),
        target=format_number_latex(y),
        score=format_number_latex(row_variables["score"]),
        loss_derivative=" = ".join(
            [g.latex, g.to_latex(numbers=g_variables), format_number_latex(g.value(**g_variables))]
        ),
        parameter=parameter,
        gradient=" = ".join(
            [
                formula.latex,
                formula.to_latex(numbers=variables, digits=3),
                format_number_latex(formula_gradient),
            ]
        ),
        formula_gradient=formula_gradient,
        computed_gradient=float(computed_gradient),
        update_rule=UPDATE.latex,
        learning_rate=format_number_latex(trainer.learning_rate),
        active_parameter_count=1 + len(x) * (1 + model.k),
        parameter_count=1 + model.n * (1 + model.k),
        changes=changes,
    )
