import math
import re
from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_core.derivations import REWRITE
from fm_core.formula import MESSAGES, FormulaError
from fm_lab import i18n
from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.formatting import format_code_span
from fm_lab.features.exercises.formulas import TRIPLE_FORMULAS, get_lines_before
from fm_lab.features.exercises.kinds.write import Write, describe_formula_error, generate_test_inputs


def grade_formula(key, answer, language="en"):
    return EXERCISES[key].grade_answer(1, answer, language)


@pytest.mark.parametrize(
    ("key", "answer"),
    [
        ("diagonal", "sum(v[a,f]^2 * x[a]^2 for f in range(k) for a in range(n))"),
        ("diagonal", "sum(x² @ V²)"),
        ("linear_time", "0.5 * sum((x @ v)^2 - x^2 @ v^2)"),
        ("slope", "x[i] * sum(v[j][f] * x[j] for j in range(n) if j != i)"),
        ("slope", "ｘ【i】×（s【f】−v【i，f】×x【i】）"),
        ("squared_gradient", "β*v[i,f] - (y - ŷ) * (x[i]*s[f] - v[i,f]*x[i]^2)"),
        ("update", "(1 - eta*beta) * v[i,f] - η*g*x[i]*(s[f] - v[i,f]*x[i])"),
        ("triples", "sum(s^3 - 3*s*(x^2 @ v^2) + 2*(x^3 @ v^3)) / 6"),
    ],
)
def test_any_equivalent_form_is_correct(key, answer):
    assert grade_formula(key, answer).status == "correct"


@pytest.mark.parametrize(
    ("key", "answer", "size"),
    [
        *(("linear_time", line.formula.text, "n") for line in get_lines_before(REWRITE, "factor")),
        ("linear_time", "sum(sum((x @ v)^2 - x^2 @ v^2) for f in range(k)) / (2*k)", "k"),
        ("triples", TRIPLE_FORMULAS["definition"].text, "n"),
        (
            "triples",
            re.sub(r"range\(. \+ 1, n", "range(n", TRIPLE_FORMULAS["definition"].text)[:-1] + " if i<j<l)",
            "n",
        ),
    ],
)
def test_an_equivalent_formula_with_superlinear_cost_is_incorrect(key, answer, size):
    grade = grade_formula(key, answer)
    assert (grade.status, grade.reason) == ("incorrect", "slow")
    assert f"faster than ${size}$" in grade.message


@pytest.mark.parametrize(
    ("key", "answer", "n", "k"),
    [
        ("slope", "1", 1, 1),
        ("slope", "0", 2, 1),
        ("slope", "x[i] * (s[0] - v[i, 0] * x[i])", 2, 2),
        ("slope", "x[0] * (s[f] - v[i, f] * x[i])", 2, 1),
        ("linear_time", "sum(dot(v[i], v[i+1]) * x[i] * x[i+1] for i in range(n - 1))", 3, 1),
    ],
)
def test_an_incorrect_formula_gets_the_smallest_counterexample(key, answer, n, k):
    assert rf"${{n = {n}\quad}}$ ${{k = {k}\quad}}$" in grade_formula(key, answer).message


def generate_mutants(text):
    """Yield `text` with one variable or one index replaced."""
    for pattern, replacements in (
        (r"\b(?:[xsvw]\[[^]]*\]|g|y|score|beta)", [r"sqrt(\g<0>**2)", r"\g<0>**2", "1"]),
        (r"\b[ifnk]\b", ["0", "1", "2", "n-1", "k-1", "n", "k", "i", "f"]),
    ):
        for match in re.finditer(pattern, text):
            for replacement in replacements:
                yield text[: match.start()] + match.expand(replacement) + text[match.end() :]


@pytest.mark.parametrize("key", [key for key, exercise in EXERCISES.items() if isinstance(exercise, Write)])
def test_an_accepted_mutant_equals_the_solution_on_every_test_input(key):
    exercise = EXERCISES[key]
    solution = exercise.parse_answer(exercise.get_answer(1))
    for text in generate_mutants(solution.text):
        if grade_formula(key, text).is_correct:
            mutant = exercise.parse_answer(text)
            for variables in generate_test_inputs():
                assert math.isclose(mutant.value(**variables), solution.value(**variables), abs_tol=1e-7), (
                    text
                )


def test_the_counterexample_gives_both_values():
    message = grade_formula("diagonal", "sum(dot(v[i], v[i]) * x[i] for i in range(n))").message
    assert r"${x = (-2)\quad}$ ${v_1 = (3)\quad}$" in message
    assert "gives $-18$, and the correct value is $36$" in message


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("x", "vector"),
        ("x[j]", "unbound_index"),
        ("score", "unknown_name"),
        ("x.sum()", "attribute"),
        ("diff(x[i], x[i])", "unknown_function"),
        ("x[5]", "out_of_range"),
        ("sum(x[0] for a in range(900) for b in range(900))", "too_much_work"),
        ("sum(x[0] for a in range(900) for b in range(900) if a == b)", "too_much_work"),
    ],
)
def test_a_formula_that_cannot_be_evaluated_is_invalid(answer, reason):
    grade = grade_formula("slope", answer)
    assert (grade.status, grade.reason) == ("invalid", reason)


@pytest.mark.parametrize("answer", ["1/0", "log(-1)", "exp(exp(exp(9)))"])
def test_infinity_and_nan_are_incorrect(answer):
    assert grade_formula("slope", answer).status == "incorrect"


@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_every_error_has_a_translation_with_the_same_placeholders(language):
    def get_placeholders(template):
        return {name for _, name, _, _ in Formatter().parse(template) if name}

    assert i18n.get_entry(language, "formula").keys() == MESSAGES.keys()
    for name, english in MESSAGES.items():
        assert get_placeholders(i18n.get_entry(language, f"formula.{name}")) == get_placeholders(english)
        assert describe_formula_error(
            FormulaError(name, **dict.fromkeys(get_placeholders(english), 3)), "", language
        )


def test_an_error_shows_its_position_and_escapes_the_answer():
    assert grade_formula("slope", "x[i] * (s[f]").message.endswith("` x[i] * ` ▸ ` (s[f] `")
    assert "`` ` ``" in grade_formula("slope", "x`").message
    assert format_code_span("a ``b``\n\n# c") == "``` a ``b`` # c ```"


@given(
    st.lists(st.sampled_from([*"xvsifnk[](),+-*/^@ 012", "sum(", " for j in range(", "dot("])).map("".join)
)
def test_any_text_gets_a_grade(answer):
    assert grade_formula("slope", answer, "zh").message
