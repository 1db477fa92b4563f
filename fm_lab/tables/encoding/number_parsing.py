"""Parse a column in a given format: 1,234.5 and 1.234,5, (12), −3, $5, 7 kg, 20%, and dates."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_core.arrays import Vector
from fm_lab.tables.cell_patterns import (
    CURRENCY,
    DATE,
    FORMATTED_NUMBER,
    MAX_MAGNITUDE,
    MISSING_VALUE,
    PLAIN_NUMBER,
    match_cells,
    normalize_characters,
    replace_pattern,
)
from fm_lab.tables.encoding.dates import DateOrder, mask_invalid_serials, parse_dates
from fm_lab.tables.io.table import Table

type DecimalMark = Literal[".", ","]

DIGITS = r"[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?(?:[eE][-+]?[0-9]+)?"


@dataclass(frozen=True)
class NumberFormat:
    """How a numeric column is written. None means that training did not determine the field."""

    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | Literal[""] | None = None  # "" if the column does not hold dates
    unit: str | None = None  # "" if most numbers have no unit


@dataclass(frozen=True)
class ParsedNumbers:
    values: Vector  # NaN where the cell is missing or unreadable
    is_unreadable: NDArray[np.bool_]


def parse_numbers(table: Table, column: str, number_format: NumberFormat) -> ParsedNumbers:
    """Parse each cell independently of the others. The decimal mark does not apply to typed cells."""
    plain = table.plain_columns.get(column)
    has_dates = bool(number_format.date_order)
    if plain and not has_dates and not (plain.has_decimal_point and number_format.decimal_mark == ","):
        return ParsedNumbers(plain.values, np.zeros(len(plain.values), dtype=bool))
    cells = table.frame[column]
    is_plain = np.array(
        cells.str.isdecimal() & cells.str.isascii()
    )  # much faster than the regular expression
    if not is_plain.all():
        is_plain = match_cells(cells, PLAIN_NUMBER)
    if number_format.decimal_mark == ",":
        is_plain &= table.get_typed_mask(column) | ~cells.str.contains(".", regex=False).to_numpy()
    values = _parse_floats(cells, is_plain)
    if has_dates:
        values = mask_invalid_serials(values)
    is_missing = np.zeros(len(cells), dtype=bool)
    is_missing[~is_plain] = match_cells(cells[~is_plain], MISSING_VALUE)

    if (is_formatted := ~is_plain & ~is_missing).any():
        codes, distinct = pd.factorize(cells[is_formatted])
        text = normalize_characters(pd.Series(distinct))
        is_date = match_cells(text, DATE)
        distinct_values = np.full(len(text), np.nan)
        distinct_values[~is_date] = _parse_formatted_numbers(text[~is_date], number_format)
        if number_format.date_order:
            distinct_values = mask_invalid_serials(distinct_values)
            distinct_values[is_date] = parse_dates(text[is_date], number_format.date_order)
        values[is_formatted] = distinct_values[codes]

    magnitudes = np.abs(values)
    values = np.where(
        magnitudes < MAX_MAGNITUDE, np.where(magnitudes < 1 / MAX_MAGNITUDE, 0.0, values), np.nan
    )
    return ParsedNumbers(values, np.isnan(values) & ~is_missing)


def extract_units(numbers: pd.Series) -> pd.Series:
    """Return the text around each number's digits, without its sign or a plural ending (1 star, 2 stars)."""
    units = replace_pattern(replace_pattern(numbers, rf"^(.*?){DIGITS}", r"\1"), r"[-+() ]", "")
    return replace_pattern(units, "([a-z]{3})s$", r"\1")


def _parse_floats(cells: pd.Series, is_valid: NDArray[np.bool_]) -> Vector:
    values = np.full(len(cells), np.nan)
    valid_cells = cells if is_valid.all() else cells[is_valid]
    values[is_valid] = valid_cells.astype("float64[pyarrow]").to_numpy(dtype=float)
    return values


def _parse_formatted_numbers(text: pd.Series, number_format: NumberFormat) -> Vector:
    text = text.where(match_cells(text, f"{PLAIN_NUMBER}|{FORMATTED_NUMBER}"), "")
    digits, units = replace_pattern(text, rf"^.*?({DIGITS}).*$", r"\1"), extract_units(text)
    mark, group_separator = (",", r"[.' ]") if number_format.decimal_mark == "," else (r"\.", "[,' ]")
    grouped = rf"[0-9]{{1,3}}(?:{group_separator}[0-9]{{2,3}})*{group_separator}[0-9]{{3}}"
    is_valid = match_cells(digits, rf"(?:{grouped}|[0-9]*)(?:{mark}[0-9]*)?(?:[eE][-+]?[0-9]+)?")
    digits = replace_pattern(digits, group_separator, "").str.replace(",", ".")

    # No unit is converted: 300 g in a column of kg, or 5k in a column of dollars, is unreadable.
    is_valid &= units.isin(["", "%", number_format.unit or ""]).to_numpy() | match_cells(units, CURRENCY)
    values = _parse_floats(digits, is_valid & match_cells(digits, PLAIN_NUMBER))
    values[match_cells(text, r"[^0-9]*-.*|\(.*\).*|.*[0-9]-")] *= -1
    values[(units == "%").to_numpy()] /= 100
    return values
