"""The rewrite page's topics: a line with values substituted, common mistakes, and the third-order case."""

import math

from fm_core.derivations import (
    ALL_PAIRS_SUM,
    DIAGONAL_SUM,
    MODEL_TERMS,
    RANK_ONE_DIAGONAL_SUM,
    RANK_ONE_SUM,
    REWRITE,
    S_BY_J,
    SUM_OF_SQUARES,
    TRIPLES,
    S,
)
from fm_core.formula import format_number_latex
from fm_core.mistakes import INTERACTION_MISTAKES, NOTATION_MISTAKES, UNBOUND_INDEX_MISTAKES
from fm_lab.features.rewrite.proof_layout import OUTER_PRODUCT, SQUARE
from fm_lab.features.rewrite.settings import LINE_INDEX
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.derivation import highlight_changes, substitute_values
from fm_lab.ui.scene.elements import build_check, build_table
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator
from fm_lab.worked_example.example import get_example

LARGE_N = 100  # large enough for the multiplication counts to show their growth


# The subexpressions that are shown as one number in the first and second stages of a substitution.
MATRIX_PRODUCTS = ["X @ V", "X**2 @ V**2"]
INNER_SUMS = MATRIX_PRODUCTS + [
    formula.text
    for formula in (
        ALL_PAIRS_SUM,
        DIAGONAL_SUM,
        RANK_ONE_SUM,
        RANK_ONE_DIAGONAL_SUM,
        S,
        S_BY_J,
        SUM_OF_SQUARES,
    )
]


def build_substitution(settings: Settings) -> Html:
    index, variables = settings[LINE_INDEX], get_example(settings).variables
    line = REWRITE[index]
    has_many_nested_terms = index in (OUTER_PRODUCT, SQUARE) and variables["V"].size > 12
    stages = [substitute_values(line, variables, MATRIX_PRODUCTS, 3 if has_many_nested_terms else 6)]
    if 0 < index <= SQUARE:
        stages.append(substitute_values(line, variables, INNER_SUMS))
    stages[-1] += rf" = \mathbf{{{format_number_latex(line.formula.value(**variables), 6)}}}"
    formulas = (
        build_math(latex, display=True)
        for latex in (highlight_changes(line), *(f"= {stage}" for stage in stages))
    )
    return t'<div class="fm-line-substitution">{formulas}</div>'


def build_mistakes(settings: Settings) -> Html:
    tr, variables = Translator(settings.language, "rewrite.mistakes"), get_example(settings).variables
    correct_value = MODEL_TERMS["pair"].value(**variables)
    rows: list[list[Html]] = []
    for key, mistake in INTERACTION_MISTAKES.items():
        value = mistake.incorrect.value(**variables)
        result = format_number(value)
        if math.isclose(value, correct_value, abs_tol=1e-8):
            result = tr("undetected", value=result)
        formula = build_math(mistake.incorrect.latex)
        rows.append([tr.to_html(key), formula, result, [tr.to_html(case) for case in mistake.masked_by]])
    unbound_formula = build_math(UNBOUND_INDEX_MISTAKES["stray_j"].incorrect.latex)
    rows.append([tr.to_html("stray_j"), unbound_formula, tr("undefined"), None])
    notation_mistakes = (
        t"<li>{tr.to_html(key, incorrect=build_math(incorrect), correct=build_math(correct))}</li>"
        for key, (incorrect, correct) in NOTATION_MISTAKES.items()
    )
    return (
        t"<p>{tr.to_html('text', value=format_number(correct_value))}</p>"
        t"{build_table(tr.get_entry('header'), rows)}<ul>{notation_mistakes}</ul>"
    )


def build_third_order(settings: Settings) -> Html:
    tr, variables = Translator(settings.language, "rewrite.third_order"), get_example(settings).variables
    naive, fast = (line.formula for line in TRIPLES)
    k = variables["k"]
    counts = {"naive": naive.multiplications(LARGE_N, k), "fast": fast.multiplications(LARGE_N, k)}
    check = build_check(
        settings, tr("naive"), naive.value(**variables), tr("fast"), fast.value(**variables), 1e-5
    )
    return (
        t"<p>{tr.to_html('text', n=LARGE_N, **counts)}</p>"
        t'<div class="fm-third-order">{build_math(naive.latex, display=True)}'
        t"{build_math(f'= {fast.latex}', display=True)}</div>"
        t"{check}"
    )
