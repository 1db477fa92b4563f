import numpy as np

from fm_core import FM, SQUARED
from fm_core.solvers.problem import build_problem
from fm_core.solvers.standardization import Standardizer


def test_only_offset_real_columns_are_centered_and_the_restored_model_has_equal_scores():
    rng = np.random.default_rng(0)
    is_nonzero = rng.random(80) < 0.9
    real = rng.normal([1990, -3e6, 0, 0], [10, 1e5, 1, 1e-4], (80, 4))
    X = np.c_[
        real, is_nonzero * rng.uniform(5, 6, 80), is_nonzero, is_nonzero * 0.1, np.full(80, 0.3), np.zeros(80)
    ]
    standardizer = Standardizer(build_problem(X, np.zeros(80), SQUARED, 2, None))
    assert np.flatnonzero(standardizer.center).tolist() == [0, 1, 4]
    assert (standardizer.problem.x_unit == 1).all()
    model = FM(0.5, rng.normal(size=9), rng.normal(size=(9, 2)))
    np.testing.assert_allclose(
        standardizer.restore_model(model).score(X), model.score(standardizer.problem.X), atol=1e-8
    )
