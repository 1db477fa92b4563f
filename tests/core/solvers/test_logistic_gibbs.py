import numpy as np
import pytest

from fm_core import FM, LOGISTIC, SQUARED, Trainer, sigmoid
from fm_core.datasets import build_one_hot_rows
from fm_core.solvers.calibration import ScoreCalibrator
from fm_core.solvers.logistic_gibbs import LogisticGibbs
from fm_core.solvers.problem import OptimizationProblem, build_problem
from fm_core.solvers.sampling import sample_polya_gamma


def train_gibbs(X, y, epoch_count, loss=LOGISTIC, **arguments):
    trainer = Trainer(X, y, loss, solver="gibbs", **arguments)
    for _ in range(epoch_count):
        trainer.epoch()
    return trainer


@pytest.mark.parametrize("shape", [0.3, 1, 3.5])
@pytest.mark.parametrize("tilt", [0, -1.5, 6, 40])
def test_polya_gamma_samples_have_the_exact_laplace_transform(tilt, shape):
    count = 100_000
    omega = sample_polya_gamma(
        np.random.default_rng(0), np.full(count, tilt, np.float32), np.full(count, shape)
    )
    for t in np.array([0.3, 1, 3]) / float(omega.mean()):
        expected = (np.cosh(tilt / 2) / np.cosh(np.sqrt(tilt**2 / 4 + t / 2))) ** shape
        assert np.exp(-t * omega).mean() == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_sampler_matches_the_posterior_computed_by_quadrature(is_weighted):
    """Two features, k = 1. With the precisions integrated out, each prior is a Student's t."""
    patterns = np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]])
    positive_counts, negative_counts = np.array([7, 1, 1, 4]), np.array([1, 4, 6, 2])
    counts = np.r_[positive_counts, negative_counts]
    X, y = np.r_[patterns, patterns], np.repeat([1.0, -1.0], 4)
    if is_weighted:
        problem = OptimizationProblem(
            build_problem(X, y, LOGISTIC, 1, None).X, y, LOGISTIC, 1, None, 1.0 * counts
        )
    else:
        problem = build_problem(X.repeat(counts, axis=0), y.repeat(counts), LOGISTIC, 1, None)
    sampler = LogisticGibbs(problem, FM(0, [0, 0], [[0.1], [0.1]]), np.random.default_rng(0))

    w0, w1, w2, v1, v2 = np.meshgrid(*[np.linspace(-2.7, 2.7, 19)] * 5, sparse=True)
    probabilities = [sigmoid(w0 + a * w1 + b * w2 + a * b * v1 * v2) for a, b in patterns]
    density = 1.0
    for p, positive_count, negative_count in zip(
        probabilities, positive_counts, negative_counts, strict=True
    ):
        density = density * p**positive_count * (1 - p) ** negative_count
    for f, size in enumerate([w1**2 + w2**2, v1**2 + v2**2]):
        pseudo_count, variance = sampler.priors.pseudo_counts[f, 0], sampler.priors.prior_variance[f, 0]
        density = density * (pseudo_count * variance + size) ** (-(pseudo_count + 2) / 2)
    density /= density.sum()

    for _ in range(4000):
        sampler.step(None)
    mean_w0, mean_w, factors = sampler.posterior_mean.get_parameters()
    expected = [(density * value).sum() for value in (w0, w1, w2, v1 * v2)]
    np.testing.assert_allclose([mean_w0, *mean_w, factors[:, 0] @ factors[:, 1]], expected, atol=0.04)
    expected = [(density * p).sum() for p in probabilities]
    np.testing.assert_allclose(sigmoid(sampler.get_model().score(patterns)), expected, atol=0.015)


@pytest.mark.parametrize(("signal", "bias"), [(1, -3), (1, 0), (2.5, 0)])
def test_probabilities_are_calibrated_on_a_known_model(signal, bias):
    rng, n = np.random.default_rng(0), 4 * 60
    X = build_one_hot_rows(rng.integers(60, size=(25_000, 4)), [60] * 4)
    truth = FM(bias, rng.normal(0, signal / 2, n), rng.normal(0, (signal / 5) ** 0.5, (n, 3)))
    probabilities = sigmoid(truth.score(X))
    trainer = train_gibbs(X[:5000], rng.random(5000) < probabilities[:5000], 100, k=4)
    predictions, expected = trainer.predict(X[5000:]), probabilities[5000:]
    for decile in np.array_split(np.argsort(predictions), 10):
        rate = expected[decile].mean()
        standard_error = (rate * (1 - rate) / 500) ** 0.5  # of the decile's rate in the training rows
        assert predictions[decile].mean() == pytest.approx(rate, abs=2.5 * standard_error)
    assert np.corrcoef(predictions, expected)[0, 1] > 0.4


def test_calibrator_recovers_the_shrinkage_of_normal_scores():
    """E σ(N(μ, v)) is close to σ(μ / √(1 + πv/8))."""
    rng = np.random.default_rng(0)
    calibrator, means = ScoreCalibrator(500, None, rng), rng.normal(0, 2, 500)
    for _ in range(400):
        calibrator.add_sample(means + rng.normal(0, 2, 500), 1)
    np.testing.assert_allclose(calibrator.fit_line(), [(1 + np.pi / 2) ** -0.5, 0], atol=0.02)


@pytest.mark.parametrize("loss", [SQUARED, LOGISTIC])
def test_predictions_follow_weights_of_any_ratio(loss):
    rng = np.random.default_rng(0)
    X, y = np.eye(3)[rng.integers(3, size=3000)], rng.choice([-1, 1], 3000)
    weights = np.where(X[:, 0], 1e-9, np.where((y > 0) & (X[:, 1] > 0), 4, 1))
    predictions = train_gibbs(X, y, 60, loss, sample_weight=weights).predict(np.eye(3)[1:])
    np.testing.assert_allclose(
        predictions if loss is LOGISTIC else (predictions + 1) / 2, [0.8, 0.5], atol=0.04
    )


@pytest.mark.parametrize("labels", ["separable", "one class"])
def test_degenerate_labels_give_confident_finite_scores(labels):
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = np.sign(X[:, 0]) if labels == "separable" else np.ones(200)
    assert LOGISTIC.value(y, train_gibbs(X, y, 300).score(X)).mean() < 0.1
