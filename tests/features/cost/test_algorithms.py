import numpy as np
import pytest

from fm_core import FM, SparseRows
from fm_lab.features.cost.algorithms import (
    ProblemSize,
    compute_outputs,
    count_multiplications,
    generate_inputs,
)


@pytest.mark.parametrize(
    "dimensions", [(4, 2, 3), (130, 3, 2), (4, 2, 3, 2), (100, 3, 5, 7), (900, 2, 4, 150)]
)
def test_both_algorithms_equal_the_sum_over_pairs(dimensions):
    size = ProblemSize(*dimensions)
    X, V = generate_inputs(size, seed=1)
    if isinstance(X, SparseRows):
        X = X.to_dense()
        assert (np.count_nonzero(X, axis=1) == size.nonzeros).all()
    expected = [FM(0, np.zeros(size.n), V).terms(x).score for x in X]
    outputs = compute_outputs(size, seed=1)
    assert outputs["naive"] == pytest.approx(expected)
    assert outputs["fast"] == pytest.approx(expected)


def test_multiplication_counts_match_a_manual_count():
    dense = count_multiplications(ProblemSize(n=4, k=2, m=3))
    # 2 products for each of 6 pair weights; then, in each of 3 rows, 1 for each pair and each feature.
    assert dense["naive"] == 6 * 2 + 3 * (6 + 4)
    # V² once; then, in each row, XV, X², X² · rowsum(V²), (XV)² and the factor ½.
    assert dense["fast"] == 8 + 3 * (8 + 4 + 4 + 2 + 1)
    sparse = count_multiplications(ProblemSize(n=100, k=2, m=3, nonzeros=4))
    assert sparse == {"naive": 3 * (8 + 6 * 2), "fast": 200 + 3 * 19}
