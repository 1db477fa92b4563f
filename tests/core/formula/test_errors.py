import contextlib
import tracemalloc
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fm_core.derivations import build_model_variables
from fm_core.formula import MESSAGES, Formula, FormulaError

VARIABLES = build_model_variables([1, 2, 3], 0.5, [1, -1, 2], [[1, 2], [3, -1], [2, 1]]) | {"word": "abc"}

# A ¦ marks the expected position of the error.
INVALID_FORMULAS = [
    ("empty", "¦ \n"),
    ("too_long", "1+" * 300 + "¦1"),
    ("too_deep", "(" * 12 + "¦(1" + ")" * 13),
    ("too_deep", "-" * 31 + "¦" + "-" * 500 + "1"),
    ("too_deep", "¦sum(1" + " for i in range(n)" * 6 + ")"),
    ("character", "open(¦'notes')"),
    ("character", "x[0]^2 ¦\0"),
    ("character", "w0 ¦# note"),
    ("bracket", "x[0]^2 * ¦（1 + 2"),
    ("bracket", "x[0¦)"),
    ("missing_operator", "2¦x[0]"),
    ("missing_operator", "1¦if w0 else 2"),
    ("missing_operator", "x[0]¦ x[1]"),
    ("missing_operator", "(1 + w0) ¦(1 - w0)"),
    ("missing_operator", "1¦j"),
    ("equals", "ŷ ¦= w0"),
    ("syntax", "x[0]^2 + ¦* 3"),
    ("syntax", "x[0]^2 +¦"),
    ("attribute", "1 + ¦x.__class__"),
    ("attribute", "¦np.exp(1)"),
    ("attribute", "¦x.shape[0]"),
    ("unknown_function", "β^2 + ¦print(1)"),
    ("unknown_function", "¦diff(w0^2, w0)"),
    ("arguments", "¦dot(x)"),
    ("unsupported", "¦lambda: 1"),
    ("unsupported", "¦[1, 2]"),
    ("unsupported", "¦True"),
    ("sum_form", "sum(a for a in ¦x)"),
    ("sum_form", "sum(x[i] for i in ¦range(0, n, 2))"),
    ("sum_form", "sum(x[i] for i in range(n) if ¦i)"),
    ("index_form", "x[¦0.5]"),
    ("index_form", "v[¦:, 0]"),
    ("index_form", "sum(1 for i in range(¦10^9))"),
    ("unknown_name", "1 + ¦__builtins__"),
    ("unbound_index", "sum(x[i] * x[¦j] for i in range(n))"),
    ("unbound_index", "sum(x[i] for i in range(n)) * x[¦i]"),
    ("not_whole", "x[¦w0]"),
    ("index_count", "¦x[0, 0]"),
    ("out_of_range", "x[¦-1]"),
    ("out_of_range", "sum(x[¦i] for i in range(1, n + 1))"),
    ("shape", "x + ¦s"),
    ("shape", "¦dot(w0, w0)"),
    ("bad_value", "¦word"),
    ("huge_number", "¦1e999"),
    ("huge_number", "sum(1 for i in range(¦1000000000000))"),
    ("huge_power", "¦9^9^9"),
    ("huge_power", "¦(9^99)^99"),
    ("huge_power", "¦w0^(1000 * n)"),
    ("too_much_work", "¦sum(1 for i in range(99999) for j in range(99999))"),
]


@pytest.mark.parametrize(("code", "marked"), INVALID_FORMULAS, ids=[code for code, _ in INVALID_FORMULAS])
def test_error_has_code_and_position(code, marked):
    with pytest.raises(FormulaError) as caught:
        Formula(marked.replace("¦", "")).value(**VARIABLES)
    assert (caught.value.code, caught.value.position) == (code, marked.index("¦"))
    assert str(caught.value).endswith(f"(at character {marked.index('¦') + 1})")


def test_every_error_code_has_a_case():
    assert {code for code, _ in INVALID_FORMULAS} == set(MESSAGES)


def test_unlisted_names_are_rejected_on_construction():
    assert Formula("g * v[i, f]", names=["multiplier", "V", "i", "f"]).latex == "g v_{i,f}"
    with pytest.raises(FormulaError, match=r"dscore is not known.*: x, n"):
        Formula("dscore", names=["x", "n"])


@pytest.mark.parametrize(
    "text",
    [
        "sum(x[0] for i in range(999999) for j in range(i) for l in range(j) if l != i)",
        "sum(V * i * j for i in range(999) for j in range(999) for l in range(j) if l != i)",
    ],
)
def test_work_limit_is_checked_before_allocation(text):
    formula = Formula(text)
    tracemalloc.start()
    for call in (lambda: formula.value(**VARIABLES), lambda: formula.multiplications(3, 2)):
        with pytest.raises(FormulaError, match="too large"):
            call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6


def test_work_limit_is_configurable():
    text = "sum(x[0] for i in range(100) for j in range(i) if j != 1)"
    assert Formula(text).value(x=[1]) == 4950 - 98
    with pytest.raises(FormulaError, match="more than 5000 operations"):
        Formula(text, work=5000).value(x=[1])


INDEX = st.sampled_from(["i", "j", "f", "0", "1", "n", "k", "i + 1", "n - j", "-1", "x", "w0", "400"])
TEMPLATES = ["{0} + {1}", "{0} - {1}", "{0} * {1}", "{0} / {1}", "{0}^{1}", "{0} @ {1}", "-{0}", "({0})"]
TEMPLATES += ["dot({0}, {1})", "exp({0})", "log({0})", "sqrt({0})", "sum({0})", "rowsum({0})", "sigmoid({0})"]
TEMPLATES += ["sum({0} for i in range({2}))", "sum({0} for j in range({2}, {3}) if j != {3})"] * 2
TEMPLATES += ["sum({0} for i in range(n) for f in range({2}))"]
valid_texts = st.recursive(
    st.sampled_from(["0", "2", "1e308", "w0", "x", "V", "X", "s", "i", "n"])
    | st.builds(str.format, st.sampled_from(["x[{}]", "v[{}]", "v[{}, {}]", "i[{}]"]), INDEX, INDEX),
    lambda inner: st.builds(str.format, st.sampled_from(TEMPLATES), inner, inner, INDEX, INDEX),
    max_leaves=6,
)
TOKENS = "sum( ( ) [ ] x v i n 1 . , for in range( if else * ** - ^ ² : < == lambda await yield not ... （ _"
random_tokens = st.lists(st.sampled_from([*TOKENS.split(), " ", " "]), max_size=14).map("".join)
mutated_texts = st.builds(
    lambda text, position, replacement: text[:position] + replacement + text[position + 1 :],
    valid_texts,
    st.integers(0, 30),
    random_tokens,
)


@settings(max_examples=500)
@given(valid_texts | mutated_texts | random_tokens | st.text(max_size=12))
def test_any_text_gives_a_value_or_a_formula_error(text):
    variables = VARIABLES | {"i": 0, "j": 1, "f": 0}
    try:
        with warnings.catch_warnings(record=True) as caught_warnings:
            formula = Formula(text)
    except FormulaError as error:
        message, position = str(error), error.position
        assert message
        assert not caught_warnings
        assert 0 <= position <= len(text)
        return
    assert formula.latex.count("{") == formula.latex.count("}")
    for call, result_types in [
        (lambda: formula.value(**variables), float | np.ndarray),
        (lambda: formula.terms(**variables), np.ndarray),
        (lambda: formula.operations(100, 8), int),
        (lambda: formula.to_latex(numbers=variables, width=40), str),
    ]:
        with contextlib.suppress(FormulaError):
            assert isinstance(call(), result_types)
