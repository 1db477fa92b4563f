"""The data layout of ALS and Gibbs sampling: blocks of features that can be updated together."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from fm_core.arrays import Indices, Matrix, Vector, read_rows
from fm_core.solvers.coloring import color_features, sort_indices
from fm_core.solvers.problem import OptimizationProblem
from fm_core.sparse import SparseRows

MAX_BLOCK_ENTRIES = 24_000  # approximate; keeps a block's arrays in the CPU cache
MIN_SEPARATE_GROUP_SIZE = 600  # in features; with fewer, the NumPy calls of another block take longer
MIN_FLOAT32_NNZ = 50_000  # below this, float32 saves too little time to justify its precision loss
MIN_WIDE_ROW_LENGTH = 700
MAX_LONG_ROWS = 64
MAX_SHORT_ROW_LENGTH = 32  # a row of up to this many non-zeros is never a long row


@dataclass(frozen=True, eq=False)
class FeatureBlock:
    """p features that share no row, with their c entries sorted by feature."""

    features: slice  # their indices in layout order
    entry_counts: Indices  # (p,) each feature's number of entries
    starts: Indices  # (p,) each feature's first entry
    rows: Indices | slice  # (c,) each entry's row
    entry_count: int  # c
    x: Vector | None  # (c,) each entry's value, or None if all are 1
    partners: Indices | None  # (c,) the row's other feature, if every row is a pair of ones
    # The fields above exclude the entries in long rows.
    long_row_features: Indices  # those of the p features that occur in a long row
    long_row_entries: list[list[tuple[int, float]]]  # for each of those, its (long row, x) pairs

    @cached_property
    def groups(self) -> list[tuple[slice, slice, int]]:
        """The runs of features with equal entry counts: their features, their entries, and that count."""
        counts, offsets = self.entry_counts.tolist(), [*self.starts.tolist(), self.entry_count]
        runs = find_runs(self.entry_counts)
        return [(slice(a, b), slice(offsets[a], offsets[b]), counts[a]) for a, b in runs]

    @cached_property
    def common_entry_count(self) -> int:
        """The entry count of every feature, or 0 if they differ."""
        return int(self.entry_counts[0]) if self.entry_counts[0] == self.entry_counts[-1] else 0

    def gather_rows(self, values: Vector) -> Vector:
        """Return each entry's element of `values`: (m,) to (c,)."""
        return values[self.rows] if isinstance(self.rows, slice) else read_rows(values, self.rows)

    def split_into_groups(self, values: Matrix) -> list[Matrix]:
        """Return views of `values`, (d, c), that stack each group's features: (features, d, entry count)."""
        d = len(values)
        return [values[:, entries].reshape(d, -1, count).swapaxes(0, 1) for _, entries, count in self.groups]

    def sum_products(self, a: Matrix, b: Matrix) -> Matrix:
        """Return Σ a·b over each feature's entries: (…, c) to (…, p)."""
        if self.entry_count == 0:
            return np.zeros((*a.shape[:-1], len(self.entry_counts)), a.dtype)
        if len(self.entry_counts) == 1:
            return np.vecdot(a, b)[..., None]
        if self.common_entry_count == 1:
            return a * b
        if count := self.common_entry_count:  # `reduceat` has a fixed cost for each feature
            return (a * b).reshape(*a.shape[:-1], -1, count) @ np.ones(count, a.dtype)
        return np.add.reduceat(a * b, self.starts, axis=-1)

    def broadcast_to_entries(self, values: Matrix) -> Matrix:
        """Repeat each feature's value for its entries: (…, p) to a shape that broadcasts to (…, c)."""
        if len(self.entry_counts) == 1 or self.common_entry_count == 1:
            return values
        return values.repeat(self.common_entry_count or self.entry_counts, axis=-1)

    def multiply_by_x(self, values: Matrix) -> Matrix:
        """Return each feature's value times the x of each of its entries: (…, p) to (…, c)."""
        entry_values = self.broadcast_to_entries(values)
        return entry_values if self.x is None else entry_values * self.x


class BlockLayout:
    """The p features that occur, sorted by color and split into blocks, with values scaled to order 1."""

    def __init__(self, problem: OptimizationProblem) -> None:
        X = problem.X
        self.dtype: type[np.floating[Any]] = np.float32 if X.nnz >= MIN_FLOAT32_NNZ else np.float64
        self.has_only_pairs = X.is_binary and bool((X.lengths == 2).all())
        self.long_rows = find_long_rows(X)
        X_short, counts = X, problem.feature_counts
        if len(self.long_rows):
            is_short = ~np.isin(X.rows, self.long_rows)
            X_short = SparseRows.from_coo(X.rows[is_short], X.columns[is_short], X.values[is_short], X.shape)
            counts = np.bincount(X_short.columns, minlength=X.shape[1])

        # The largest color is last (see Gibbs); color −1, of features that occur only in long rows, is first.
        # Within a color, features are sorted by entry count, which makes `repeat` and `reduceat` faster.
        columns = np.flatnonzero(problem.feature_counts)
        colors = color_features(X_short, counts)[columns]
        color_sizes = np.where(colors < 0, 0, np.bincount(colors + 1)[colors + 1])
        order = np.lexsort((counts[columns], colors, color_sizes))
        self.columns = columns[order]  # (p,) each feature's column in X
        self.colors, self.entry_counts = colors[order], counts[self.columns]
        self.x_scale = problem.x_scale[self.columns]
        self.blocks = self._build_blocks(problem, X_short)

    def _build_blocks(self, problem: OptimizationProblem, X_short: SparseRows) -> list[FeatureBlock]:
        column_to_feature = np.zeros(problem.X.shape[1], dtype=np.intp)
        column_to_feature[self.columns] = np.arange(len(self.columns))
        # Narrow indices are faster to gather and to sort.
        features = column_to_feature.astype(np.min_scalar_type(len(self.columns))).take(X_short.columns)
        entries = sort_indices(features)
        partners = features.take(entries ^ 1).astype(np.intp) if self.has_only_pairs else None
        x = None if problem.X.is_binary else scale_values(X_short, problem.x_scale, self.dtype)[entries]
        rows = entries >> 1 if self.has_only_pairs else X_short.rows[entries]
        del entries, features
        long_entries = self._group_long_row_entries(problem, column_to_feature)

        offsets = np.r_[0, np.cumsum(self.entry_counts)]  # each feature's first entry
        blocks = []
        for start, stop in self._split_colors(offsets):
            span = slice(offsets[start], offsets[stop])
            long_features = [i for i in range(start, stop) if i in long_entries] if long_entries else []
            blocks.append(
                FeatureBlock(
                    features=slice(start, stop),
                    entry_counts=self.entry_counts[start:stop],
                    starts=offsets[start:stop] - offsets[start],
                    rows=to_slice_if_contiguous(rows[span]),
                    entry_count=int(offsets[stop] - offsets[start]),
                    x=None if x is None or (x[span] == 1).all() else x[span],
                    partners=None if partners is None else partners[span],
                    long_row_features=np.array(long_features, dtype=np.intp) - start,
                    long_row_entries=[long_entries[i] for i in long_features],
                )
            )
        return blocks

    def _group_long_row_entries(
        self, problem: OptimizationProblem, column_to_feature: Indices
    ) -> dict[int, list[tuple[int, float]]]:
        """Map each feature that occurs in a long row to its (index in `long_rows`, scaled x) pairs."""
        entries: dict[int, list[tuple[int, float]]] = {}
        for index, row in enumerate(self.long_rows):
            columns, values = problem.X.get_row(row)
            scaled_values = (values / problem.x_scale[columns]).tolist()
            for feature, value in zip(column_to_feature[columns].tolist(), scaled_values, strict=True):
                entries.setdefault(feature, []).append((index, value))
        return entries

    def _split_colors(self, offsets: Indices) -> list[tuple[int, int]]:
        """Return feature ranges that split each color evenly into blocks of up to MAX_BLOCK_ENTRIES.

        A large group of features with equal entry counts gets blocks of its own, whose sums are faster.
        """
        boundaries = {0, *(stop for _, stop in find_runs(self.colors))}
        for start, stop in find_runs(self.entry_counts):
            if stop - start >= MIN_SEPARATE_GROUP_SIZE:
                boundaries |= {start, stop}
        for start, stop in pairwise(sorted(boundaries)):
            block_count = -(-(offsets[stop] - offsets[start]) // MAX_BLOCK_ENTRIES)
            if block_count > 1:
                split_offsets = np.linspace(offsets[start], offsets[stop], block_count + 1)[1:-1]
                boundaries.update(np.searchsorted(offsets, split_offsets).tolist())
        return list(pairwise(sorted(boundaries)))


def find_runs(values: Indices) -> list[tuple[int, int]]:
    """Return the ranges [start, stop) of equal consecutive values."""
    return list(pairwise([0, *((values[1:] != values[:-1]).nonzero()[0] + 1).tolist(), len(values)]))


def scale_values(X: SparseRows, x_scale: Vector, dtype: type[np.floating[Any]]) -> Vector:
    """Return X's non-zeros, (nnz,), each divided by its column's `x_scale`, as `dtype`."""
    return (X.values if (x_scale == 1).all() else X.values / x_scale[X.columns]).astype(dtype)


def is_wide(X: SparseRows) -> bool:
    """Return whether X has a few long rows only, which would give many tiny blocks."""
    return X.nnz > len(X) * max(MIN_WIDE_ROW_LENGTH, 4 * len(X))


def find_long_rows(X: SparseRows) -> Indices:
    """Return up to MAX_LONG_ROWS rows that are over twice as long as all the rest (see long_rows.py)."""
    lengths = X.lengths
    if lengths.max() <= MAX_SHORT_ROW_LENGTH:
        return np.zeros(0, dtype=np.intp)
    rank = len(X) - 1 - min(MAX_LONG_ROWS, len(X) // 2)
    return np.flatnonzero(lengths > max(MAX_SHORT_ROW_LENGTH, 2 * np.partition(lengths, rank)[rank]))


def to_slice_if_contiguous(rows: Indices) -> Indices | slice:
    """Return consecutive rows as a slice, which NumPy indexes without copying; otherwise a copy."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1 and (np.diff(rows) == 1).all():
        return slice(int(rows[0]), int(rows[-1]) + 1)
    return rows.copy()


_layouts: WeakKeyDictionary[SparseRows, BlockLayout] = WeakKeyDictionary()


def get_layout(problem: OptimizationProblem) -> BlockLayout:
    """Return the layout of `problem.X`, which is cached for the lifetime of that object."""
    if problem.X not in _layouts:
        _layouts[problem.X] = BlockLayout(problem)
    return _layouts[problem.X]
