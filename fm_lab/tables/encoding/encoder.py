"""Encode the rows of a table as sparse vectors x, by concatenating the features of its columns."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_core import SparseRows
from fm_lab.tables.encoding.column_encoders import ColumnEncoder, ColumnEntries, Indices, Mask, SparseColumn
from fm_lab.tables.io.table import Table, as_table
from fm_lab.tables.memory import release_unused_memory
from fm_lab.tables.notes import BadInput

CHECKSUM_ROW_COUNT = 500
CHUNK_ENTRIES = 1 << 16  # bounds the temporary memory of assembling X
MIN_ENTRIES_TO_RELEASE = 1_000_000  # a smaller X does not justify the time that releasing memory takes


@dataclass(frozen=True, eq=False)
class EncodedRows:
    X: SparseRows
    unseen: dict[str, Mask]  # for each column that has any: the rows with an unseen or unreadable value


def join_unseen_columns(unseen: dict[str, Mask], row_count: int) -> pd.Series:
    """Return, for each row, the names of the columns in `EncodedRows.unseen` that mark it, joined by "|"."""
    names = pd.Series("", index=range(row_count), dtype="str")
    for name, is_unseen in unseen.items():
        names = names.mask(is_unseen, names + "|" + name)
    return names.str.removeprefix("|")


@dataclass(frozen=True)
class Encoding:
    """The fitted encoders of a table's columns. Their features are consecutive in x, in this order."""

    columns: Sequence[ColumnEncoder]

    @cached_property
    def labels(self) -> list[str]:
        """For each feature, its value: `male`, `[20, 30)`, `∅`, or "" for a standardized number."""
        return [label for column in self.columns for label in column.get_labels()]

    @cached_property
    def spans(self) -> dict[str, range]:
        """For each column's name, the indices of its features."""
        spans, start = {}, 0
        for column in self.columns:
            spans[column.name] = range(start, start + len(column.get_labels()))
            start = spans[column.name].stop
        return spans

    @cached_property
    def names(self) -> list[str]:
        """For each feature, its column and value: `sex=male`, `age`."""
        return [
            f"{name}={self.labels[i]}" if self.labels[i] else name
            for name, span in self.spans.items()
            for i in span
        ]

    @cached_property
    def fields(self) -> Indices:
        """For each feature, its column's index in `columns`; for libffm lines, the file's own field."""
        if isinstance(self.columns[0], SparseColumn):
            return np.array(self.columns[0].fields, dtype=np.intp)
        return np.repeat(np.arange(len(self.columns)), [len(span) for span in self.spans.values()])

    @property
    def is_sparse(self) -> bool:
        """Whether the input is `index:value` lines."""
        return isinstance(self.columns[0], SparseColumn)

    def __len__(self) -> int:
        return len(self.labels)

    def encode(self, source: Table | pd.DataFrame) -> EncodedRows:
        """Encode the rows of `source`. Columns are matched by name, and extra columns are ignored."""
        table = as_table(source)
        if self.is_sparse != (table.format == "sparse"):
            raise BadInput("needs_sparse" if self.is_sparse else "needs_table", file=table.name)
        if missing := ", ".join(name for name in self.spans if table.find_column(name) is None):
            raise BadInput(
                "missing_columns", file=table.name, missing=missing, columns=", ".join(table.columns)
            )
        all_rows = np.arange(len(table), dtype=np.int32)
        blocks = [column.encode_cells(table).compact(all_rows) for column in self.columns]
        unseen = _mark_unseen_rows(self, blocks, len(table))
        return EncodedRows(_assemble_rows(self, blocks, table, all_rows), unseen)


def _mark_unseen_rows(encoding: Encoding, blocks: list[ColumnEntries], m: int) -> dict[str, Mask]:
    return {
        column.name: np.bincount(block.unseen, minlength=m) > 0
        for column, block in zip(encoding.columns, blocks, strict=True)
        if len(block.unseen)
    }


def _assemble_rows(
    encoding: Encoding, blocks: list[ColumnEntries], table: Table, positions: NDArray[np.int32]
) -> SparseRows:
    """Build X, whose row `positions[r]` is the table's row r. `blocks` is emptied, to release memory."""
    m, n = len(table), len(encoding)
    table.limits.check_sizes(table.name, cells=sum(len(block.rows) for block in blocks), features=n)
    if encoding.is_sparse:
        block = blocks.pop()
        return SparseRows.from_coo(positions[block.rows], block.features, block.values, (m, n))

    starts = np.zeros(m + 2, np.intp)
    for block in blocks:
        np.add.at(starts[2:], positions[block.rows], 1)
    np.cumsum(starts, out=starts)
    if starts[-1] >= MIN_ENTRIES_TO_RELEASE:
        release_unused_memory()
    features, values = np.empty(starts[-1], np.intp), np.empty(starts[-1])
    write_offsets = starts[1:]  # advances from each row's start to its end, which is the next row's start
    for span in encoding.spans.values():
        block = blocks.pop(0)
        # A block is sorted by row, so its entries are scattered into the CSR arrays without sorting.
        for start in range(0, len(block.rows), CHUNK_ENTRIES):
            chunk = slice(start, start + CHUNK_ENTRIES)
            rows = block.rows[chunk]
            x_rows = positions[rows]
            entries = write_offsets[x_rows] + np.arange(len(rows)) - np.searchsorted(rows, rows)
            features[entries] = block.features[chunk].astype(np.intp) + span.start
            values[entries] = block.values[chunk]
            np.add.at(write_offsets, x_rows, 1)
    return SparseRows(starts[:-1], features, values, (m, n))


def _select_rows(X: SparseRows, rows: NDArray[np.int32]) -> SparseRows:
    """Return X[rows], which for consecutive rows shares the memory of X."""
    return X[rows] if (np.diff(rows) != 1).any() else X.view_rows(int(rows[0]), int(rows[-1]) + 1)


def build_encoding(
    columns: list[ColumnEncoder], table: Table, rows_by_subset: dict[str, Indices]
) -> tuple[Encoding, dict[str, SparseRows], dict[str, Mask]]:
    """Sort fitted column encoders, and encode the subsets of `table`, one of which is "train".

    The order is by feature count and then by a checksum of the contents, so that moving or renaming columns
    changes no result.

    Returns
    -------
    The encoding; each subset's X; and `EncodedRows.unseen` for the whole table.
    """
    m = len(table)
    all_rows = np.arange(m, dtype=np.int32)
    is_sampled = np.bincount(rows_by_subset["train"][:CHECKSUM_ROW_COUNT], minlength=m) > 0
    keys, blocks = [], []
    for column in columns:
        block = column.encode_cells(table)
        sample = np.flatnonzero(is_sampled[block.rows])
        feature_count = len(column.get_labels())
        codes = pd.factorize(block.features[sample])[0] if feature_count > 1 else np.zeros_like(sample)
        keys.append((-feature_count, zlib.crc32(codes.tobytes() + np.sign(block.values[sample]).tobytes())))
        blocks.append(block.compact(all_rows))
        del block
    order = sorted(range(len(columns)), key=keys.__getitem__)
    encoding, blocks = Encoding([columns[j] for j in order]), [blocks[j] for j in order]
    unseen = _mark_unseen_rows(encoding, blocks, m)

    # X is ordered by subset, so that each subset is a view and not a copy.
    subset_indices = np.full(m, len(rows_by_subset), np.uint8)
    for index, rows in enumerate(rows_by_subset.values()):
        subset_indices[rows] = index
    positions = np.empty_like(all_rows)
    positions[np.argsort(subset_indices, kind="stable")] = all_rows
    X = _assemble_rows(encoding, blocks, table, positions)
    return encoding, {name: _select_rows(X, positions[rows]) for name, rows in rows_by_subset.items()}, unseen
