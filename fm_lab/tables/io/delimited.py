"""Parse delimited text into a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress, islice
from typing import Any

import numpy as np
import pandas as pd

from fm_lab.tables.io.layout import SAMPLE_ROWS, TableLayout
from fm_lab.tables.io.plain_numbers import MIN_COLUMNS
from fm_lab.tables.io.table import normalize_cells, normalize_name
from fm_lab.tables.limits import InputLimits
from fm_lab.tables.notes import BadInput

DOUBLE_COLON = "\x1f"  # replaces "::", since the parsers take a single character
SEPARATORS = ["\t", ";", ",", DOUBLE_COLON, "|"]  # where two fit, as in 1;2,5, the earlier one is chosen
MIN_CONCLUSIVE_ROWS = 10  # this many rows of the same length are not a coincidence
MAX_WIDE_ROWS = 200

csv.field_size_limit(2**31 - 1)  # the file size limit already bounds a cell


def detect_separator(sample: str) -> str:
    """Return the separator of the text that starts with `sample`."""
    if declaration := re.match(r'"?sep=(.)"?\s*\n', sample):
        return declaration[1]
    unquoted = re.sub(r'(?<![^,;\t| \n])(?:"[^"]*")+', "x", sample).replace("::", DOUBLE_COLON)
    lines = [line for line in unquoted.split("\n")[:SAMPLE_ROWS] if line.strip()]
    single_spaced = [" ".join(line.split()) for line in lines]
    sniffer = csv.Sniffer()
    sniffer.preferred = SEPARATORS
    for rows, candidates in (lines, "".join(SEPARATORS)), (single_spaced, " "):
        for subset in rows, rows[len(rows) // 2 :], rows[:1]:  # all rows; below any title; the header
            with suppress(csv.Error):
                text = re.sub("[\"']", "", "\n".join(subset))
                return sniffer.sniff(text, candidates).delimiter.replace(DOUBLE_COLON, "::")
        if "," in sample:
            break
    return ","


def read_grid(data: bytes, file: str, separator: str, limits: InputLimits) -> tuple[pd.DataFrame, list[int]]:
    """Return the cells of UTF-8 text, indexed by row number, and the lengths of the first rows."""
    if separator != "::" and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
        raise BadInput("bad_separator", value=separator)
    data, dialect = _prepare_parsing(data, file, separator)
    row_lengths = _measure_rows(data, dialect, SAMPLE_ROWS)
    max_length = max(row_lengths)
    line_count = data.count(b"\n") + (not data.endswith(b"\n"))
    limits.check_sizes(file, columns=max_length, cells=(line_count - 1) * max_length)
    try:
        grid = _parse_cells(data, dialect, max_length + 1, line_count)  # a row may end with a separator
    except pd.errors.ParserError:
        _check_quotes(data, file, separator, row_lengths)
        for row_number, cells in enumerate(_iterate_rows(data, dialect), 1):
            if len(cells) > max_length + 1:
                width = _get_modal_length(row_lengths)
                raise _create_long_row_error(cells, row_number, width, file, separator) from None
        raise BadInput("open_quote", file=file, row=row_number) from None
    if len(grid) < line_count:
        _check_quotes(data, file, separator, row_lengths)
    grid.index = pd.RangeIndex(1, len(grid) + 1)
    _check_trailing_separators(grid, _iterate_rows(data, dialect), row_lengths, file, separator)
    return grid.iloc[1:] if data.startswith((b"sep=", b'"sep=')) else grid, row_lengths


def _parse_cells(data: bytes, dialect: dict[str, Any], width: int, line_count: int) -> pd.DataFrame:
    """Return the normalized cells. Raises ParserError for a row of over `width` cells, or an open quote."""
    is_wide = width >= MIN_COLUMNS and line_count <= MAX_WIDE_ROWS
    options: dict[str, Any] = dialect | {"index_col": False, "na_filter": False, "skip_blank_lines": False}
    if is_wide:  # one block of objects, on which an operation has no cost for each column
        cells = pd.read_csv(io.BytesIO(data), names=range(width), dtype=object, **options).to_numpy()
        normalized = normalize_cells(pd.Series(cells.ravel(), dtype="str")).to_numpy(dtype=object)
        return pd.DataFrame(normalized.reshape(cells.shape), dtype=object)
    grid: pd.DataFrame = pd.read_csv(io.BytesIO(data), names=range(width), dtype="str", **options)
    for column in grid.columns:
        grid[column] = normalize_cells(grid[column])
    return grid


def convert_to_text_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Return `frame` with the dtype "str", which a wide grid lacks. Faster than `astype` on each column."""
    if frame.dtypes.iloc[0] != np.dtype(object):
        return frame
    m, cells = len(frame), pd.array(frame.to_numpy().T.ravel(), dtype="str")
    columns = {name: cells[index * m : (index + 1) * m] for index, name in enumerate(frame.columns)}
    return pd.DataFrame(columns, index=frame.index, copy=False)


def drop_blank_lines(grid: pd.DataFrame, data: bytes, separator: str) -> pd.DataFrame:
    """Drop the rows of `grid` that are blank lines in `data`, and keep rows of empty cells such as `,,`.

    In a file of one column a blank line is an empty cell, unless only blank lines follow it.
    """
    is_filled = (grid != "").any(axis=1)
    if is_filled.all():
        return grid
    row_lengths = np.array(_measure_rows(*_prepare_parsing(data, "", separator)))[grid.index - 1]
    if row_lengths.max(initial=0) > 1:
        return grid[is_filled | (row_lengths > 1)]
    return grid.iloc[: len(np.trim_zeros(row_lengths, "b"))]


def select_table(
    grid: pd.DataFrame,
    layout: TableLayout,
    row_lengths: list[int],
    file: str,
    separator: str,
    expected_width: int,
) -> pd.DataFrame:
    """Return the cells that `layout` selects; refuse a row whose cells an extra separator has shifted."""
    frame, header_row = layout.select_cells(grid), layout.header_row
    width = modal_length = _get_modal_length(row_lengths)
    if header_row is None:  # columns are matched by position, so an empty last column counts
        for position in range(frame.shape[1] + 1, min(expected_width, width) + 1):
            frame[str(position)] = ""
    elif header_row <= len(row_lengths):
        width = row_lengths[header_row - 1]
        names = _get_row_cells(grid, header_row)[layout.columns]
        is_shifted = width > max(row_lengths[header_row:], default=width) and "" in names[1:]
        if is_shifted and sum(map(bool, names)) == modal_length:
            raise _create_long_row_error(names, header_row, modal_length, file, separator)

    is_long = (grid.iloc[:, width:].loc[frame.index] != "").any(axis=1)
    if not is_long.any():
        return frame
    if header_row and frame.shape[1] == width + 1 == modal_length and _has_row_names(frame):
        return frame.iloc[:, 1:].set_axis(frame.columns[:-1], axis=1)
    row_number = int(frame.index[is_long][0])
    raise _create_long_row_error(_get_row_cells(grid, row_number), row_number, width, file, separator)


def is_single_column(sample: str, model_columns: Sequence[str]) -> bool:
    """Return whether the whole first line is one of `model_columns`, and not a title above a header."""
    keys = set(map(normalize_name, model_columns)) - set(map(str, range(len(model_columns) + 1)))
    first_line, _, remainder = sample.replace('"', "").lstrip().partition("\n")
    return normalize_name(first_line) in keys and keys.isdisjoint(
        map(normalize_name, re.split(r"[,;\t|\n]", remainder))
    )


def _get_row_cells(grid: pd.DataFrame, row_number: int) -> list[str]:
    return grid.loc[[row_number]].to_numpy()[0].tolist()


def _has_row_names(frame: pd.DataFrame) -> bool:
    """Return whether the first column holds R's row names, for which its header has no cell."""
    cells = frame.iloc[:, 0]
    if (frame == "").all().any():  # an empty column comes from a doubled separator; R writes NA
        return False
    if len(cells) < MIN_CONCLUSIVE_ROWS:
        return len(cells) > 1 and list(cells) == list(map(str, range(1, len(cells) + 1)))
    return cells.is_unique and (cells.iloc[0] == "1" or not cells.str.isdecimal().any())


def _prepare_parsing(data: bytes, file: str, separator: str) -> tuple[bytes, dict[str, Any]]:
    """Return text and dialect options that `csv` and pandas both accept."""
    dialect = {"delimiter": separator, "skipinitialspace": True}
    if separator == "::":
        data = data.replace(b"::", DOUBLE_COLON.encode())
        dialect |= {"delimiter": DOUBLE_COLON, "quoting": csv.QUOTE_NONE}
    elif separator == " ":
        data = re.sub(rb"(?m)^[ \t]+|[ \t]+$", b"", data).replace(b"\t", b" ")
    elif separator == "\t" and b'"' in data:
        data = _escape_stray_quotes(data, file, _get_modal_length(_measure_rows(data, dialect, SAMPLE_ROWS)))
    return data, dialect


def _iterate_rows(data: bytes, dialect: dict[str, Any]) -> Iterator[list[str]]:
    return csv.reader(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=""), **dialect)


def _measure_rows(data: bytes, dialect: dict[str, Any], max_rows: int | None = None) -> list[int]:
    return list(map(len, islice(_iterate_rows(data, dialect), max_rows)))


def _get_modal_length(row_lengths: list[int]) -> int:
    """Return the most frequent non-zero length; on a tie, that of the later row."""
    counts = Counter(length for length in reversed(row_lengths) if length)
    return max(counts, key=counts.__getitem__, default=1)


def _create_long_row_error(cells: list[str], row: int, width: int, file: str, separator: str) -> BadInput:
    last_filled = max((index for index, cell in enumerate(cells) if cell), default=0)
    if separator == "\t" and "" in cells[:last_filled]:
        return BadInput("doubled_tab", file=file, row=row, count=width)
    if "" in cells[1:last_filled]:
        return BadInput("doubled_separator", file=file, row=row, count=width, value=separator * 2)
    return BadInput("long_row", file=file, row=row, count=width)


def _check_trailing_separators(
    grid: pd.DataFrame, rows: Iterator[list[str]], row_lengths: list[int], file: str, separator: str
) -> None:
    """If the rows end with a separator, refuse one in which an extra separator shifts a cell past it."""
    width = _get_modal_length(row_lengths) - 1
    is_long = (grid.iloc[:, width:] != "").any(axis=1)
    if not 0 < is_long.sum() <= len(grid) / 2:
        return
    # In a last column that is merely sparse, a filled cell leaves its row's length unchanged.
    if all(len(cells) > width + 1 and not cells[-1].strip() for cells in compress(rows, is_long)):
        row_number = int(grid.index[is_long][0])
        raise _create_long_row_error(_get_row_cells(grid, row_number), row_number, width, file, separator)


def _check_quotes(data: bytes, file: str, separator: str, row_lengths: list[int]) -> None:
    for start, _ in _find_stray_quotes(data, separator.encode(), _get_modal_length(row_lengths)):
        raise BadInput("open_quote", file=file, row=data.count(b"\n", 0, start) + 1)


def _escape_stray_quotes(data: bytes, file: str, width: int) -> bytes:
    """Quote each cell that starts with a stray quote: many writers of tab-separated text never quote."""
    parts, position = [], 0
    for start, end in _find_stray_quotes(data, b"\t", width):
        if _get_enclosing_lines(data, start, end)[0].count(b"\t") + 1 < width:
            raise BadInput("open_quote", file=file, row=data.count(b"\n", 0, start) + 1)
        parts += [data[position:start], b'"', data[start:end].replace(b'"', b'""'), b'"']
        position = end
    return b"".join([*parts, data[position:]])


def _find_stray_quotes(data: bytes, separator: bytes, width: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each cell whose leading quote, read as CSV quoting, would merge cells or rows."""
    boundary = re.escape(separator) + rb"\n"
    quoted_cell = re.compile(
        rb'(?:^|[%b]) *+(?P<cell>(?="(?P<rest>[^%b]*))"(?:[^"]|"")*+)(?P<close>" *?(?=[%b]|\Z))?'
        % (boundary, boundary, boundary)
    )
    position = 0
    while match := quoted_cell.search(data, position):
        position = match.end()
        is_multiline = b"\n" in match["cell"]
        if is_multiline or (separator == b"\t" and separator in match["cell"]):
            lines = _get_enclosing_lines(data, *match.span("cell"))
            if (is_multiline and not match["close"]) or _is_tabular(lines, separator, width):
                position = match.end("rest")
                yield match.start("cell"), position


def _get_enclosing_lines(data: bytes, start: int, end: int) -> list[bytes]:
    line_end = data.find(b"\n", end)
    return data[data.rfind(b"\n", 0, start) + 1 : line_end if line_end >= 0 else None].split(b"\n")


def _is_tabular(lines: list[bytes], separator: bytes, width: int) -> bool:
    """Return whether `lines`, split without regard to quotes, are rows of the table and not prose."""
    lines = [line for line in lines if line]
    rows = [line.split(separator) for line in lines if line.count(separator) + 1 == width]
    if width == 1 or 2 * len(rows) <= len(lines):
        return False
    if separator == b"\t" or len(rows) >= MIN_CONCLUSIVE_ROWS:
        return True
    # A few lines of prose can have the right number of commas, but not also a column of numbers.
    is_number = [[bool(re.fullmatch(rb" *[-+]?[0-9][0-9.,]*", cell)) for cell in row] for row in rows]
    return bool((np.mean(is_number, axis=0) > 0.5).any())
