"""The LaTeX of each model, from the formulas that `models.py` evaluates."""

from fm_core.derivations import MODEL, MODEL_TERMS
from fm_core.formula import Formula
from fm_lab.features.family.models import (
    FIELD_AWARE_WEIGHT,
    HIDDEN_INPUT,
    MATRIX_FACTORIZATION,
    MLP_OUTPUT,
    POOLED_INTERACTION,
    WEIGHTED_PAIRS,
)
from fm_lab.plotting import colors

_COLORS = {
    MODEL_TERMS["linear"].text: colors.LINEAR,
    MODEL_TERMS["pair"].text: colors.INTERACTION,
    WEIGHTED_PAIRS.text: colors.INTERACTION,
    "dot(v[u], v[t])": colors.INTERACTION,
}
_LINEAR_MODEL = f"w0 + {MODEL_TERMS['linear'].text}"


def _format_score(text: str) -> str:
    return rf"\hat y = {Formula(text).to_latex(colors=_COLORS)}"


_FIELD_AWARE_SYMBOLS = {"left": r"v_{i,\text{field}(j)}", "right": r"v_{j,\text{field}(i)}"}
_HIDDEN_LAYER = rf"h = \operatorname{{ReLU}}({HIDDEN_INPUT.latex})"
_FIELD_EMBEDDING = rf"e_a = \textstyle\sum_{{\text{{field}}(i) = a}} {Formula('v[i] * x[i]').latex}"

# For each model, its score and then the definitions that the score needs.
EQUATIONS = {
    "lr": [_format_score(_LINEAR_MODEL)],
    "poly2": [_format_score(f"{_LINEAR_MODEL} + {WEIGHTED_PAIRS.text}")],
    "mf": [_format_score(MATRIX_FACTORIZATION.text)],
    "fm": [_format_score(MODEL.text)],
    "ffm": [
        _format_score(f"{_LINEAR_MODEL} + {WEIGHTED_PAIRS.text}"),
        f"W_{{i,j}} = {FIELD_AWARE_WEIGHT.to_latex(symbols=_FIELD_AWARE_SYMBOLS)}",
    ],
    "nfm": [
        _format_score(f"{_LINEAR_MODEL} + {MLP_OUTPUT.text}"),
        _HIDDEN_LAYER,
        f"z_f = {POOLED_INTERACTION.latex}",
    ],
    "deepfm": [
        _format_score(f"{MODEL.text} + {MLP_OUTPUT.text}"),
        _HIDDEN_LAYER,
        r"z = (e_1, \ldots, e_F)",
        _FIELD_EMBEDDING,
    ],
}
