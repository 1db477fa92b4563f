import re

import numpy as np
import pytest

from fm_core.derivations import MODEL, MODEL_TERMS, REWRITE, build_model_variables
from fm_core.formula import Formula, format_number_latex

VARIABLES = build_model_variables([1, 2, 3], 0.5, [1, -1, 2], [[1, 2], [3, -1], [2, 1]])


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        (
            MODEL_TERMS["pair"].text,
            r"\sum_{i=1}^{n} \sum_{j=i+1}^{n} \langle v_{i}, v_{j} \rangle x_{i} x_{j}",
        ),
        ("sum(x[j] for j in range(i))", r"\sum_{j=1}^{i-1} x_{j}"),
        ("sum(x[j] for j in range(i, n - 1))", r"\sum_{j=i}^{n-1} x_{j}"),
        ("sum(x[j] for j in range(n) if j != 0)", r"\sum_{\substack{j=1 \\ j \ne 1}}^{n} x_{j}"),
        ("sum(i * x[i] for i in range(n))", r"\sum_{i=1}^{n} (i-1) x_{i}"),
        ("x[0] + x[n - 1] + x[n - 1 - i] + V[i][f]", "x_{1} + x_{n} + x_{n-i+1} + v_{i,f}"),
        ("sum(x[i] for i in range(n)) * y", r"\biggl(\sum_{i=1}^{n} x_{i}\biggr) y"),
        ("1/2 * (y - score)^2", r"\frac{1}{2}\, (y - \hat{y})^{2}"),
        ("log(1 + exp(-y * score))", r"\ln(1 + e^{-y \hat{y}})"),
        ("((a)) - (b - c) + (d * h)", "a - (b - c) + d h"),
        ("a * -b * 2", r"a\, (-b) \cdot 2"),
        ("(-a)^2 - -a^2", "(-a)^{2} - (-a^{2})"),
        ("(a^2)^3 + (a / b)^2", r"(a^{2})^{3} + \Bigl(\frac{a}{b}\Bigr)^{2}"),
        ("theta - eta * my_rate", r"\theta - \eta \mathrm{my\_rate}"),
    ],
)
def test_latex_follows_textbook_notation(text, latex):
    assert Formula(text).latex == latex


def convert_to_python(latex):
    """Convert LaTeX with substituted numbers to a Python expression."""
    text = re.sub(r"\\[Bb]igg?[lr]|\\,", "", latex).replace("[", "(").replace("]", ")")
    text = re.sub(r"\\frac\{(\d)\}\{(\d)\}", r"(\1/\2)", text).replace(r"\cdot", "*")
    return re.sub(r"([\d)]) +\(", r"\1*(", re.sub(r"\^\{(\d)\}", r"**\1", text))


@pytest.mark.parametrize("formula", [MODEL, *(line.formula for line in REWRITE if line.key != "matrices")])
def test_substituted_latex_evaluates_to_the_value(formula):
    assert eval(convert_to_python(formula.to_latex(numbers=VARIABLES, terms=99))) == formula.value(
        **VARIABLES
    )


def test_long_sums_are_elided_and_subexpressions_are_folded():
    variables = {"x": np.arange(1, 101), "n": 100}
    formula = Formula("sum(x[i] for i in range(n))")
    assert formula.to_latex(numbers=variables, terms=4) == r"1 + 2 + \cdots + 100"
    assert formula.to_latex(numbers=variables | {"n": 0}) == "0"
    assert (
        MODEL.to_latex(numbers=VARIABLES, fold=[part.text for part in MODEL_TERMS.values()]) == "0.5 + 5 + 44"
    )
    assert (
        Formula("x").to_latex(numbers=variables, terms=3) == r"\begin{bmatrix} 1 & \cdots & 100 \end{bmatrix}"
    )


@pytest.mark.parametrize(
    ("pattern", "latex"),
    [
        ("x[i]", r"\sum_{i=1}^{n} (a b <x_{i}> - c)"),
        ("a * b", r"\sum_{i=1}^{n} (<a> <b> x_{i} - c)"),
        ("-c", r"\sum_{i=1}^{n} (a b x_{i} - <c>)"),
        ("for i in range(n)", r"<\sum_{i=1}^{n}> (a b x_{i} - c)"),
    ],
)
def test_colors_apply_to_matching_subexpressions(pattern, latex):
    formula = Formula("sum(a * b * x[i] - c for i in range(n))")
    assert formula.to_latex(colors={pattern: "red"}) == latex.replace("<", r"\textcolor{red}{").replace(
        ">", "}"
    )


def test_each_piece_is_balanced_and_colored():
    options = {"numbers": VARIABLES, "colors": {part.text: "#123456" for part in MODEL_TERMS.values()}}
    pieces = MODEL.pieces(**options)
    assert len(pieces) == 7
    assert all(piece.count("{") == piece.count("}") and "#123456" in piece for piece in pieces)
    assert MODEL.to_latex(width=25, **options).count(r"\\") == 1
    assert "aligned" not in MODEL.to_latex(width=200, **options)


def test_numbers_are_rounded_to_significant_digits():
    numbers = [-0.0, 1 / 3, 9999.7, 123456.7, 4.2483e-18, 2e9, -np.inf]
    expected = ["0", "0.3333", "10000", "123457", r"4.248{\times}10^{-18}", r"2{\times}10^{9}", r"-\infty"]
    assert [format_number_latex(number) for number in numbers] == expected
