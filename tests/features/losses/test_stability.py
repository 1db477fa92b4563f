import numpy as np
import pytest
import sympy

from fm_core import sigmoid
from fm_lab.features.losses.settings import MARGIN
from fm_lab.features.losses.stability import classify_accuracy, compute_exact_loss, evaluate_loss_forms


@pytest.mark.parametrize("margin", MARGIN.options)
def test_the_stable_form_is_accurate_at_every_margin(margin):
    expected = sympy.exp(-margin) if margin > 100 else sympy.log(1 + sympy.exp(-margin))
    assert compute_exact_loss(margin) == pytest.approx(float(expected.evalf(60)), rel=1e-12, abs=0)
    assert classify_accuracy(evaluate_loss_forms(margin)["stable"], margin) == "right"


@pytest.mark.parametrize(
    ("margin", "form", "expected"),
    [
        (2, "cancel", "right"),
        (30, "definition", "rough"),
        (40, "definition", "zero"),
        (40, "cancel", "zero"),
        (40, "cross_entropy", "undefined"),
        (710, "cancel", "infinite"),
        (710, "split", "undefined"),
        (-710, "definition", "infinite"),
        (-710, "cancel", "right"),
    ],
)
def test_each_forms_accuracy_is_classified(margin, form, expected):
    assert classify_accuracy(evaluate_loss_forms(margin)[form], margin) == expected


def test_the_sigmoid_saturates_at_the_scores_that_the_faq_states():
    assert sigmoid(36.0) < sigmoid(37.0) == 1
    assert sigmoid(np.float32(16)) < sigmoid(np.float32(17)) == 1
