from itertools import pairwise

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from fm_core import FM, LOGISTIC, SQUARED, derivations, gradient, objective, score_gradient
from tests.core.oracles import create_symbolic_model, evaluate_with_python, is_zero, model_examples, to_sympy

LOSSES = {"squared": SQUARED, "logistic": LOGISTIC}
EXAMPLE = derivations.build_model_variables([1, 2, 3], 0, [0, 0, 0], [[1, 2], [3, -1], [2, 1]])
LABELS = st.sampled_from([-1.0, 1.0])
DERIVATIONS = [
    derivations.REWRITE,
    derivations.TRIPLES,
    derivations.CROSS_ENTROPY,
    derivations.LOGISTIC_REWRITE,
]
DERIVATIONS += [*derivations.SCORE_GRADIENTS.values(), *derivations.GRADIENTS.values()]


def assert_lines_evaluate_to(expected, lines, variables):
    for line in lines:
        assert line.formula.value(**variables) == pytest.approx(expected, abs=1e-8), line.key
        if "diff" not in line.formula.text:
            assert evaluate_with_python(line.formula.text, variables) == pytest.approx(expected, abs=1e-8), (
                line.key
            )


def assert_consecutive_equal(expressions):
    for before, after in pairwise(expressions):
        assert is_zero(before - after), (before, after)


def get_parameter(gradients, kind, i, f):
    return {"w0": gradients.w0, "w": gradients.w[i], "v": gradients.V[i, f]}[kind]


def test_worked_example_has_known_values():
    assert_lines_evaluate_to(44, derivations.REWRITE, EXAMPLE)
    assert [derivations.S.value(**EXAMPLE, f=f) for f in (0, 1)] == [13, 3]
    assert [derivations.SCORE_DERIVATIVES["v"].value(**EXAMPLE, i=0, f=f) for f in (0, 1)] == [12, 1]


@given(model_examples())
def test_model_and_rewrite_match_fm(example):
    x, *parameters = example
    model, variables = FM(*parameters), derivations.build_model_variables(*example)
    terms = model.terms(x)
    assert derivations.MODEL.value(**variables) == pytest.approx(model.score([x])[0])
    parts = [expression.value(**variables) for expression in derivations.MODEL_TERMS.values()]
    assert parts == pytest.approx([terms.bias, terms.linear.sum(), terms.pair.sum()])
    assert derivations.DOT_PRODUCT.value(**variables, i=0, j=len(x) - 1) == pytest.approx(
        model.pair_weights()[0, -1]
    )
    assert_lines_evaluate_to(terms.pair.sum(), derivations.REWRITE, variables)
    assert_lines_evaluate_to(
        evaluate_with_python(derivations.TRIPLES[0].formula.text, variables), derivations.TRIPLES, variables
    )


def test_matrix_interaction_evaluates_all_rows():
    rng = np.random.default_rng(0)
    X, V = rng.normal(size=(7, 5)), rng.normal(size=(5, 3))
    assert derivations.MATRIX_INTERACTION.value(X=X, V=V) == pytest.approx(
        FM(0, np.zeros(5), V).score_naive(X)
    )


@pytest.mark.parametrize("lines", [derivations.REWRITE, derivations.TRIPLES], ids=["pairs", "triples"])
@pytest.mark.parametrize(("n", "k"), [(1, 1), (2, 3), (4, 2)])
def test_the_rewrites_hold_symbolically(lines, n, k):
    assert_consecutive_equal([to_sympy(line.formula, create_symbolic_model(n, k)) for line in lines])


def test_multiplication_count_rises_then_falls_along_the_rewrite():
    counts = {line.key: line.formula.multiplications(100, 2) for line in derivations.REWRITE}
    assert counts["definition"] < counts["symmetry"] < counts["layers"]
    assert counts["definition"] / 10 > counts["factor"] > counts["square"] > counts["matrices"]
    assert derivations.FAST_INTERACTION.multiplications(4, 2) > derivations.MODEL_TERMS[
        "pair"
    ].multiplications(4, 2)


@given(LABELS, st.floats(-8, 8))
def test_loss_formulas_match_loss_objects(y, score):
    for name, loss in LOSSES.items():
        variables = derivations.build_loss_variables(name, y, score)
        assert derivations.LOSSES[name].value(**variables) == pytest.approx(loss.value(y, score))
        assert variables["multiplier"] == pytest.approx(loss.multiplier(y, score))
    variables = derivations.build_loss_variables("logistic", y, score)
    assert_lines_evaluate_to(
        LOGISTIC.value(y, score), derivations.LOGISTIC_REWRITE + derivations.CROSS_ENTROPY, variables
    )
    assert derivations.CROSS_ENTROPY_DERIVATIVE.value(**variables) == pytest.approx(variables["multiplier"])


@pytest.mark.parametrize("y", [-1, 1])
def test_the_losses_hold_symbolically(y):
    score = sympy.Symbol("score", real=True)
    variables = {
        "y": y,
        "score": score,
        "t": (y + 1) // 2,
        "p": to_sympy(derivations.SIGMOID, {"score": score}),
    }
    forms = [
        to_sympy(line.formula, variables) for line in derivations.CROSS_ENTROPY + derivations.LOGISTIC_REWRITE
    ]
    assert_consecutive_equal([sympy.exp(form) for form in forms])
    for loss in LOSSES:
        assert is_zero(
            to_sympy(derivations.LOSSES[loss], variables).diff(score)
            - to_sympy(derivations.LOSS_DERIVATIVES[loss], variables)
        )
    assert is_zero(
        to_sympy(derivations.CROSS_ENTROPY_DERIVATIVE, variables)
        - to_sympy(derivations.LOSS_DERIVATIVES["logistic"], variables)
    )


def test_logistic_loss_forms_overflow_on_opposite_sides():
    first, last = derivations.LOSSES["logistic"], derivations.EXPANDED_LOGISTIC_LOSS
    assert first.value(y=1, score=40) == last.value(y=1, score=40) == 0
    assert (first.value(y=1, score=710), last.value(y=1, score=710)) == (0, np.inf)
    assert (first.value(y=1, score=-710), last.value(y=1, score=-710)) == (np.inf, 710)


@pytest.mark.parametrize("loss", LOSSES)
@given(model_examples(), LABELS, st.floats(0, 2), st.integers(0, 59))
def test_gradient_formulas_match_gradient_function(loss, example, y, beta, index):
    x, *parameters = example
    model = FM(*parameters)
    i, f = index % model.n, index % model.k
    expected = gradient(model, [x], [y], LOSSES[loss], beta)
    for kind in derivations.PARAMETERS:
        variables = derivations.build_gradient_variables(
            derivations.build_model_variables(*example), loss, y, beta, kind, i, f
        )
        derivative = get_parameter(expected, kind, i, f)
        assert_lines_evaluate_to(
            get_parameter(score_gradient(model, x), kind, i, f), derivations.SCORE_GRADIENTS[kind], variables
        )
        assert_lines_evaluate_to(derivative, derivations.GRADIENTS[loss, kind], variables)
        assert derivations.UPDATE.value(**variables, eta=0.1) == pytest.approx(
            get_parameter(model, kind, i, f) - 0.1 * derivative
        )
    total = derivations.LOSSES[loss].value(**variables) + derivations.PENALTY.value(**variables)
    assert total == pytest.approx(objective(model, [x], [y], LOSSES[loss], beta))


@pytest.mark.parametrize("kind", derivations.PARAMETERS)
@pytest.mark.parametrize(("i", "f"), [(0, 1), (2, 0)])
def test_score_derivatives_hold_symbolically(kind, i, f):
    variables = create_symbolic_model(3, 2) | {"i": i, "f": f}
    expected = to_sympy(derivations.MODEL, variables).diff(to_sympy(derivations.PARAMETERS[kind], variables))
    assert_consecutive_equal(
        [expected, *(to_sympy(line.formula, variables) for line in derivations.SCORE_GRADIENTS[kind])]
    )


@pytest.mark.parametrize(("loss", "kind"), derivations.GRADIENTS)
def test_the_gradients_hold_symbolically(loss, kind):
    y, score, beta = sympy.symbols("y score beta", real=True)
    variables = create_symbolic_model(3, 2) | {"i": 1, "f": 0, "y": y, "score": score, "beta": beta}
    theta = variables["theta"] = to_sympy(derivations.PARAMETERS[kind], variables)
    variables["dscore"] = to_sympy(derivations.MODEL, variables).diff(theta)
    variables["multiplier"] = to_sympy(derivations.LOSS_DERIVATIVES[loss], variables)
    expected = to_sympy(derivations.LOSSES[loss], variables).diff(score) * variables["dscore"] + to_sympy(
        derivations.PENALTY, variables
    ).diff(theta)
    lines = [expected, *(to_sympy(line.formula, variables) for line in derivations.GRADIENTS[loss, kind])]
    e = sympy.Symbol("e", positive=True)  # substituted for e^(yŷ), it makes each line a rational function
    for before, after in pairwise(lines):
        assert sympy.cancel((before - after).subs(sympy.exp(y * score), e)) == 0


def test_keys_are_unique_and_highlights_occur_in_their_lines():
    for lines in DERIVATIONS:
        assert len({line.key for line in lines}) == len(lines)
        for line in lines:
            for expression in line.highlights:
                assert "textcolor" in line.formula.to_latex(colors={expression: "red"}), (
                    line.key,
                    expression,
                )
