"""Prepare a table for training: split its rows, infer the kinds of its columns, and encode X and y."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fm_core.arrays import Vector
from fm_lab.tables.encoding.column_encoders import (
    BinnedColumn,
    CategoryColumn,
    ColumnEncoder,
    Indices,
    Mask,
    NumberColumn,
    SetColumn,
    SparseColumn,
)
from fm_lab.tables.encoding.encoder import Encoding, build_encoding
from fm_lab.tables.encoding.format_detection import detect_number_format, detect_table_decimal_mark
from fm_lab.tables.encoding.kind_inference import KINDS, InferredKind, infer_kinds
from fm_lab.tables.encoding.number_parsing import DecimalMark
from fm_lab.tables.encoding.target import CLASSIFICATION, Target, infer_target
from fm_lab.tables.io.sparse_text import FEATURES_COLUMN, LABEL_COLUMN
from fm_lab.tables.io.table import Table, as_table
from fm_lab.tables.notes import BadInput, Note
from fm_lab.tables.problem import ProblemSubset, TableProblem
from fm_lab.tables.splitting import HOLDOUT_NAMES, Split, split_by_time, split_randomly

MIN_ROWS = 10


def prepare(
    source: Table | pd.DataFrame,
    target: str | int | None = None,
    *,
    kinds: Mapping[str, str] | None = None,
    task: str | None = None,
    positive: str | None = None,
    seed: int = 0,
    split: Split | None = None,
    split_by: str | int | None = None,
    validation: Table | pd.DataFrame | None = None,
    test: Table | pd.DataFrame | None = None,
) -> TableProblem:
    """Split and encode a table. Vocabularies, scales and bins are fitted on the training rows only.

    Parameters
    ----------
    source : the table, with one row for each example
    target : a column's name or 1-based position; not needed for `index:value` lines
    kinds : one of KINDS for each column whose inferred kind is to be overridden
    task, positive : the task and the positive class; inferred if None
    seed : the seed of the random split
    split : a split to use instead of the random one
    split_by : a column of dates or numbers, whose latest rows are held out instead of random ones
    validation, test : a separate table for that subset, which then takes no rows of `source`
    """
    table = as_table(source)
    is_sparse = table.format == "sparse"
    if target is None and not is_sparse:
        raise BadInput("needs_target", file=table.name, columns=", ".join(table.columns))
    target_name = LABEL_COLUMN if is_sparse else table.resolve_column(str(target))
    decimal_mark = None if is_sparse else detect_table_decimal_mark(table)
    inferred_target, actual, notes = infer_target(table, target_name, task, positive, decimal_mark)
    is_classification, has_target = inferred_target.task == CLASSIFICATION, ~np.isnan(actual)
    sources = {"validation": validation, "test": test}
    holdout_tables = {name: as_table(rows, name) for name, rows in sources.items() if rows is not None}
    holdouts = tuple(name for name in HOLDOUT_NAMES if name not in holdout_tables)
    if split is not None and (split_by is not None or holdout_tables):
        raise ValueError("split cannot be combined with split_by, validation or test")
    if split is None:
        split, split_notes = _split_rows(
            table, inferred_target, actual, seed, split_by, decimal_mark, holdouts
        )
        notes += split_notes
    rows_by_subset = {name: np.asarray(getattr(split, name)) for name in ("train", *holdouts)}
    rows_by_subset = {name: rows[has_target[rows]] for name, rows in rows_by_subset.items()}
    del split  # lowers the peak memory of encoding
    if not all(map(len, rows_by_subset.values())):
        raise BadInput("empty_split", file=table.name)
    train_rows = rows_by_subset["train"]

    if is_sparse:
        inferred_kinds = {FEATURES_COLUMN: InferredKind("sparse", Note("why_sparse"))}
    else:
        names = [name for name in table.columns if name != target_name]
        inferred_kinds = infer_kinds(table, names, train_rows, actual[train_rows], decimal_mark)
    overrides = _validate_kind_overrides(table, target_name, kinds or {})
    column_kinds = {name: inferred.kind for name, inferred in inferred_kinds.items()} | overrides
    columns = [
        _fit_column(table, name, kind, train_rows, decimal_mark, inferred_kinds[name].use_log)
        for name, kind in column_kinds.items()
        if kind != "ignored"
    ]
    columns = [column for column in columns if column.get_labels()]
    if not columns:
        raise BadInput("no_features", file=table.name)
    encoding, matrices, unseen = build_encoding(columns, table, rows_by_subset)

    center, scale = 0.0, 1.0
    if not is_classification:
        center, scale = float(actual[train_rows].mean()), float(actual[train_rows].std()) or 1.0
    subsets = {
        name: ProblemSubset(table, rows, matrices[name], (actual[rows] - center) / scale, actual[rows])
        for name, rows in rows_by_subset.items()
    }
    number_notes, has_unseen_value = _describe_unseen_values(table, columns, unseen)
    used_rows = np.concatenate([*rows_by_subset.values()])
    notes = table.notes + notes + _describe_empty_cells(table, columns, used_rows) + number_notes
    unseen_counts = {name: int(has_unseen_value[rows_by_subset[name]].sum()) for name in holdouts}
    for name, holdout_table in holdout_tables.items():
        subsets[name], holdout_notes, unseen_counts[name] = _encode_holdout(
            holdout_table, table, encoding, inferred_target, center, scale
        )
        notes += holdout_notes
    if unseen_counts["test"]:
        notes.append(Note("unseen_in_test", count=unseen_counts["test"], rows=len(subsets["test"].y)))
    return TableProblem(
        table,
        inferred_target,
        inferred_kinds,
        column_kinds,
        encoding,
        center,
        scale,
        subsets["train"],
        subsets["validation"],
        subsets["test"],
        notes,
        decimal_mark,
    )


def _split_rows(
    table: Table,
    target: Target,
    y: Vector,
    seed: int,
    split_by: str | int | None,
    decimal_mark: DecimalMark | None,
    holdouts: tuple[str, ...],
) -> tuple[Split, list[Note]]:
    """Return the time split if `split_by` names a column, and otherwise the random split."""
    is_classification, row_count = target.task == CLASSIFICATION, int(np.count_nonzero(~np.isnan(y)))
    if row_count < MIN_ROWS:
        raise BadInput("few_rows", file=table.name, count=row_count, least=MIN_ROWS)
    if split_by is None:
        return split_randomly(y, seed, is_classification, holdouts), []
    if table.format == "sparse":
        raise BadInput("no_time_column", file=table.name)
    column = table.resolve_column(split_by)
    if column == target.name:
        raise BadInput("split_by_target", file=table.name, column=column)
    split, notes = split_by_time(table, column, y, decimal_mark, holdouts)
    if np.ptp(y[split.train]) == 0:
        raise BadInput("one_early_target_value", file=table.name, column=column)
    return split, notes


def _encode_holdout(
    source: Table, training_table: Table, encoding: Encoding, target: Target, center: float, scale: float
) -> tuple[ProblemSubset, list[Note], int]:
    """Encode a separate validation or test table with the training table's encoding.

    Returns its rows that have a target, its notes, and the number of those rows with an unseen value.
    """
    if not training_table.header and not encoding.is_sparse and source.format != "sparse":
        if len(source.columns) != (expected := len(training_table.columns)):
            raise BadInput("holdout_width", file=source.name, count=len(source.columns), expected=expected)
        source = replace(source, frame=source.frame.set_axis(training_table.columns, axis=1))
    encoded = encoding.encode(source)
    if source.find_column(target.name) is None:
        columns = ", ".join(source.columns)
        raise BadInput("missing_columns", file=source.name, missing=target.name, columns=columns)
    actual = target.parse_values(source)
    rows = np.flatnonzero(~np.isnan(actual))
    if not len(rows):
        raise BadInput("no_holdout_targets", file=source.name, column=target.name)
    notes = []
    if skipped_count := len(source) - len(rows):
        notes.append(Note("holdout_no_target", file=source.name, count=skipped_count))
    notes += [Note("in_file", file=source.name, note=note) for note in source.notes]
    number_notes, has_unseen_value = _describe_unseen_values(source, encoding.columns, encoded.unseen)
    notes += [Note("in_file", file=source.name, note=note) for note in number_notes]
    subset = ProblemSubset(source, rows, encoded.X[rows], (actual[rows] - center) / scale, actual[rows])
    return subset, notes, int(has_unseen_value[rows].sum())


def _validate_kind_overrides(table: Table, target_name: str, kinds: Mapping[str, str]) -> dict[str, str]:
    """Return `kinds`, keyed by the table's own column names."""
    overrides = {table.resolve_column(name): kind for name, kind in kinds.items() if kind != "sparse"}
    for name, kind in overrides.items():
        if kind not in KINDS:
            raise ValueError(f"kinds[{name!r}] must be one of {', '.join(KINDS)}, not {kind!r}")
        if name == target_name or table.format == "sparse":
            raise BadInput("fixed_kind", file=table.name, column=name)
    return overrides


def _fit_column(
    table: Table, name: str, kind: str, train_rows: Indices, default_mark: DecimalMark | None, use_log: bool
) -> ColumnEncoder:
    match kind:
        case "category":
            return CategoryColumn.fit_encoder(table, name, train_rows)
        case "set":
            return SetColumn.fit_encoder(table, name, train_rows)
        case "sparse":
            return SparseColumn.fit_encoder(table, name, train_rows)
    number_format = detect_number_format(table, name, default_mark)
    if kind == "binned":
        return BinnedColumn.fit_encoder(table, name, train_rows, number_format)
    return NumberColumn.fit_encoder(table, name, train_rows, number_format, use_log)


def _describe_empty_cells(table: Table, columns: list[ColumnEncoder], used_rows: Indices) -> list[Note]:
    complete_names = {name for name, plain in table.plain_columns.items() if not np.isnan(plain.values).any()}
    names = [column.name for column in columns if column.name not in complete_names]
    counts = [int((table.frame[name] == "").to_numpy()[used_rows].sum()) for name in names]
    return (
        [Note("empty_cells", count=sum(counts), columns=int(np.count_nonzero(counts)))] if any(counts) else []
    )


def _describe_unseen_values(
    table: Table, columns: Sequence[ColumnEncoder], unseen: dict[str, Mask]
) -> tuple[list[Note], Mask]:
    """Return the notes that count unreadable numbers, and the mask of the rows with an unseen value."""
    notes, has_unseen_value = [], np.zeros(len(table), dtype=bool)
    for column in columns:
        if (is_marked := unseen.get(column.name)) is None:
            continue
        if isinstance(column, NumberColumn | BinnedColumn):
            row = table.frame.index[int(is_marked.argmax())]
            value = table.frame.at[row, table.resolve_column(column.name)]
            notes.append(
                Note("bad_numbers", count=int(is_marked.sum()), column=column.name, row=row, value=value)
            )
        else:
            has_unseen_value |= is_marked
    return notes, has_unseen_value
