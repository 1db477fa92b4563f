import numpy as np
import pytest

from fm_lab.features.start.ratings import MAX_TRAIN_FRACTION, find_default_cell, generate_ratings


def test_a_larger_train_fraction_only_adds_training_cells():
    sparse, dense = generate_ratings(0.25, 0.2, 3), generate_ratings(0.75, 0.2, 3)
    assert (sparse.train_mask.sum(), dense.train_mask.sum()) == (64, 192)
    assert dense.train_mask[sparse.train_mask].all()
    assert np.array_equal(sparse.ratings, dense.ratings)


@pytest.mark.parametrize("noise", [0, 1])
def test_the_default_cell_is_always_a_test_cell(noise):
    for seed in range(30):
        assert not generate_ratings(MAX_TRAIN_FRACTION, noise, seed).train_mask[find_default_cell(seed)]
