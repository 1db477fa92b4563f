"""An encoded table with display names for its features, and access to its individual rows."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from fm_core import SparseRows
from fm_core.arrays import Indices
from fm_lab.tables import Encoding, Table, TableProblem
from fm_lab.tables.encoding.column_encoders import EMPTY_LABEL
from fm_lab.tables.io.table import normalize_cells
from fm_lab.tables.libfm_export import SPLIT_NAMES

MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS, MAX_SAMPLE_NON_ZEROS = 20, 4_000, 100_000


class LocatedRow(NamedTuple):
    split_name: str
    position: int  # in the table, from 0
    x: SparseRows


@dataclass(frozen=True, eq=False)
class LabeledProblem:
    problem: TableProblem
    # For a column of ids: the title of each id, and the columns whose values the id determines.
    titles: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    attribute_columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def feature_names(self) -> list[str]:
        """The display name of each feature, such as `sex=male`, `age` or `Toy Story (1995)`."""
        encoding = self.problem.encoding
        names = list(encoding.names)
        for column, titles in self.titles.items():
            for feature in encoding.spans.get(column, ()):
                names[feature] = titles.get(encoding.labels[feature], names[feature])
        return names

    @cached_property
    def encoded_columns(self) -> list[str]:
        """The columns that have features, in the table's order."""
        return [column for column in self.problem.kinds if column in self.problem.encoding.spans]

    @cached_property
    def feature_counts(self) -> Indices:
        """For each feature, the number of training rows in which it is non-zero."""
        return np.bincount(self.problem.train.X.columns, minlength=len(self.problem.encoding))

    @cached_property
    def training_sample(self) -> SparseRows:
        """A random subset of the training rows, which bounds the cost of summary statistics."""
        X = self.problem.train.X
        affordable_rows = max(MIN_SAMPLE_ROWS, MAX_SAMPLE_NON_ZEROS * len(X) // max(X.nnz, 1))
        row_count = min(len(X), MAX_SAMPLE_ROWS, affordable_rows)
        return X[np.sort(np.random.default_rng(0).choice(len(X), row_count, replace=False))]

    def get_title(self, column: str, cell: str) -> str:
        """Return the title of an id, or `cell` itself if it has none."""
        return self.titles.get(column, {}).get(cell, cell)

    def rank_features(self, column: str | None) -> Indices:
        """Return the features of `column`, or all features if it is None, by descending frequency."""
        encoding = self.problem.encoding
        span = range(len(encoding)) if column is None else encoding.spans[column]
        return span.start + np.argsort(-self.feature_counts[span.start : span.stop], kind="stable")

    def get_cells(self, position: int) -> dict[str, str]:
        """Return the table's row at `position`, by column name."""
        return dict(zip(self.problem.table.columns, self.problem.table.frame.iloc[position], strict=True))

    def get_attributes(self, column: str, cell: str) -> dict[str, str]:
        """Return the cells that an id determines, such as a movie's genres; {} if the id is unknown."""
        if column not in self.attribute_columns:
            return {}
        frame = self.problem.table.frame
        matches = frame[frame[column] == cell]
        return {name: matches[name].iloc[0] for name in self.attribute_columns[column] if len(matches)}

    def locate_row(self, index: int) -> LocatedRow:
        """Return the row at `index` among those that have a target, counted in the table's order."""
        splits = {name: getattr(self.problem, name) for name in SPLIT_NAMES}

        def count_rows_through(position: int) -> int:
            return sum(split.rows.searchsorted(position, "right") for split in splits.values())

        position = bisect_right(range(len(self.problem.table)), index, key=count_rows_through)
        for name, split in splits.items():
            offset = int(split.rows.searchsorted(position))
            if position in split.rows[offset : offset + 1]:
                return LocatedRow(name, position, split.X[offset : offset + 1])
        raise IndexError(f"index must be below {self.problem.row_count}, not {index}")

    def encode_test_row(self, test_index: int, edits: Mapping[str, str]) -> tuple[SparseRows, list[str]]:
        """Return a test row's x with `edits` applied, and the columns whose value is unseen or unreadable.

        Encoding a column costs milliseconds, so one is re-encoded only if the stored x is not conclusive.
        """
        test, encoding = self.problem.test, self.problem.encoding
        features, values = test.X.get_row(test_index)
        cells = self.get_cells(test.rows[test_index]) | dict(edits)
        unseen_columns = []
        for column in encoding.columns:
            span = encoding.spans[column.name]
            in_column = (span.start <= features) & (features < span.stop)
            if column.name not in edits and column.kind not in ("set", "sparse"):
                if not cells[column.name] or any(
                    encoding.labels[i] != EMPTY_LABEL for i in features[in_column]
                ):
                    continue
                if column.kind == "category" and not in_column.any():
                    unseen_columns.append(column.name)
                    continue
            table = self._create_cell_table(test.rows[test_index], column.name, cells[column.name])
            encoded = Encoding([column]).encode(table)
            features = np.r_[features[~in_column], span.start + encoded.X.columns]
            values = np.r_[values[~in_column], encoded.X.values]
            unseen_columns.extend(encoded.unseen)
        x = SparseRows.from_coo(np.zeros_like(features), features, values, (1, len(encoding)))
        return x, unseen_columns

    def encode_with_attributes(self, column: str, features: Indices) -> SparseRows:
        """Return, for each of a column's `features`, a row holding only it and the attributes of its id."""
        encoding, X = self.problem.encoding, self.problem.train.X
        attributes = self.attribute_columns.get(column, ())
        attribute_spans = [encoding.spans[name] for name in attributes if name in encoding.spans]
        rows, columns, values = np.arange(len(features)), features, np.ones(len(features))
        if attribute_spans:
            example_rows = np.zeros(len(encoding), dtype=np.intp)
            example_rows[X.columns] = X.rows
            examples = X[example_rows[features]]
            is_attribute = np.isin(examples.columns, np.concatenate(attribute_spans))
            rows = np.r_[rows, examples.rows[is_attribute]]
            columns = np.r_[columns, examples.columns[is_attribute]]
            values = np.r_[values, examples.values[is_attribute]]
        return SparseRows.from_coo(rows, columns, values, (len(features), len(encoding)))

    def _create_cell_table(self, position: int, column: str, cell: str) -> Table:
        """Return a table of one cell, to be parsed as the cell at `position` in `column` was."""
        table = self.problem.table
        frame = pd.DataFrame({column: normalize_cells(pd.Series([cell], dtype="str"))})
        frame.index = table.frame.index[[position]]
        return replace(table, frame=frame, typed_mask=table.get_typed_mask(column)[[position], None])
