"""Assign a table's rows to training, validation and test: at random, or by time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fm_core.arrays import Vector
from fm_lab.tables.cell_patterns import match_cells, normalize_characters
from fm_lab.tables.encoding.column_encoders import Indices
from fm_lab.tables.encoding.dates import DOTTED_MONTH, YEAR_LAST_DIGITS, parse_calendar_periods
from fm_lab.tables.encoding.format_detection import detect_number_format
from fm_lab.tables.encoding.number_parsing import DecimalMark, parse_numbers
from fm_lab.tables.io.table import Table
from fm_lab.tables.notes import BadInput, Note

HOLDOUT_NAMES = ("validation", "test")
MAX_UNREADABLE_FRACTION = 0.2


@dataclass(frozen=True, eq=False)
class Split:
    """The 0-based positions of the training, validation and test rows in a table."""

    train: Indices
    validation: Indices
    test: Indices


def get_holdout_fraction(row_count: int) -> float:
    """Return the fraction of the rows that each of validation and test gets."""
    return 0.1 if row_count >= 5_000 else 0.15


def split_randomly(
    y: Vector, seed: int, by_class: bool = False, holdouts: tuple[str, ...] = HOLDOUT_NAMES
) -> Split:
    """Split the rows whose target `y` is not NaN. A subset that `holdouts` does not name is empty."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(y)))
    fraction = get_holdout_fraction(len(rows))
    train, validation, test = [], [], []
    for stratum in (rows[y[rows] > 0], rows[y[rows] < 0]) if by_class else (rows,):
        size = max(round(fraction * len(stratum)), 1 if len(stratum) >= 3 else 0)
        test_end = size if "test" in holdouts else 0
        validation_end = size * len(holdouts)
        test.append(stratum[:test_end])
        validation.append(stratum[test_end:validation_end])
        train.append(stratum[validation_end:])
    return Split(*(np.sort(np.concatenate(strata)) for strata in (train, validation, test)))


def split_by_time(
    table: Table,
    column: str,
    y: Vector,
    default_mark: DecimalMark | None = None,
    holdouts: tuple[str, ...] = HOLDOUT_NAMES,
) -> tuple[Split, list[Note]]:
    """Hold out the latest rows by `column`: the last for test, and those before them for validation.

    Rows with equal times stay in one subset, so each boundary is the change of time nearest to the size
    that `split_randomly` gives. A row whose time is unknown is left out, as is one whose target `y` is NaN.

    Returns
    -------
    split : Split, in which a subset that `holdouts` does not name is empty
    notes : the rows left out, and the time at which each held-out subset starts
    """
    times, cells = _parse_times(table, column, default_mark), table.frame[column]
    has_target = ~np.isnan(y)
    is_undated = has_target & np.isnan(times)
    notes = []
    if is_undated.any():
        row = cells.index[int(is_undated.argmax())]
        notes.append(Note("no_time", count=int(is_undated.sum()), column=column, row=row, value=cells[row]))
    rows = np.flatnonzero(has_target & ~is_undated)
    rows = rows[np.argsort(times[rows], kind="stable")]
    boundaries = np.flatnonzero(np.diff(times[rows])) + 1
    if len(boundaries) < len(holdouts):
        raise BadInput("few_times", file=table.name, column=column, least=len(holdouts) + 1)

    subsets = dict.fromkeys(HOLDOUT_NAMES, rows[:0])
    end, size = len(rows), get_holdout_fraction(len(rows)) * len(rows)
    for index, name in reversed(list(enumerate(holdouts))):
        candidates = boundaries[boundaries < end][index:]  # each earlier subset needs a boundary of its own
        start = int(candidates[np.abs(candidates - (end - size)).argmin()])
        subsets[name], end = np.sort(rows[start:end]), start
        notes.insert(0, Note(f"{name}_starts", column=column, value=cells.iloc[rows[start]]))
    return Split(np.sort(rows[:end]), **subsets), notes


def _parse_times(table: Table, column: str, default_mark: DecimalMark | None) -> Vector:
    """Return each row's time as a number, or NaN. Raise BadInput if the column does not hold times."""
    cells = table.frame[column]
    number_format = detect_number_format(table, column, default_mark)
    numbers = parse_numbers(table, column, number_format)
    codes, distinct = pd.factorize(cells)
    text = normalize_characters(pd.Series(distinct))
    is_number, times = match_cells(text, r"[0-9.]*[0-9]"), numbers.values
    if match_cells(text[is_number], YEAR_LAST_DIGITS).all():
        times = np.where(is_number[codes], np.nan, times)
    is_candidate = ~is_number | match_cells(text[is_number], DOTTED_MONTH).all()
    periods = np.full(len(text), np.nan)
    periods[is_candidate] = parse_calendar_periods(text[is_candidate])
    is_period = ~np.isnan(periods[codes])
    if number_format.date_order:
        times = np.where(is_period, periods[codes], times)
    elif is_period.sum() >= np.isfinite(times).sum():  # days and bare numbers, such as years, do not compare
        times = periods[codes]
    is_unreadable = (numbers.is_unreadable | ~np.isnan(numbers.values)) & np.isnan(times)
    if is_unreadable.sum() > MAX_UNREADABLE_FRACTION * len(times):
        row = cells.index[int(is_unreadable.argmax())]
        raise BadInput("not_times", file=table.name, row=row, column=column, value=cells[row])
    return times
