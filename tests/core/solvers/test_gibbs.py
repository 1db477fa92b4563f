import math

import numpy as np
import pytest

from fm_core import FM, SQUARED, Trainer, rmse
from fm_core.solvers import gibbs
from fm_core.solvers.als import ALS
from fm_core.solvers.blocks import get_layout
from fm_core.solvers.posterior_mean import PosteriorMean
from fm_core.solvers.priors import FieldPriors
from fm_core.solvers.problem import build_problem
from fm_core.solvers.sampling import sample_normal_like


def encode_one_hot(codes, size):
    return np.eye(size)[codes]


def test_noise_is_normal_and_independent():
    z = sample_normal_like(np.random.default_rng(0), np.zeros((3, 33_333)), 2.0).ravel() / 2
    for quantile in (-3, -1, 0, 0.5, 2):
        assert np.mean(z < quantile) == pytest.approx((1 + math.erf(quantile / 2**0.5)) / 2, abs=0.005)
    halves = z[:49_999], z[50_000:]
    assert abs(np.corrcoef(*halves)[0, 1]) < 0.02
    assert abs(np.corrcoef(*np.square(halves))[0, 1]) < 0.02


@pytest.mark.parametrize("has_long_row", [False, True])
@pytest.mark.parametrize("relaxation", [1, 1.6])
def test_noisy_updates_sample_the_exact_posterior_of_the_linear_model(has_long_row, relaxation, monkeypatch):
    monkeypatch.setattr(ALS, "relaxation", relaxation)
    rng = np.random.default_rng(0)
    X = encode_one_hot(rng.integers(36, size=60), 36) * rng.choice([-1, 1], (60, 1))
    X[0, : 36 if has_long_row else 3] = 1
    y = rng.normal(size=60)
    y /= y.std()
    solver = ALS(build_problem(X, y, SQUARED, 0, None), FM(0, np.zeros(36), np.zeros((36, 0))))
    assert len(solver.layout.long_rows) == has_long_row
    lambdas, samples = np.full_like(solver.theta, 20.0), []
    for _ in range(3000):
        solver.update_blocks(
            lambdas, lambdas * solver.theta, rng.normal(0, (2 - relaxation) ** 0.5, lambdas.shape)
        )
        samples.append(solver.theta[0].copy())
    X = X[:, solver.layout.columns]
    covariance = np.linalg.inv(X.T @ X + 20 * np.eye(X.shape[1]))
    np.testing.assert_allclose(np.mean(samples, axis=0), covariance @ X.T @ y, atol=0.02)
    np.testing.assert_allclose(np.var(samples, axis=0), np.diag(covariance), rtol=0.12)
    assert np.var(samples @ X[0]) == pytest.approx(X[0] @ covariance @ X[0], rel=0.12)


@pytest.mark.parametrize("max_joint_features", [0, 16])
def test_model_matches_the_posterior_mean_computed_by_quadrature(max_joint_features, monkeypatch):
    """Two features, k = 1. With the precisions integrated out, each prior is a Student's t."""
    rng = np.random.default_rng(3)
    X = rng.choice([-1.0, 1.0], (12, 2))
    y = 0.5 * X[:, 0] + X[:, 0] * X[:, 1] + rng.normal(0, 0.7, 12)
    y = (y - y.mean()) / y.std()
    w1, w2, v1, v2 = np.meshgrid(*[np.linspace(-2, 2, 33)] * 4, sparse=True)
    basis = np.c_[X, X[:, 0] * X[:, 1]]
    basis -= basis.mean(axis=0)  # integrates out w₀, which removes one degree of freedom
    squares = sum((t - a * w1 - b * w2 - c * v1 * v2) ** 2 for t, (a, b, c) in zip(y, basis, strict=True))
    problem = build_problem(X, y, SQUARED, 1, None)
    priors = FieldPriors(problem, get_layout(problem), problem.factor_variance, 0.4)
    density = (1 + squares) ** (-12 / 2)
    for f, size in enumerate([w1**2 + w2**2, v1**2 + v2**2]):
        pseudo_count = priors.pseudo_counts[f, 0]
        density = density * (pseudo_count * priors.prior_variance[f, 0] + size) ** (-(pseudo_count + 2) / 2)
    expected = [(density * value).sum() / density.sum() for value in (w1, w2, v1 * v2)]

    monkeypatch.setattr(gibbs, "MAX_JOINT_FEATURES", max_joint_features)
    trainer = Trainer(X, y, SQUARED, k=1, solver="gibbs")
    for _ in range(5000):
        trainer.step()
    model = trainer.model
    np.testing.assert_allclose([*model.w, model.pair_weights()[0, 1]], expected, atol=0.025)


def test_the_first_sample_of_a_small_clean_table_fits_without_sampling_noise(monkeypatch):
    X = np.random.default_rng(0).normal(size=(200, 8))
    y, errors = X.sum(axis=1), []
    for starts_at_mode in (False, gibbs.Gibbs.starts_at_mode):
        monkeypatch.setattr(gibbs.Gibbs, "starts_at_mode", starts_at_mode)
        trainer = Trainer(X, y, SQUARED, solver="gibbs")
        trainer.step()
        errors.append(rmse(y, trainer.predict(X)))
    assert errors[1] < 0.75 * errors[0]


def test_priors_learn_the_mean_and_variance_of_each_field():
    rng, codes = np.random.default_rng(0), np.arange(400)
    problem = build_problem(
        np.c_[encode_one_hot(codes, 400), encode_one_hot(codes % 200, 200)], codes, SQUARED, 0, None
    )
    layout = get_layout(problem)
    priors, is_first_field = FieldPriors(problem, layout, 1.0, 0.4), layout.columns < 400
    theta = np.where(is_first_field, rng.normal(1, 0.5, 600), rng.normal(-2, 2, 600))[None]
    for _ in range(3):
        priors.sample_hyperparameters(theta, rng)
    np.testing.assert_allclose(
        priors.broadcast_to_features(priors.mean)[0], np.where(is_first_field, 1, -2), rtol=0.2
    )
    np.testing.assert_allclose(
        priors.broadcast_to_features(priors.precision)[0] ** -0.5, np.where(is_first_field, 0.5, 2), rtol=0.2
    )


@pytest.mark.parametrize("fields", [None, [0, 0, 1, 1, 1, 2, 2, 2, 3]])
def test_absorbing_means_preserves_scores_and_imputes_the_field_mean(fields):
    rng = np.random.default_rng(0)
    X = np.c_[
        rng.random((50, 2)) < 0.3,
        *(encode_one_hot(rng.integers(3, size=50), 3) for _ in "ab"),
        rng.normal(size=50),
    ]
    problem = build_problem(X, np.zeros(50), SQUARED, 2, fields)
    layout = get_layout(problem)
    priors, theta, X = FieldPriors(problem, layout, 1.0, 0.4), rng.normal(size=(3, 9)), X[:, layout.columns]
    priors.sample_hyperparameters(theta, rng)
    assert sorted(layout.columns[priors.broadcast_to_features(priors.mean)[0] != 0]) == [2, 3, 4, 5, 6, 7]
    w0, w, factors = priors.absorb_means(0.5, theta)
    absorbed, field = FM(w0, w, factors.T), np.isin(layout.columns, [2, 3, 4])
    np.testing.assert_allclose(absorbed.score(X), FM(0.5, theta[0], theta[1:].T).score(X))
    average = np.where(field, priors.broadcast_to_features(priors.mean), theta)
    np.testing.assert_allclose(absorbed.score(X * ~field), FM(0.5, average[0], average[1:].T).score(X))


@pytest.mark.parametrize(("p", "tolerance"), [(5, 1e-10), (60, 0.02)])
def test_posterior_mean_of_rotated_samples_preserves_pair_weights_at_bounded_rank(p, tolerance):
    rng = np.random.default_rng(0)
    posterior_mean, truth = PosteriorMean(3, rng.uniform(1, 9, p), 8), rng.normal(size=(3, p))
    samples = [
        np.linalg.qr(rng.normal(size=(3, 3)))[0] @ truth + rng.normal(0, 0.1, (3, p)) for _ in range(200)
    ]
    for t, factors in enumerate(samples):
        posterior_mean.add_sample(t, factors[0], factors)
    w0, w, factors = posterior_mean.get_parameters()
    weights = np.arange(1, 201)
    assert len(factors) <= 43
    assert w0 == pytest.approx(np.average(range(200), weights=weights))
    np.testing.assert_allclose(w, np.average([d[0] for d in samples], 0, weights))
    expected = np.average([d.T @ d for d in samples], 0, weights)
    np.testing.assert_allclose(np.triu(factors.T @ factors, 1), np.triu(expected, 1), atol=tolerance)
