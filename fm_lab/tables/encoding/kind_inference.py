"""Infer a column's kind from its name, its cells and the targets of the training rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_core.arrays import Vector
from fm_lab.tables.cell_patterns import MISSING_VALUE, is_numeric_text, match_cells, sample_cells
from fm_lab.tables.encoding.format_detection import detect_number_format
from fm_lab.tables.encoding.identifiers import (
    find_matrix_indices,
    has_id_name,
    has_id_statistics,
    has_id_syntax,
)
from fm_lab.tables.encoding.number_parsing import DecimalMark, parse_numbers
from fm_lab.tables.encoding.sets import detect_set_syntax, split_members
from fm_lab.tables.encoding.target_statistics import (
    assign_bins,
    compute_group_sum_of_squares,
    compute_linear_sum_of_squares,
    compute_logistic_sum_of_squares,
    compute_significant_gain,
)
from fm_lab.tables.encoding.transforms import compute_signed_log, is_heavy_tailed
from fm_lab.tables.io.table import Table
from fm_lab.tables.notes import BadInput, Note

KINDS = ("category", "number", "binned", "set", "ignored")
MAX_ANALYZED_ROWS = 300_000
MAX_INDEX_COLUMNS = 3


@dataclass(frozen=True)
class InferredKind:
    kind: str
    reason: Note
    use_log: bool = False  # if encoded as a number, the column takes the signed logarithm


def infer_kinds(
    table: Table, names: list[str], train_rows: NDArray[np.intp], y: Vector, default_mark: DecimalMark | None
) -> dict[str, InferredKind]:
    """Infer the kind of each of the columns `names`.

    Parameters
    ----------
    train_rows : positions of the training rows in `table`
    y : the targets of those rows
    default_mark : the decimal mark of a column whose own cells do not determine one
    """
    inferred_kinds = {name: _infer_kind(table, name, train_rows, y, default_mark) for name in names}
    if len(names) <= MAX_INDEX_COLUMNS:
        categories = [name for name in names if inferred_kinds[name].kind == "category"]
        features = table.frame[names].iloc[_subsample_rows(train_rows)]
        for name in find_matrix_indices(features, _subsample_rows(y), categories):
            if inferred_kinds[name].kind != "ignored":
                inferred_kinds[name] = InferredKind("category", Note("why_ids"))
    return inferred_kinds


def _subsample_rows[Scalar: np.generic](values: NDArray[Scalar]) -> NDArray[Scalar]:
    """Return at most MAX_ANALYZED_ROWS evenly spaced elements."""
    return values[:: 1 + len(values) // MAX_ANALYZED_ROWS]


def _infer_kind(
    table: Table, name: str, train_rows: NDArray[np.intp], y: Vector, default_mark: DecimalMark | None
) -> InferredKind:
    analyzed_rows, y = _subsample_rows(train_rows), _subsample_rows(y)
    if _is_plain_amount(table, name, train_rows) and (
        inferred := _infer_numeric_kind(table, name, analyzed_rows, y, default_mark)
    ):
        return inferred
    cells = table.frame[name].iloc[train_rows]
    sample = sample_cells(cells)
    sample = sample[~match_cells(sample, MISSING_VALUE)]
    if sample.empty or (cells == cells.iloc[0]).all():
        return InferredKind("ignored", Note("why_constant"))

    cells = table.frame[name].iloc[analyzed_rows]
    if is_numeric_text(sample).mean() >= 0.8:
        if _is_row_number(name, table.frame[name], sample):
            return InferredKind("ignored", Note("why_row_numbers"))
        if has_id_syntax(name, sample):
            return _infer_category(cells, Note("why_ids"), min_row_count=5)
        if inferred := _infer_numeric_kind(table, name, analyzed_rows, y, default_mark):
            return inferred
    return _infer_set(sample) or _infer_category(cells, Note("why_text"), min_row_count=20)


def _is_plain_amount(table: Table, name: str, train_rows: NDArray[np.intp]) -> bool:
    """Return whether the column is plainly numeric, and neither constant, row numbers nor named as ids."""
    if name not in table.plain_columns or has_id_name(name):
        return False
    values = table.plain_columns[name].values
    return bool(np.ptp(values[train_rows]) != 0 and (np.diff(values) != 1).any())


def _is_row_number(name: str, cells: pd.Series, sample: pd.Series) -> bool:
    """Return whether the column counts up by 1, from 0 or 1 or under an identifier's name."""
    if not (sample.is_unique and match_cells(cells, r"[0-9]{1,15}(?:\.0)?").all()):
        return False
    values = cells.astype("float64[pyarrow]").to_numpy(dtype=float)
    return bool((values[0] <= 1 or has_id_name(name)) and (np.diff(values) == 1).all())


def _infer_category(cells: pd.Series, reason: Note, min_row_count: int) -> InferredKind:
    """Return a category, unless nearly every value occurs once, so that no other row could share it."""
    filled = cells[cells != ""]
    if filled.nunique() > 0.95 * len(filled) and 2 * len(filled) > len(cells) >= min_row_count:
        return InferredKind("ignored", Note("why_unique"))
    return InferredKind("category", reason)


def _infer_set(sample: pd.Series) -> InferredKind | None:
    """Return a set if the cells are combinations of a smaller vocabulary."""
    distinct = pd.Series(sample.unique())
    syntax = detect_set_syntax(distinct)
    if not syntax.is_bracketed and sample.str.contains(syntax.separator, regex=False).mean() <= 0.05:
        return None
    members = split_members(distinct, syntax)
    vocabulary_size = members.nunique()
    if syntax.is_bracketed:
        return InferredKind("set", Note("why_list")) if vocabulary_size < 0.8 * len(members) else None
    if syntax.separator == " ":
        # In a name such as "New York" or "Room 12", a word keeps its position. A set's members do not.
        is_first = ~members.index.duplicated()
        movable_count = len(set(members[is_first]) & set(members[~is_first]))
        is_set = 2 * vocabulary_size < len(distinct) and 2 * movable_count >= vocabulary_size
        return InferredKind("set", Note("why_tokens")) if is_set else None
    is_set = vocabulary_size < min(len(distinct), len(members) / 2)
    if is_set or (syntax.separator == "|" and not members.is_unique):
        return InferredKind("set", Note("why_set", mark=syntax.separator))
    return None


def _infer_numeric_kind(
    table: Table, name: str, train_rows: NDArray[np.intp], y: Vector, default_mark: DecimalMark | None
) -> InferredKind | None:
    """Return the kind of a column that looks numeric, or None if too many of its cells are unreadable."""
    try:
        number_format = detect_number_format(table, name, default_mark)
    except BadInput as error:
        if error.note.code == "unclear_date":
            return InferredKind("ignored", Note("why_unclear_date", value=error.note.values["value"]))
        return InferredKind(
            "number", Note("why_numbers")
        )  # refused later, unless the user overrides the kind
    numbers = parse_numbers(table, name, number_format)
    x = numbers.values[train_rows]
    is_finite = np.isfinite(x)
    if is_finite.sum() < 4 * numbers.is_unreadable[train_rows].sum() or not is_finite.any():
        return None
    x, y = x[is_finite], y[is_finite]
    is_bare_integer = not (number_format.date_order or number_format.unit) and (x % 1 == 0).all()
    if is_bare_integer and has_id_statistics(table, name, x, y):
        return InferredKind("category", Note("why_ids"))
    return _choose_amount_kind(x, y, Note("why_dates" if number_format.date_order else "why_numbers"))


def _choose_amount_kind(x: Vector, y: Vector, reason: Note) -> InferredKind:
    """Return a standardized number, unless bins explain the target significantly better than a line."""
    is_binary = ((y == y.min()) | (y == y.max())).all()
    compute_explained = compute_logistic_sum_of_squares if is_binary else compute_linear_sum_of_squares
    total, by_line, use_log = float(y.var()) * len(y), compute_explained(x, y), False
    if is_heavy_tailed(x):
        by_log = compute_explained(compute_signed_log(x), y)
        if not compute_significant_gain(by_line - by_log, 1, (total - by_line) / len(y)):
            by_line, use_log = by_log, True
    bins = assign_bins(x)
    by_bins, bin_count = compute_group_sum_of_squares(bins, y), int(np.count_nonzero(np.bincount(bins)))
    noise_variance = (total - by_bins) / max(len(y) - bin_count, 1)
    nonlinear_gain = compute_significant_gain(by_bins - by_line, bin_count - 2, noise_variance)
    if nonlinear_gain > max(0.15 * by_line, 0.003 * total):
        return InferredKind("binned", Note("why_bends"), use_log)
    return InferredKind("number", reason, use_log)
