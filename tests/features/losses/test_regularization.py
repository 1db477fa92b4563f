import math

import numpy as np
import pytest

from fm_core import LOGISTIC, SQUARED
from fm_lab.features.losses.regularization import find_optimal_weight
from fm_lab.features.losses.settings import BETA


@pytest.mark.parametrize("beta", BETA.options)
def test_the_squared_loss_optimum_equals_the_closed_form(beta):
    assert find_optimal_weight(SQUARED, 1.0, beta) == pytest.approx(1 / (1 + beta))


@pytest.mark.parametrize("beta", BETA.options)
def test_the_logistic_loss_optimum_equals_a_grid_search(beta):
    w = np.linspace(0, 6, 6001)
    expected = w[(np.log1p(np.exp(-w)) + beta / 2 * w**2).argmin()] if beta else math.inf
    assert find_optimal_weight(LOGISTIC, 1.0, beta) == pytest.approx(expected, abs=1e-3)
