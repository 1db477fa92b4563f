"""The encoders of one column, one for each kind. Their parameters come from the training rows only."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_core.arrays import Vector
from fm_core.solvers.standardization import MIN_RELATIVE_RANGE
from fm_lab.tables.encoding.dates import format_date
from fm_lab.tables.encoding.format_detection import resolve_number_format
from fm_lab.tables.encoding.number_parsing import NumberFormat, ParsedNumbers, parse_numbers
from fm_lab.tables.encoding.sets import SetSyntax, detect_set_syntax, split_members
from fm_lab.tables.encoding.transforms import compute_bin_edges, compute_signed_log
from fm_lab.tables.encoding.vocabulary import build_vocabulary, factorize_values, find_indices
from fm_lab.tables.io import sparse_text
from fm_lab.tables.io.table import Table
from fm_lab.tables.notes import BadInput

type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]

EMPTY_LABEL = "∅"  # the label of the feature for an empty cell


@dataclass(frozen=True)
class ColumnEntries:
    """One column's entries of X in coordinate format, with its features numbered from 0."""

    rows: NDArray[np.signedinteger]
    features: NDArray[np.signedinteger]
    values: Vector
    unseen: Indices  # the rows with a value outside the vocabulary, or with an unreadable number

    @classmethod
    def from_lookup(
        cls, rows: Indices, features: Indices, values: Vector, is_filled: Mask | bool = True
    ) -> Self:
        """Build the entries from a vocabulary lookup that returned −1 for each unknown value."""
        is_known = features >= 0
        return cls(rows[is_known], features[is_known], values[is_known], rows[~is_known & is_filled])

    def compact(self, all_rows: NDArray[np.int32]) -> ColumnEntries:
        """Return the non-zero entries, with narrow index types and, if all values are 1, a single 1.

        Columns with one entry in each row share the array `all_rows`, which is 0, 1, …, m − 1.
        """
        nonzero = slice(None) if self.values.all() else self.values != 0
        rows, features, values = self.rows[nonzero], self.features[nonzero], self.values[nonzero]
        feature_type = np.int16 if features.max(initial=0) < 2**15 else np.int32
        values = np.broadcast_to(1.0, len(values)) if (values == 1).all() else values
        rows = all_rows if np.array_equal(rows, all_rows) else rows.astype(np.int32)
        return ColumnEntries(rows, features.astype(feature_type), values, self.unseen)


@dataclass(frozen=True)
class CategoryColumn:
    """One-hot encoding: one feature for each value."""

    kind: ClassVar[str] = "category"
    name: str
    values: list[str]

    @classmethod
    def fit_encoder(cls, table: Table, name: str, train_rows: Indices) -> Self:
        codes, values = factorize_values(table.frame[name].iloc[train_rows])
        return cls(name, build_vocabulary(values, np.bincount(codes)))

    def get_labels(self) -> list[str]:
        return [value or EMPTY_LABEL for value in self.values]

    def encode_cells(self, table: Table) -> ColumnEntries:
        codes, values = factorize_values(table.frame[table.resolve_column(self.name)])
        features, is_filled = find_indices(values, self.values)[codes], (values != "").to_numpy()[codes]
        return ColumnEntries.from_lookup(np.arange(len(codes)), features, np.ones(len(codes)), is_filled)


@dataclass(frozen=True)
class SetColumn:
    """Multi-hot encoding: one feature for each member. The values of a cell's members sum to 1."""

    kind: ClassVar[str] = "set"
    name: str
    values: list[str]
    syntax: SetSyntax

    @classmethod
    def fit_encoder(cls, table: Table, name: str, train_rows: Indices) -> Self:
        codes, distinct = pd.factorize(table.frame[name].iloc[train_rows])
        syntax = detect_set_syntax(pd.Series(distinct))
        members = split_members(pd.Series(distinct), syntax)
        return cls(name, build_vocabulary(members, np.bincount(codes)[members.index]), syntax)

    def get_labels(self) -> list[str]:
        return self.values

    def encode_cells(self, table: Table) -> ColumnEntries:
        codes, distinct = pd.factorize(table.frame[table.resolve_column(self.name)])
        members = split_members(pd.Series(distinct), self.syntax)
        pairs = pd.DataFrame({"cell": members.index, "feature": find_indices(members, self.values)})
        pairs = pairs[~pairs.duplicated() | (pairs["feature"] < 0)].sort_values(["cell", "feature"])
        cell_sizes, features = (
            np.bincount(pairs["cell"], minlength=len(distinct)),
            pairs["feature"].to_numpy(),
        )
        row_sizes = cell_sizes[codes]
        rows = np.repeat(np.arange(len(codes)), row_sizes)
        positions = np.arange(len(rows)) + (np.cumsum(cell_sizes)[codes] - np.cumsum(row_sizes))[rows]
        return ColumnEntries.from_lookup(rows, features[positions], 1 / row_sizes[rows])


@dataclass(frozen=True)
class NumberColumn:
    """One feature, (x − center) / scale. An unreadable cell is encoded as an empty one."""

    kind: ClassVar[str] = "number"
    name: str
    center: float
    scale: float
    use_log: bool  # x is first replaced by sign(x) · ln(1 + |x|)
    has_empty_feature: bool  # a last feature indicates an empty cell, because training had one
    number_format: NumberFormat

    @classmethod
    def fit_encoder(
        cls, table: Table, name: str, train_rows: Indices, number_format: NumberFormat, use_log: bool
    ) -> Self:
        x, has_empty_cells = _parse_training_values(table, name, train_rows, number_format)
        x = compute_signed_log(x) if use_log else x
        scale = float(x.std()) if np.ptp(x) else 1.0
        return cls(name, float(x.mean()), scale, use_log, has_empty_cells, number_format)

    def get_labels(self) -> list[str]:
        return ["", EMPTY_LABEL] if self.has_empty_feature else [""]

    def encode_cells(self, table: Table) -> ColumnEntries:
        numbers = parse_column(table, self.name, self.number_format)
        is_empty = np.isnan(numbers.values)
        x = compute_signed_log(numbers.values) if self.use_log else numbers.values
        rows = np.flatnonzero(~is_empty | self.has_empty_feature)
        values = np.where(is_empty, 1.0, (x - self.center) / self.scale)[rows]
        return ColumnEntries(
            rows, is_empty[rows].astype(np.intp), values, np.flatnonzero(numbers.is_unreadable)
        )


@dataclass(frozen=True)
class BinnedColumn:
    """One feature for each bin, which allows a nonlinear effect. Empty cells are as in NumberColumn."""

    kind: ClassVar[str] = "binned"
    name: str
    edges: list[float]
    has_empty_feature: bool
    number_format: NumberFormat

    @classmethod
    def fit_encoder(cls, table: Table, name: str, train_rows: Indices, number_format: NumberFormat) -> Self:
        x, has_empty_cells = _parse_training_values(table, name, train_rows, number_format)
        return cls(name, compute_bin_edges(x).tolist(), has_empty_cells, number_format)

    def get_labels(self) -> list[str]:
        edges = [
            format_date(edge) if self.number_format.date_order else f"{edge:.10g}" for edge in self.edges
        ]
        lower_bounds, upper_bounds = ["(−∞", *(f"[{edge}" for edge in edges)], [*edges, "∞"]
        labels = [f"{lower}, {upper})" for lower, upper in zip(lower_bounds, upper_bounds, strict=True)]
        return [*labels, EMPTY_LABEL] if self.has_empty_feature else labels

    def encode_cells(self, table: Table) -> ColumnEntries:
        numbers = parse_column(table, self.name, self.number_format)
        is_empty = np.isnan(numbers.values)
        bins = np.where(
            is_empty, len(self.edges) + 1, np.searchsorted(self.edges, numbers.values, side="right")
        )
        rows = np.flatnonzero(~is_empty | self.has_empty_feature)
        return ColumnEntries(rows, bins[rows], np.ones(len(rows)), np.flatnonzero(numbers.is_unreadable))


@dataclass(frozen=True)
class SparseColumn:
    """The `index:value` entries of a line. Each index that occurs is a feature, (x − center) / scale."""

    kind: ClassVar[str] = "sparse"
    name: str
    indices: list[int]
    centers: list[float]  # 0, except for a varying feature that nearly every row has
    scales: list[float]
    fields: list[int]

    @classmethod
    def fit_encoder(cls, table: Table, name: str, train_rows: Indices) -> Self:
        blocks = pd.concat(
            pd.DataFrame({"x": x, "field": fields})
            .groupby(indices)
            .agg(
                total=("x", "sum"),
                count=("x", "size"),
                variance=("x", "var"),
                low=("x", "min"),
                high=("x", "max"),
                field=("field", "min"),
            )
            for _, indices, x, fields in sparse_text.iterate_entries(
                table.frame[name].iloc[train_rows], table.name
            )
        )
        groups, m = blocks.groupby(level=0), len(train_rows)
        counts, means = groups["count"].sum(), groups["total"].sum() / m
        lows, highs = groups["low"].min(), groups["high"].max()
        magnitudes = highs.where(highs > -lows, -lows)
        # Sums of squares within and between blocks: Σx² − m·mean² would cancel out for 1.7e9 ± 10.
        offsets = blocks["total"] / blocks["count"] - means.loc[blocks.index].to_numpy()
        squares = blocks["variance"].fillna(0) * (blocks["count"] - 1) + blocks["count"] * offsets**2
        deviations = np.sqrt((squares.groupby(level=0).sum() + (m - counts).clip(lower=0) * means**2) / m)
        is_dense = (highs - lows > MIN_RELATIVE_RANGE * magnitudes) & (counts > 0.9 * m)
        centers, scales = means.where(is_dense, 0.0), magnitudes.mask(is_dense, deviations)
        scales = scales.mask(magnitudes == 0, 1.0)
        fields = np.unique(groups["field"].min(), return_inverse=True)[1]
        return cls(name, magnitudes.index.tolist(), centers.tolist(), scales.tolist(), fields.tolist())

    def get_labels(self) -> list[str]:
        return [str(index) for index in self.indices]

    def encode_cells(self, table: Table) -> ColumnEntries:
        known_indices, scales, centers = pd.Index(self.indices), np.array(self.scales), np.array(self.centers)
        blocks = []
        for rows, indices, x, _ in sparse_text.iterate_entries(table.frame[self.name], table.name):
            features = known_indices.get_indexer(pd.Index(indices))
            blocks.append(ColumnEntries.from_lookup(rows, features, x / scales[features]))
        all_rows = np.arange(len(table))
        for j in np.flatnonzero(centers):  # duplicate entries are summed, so centering is one more entry
            offsets = np.full(len(table), -centers[j] / scales[j])
            blocks.append(ColumnEntries(all_rows, np.full(len(table), j), offsets, all_rows[:0]))
        return ColumnEntries(
            np.concatenate([block.rows for block in blocks]),
            np.concatenate([block.features for block in blocks]),
            np.concatenate([block.values for block in blocks]),
            np.concatenate([block.unseen for block in blocks]),
        )


type ColumnEncoder = CategoryColumn | SetColumn | NumberColumn | BinnedColumn | SparseColumn


def parse_column(table: Table, name: str, saved_format: NumberFormat) -> ParsedNumbers:
    """Parse the column that matches the training column `name`, in the format that training recorded."""
    column = table.resolve_column(name)
    return parse_numbers(table, column, resolve_number_format(table, column, saved_format))


def _parse_training_values(
    table: Table, name: str, train_rows: Indices, number_format: NumberFormat
) -> tuple[Vector, bool]:
    """Return the finite values of the training rows, and whether any of those rows has none."""
    numbers = parse_numbers(table, name, number_format)
    x = numbers.values[train_rows]
    if numbers.is_unreadable.sum() > np.isfinite(numbers.values).sum() or np.isnan(x).all():
        row = table.frame.index[int(numbers.is_unreadable.argmax())]
        raise BadInput("not_numbers", file=table.name, row=row, column=name, value=table.frame.at[row, name])
    return x[~np.isnan(x)], bool(np.isnan(x).any())
