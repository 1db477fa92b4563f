"""Common mistakes in the formulas, as data. The tests prove that each is detected unless an input masks it.

A mistake is masked by an input on which it gives the correct value, and so passes a weak test. These are
"binary_x" (every x is 0 or 1), "no_penalty" (β = 0), "theta_one" (θ = 1), "one_factor" (k = 1) and
"positive_label" (y = +1).
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from fm_core.derivations import (
    DIAGONAL_SUM,
    FAST_INTERACTION,
    LOSS_DERIVATIVES,
    MODEL_TERMS,
    PARAMETERS,
    SCORE_DERIVATIVES,
    SUM_OF_SQUARES,
    SYMMETRIC_INTERACTION,
    S,
)
from fm_core.formula import Formula


@dataclass(frozen=True)
class FormulaMistake:
    """A correct formula, and the incorrect one that results from replacing a substring of its text."""

    key: str
    correct: Formula
    incorrect: Formula
    original: str  # the substring of the correct formula that is replaced
    replacement: str
    masked_by: tuple[str, ...] = ()  # the special inputs on which both formulas have the same value


def _build_mistake(
    key: str, correct: Formula, original: str, replacement: str, *masked_by: str
) -> FormulaMistake:
    return FormulaMistake(
        key, correct, Formula(correct.text.replace(original, replacement)), original, replacement, masked_by
    )


def _index_by_key(*mistakes: FormulaMistake) -> dict[str, FormulaMistake]:
    return {mistake.key: mistake for mistake in mistakes}


INTERACTION_MISTAKES = _index_by_key(
    _build_mistake("x_unsquared", FAST_INTERACTION, "x[i]**2", "x[i]", "binary_x"),
    _build_mistake("sum_unsquared", FAST_INTERACTION, f"{S.text}**2", S.text),
    _build_mistake("mean_over_f", FAST_INTERACTION, "1/2", "1/(2 * k)", "one_factor"),
    _build_mistake("diagonal_kept", MODEL_TERMS["pair"], "range(i + 1, n)", "range(i, n)"),
    _build_mistake(
        "plus_for_minus", FAST_INTERACTION, f"- {SUM_OF_SQUARES.text}", f"+ {SUM_OF_SQUARES.text}"
    ),  # equals diagonal_kept
    _build_mistake("half_dropped", FAST_INTERACTION, "1/2 * ", ""),
)

SIGMOID_TWICE = _build_mistake("sigmoid_twice", Formula("sigmoid(score)"), "score", "sigmoid(score)")

# An index that no sum binds: evaluating the incorrect formula raises `FormulaError`.
UNBOUND_INDEX_MISTAKES = _index_by_key(
    _build_mistake(
        "stray_j",
        SYMMETRIC_INTERACTION,
        DIAGONAL_SUM.text,
        DIAGONAL_SUM.text.replace("v[i], v[i]", "v[i], v[j]"),
    ),
)

# Mistakes of notation, which have no value to compare. Each is (incorrect, correct) in LaTeX.
NOTATION_MISTAKES = {
    "last_factor": (r"v_i = (v_{i,1}, \dots, v_{i,f})", r"v_i = (v_{i,1}, \dots, v_{i,k})"),
    "transposes": (r"\langle v_i, v_j^{\top} \rangle", r"\langle v_i, v_j \rangle"),
    "constant_weight": (
        r"\partial \langle v_i, v_j \rangle / \partial v_i = 0",
        r"\partial \langle v_i, v_j \rangle / \partial v_i = v_j",
    ),
}

# ∂L/∂θ = g · ∂ŷ/∂θ + βθ. Each of these mistakes alters one of the three parts.
_PENALTY_DERIVATIVE = Formula("beta * theta")
GRADIENT_MISTAKES = _index_by_key(
    _build_mistake("beta_alone", Formula("beta * w0"), "beta * w0", "beta", "no_penalty", "theta_one"),
    _build_mistake("penalty_sign", _PENALTY_DERIVATIVE, "beta", "-beta", "no_penalty"),
    _build_mistake("own_term_kept", SCORE_DERIVATIVES["v"], "(s[f] - v[i, f] * x[i])", "s[f]"),
    _build_mistake("x_once", SCORE_DERIVATIVES["v"], "v[i, f] * x[i]", "v[i, f]", "binary_x"),
    _build_mistake("residual_sign", LOSS_DERIVATIVES["squared"], "score - y", "y - score"),
    _build_mistake("label_dropped", LOSS_DERIVATIVES["logistic"], "1) * y", "1)", "positive_label"),
)


def list_gradient_mistakes(loss: str) -> list[str]:
    """Return the keys of the gradient mistakes that apply to `loss`."""
    other_derivatives = [derivative for name, derivative in LOSS_DERIVATIVES.items() if name != loss]
    return [key for key, mistake in GRADIENT_MISTAKES.items() if mistake.correct not in other_derivatives]


def build_gradient_formula(loss: str, kind: str, mistake_keys: Collection[str] = ()) -> Formula:
    """Return the full formula of ∂L/∂θ for a parameter of `kind`, with those mistakes that affect it."""
    return _build_cached_gradient(loss, kind, frozenset(mistake_keys))


@cache
def _build_cached_gradient(loss: str, kind: str, mistake_keys: frozenset[str]) -> Formula:
    def get_text(correct: Formula) -> str:
        active_mistakes = (
            mistake
            for mistake in GRADIENT_MISTAKES.values()
            if mistake.key in mistake_keys and mistake.correct is correct
        )
        return next((mistake.incorrect.text for mistake in active_mistakes), correct.text)

    loss_derivative = get_text(LOSS_DERIVATIVES[loss])
    if loss == "squared":
        loss_derivative = f"({loss_derivative})"
    penalty_derivative = get_text(_PENALTY_DERIVATIVE).replace("theta", PARAMETERS[kind].text)
    if "beta_alone" in mistake_keys:
        penalty_derivative = penalty_derivative.replace(
            GRADIENT_MISTAKES["beta_alone"].original, GRADIENT_MISTAKES["beta_alone"].replacement
        )
    return Formula(
        f"{loss_derivative} * {get_text(SCORE_DERIVATIVES[kind])} + {penalty_derivative}".replace("+ -", "- ")
    )
