"""Greedy graph coloring of the features, such that no two features of one color share a row.

Their updates are independent, so ALS and Gibbs sampling vectorize over each color. In a table of one-hot
fields, the colors are the fields.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fm_core.arrays import Indices
from fm_core.sparse import SparseRows

BITMASK_WORDS = 8  # of 64 bits, for each row


def sort_indices(keys: NDArray[np.integer[Any]]) -> Indices:
    """Return a stable argsort of keys below 2³¹, which NumPy does quickly only for keys of up to 16 bits."""
    if (dtype := np.min_scalar_type(keys.max(initial=0))).itemsize <= 2:
        return np.argsort(keys.astype(dtype, copy=False), kind="stable")  # a radix sort
    packed = keys.astype(np.int64, copy=False) << 32  # intp has only 32 bits in WebAssembly
    packed |= np.arange(len(keys))
    packed.sort()
    packed &= 0xFFFFFFFF
    return packed.astype(np.intp, copy=False)


def color_features(X: SparseRows, counts: Indices) -> Indices:
    """Return each feature's color, (n,), or −1 for an empty column. `counts`, (n,), is each column's nnz."""
    colors, contiguous_fields = np.full(X.shape[1], -1), find_contiguous_fields(X, counts)
    for color, (start, stop) in enumerate(contiguous_fields):
        colors[start:stop] = color
    colors[counts == 0] = -1

    # The remaining features are multi-hot fields, words and interleaved fields.
    first_color = len(contiguous_fields)
    while (is_uncolored := (colors < 0) & (counts > 0)).any():
        assign_lowest_colors(X, counts * is_uncolored, colors, first_color)
        first_color += 64 * BITMASK_WORDS
    return colors


def assign_lowest_colors(X: SparseRows, counts: Indices, colors: Indices, first_color: int) -> None:
    """Give each feature with `counts` > 0, by descending count, the lowest color that none of its rows has.

    The candidates are the 64 · BITMASK_WORDS colors from `first_color`. If none is free, `colors` keeps −1.
    """
    entries = np.flatnonzero((counts > 0)[X.columns])
    rows, ends = X.rows[entries[sort_indices(X.columns[entries])]], np.cumsum(counts)
    row_bitmasks = np.zeros((BITMASK_WORDS, len(X)), np.uint64)  # one bit for each color that the row has
    for i in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        feature_rows = rows[ends[i] - counts[i] : ends[i]]
        for word_index, words in enumerate(row_bitmasks):
            bitmasks = words[feature_rows]
            used_bits = int(np.bitwise_or.reduce(bitmasks))
            lowest_free_bit = ~used_bits & (used_bits + 1)
            if lowest_free_bit < 1 << 64:
                words[feature_rows] = bitmasks | np.uint64(lowest_free_bit)
                colors[i] = first_color + 64 * word_index + lowest_free_bit.bit_length() - 1
                break


def find_contiguous_fields(X: SparseRows, counts: Indices) -> list[tuple[int, int]]:
    """Return the ranges [start, stop) of adjacent columns that share no row and together cover most rows."""
    m, n = X.shape
    # conflicts[j] is the nearest column left of j that shares a row with it.
    previous_columns = np.r_[-1, X.columns]
    previous_columns[X.starts] = -1
    conflicts = np.full(n, -1)
    np.maximum.at(conflicts, X.columns, previous_columns[:-1])

    boundaries = [0]
    for j, conflict in enumerate(conflicts.tolist()):
        if conflict >= boundaries[-1]:
            boundaries.append(j)

    offsets = np.r_[0, np.cumsum(counts)]  # the non-zeros left of each column
    fields = []
    for start, stop in pairwise([*boundaries, n]):
        if 2 * (offsets[stop] - offsets[start]) > m:
            # The previous range may extend into this field. A field that covers every row has m non-zeros.
            full_start = int(np.searchsorted(offsets, offsets[stop] - m))
            is_full = (
                offsets[stop] - offsets[full_start] == m and conflicts[full_start:stop].max() < full_start
            )
            fields.append((full_start if is_full else start, stop))
    return fields
