"""Named columns of text. Parsing comes later, so `007` is never read as 7."""

import datetime
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Number

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fm_lab.tables.io.plain_numbers import PlainColumn, parse_plain_columns
from fm_lab.tables.limits import COMMAND_LIMITS, InputLimits
from fm_lab.tables.notes import BadInput, Note


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame  # every cell is text, "" where empty; the index is the row number in the file
    name: str = "table"
    format: str = "frame"  # "delimited", "workbook", "sparse" or "frame"
    header: bool = True  # without one, the columns are named "1", "2", …
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None  # the decimal mark that the user specified; never a guess
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    notes: list[Note] = field(default_factory=list)
    limits: InputLimits = COMMAND_LIMITS
    typed_mask: NDArray[np.bool_] | None = None  # has the shape of `frame`; None for a text file

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @cached_property
    def plain_columns(self) -> dict[str, PlainColumn]:
        return parse_plain_columns(self.frame)

    def find_column(self, name: str) -> str | None:
        """Return the column called `name`, or else one that differs only in case, spaces and underscores."""
        if name in self.frame.columns:
            return name
        return next(
            (column for column in self.columns if normalize_name(column) == normalize_name(name)), None
        )

    def resolve_column(self, name: str | int) -> str:
        """Return the column that `name` refers to, as a name or as a 1-based position."""
        name = str(name)
        if found := self.find_column(name):
            return found
        if name.isdecimal() and 1 <= int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        code = "no_column" if self.header else "no_column_no_header"
        raise BadInput(code, file=self.name, column=name, columns=", ".join(self.columns))

    def get_typed_mask(self, column: str) -> NDArray[np.bool_]:
        """Return, for each row, whether a workbook or DataFrame stored the cell as a number or a date.

        The text of such a cell is canonical (`1.125`, `2024-01-31`): no decimal mark or date order applies.
        """
        if self.typed_mask is None:
            return np.zeros(len(self), dtype=bool)
        return self.typed_mask[:, self.frame.columns.get_loc(column)]


def as_table(source: Table | pd.DataFrame, name: str = "table") -> Table:
    """Convert a DataFrame to a `Table`; return a `Table` unchanged."""
    if isinstance(source, Table):
        return source
    names = [str(column).strip() for column in source.columns]
    check_duplicate_names(names, name)
    columns = {}
    typed_mask = np.zeros(source.shape, dtype=bool)
    for index, column in enumerate(make_unique_names(names)):
        codes, distinct = pd.factorize(source.iloc[:, index])
        values = [*distinct.tolist(), ""]  # a missing value has code −1, which selects the last entry
        columns[column] = normalize_cells(pd.Series(map(format_cell, values), dtype="str")).array.take(codes)
        typed_mask[:, index] = np.array([is_typed_value(value) for value in values])[codes]
    return Table(pd.DataFrame(columns, index=pd.RangeIndex(1, len(source) + 1)), name, typed_mask=typed_mask)


def is_typed_value(value: object) -> bool:
    return not isinstance(value, (str, bool)) and isinstance(value, (float, Number, datetime.date))


def format_cell(value: object) -> str:
    """Return the text of a typed cell, with no fractional part for a whole number."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return str(value)


def normalize_cells(cells: pd.Series) -> pd.Series:
    """Remove invisible differences: outer whitespace, no-break and zero-width spaces, combining accents."""
    cells = cells.fillna("").str.strip()
    if not cells.str.isascii().all():
        cells = cells.str.normalize("NFC").str.replace("[\u00a0\u202f]", " ", regex=True)
        cells = cells.str.replace("[\ufeff\u200b]", "", regex=True).str.strip()
    return cells


def normalize_name(name: str) -> str:
    """Return the key by which column names are matched."""
    return re.sub(r"[\s_]", "", unicodedata.normalize("NFKC", name).casefold())


def check_duplicate_names(names: Iterable[str], file: str) -> None:
    """Refuse a column name that occurs twice. Blank names may repeat."""
    for name, count in Counter(names).items():
        if name and count > 1:
            raise BadInput("duplicate_column", file=file, column=name)


def make_unique_names(cells: Iterable[str]) -> list[str]:
    """Return distinct column names: a blank name becomes its position; a repeat has it appended."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = cell.strip() or str(position)
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)
