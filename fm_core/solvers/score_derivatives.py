"""h = ∂ŷ/∂θ at each entry of a block: x_i for w_i, and x_i (s_f − v_{i,f} x_i) for v_{i,f}.

A feature's h depends neither on its own parameters nor on any other in its block, so it is constant during
the block's update. Both classes take θ as (1 + k, p), w stacked on Vᵀ, and return h as (1 + k, c).
"""

import numpy as np

from fm_core.arrays import Matrix
from fm_core.solvers.blocks import FeatureBlock

MAX_TEMPORARY_ENTRIES = 200_000  # a larger block, such as a dense column, gets no (k, c) temporary array


class PairDerivatives:
    """For rows of exactly two ones (a user and an item), where s_f − v_{i,f} is the partner's factor."""

    def compute_block(self, block: FeatureBlock, theta: Matrix) -> Matrix:
        assert block.partners is not None
        h = np.empty((len(theta), block.entry_count), theta.dtype)
        h[0] = 1
        theta[1:].take(block.partners, axis=1, out=h[1:], mode="wrap")  # "wrap" skips a bounds check
        return h

    def apply_steps(self, block: FeatureBlock, steps: Matrix) -> None:
        """Do nothing: this class has no state."""


class GeneralDerivatives:
    """For any rows. Maintains S = XV, (m, k)."""

    def __init__(self, S: Matrix, blocks: list[FeatureBlock]) -> None:
        # Row-major order is faster for blocks of scattered rows, and column-major order for dense columns.
        contiguous_count = sum(block.entry_count for block in blocks if isinstance(block.rows, slice))
        scattered_count = sum(block.entry_count for block in blocks) - contiguous_count
        self.is_row_major = S.shape[1] > 1 and scattered_count > contiguous_count
        self.S = np.ascontiguousarray(S) if self.is_row_major else np.asfortranarray(S)

    def compute_block(self, block: FeatureBlock, theta: Matrix) -> Matrix:
        if isinstance(block.rows, slice):
            self.block_sums = self.S[block.rows].T  # (k, c)
        elif self.is_row_major:
            self.block_sums = self.S.take(block.rows, axis=0, mode="wrap").T
        else:
            self.block_sums = self.S.T.take(block.rows, axis=1, mode="wrap")
        h = np.empty((len(theta), block.entry_count), theta.dtype)
        h[0] = 1 if block.x is None else block.x
        v = block.broadcast_to_entries(theta[1:, block.features])
        if block.x is None:
            h[1:] = self.block_sums
            h[1:] -= v
        else:  # x (s − v x), with no temporary array
            np.multiply(v, -block.x, out=h[1:])
            h[1:] += self.block_sums
            h[1:] *= block.x
        return h

    def apply_steps(self, block: FeatureBlock, steps: Matrix) -> None:
        """Subtract x_i · step from each s_f, after the block's θ has decreased by `steps`, (1 + k, p)."""
        if block.entry_count > MAX_TEMPORARY_ENTRIES:  # one factor at a time
            for sums, step in zip(self.block_sums, steps[1:], strict=True):
                sums -= block.multiply_by_x(step)
        elif self.is_row_major and block.x is None:  # the same subtraction, in memory order
            self.block_sums -= steps[1:].T.repeat(block.entry_counts, axis=0).T
        else:
            self.block_sums -= block.multiply_by_x(steps[1:])
        if isinstance(block.rows, slice):
            return  # block_sums is a view of S
        if self.is_row_major:
            row_dtype = f"V{self.S[0].nbytes}"  # a row's k sums as one item: 3 times faster to scatter
            self.S.view(row_dtype).put(block.rows, self.block_sums.T.view(row_dtype))
        else:
            for column, sums in zip(self.S.T, self.block_sums, strict=True):
                column[block.rows] = sums
