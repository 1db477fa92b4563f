import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fm_core.derivations import (
    MATRIX_INTERACTION,
    MODEL_TERMS,
    RANK_ONE_SUM,
    REWRITE,
    TRIPLES,
    build_model_variables,
)
from fm_core.formula import Formula
from tests.core.oracles import evaluate_with_python, model_examples

VARIABLES = build_model_variables([1, 2, 3], 0.5, [1, -1, 2], [[1, 2], [3, -1], [2, 1]])
SUMS = [
    "sum(x[i] * x[j] for i in range(n) for j in range(i))",
    "sum(x[i] * x[i + 1] for i in range(n - 1))",
    "sum(x[n - 1 - i] * i for i in range(n))",
    "sum(x[j - 1] for i in range(n) for j in range(n) if j > i)",
    "sum(x[i] * x[j] * x[l] for i in range(n) for j in range(n) for l in range(n) if i < j < l)",
    "sum(x[i] * w[j] for i in range(n) for j in range(n) if i != j and j >= 1)",
    "sum([x[i] * sum(v[i][f] * x[i] for i in range(n) for f in range(k)) for i in range(n)])",
    "sum(2 * w0 for i in range(n) for f in range(3, k))",
    "dot(sum(v[i] * x[i] for i in range(n)), s) + sum(w * x) - w @ x",
    "sum(x[i] * sum(x[j] / 3 for j in range(i + 1, n)) for i in range(n))",
]


@pytest.mark.parametrize("text", SUMS)
@settings(max_examples=12)
@given(model_examples())
def test_sums_match_python_eval(text, example):
    variables = build_model_variables(*example)
    assert Formula(text).value(**variables) == pytest.approx(evaluate_with_python(text, variables))


arithmetic = st.recursive(
    st.sampled_from(["2.0", "0.5", "w0", "x[1]", "v[1, 1]"]),
    lambda inner: st.builds(
        str.format,
        st.sampled_from(["{} + {}", "{} - {}", "{} * {}", "-{}", "({})", "({})**2", "{} / 4", "sigmoid({})"]),
        inner,
        inner,
    ),
    max_leaves=8,
)


@given(arithmetic)
def test_arithmetic_matches_python_eval(text):
    with np.errstate(over="ignore"):
        assert Formula(text).value(**VARIABLES) == pytest.approx(evaluate_with_python(text, VARIABLES))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("2 * x[2]^2 + 1", 19),
        ("-x[2]^2", -9),
        ("2^3^2", 512),
        ("2^-1", 0.5),
        ("x[2]² − x[1]⁻¹", 8.5),
        ("（ｘ【１】＋１）×２　÷　４", 1.5),
        ("dot（v［0］，v［1］）", 1),
        ("x[2]……2", 9),
        ("0。5 * v[1、0]", 1.5),
        ("  sum(x[i]\n for i in range(n) if i ≠ 1)\t", 4),
        ("½ * w_0", 0.25),
        ("ln(e^2) + σ(0) + sqrt(4)", 4.5),
        ("ŷ - y\u0302 + 1e-3", 0.001),
    ],
)
def test_alternative_notation_is_normalized(typed, expected):
    assert Formula(typed).value(**VARIABLES) == pytest.approx(expected)


def test_overflow_and_domain_errors_give_inf_and_nan():
    values = [Formula(text).value(y=1000) for text in ("exp(y)", "1 / (y - y)", "log(0)", "sigmoid(-y)")]
    assert values == [np.inf, np.inf, -np.inf, 0]
    assert np.isnan(Formula("(-y)^0.5").value(y=1))


def test_derivative_is_exact_or_nan_on_overflow():
    derivative = Formula("diff(log(1 + exp(y)) - y, y)", derivatives=True)
    assert [derivative.value(y=y) for y in (-800, 0, 700)] == pytest.approx([-1, -0.5, 0])
    assert np.isnan(derivative.value(y=800))


def test_terms_outside_the_range_do_not_affect_the_sum():
    formula = Formula("sum(1 / (x[i] - x[j])^2 for i in range(n) for j in range(i))")
    assert formula.value(**VARIABLES) == 2.25


def test_names_excludes_bound_indices():
    assert Formula("x[i] * sum(v[j, f] * x[j] for j in range(n) if j != i)").names == set("xivfn")


def test_terms_has_one_axis_per_index():
    assert MODEL_TERMS["pair"].terms(**VARIABLES).tolist() == [[0, 2, 12], [0, 0, 30], [0, 0, 0]]
    components = RANK_ONE_SUM.terms(**VARIABLES)
    scaled = VARIABLES["V"] * VARIABLES["x"][:, None]
    assert components == pytest.approx(np.einsum("if,jf->ijf", scaled, scaled))


class MultiplicationCounter:
    """A stand-in for a number, which records each multiplication in `log`."""

    def __init__(self, log):
        self.log = log

    def __mul__(self, other):
        self.log.append(1)
        return self

    def __pow__(self, power):
        self.log.append(power - 1)
        return self

    def __add__(self, other):
        return self

    __rmul__ = __truediv__ = __mul__
    __radd__ = __sub__ = __add__


@pytest.mark.parametrize("text", [line.formula.text for line in REWRITE + TRIPLES] + SUMS[:2] + SUMS[3:7])
@pytest.mark.parametrize(("n", "k"), [(4, 2), (7, 3)])
def test_multiplication_count_matches_execution(text, n, k):
    log = []
    shapes = {"x": n, "w": n, "X": (1, n), "V": (n, k)}
    evaluate_with_python(
        text,
        {name: np.full(shape, MultiplicationCounter(log)) for name, shape in shapes.items()}
        | {"n": n, "k": k},
    )
    assert Formula(text).multiplications(n, k) == sum(log)


def test_large_sizes_are_counted_without_evaluation():
    n, k = 100_000, 8
    assert MODEL_TERMS["pair"].multiplications(n, k) == n * (n - 1) // 2 * (k + 2)
    assert MATRIX_INTERACTION.multiplications(n, k, m=64) == 64 * (2 * n * k + n + k + 1) + n * k


def test_operations_includes_additions():
    formula = Formula("sum(x[i] * sum(x[j] for j in range(i)) for i in range(n))")
    assert (formula.multiplications(100, 1), formula.operations(100, 1)) == (100, 4950 + 200)
