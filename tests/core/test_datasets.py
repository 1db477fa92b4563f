import numpy as np
import pytest

from fm_core import auc, rmse
from fm_core.datasets import build_one_hot_rows, create_planted_model, plane, planted


def test_one_hot_offsets_each_field_by_the_previous_sizes():
    assert build_one_hot_rows(np.array([[1, 0], [0, 2]]), [2, 3]).to_dense().tolist() == [
        [0, 1, 1, 0, 0],
        [1, 0, 0, 0, 1],
    ]


def test_planted_targets_are_the_true_model_plus_the_noise():
    dataset = planted(noise=0.5, rows=4000)
    assert rmse(dataset.y, create_planted_model().score_naive(dataset.X.to_dense())) == pytest.approx(
        0.5, rel=0.05
    )
    assert np.linalg.matrix_rank(create_planted_model().pair_weights()) == 3


@pytest.mark.parametrize(
    ("shape", "bins", "insufficient_k", "sufficient_k"),
    [
        ("xor", None, 0, 1),
        ("circle", None, 4, None),
        ("circle", 16, None, 0),
        ("chequer", 16, 0, 1),
        ("band", 16, 0, 4),
    ],
)
def test_each_shape_has_a_minimum_latent_dimension(shape, bins, insufficient_k, sufficient_k):
    dataset = plane(shape, bins, noise=0)

    def compute_validation_auc(k):
        trainer = dataset.create_trainer(k=k, solver="als", beta=1e-3)
        for _ in range(30):
            trainer.epoch()
        return auc(dataset.y_validation, trainer.score(dataset.X_validation))

    assert insufficient_k is None or compute_validation_auc(insufficient_k) < 0.7
    assert sufficient_k is None or compute_validation_auc(sufficient_k) > 0.97
