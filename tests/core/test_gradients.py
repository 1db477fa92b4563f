import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_core import FM, LOGISTIC, SQUARED, SparseRows, gradient, numeric_gradient, objective, score_gradient
from fm_core.gradients import flatten

EXAMPLE_MODEL = FM(w0=2.0, w=[1, 0, -1], V=[[1, 2], [3, -1], [2, 1]])


def test_worked_example_matches_hand_computed_values():
    derivatives = score_gradient(EXAMPLE_MODEL, [1, 2, 3])
    assert (derivatives.w0, derivatives.w.tolist(), derivatives.V[0].tolist()) == (1, [1, 2, 3], [12, 1])
    X, y = [[1, 2, 3], [0, 0, 0]], [40, 2]  # scores 44 and 2
    assert objective(EXAMPLE_MODEL, X, y, SQUARED, beta=2) == 4 + (4 + 2 + 20)
    assert objective(EXAMPLE_MODEL, X, y, SQUARED, beta=2, beta_linear=4, beta_bias=0) == 4 + (0 + 4 + 20)


@given(
    st.sampled_from([SQUARED, LOGISTIC]),
    st.integers(1, 8),
    st.integers(0, 3),
    st.sampled_from([(0.3,), (0.3, 0.1, 0.7)]),
    st.sampled_from([0.15, 0.8]),
)
def test_gradient_matches_the_chain_rule_and_finite_differences(loss, n, k, betas, density):
    rng = np.random.default_rng([n, k])
    model = FM(rng.normal(), rng.normal(size=n), rng.normal(size=(n, k)))
    X, y = rng.normal(size=(6, n)) * (rng.random((6, n)) < density), rng.choice([-1, 1], 6)
    coefficients = np.repeat(np.resize(betas, 3)[::-1], [1, n, n * k])
    derivatives = np.array([flatten(score_gradient(model, x)) for x in X])
    expected = loss.multiplier(y, model.score(X)) @ derivatives / 6 + coefficients * flatten(model)
    np.testing.assert_allclose(flatten(numeric_gradient(model, X, y, loss, *betas)), expected, atol=1e-7)
    for rows in (X, SparseRows.from_dense(X)):
        np.testing.assert_allclose(flatten(gradient(model, rows, y, loss, *betas)), expected, atol=1e-11)


@pytest.mark.parametrize("function", [objective, gradient])
@pytest.mark.parametrize(
    ("y", "beta", "message"),
    [([1], 0, "one target for each row"), ([1, 2], 0, "holds 2"), ([1, 1], -1, "beta")],
)
def test_invalid_input_raises_a_descriptive_error(function, y, beta, message):
    with pytest.raises(ValueError, match=message):
        function(EXAMPLE_MODEL, np.ones((2, 3)), y, LOGISTIC, beta)


@pytest.mark.parametrize("convert_rows", [np.asarray, SparseRows.from_dense])
def test_a_centered_model_equals_the_plain_model_on_centered_rows(convert_rows):
    rng = np.random.default_rng(0)
    X, y, center = rng.normal(size=(5, 3)) * (rng.random((5, 3)) < 0.7), rng.normal(size=5), [2, 0, -1]
    plain = FM(0.5, rng.normal(size=3), rng.normal(size=(3, 2)))
    centered, rows = FM(plain.w0, plain.w, plain.V, center), convert_rows(X)
    for model in (centered, centered.copy(), centered.rotated()):
        np.testing.assert_allclose(model.score(rows), plain.score(X - center))
        np.testing.assert_allclose(model.score_naive(rows), plain.score(X - center))
    assert centered.terms(X[0]).score == pytest.approx(plain.terms(X[0] - center).score)
    np.testing.assert_allclose(score_gradient(centered, X[0]).V, score_gradient(plain, X[0] - center).V)
    expected = flatten(gradient(plain, X - center, y, SQUARED))
    for differentiate in (gradient, numeric_gradient):
        np.testing.assert_allclose(flatten(differentiate(centered, rows, y, SQUARED)), expected, atol=1e-6)
    with pytest.raises(ValueError, match="center must have the shape of w"):
        FM(plain.w0, plain.w, plain.V, [1, 2])
