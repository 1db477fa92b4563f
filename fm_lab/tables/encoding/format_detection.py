"""Detect a numeric column's format in training, and check the saved format against a file to predict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_lab.tables.cell_patterns import (
    DATE,
    FORMATTED_NUMBER,
    MISSING_VALUE,
    PLAIN_NUMBER,
    SAMPLE_SIZE,
    match_cells,
    normalize_characters,
    sample_cells,
)
from fm_lab.tables.encoding.dates import DateOrder, match_date_orders
from fm_lab.tables.encoding.number_parsing import DecimalMark, NumberFormat, extract_units
from fm_lab.tables.io.table import Table
from fm_lab.tables.notes import BadInput

TABLE_SAMPLE_SIZE = 20 * SAMPLE_SIZE


def detect_table_decimal_mark(table: Table) -> DecimalMark | None:
    """Return the default decimal mark, for a column whose own cells do not determine one."""
    if table.decimal:
        return "," if table.decimal == "," else "."
    if table.separator == "," or table.format == "frame":
        return "."
    step = 1 + table.frame.size // TABLE_SAMPLE_SIZE
    grid = table.frame.iloc[::step].to_numpy(dtype=object)
    cells = pd.Series(grid.ravel(), dtype="str")
    is_number = match_cells(cells, FORMATTED_NUMBER).reshape(grid.shape)
    is_filled = ~match_cells(cells, MISSING_VALUE).reshape(grid.shape)
    is_evidence = is_number & (2 * is_number.sum(axis=0) > is_filled.sum(axis=0))  # only in numeric columns
    if table.typed_mask is not None:
        is_evidence &= ~table.typed_mask[::step]
    return _count_decimal_votes(cells[is_evidence.ravel()]).get_majority()


def detect_number_format(table: Table, column: str, default_mark: DecimalMark | None) -> NumberFormat:
    """Return the format of a training column. `default_mark` is from `detect_table_decimal_mark`.

    Raises BadInput if the decimal mark or the date order is ambiguous.
    """
    if _is_plain_column(table, column, default_mark):
        return NumberFormat(default_mark, "", "")
    evidence = _ColumnEvidence(table, column)
    decimal_mark = evidence.detect_decimal_mark() or default_mark or evidence.assume_decimal_point()
    return NumberFormat(decimal_mark, evidence.detect_date_order(), evidence.detect_unit())


def resolve_number_format(table: Table, column: str, saved: NumberFormat) -> NumberFormat:
    """Return the format in which to parse a column for a model that recorded `saved`.

    An ambiguous cell (1,250 or 01/02/2024) is parsed by `table.decimal` or `saved`, or else BadInput is
    raised. Only a field that training left undetermined is detected from `table`.
    """
    if saved.date_order == saved.unit == "" and _is_plain_column(table, column, saved.decimal_mark):
        return saved
    evidence = _ColumnEvidence(table, column)
    decimal_mark: DecimalMark | None
    if saved.decimal_mark and not table.decimal:
        decimal_mark = evidence.check_decimal_mark(saved.decimal_mark)
    else:
        decimal_mark = evidence.detect_decimal_mark()
        if decimal_mark is None and evidence.has_decimal_marks:
            decimal_mark = detect_table_decimal_mark(table) or evidence.assume_decimal_point()

    date_order = saved.date_order
    if date_order is None:
        date_order = evidence.detect_date_order()
    elif date_order == "ymd":  # training had no date that ends with its year
        date_order = evidence.detect_day_month_order()
    elif date_order:
        date_order = evidence.check_convention(evidence.date_votes, date_order, "conflicting_date")
    return NumberFormat(
        decimal_mark, date_order, evidence.detect_unit() if saved.unit is None else saved.unit
    )


def _is_plain_column(table: Table, column: str, mark: DecimalMark | None) -> bool:
    """Return whether `column` has only plain numbers, none of which contradicts or determines `mark`."""
    plain = table.plain_columns.get(column)
    return plain is not None and (not plain.has_decimal_point or (mark == "." and table.decimal != ","))


@dataclass(frozen=True)
class _Votes[Convention]:
    """The evidence for two conventions: the cells that are valid in only one of them, and those in both."""

    counts: dict[Convention, int]
    ambiguous_cells: pd.Series

    def get_majority(self) -> Convention | None:
        (first, first_count), (second, second_count) = self.counts.items()
        if first_count == second_count:
            return None
        return first if first_count > second_count else second


def _count_decimal_votes(cells: pd.Series) -> _Votes[DecimalMark]:
    cells = normalize_characters(cells[~match_cells(cells, "[^.,．，]*")])
    cells = cells[match_cells(cells, FORMATTED_NUMBER) & ~match_cells(cells, DATE)]
    is_point, is_comma = _match_decimal_mark(cells, r"\.", ","), _match_decimal_mark(cells, ",", r"\.")
    return _Votes({".": int(is_point.sum()), ",": int(is_comma.sum())}, cells[~is_point & ~is_comma])


def _match_decimal_mark(numbers: pd.Series, mark: str, group_separator: str) -> NDArray[np.bool_]:
    """Return, for each number, whether it is valid only with `mark` as its decimal mark."""
    not_three_decimals = rf"{mark}(?:[0-9]{{1,2}}|[0-9]{{4,}})(?:[^0-9.,]|$)"
    not_leading_group = (
        rf"(?:[0-9]{{4}}|^[^0-9]*0?|[{group_separator}' ][0-9]{{3}}){mark}[0-9]+(?:[^0-9.,]|$)"
    )
    two_groups = rf"{group_separator}[0-9]{{2,3}}{group_separator}[0-9]{{3}}"
    return match_cells(numbers, f".*(?:{not_three_decimals}|{not_leading_group}|{two_groups}).*")


class _ColumnEvidence:
    """What the cells of one column show about its format. Each property is computed only if needed."""

    def __init__(self, table: Table, column: str) -> None:
        self.table, self.column = table, column
        self.cells = table.frame[column]

    @cached_property
    def text_cells(self) -> pd.Series:
        is_typed = self.table.get_typed_mask(self.column)
        return self.cells[~is_typed] if is_typed.any() else self.cells

    @cached_property
    def is_digits_only(self) -> bool:
        """A common case, which is much faster to test than a regular expression."""
        return bool(self.text_cells.str.isdecimal().all())

    @cached_property
    def has_decimal_marks(self) -> bool:
        if self.is_digits_only:
            return False
        return not match_cells(self.text_cells, f"[^.,．，]*|{MISSING_VALUE}|{DATE}").all()

    @cached_property
    def is_sample_plain(self) -> bool:
        """Whether a sample has only plain numbers, which rules out a majority of dates or units."""
        return bool(match_cells(self.cells.iloc[:: 1 + len(self.cells) // SAMPLE_SIZE], PLAIN_NUMBER).all())

    @cached_property
    def formatted_cells(self) -> pd.Series:
        """The cells that are neither plain numbers nor missing."""
        return normalize_characters(self.cells[~match_cells(self.cells, f"{PLAIN_NUMBER}|{MISSING_VALUE}")])

    @cached_property
    def filled_count(self) -> int:
        return int((~match_cells(self.cells, MISSING_VALUE)).sum())

    @cached_property
    def dates(self) -> pd.Series:
        return self.formatted_cells[match_cells(self.formatted_cells, DATE)]

    @cached_property
    def date_votes(self) -> _Votes[DateOrder]:
        is_dmy, is_mdy = match_date_orders(self.dates)
        counts: dict[DateOrder, int] = {
            "dmy": int((is_dmy & ~is_mdy).sum()),
            "mdy": int((is_mdy & ~is_dmy).sum()),
        }
        return _Votes(counts, self.dates[is_dmy & is_mdy])

    def detect_decimal_mark(self) -> DecimalMark | None:
        if self.table.decimal:
            return detect_table_decimal_mark(self.table)
        if self.is_digits_only:
            return None
        sample_mark = _count_decimal_votes(sample_cells(self.text_cells)).get_majority()
        return sample_mark or _count_decimal_votes(self.text_cells).get_majority()

    def assume_decimal_point(self) -> DecimalMark | None:
        """Return "." for numbers such as 1.250, and None if no number has a mark.

        1,250 is refused. So is 1.250 in a file with semicolons, which locales with a decimal comma write.
        """
        if not self.has_decimal_marks:
            return None
        ambiguous = "[.,]" if self.table.separator == ";" else ","
        cells = normalize_characters(self.text_cells)
        cells = cells[match_cells(cells, FORMATTED_NUMBER) & ~match_cells(cells, DATE)]
        if (is_ambiguous := match_cells(cells, f".*[0-9]{ambiguous}[0-9].*")).any():
            raise self._build_error("unclear_decimal", cells[is_ambiguous])
        return "."

    def check_decimal_mark(self, saved: DecimalMark) -> DecimalMark:
        if self.is_digits_only:
            return saved
        if _count_decimal_votes(sample_cells(self.text_cells)).get_majority() in (saved, None):
            return saved
        return self.check_convention(_count_decimal_votes(self.text_cells), saved, "conflicting_decimal")

    def check_convention[Convention](
        self, votes: _Votes[Convention], saved: Convention, error_code: str
    ) -> Convention:
        """Return `saved`, or the other convention if that changes the value of no cell valid in `saved`."""
        majority = votes.get_majority()
        if majority is None or majority == saved:
            return saved
        if votes.ambiguous_cells.empty:
            return saved if votes.counts[saved] else majority
        if votes.counts[majority] > 1:  # a single contradicting cell is a typing error, and is unreadable
            raise self._build_error(error_code, votes.ambiguous_cells)
        return saved

    def detect_date_order(self) -> DateOrder | Literal[""]:
        if self.is_sample_plain or self.dates.empty or 2 * len(self.dates) <= self.filled_count:
            return ""
        return self.detect_day_month_order()

    def detect_day_month_order(self) -> DateOrder:
        ambiguous_dates = self.date_votes.ambiguous_cells
        if order := self.date_votes.get_majority():
            return order
        if ambiguous_dates.empty:
            return "ymd"
        if match_cells(
            ambiguous_dates, r"[0-9]+\..*"
        ).all():  # locales that write 01.02.2024 put the day first
            return "dmy"
        raise self._build_error("unclear_date", ambiguous_dates)

    def detect_unit(self) -> str:
        """Return the unit that most of the numbers have, or ""."""
        if self.is_sample_plain:
            return ""
        candidates = self.formatted_cells[~match_cells(self.formatted_cells, "[-+0-9.,]*")]
        if candidates.empty:
            return ""
        counts = candidates[match_cells(candidates, FORMATTED_NUMBER)].value_counts()
        unit_counts = counts.groupby(extract_units(pd.Series(counts.index)).array).sum()
        return next(iter(unit_counts.index[2 * unit_counts > self.filled_count]), "")

    def _build_error(self, code: str, cells: pd.Series) -> BadInput:
        return BadInput(
            code, file=self.table.name, row=cells.index[0], column=self.column, value=cells.iloc[0]
        )
