"""Parse dates into days since the spreadsheet epoch."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_core.arrays import Vector
from fm_lab.tables.cell_patterns import match_cells, replace_pattern

type DateOrder = Literal["ymd", "dmy", "mdy"]

EPOCH = pd.Timestamp("1899-12-30", tz="UTC")  # day 0 in spreadsheets, so their serial numbers agree
MIN_SERIAL, MAX_SERIAL = 10_000, 99_999  # 1927 to 2173, which excludes a bare year and 20240131
YEAR_LAST_PREFIX = r"([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]"
DAY, MONTH, YEAR = "(?:0?[1-9]|[12][0-9]|3[01])", "(?:0?[1-9]|1[0-2])", "(?:19|20)[0-9]{2}"
ORDINAL_DAY = f"{DAY}(?:st|nd|rd|th)?"
MONTH_NAME = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-zA-Z]*\.?"
PERIOD = (
    rf"[0-9]{{4}}-{MONTH}"
    rf"|(?:[A-Za-z]{{3,9}},? )?(?:{ORDINAL_DAY} )?{MONTH_NAME}[- ](?:{ORDINAL_DAY},? )?[0-9]{{4}}"
    r"(?:,? .*)?"
)
# Dates that are also valid numbers, but whose numeric order is not their order in time.
DOTTED_MONTH = rf"{YEAR}\.{MONTH}|{MONTH}\.{YEAR}"
YEAR_LAST_DIGITS = rf"[0-3]?[0-9][0-3][0-9]{YEAR}"
PERIOD_REWRITES = (
    (rf"^([0-9]{{4}})[/.年]({MONTH})月?$", r"\1-\2"),
    (rf"^({MONTH})[-/.]([0-9]{{4}})$", r"\2-\1"),
    (r"^[Qq]([1-4])[- /]?([0-9]{4})$", r"\2Q\1"),
    *((rf"^([0-9]{{4}})[- ]?[Qq]{quarter}$", rf"\1-{3 * quarter - 2}") for quarter in range(1, 5)),
)


def match_date_orders(dates: pd.Series) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return the masks of the dates that are valid as day/month/year, and as month/day/year."""
    return match_cells(dates, f"{DAY}[-/.]{MONTH}[-/.].*"), match_cells(dates, f"{MONTH}[-/.]{DAY}[-/.].*")


def parse_dates(dates: pd.Series, order: DateOrder) -> Vector:
    """Return days since EPOCH. A date that ends with its year is NaN unless it is valid in `order`."""
    dates = dates.str.replace("[年月]", "-", regex=True).str.replace("日", "")
    if order == "dmy":
        dates = replace_pattern(dates, f"^{YEAR_LAST_PREFIX}", r"\2/\1/")
    # pandas would swap the day and the month of a date whose month exceeds 12.
    is_valid = ~match_cells(dates, f"{YEAR_LAST_PREFIX}.*") | (match_date_orders(dates)[1] & (order != "ymd"))
    timestamps = pd.to_datetime(dates.where(is_valid, ""), format="mixed", errors="coerce", utc=True)
    return np.asarray((timestamps - EPOCH) / pd.Timedelta(days=1), dtype=np.float64)


def mask_invalid_serials(numbers: Vector) -> Vector:
    """Return the bare numbers of a date column, with NaN for each that is not a spreadsheet's day count."""
    return np.where((numbers >= MIN_SERIAL) & (numbers <= MAX_SERIAL), numbers, np.nan)


def parse_calendar_periods(cells: pd.Series) -> Vector:
    """Return the first day, since EPOCH, of 2024-03, 03/2024, March 2024, 2024 Q1 or Tue, 5th Mar 2024.

    A cell in any other form is NaN.
    """
    for pattern, replacement in PERIOD_REWRITES:
        cells = replace_pattern(cells, pattern, replacement)
    is_period = match_cells(cells, PERIOD)
    days = np.full(len(cells), np.nan)
    days[is_period] = parse_dates(cells[is_period], "ymd")
    return days


def format_date(days: float) -> str:
    return f"{EPOCH + pd.Timedelta(days=days):%Y-%m-%d}"
