"""The derivations of the lesson, as data. The tests prove that all lines of a derivation are equal."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fm_core.formula import Formula


@dataclass(frozen=True)
class DerivationLine:
    """One line of a derivation."""

    key: str  # identifies the line's justification in the app's texts
    formula: Formula
    highlights: tuple[str, ...] = ()  # sub-expressions to highlight, as keys of `colors` in `Formula.pieces`


Derivation = tuple[DerivationLine, ...]


def _build_line(key: str, text: str, *highlights: str) -> DerivationLine:
    return DerivationLine(key, Formula(text, derivatives=True), highlights)


# The model

MODEL_TERMS = {
    "bias": Formula("w0"),
    "linear": Formula("sum(w[i] * x[i] for i in range(n))"),
    "pair": Formula("sum(dot(v[i], v[j]) * x[i] * x[j] for i in range(n) for j in range(i + 1, n))"),
}
MODEL = Formula(" + ".join(part.text for part in MODEL_TERMS.values()))
DOT_PRODUCT = Formula("sum(v[i, f] * v[j, f] for f in range(k))")
SIGMOID = Formula("1 / (1 + exp(-score))")

# The rewrite of the interaction term, from O(kn²) to O(kn)

ALL_PAIRS_SUM = Formula("sum(dot(v[i], v[j]) * x[i] * x[j] for i in range(n) for j in range(n))")
DIAGONAL_SUM = Formula("sum(dot(v[i], v[i]) * x[i] * x[i] for i in range(n))")
RANK_ONE_SUM = Formula(
    "sum(v[i, f] * v[j, f] * x[i] * x[j] for i in range(n) for j in range(n) for f in range(k))"
)
RANK_ONE_DIAGONAL_SUM = Formula("sum(v[i, f] * v[i, f] * x[i] * x[i] for i in range(n) for f in range(k))")
S = Formula("sum(v[i, f] * x[i] for i in range(n))")
S_BY_J = Formula("sum(v[j, f] * x[j] for j in range(n))")
SUM_OF_SQUARES = Formula("sum(v[i, f]**2 * x[i]**2 for i in range(n))")

SYMMETRIC_INTERACTION = Formula(f"1/2 * {ALL_PAIRS_SUM.text} - 1/2 * {DIAGONAL_SUM.text}")
FAST_INTERACTION = Formula(f"1/2 * sum({S.text}**2 - {SUM_OF_SQUARES.text} for f in range(k))")
MATRIX_INTERACTION = Formula("1/2 * rowsum((X @ V)**2 - X**2 @ V**2)")

REWRITE: Derivation = (
    DerivationLine("definition", MODEL_TERMS["pair"]),
    DerivationLine("symmetry", SYMMETRIC_INTERACTION, ("1/2", "for j in range(n)", DIAGONAL_SUM.text)),
    _build_line(
        "layers",
        f"1/2 * ({RANK_ONE_SUM.text} - {RANK_ONE_DIAGONAL_SUM.text})",
        "for f in range(k)",
        "v[i, f] * v[j, f]",
        "v[i, f] * v[i, f]",
    ),
    _build_line(
        "factor",
        f"1/2 * sum({S.text} * {S_BY_J.text} - {SUM_OF_SQUARES.text} for f in range(k))",
        "for f in range(k)",
        S.text,
        S_BY_J.text,
    ),
    DerivationLine("square", FAST_INTERACTION, (f"{S.text}**2",)),
    DerivationLine("matrices", MATRIX_INTERACTION, ("X @ V", "X**2 @ V**2")),
)

# The third-order term, in the power sums p_t = Σ_i (v_if x_i)^t.
_P1, _P2, _P3 = S.text, SUM_OF_SQUARES.text, "sum(v[i, f]**3 * x[i]**3 for i in range(n))"
TRIPLES: Derivation = (
    _build_line(
        "definition",
        "sum(v[i, f] * v[j, f] * v[l, f] * x[i] * x[j] * x[l]"
        " for i in range(n) for j in range(i + 1, n) for l in range(j + 1, n) for f in range(k))",
    ),
    _build_line("power_sums", f"1/6 * sum({_P1}**3 - 3 * {_P1} * {_P2} + 2 * {_P3} for f in range(k))"),
)

# The losses

LOSSES = {"squared": Formula("1/2 * (y - score)**2"), "logistic": Formula("log(1 + exp(-y * score))")}
LOSS_DERIVATIVES = {"squared": Formula("score - y"), "logistic": Formula("(sigmoid(y * score) - 1) * y")}
PENALTY = Formula(
    "beta / 2 * (w0**2 + sum(w[i]**2 for i in range(n))"
    " + sum(v[i, f]**2 for i in range(n) for f in range(k)))"
)

# With t = (y + 1) / 2 and p = σ(ŷ), for y = ±1.
CROSS_ENTROPY: Derivation = (
    _build_line("cross_entropy", "-t * log(p) - (1 - t) * log(1 - p)"),
    _build_line("true_class", "-log(sigmoid(y * score))", "sigmoid(y * score)"),
    DerivationLine("logistic", LOSSES["logistic"], ("1 + exp(-y * score)",)),
)
CROSS_ENTROPY_DERIVATIVE = Formula("p - t")

EXPANDED_LOGISTIC_LOSS = Formula("log(1 + exp(y * score)) - y * score")
LOGISTIC_REWRITE: Derivation = (
    DerivationLine("definition", LOSSES["logistic"]),
    _build_line(
        "fraction", "log((1 + exp(y * score)) / exp(y * score))", "(1 + exp(y * score)) / exp(y * score)"
    ),
    _build_line("split", "log(1 + exp(y * score)) - log(exp(y * score))", "log(exp(y * score))"),
    DerivationLine("cancel", EXPANDED_LOGISTIC_LOSS, ("-(y * score)",)),
)

# The gradients. A parameter θ is of one of three kinds; `dscore` is ∂ŷ/∂θ and `dloss` is ∂L/∂θ.

PARAMETERS = {"w0": Formula("w0"), "w": Formula("w[i]"), "v": Formula("v[i, f]")}
SCORE_DERIVATIVES = {"w0": Formula("1"), "w": Formula("x[i]"), "v": Formula("x[i] * (s[f] - v[i, f] * x[i])")}
# For each kind of parameter, the quantities needed to evaluate its derivation by hand.
GRADIENT_INPUTS = {
    kind: tuple(map(Formula, ("theta", "y", "score", "beta", "g", "dscore", *extra_inputs)))
    for kind, extra_inputs in {"w0": (), "w": ("x[i]",), "v": ("x[i]", "s[f]")}.items()
}
UPDATE = Formula("theta - learning_rate * dloss")

_SQUARES_BY_J = "sum(v[j, f]**2 * x[j]**2 for j in range(n))"
_SUM_OVER_OTHER_FEATURES = "sum(v[j, f] * x[j] for j in range(n) if j != i)"
SCORE_GRADIENTS: dict[str, Derivation] = {
    "w0": (
        _build_line("only_bias", "diff(w0, w0)"),
        DerivationLine("bias_slope", SCORE_DERIVATIVES["w0"], ("1",)),
    ),
    "w": (
        _build_line("only_linear", "diff(sum(w[j] * x[j] for j in range(n)), w[i])"),
        DerivationLine("linear_slope", SCORE_DERIVATIVES["w"], ("x[i]",)),
    ),
    "v": (
        _build_line("one_layer", f"1/2 * diff({S_BY_J.text}**2 - {_SQUARES_BY_J}, v[i, f])"),
        _build_line(
            "differentiate",
            "1/2 * (2 * s[f] * x[i] - 2 * v[i, f] * x[i]**2)",
            "2 * s[f] * x[i]",
            "2 * v[i, f] * x[i]**2",
        ),
        DerivationLine("tidy", SCORE_DERIVATIVES["v"], ("s[f] - v[i, f] * x[i]",)),
        _build_line("others", f"x[i] * {_SUM_OVER_OTHER_FEATURES}", _SUM_OVER_OTHER_FEATURES),
    ),
}

_PENALTY_DERIVATIVE = "diff(beta / 2 * theta**2, theta)"
_LOSS_DERIVATIVE_LINE = _build_line("multiplier", "g * dscore + beta * theta", "g")
LOSS_GRADIENTS: dict[str, Derivation] = {
    "squared": (
        _build_line("chain", f"diff({LOSSES['squared'].text}, score) * dscore + {_PENALTY_DERIVATIVE}"),
        _build_line(
            "square_rule", "(y - score) * -dscore + beta * theta", "(y - score) * -dscore", "beta * theta"
        ),
        _build_line("sign", "(score - y) * dscore + beta * theta", "score - y"),
        _LOSS_DERIVATIVE_LINE,
    ),
    "logistic": (
        _build_line("chain", f"diff({EXPANDED_LOGISTIC_LOSS.text}, score) * dscore + {_PENALTY_DERIVATIVE}"),
        _build_line(
            "log_rule",
            "1 / (1 + exp(y * score)) * exp(y * score) * y * dscore - y * dscore + beta * theta",
            "1 / (1 + exp(y * score)) * exp(y * score) * y",
            "-(y * dscore)",
            "beta * theta",
        ),
        _build_line(
            "sigmoid", "sigmoid(y * score) * y * dscore - y * dscore + beta * theta", "sigmoid(y * score)"
        ),
        _build_line(
            "collect",
            f"{LOSS_DERIVATIVES['logistic'].text} * dscore + beta * theta",
            LOSS_DERIVATIVES["logistic"].text,
        ),
        _LOSS_DERIVATIVE_LINE,
    ),
}

# ∂L/∂θ for each loss and kind of parameter: the lines for any θ, then θ and ∂ŷ/∂θ substituted.
GRADIENTS: dict[tuple[str, str], Derivation] = {
    (loss, kind): (
        *lines,
        _build_line(
            "put_in",
            f"g * {SCORE_DERIVATIVES[kind].text} + beta * {theta.text}",
            SCORE_DERIVATIVES[kind].text,
            theta.text,
        ),
    )
    for loss, lines in LOSS_GRADIENTS.items()
    for kind, theta in PARAMETERS.items()
}


def build_model_variables(x: ArrayLike, w0: float, w: ArrayLike, V: ArrayLike) -> dict[str, Any]:
    """Return the variables of `MODEL` and `REWRITE` for one row.

    `X` is set to that row as a vector, so that `MATRIX_INTERACTION` also evaluates to a scalar.

    Parameters
    ----------
    x, w : arrays of shape (n,)
    w0 : the bias
    V : array of shape (n, k)
    """
    x, w, V = (np.asarray(array, dtype=float) for array in (x, w, V))
    variables = {"n": V.shape[0], "k": V.shape[1], "x": x, "X": x, "w0": w0, "w": w, "V": V, "s": x @ V}
    return variables | {"score": MODEL.value(**variables)}


def build_loss_variables(loss: str, y: float, score: float) -> dict[str, Any]:
    """Return the variables of the formulas for `loss`, which is "squared" or "logistic"."""
    variables = {"y": y, "score": score, "t": (y + 1) / 2, "p": SIGMOID.value(score=score)}
    return variables | {"multiplier": LOSS_DERIVATIVES[loss].value(**variables)}


def build_gradient_variables(
    model_variables: dict[str, Any], loss: str, y: float, beta: float, kind: str, i: int = 0, f: int = 0
) -> dict[str, Any]:
    """Return `model_variables` extended with the variables of `GRADIENTS[loss, kind]`.

    Parameters
    ----------
    loss : "squared" or "logistic"
    y, beta : the target and the L2 regularization coefficient
    kind, i, f : select the parameter θ; "w0" is w0, "w" is w[i], and "v" is v[i, f]
    """
    variables = (
        model_variables
        | build_loss_variables(loss, y, model_variables["score"])
        | {"beta": beta, "i": i, "f": f}
    )
    variables |= {
        "theta": PARAMETERS[kind].value(**variables),
        "dscore": SCORE_DERIVATIVES[kind].value(**variables),
    }
    return variables | {"dloss": GRADIENTS[loss, kind][-1].formula.value(**variables)}
