"""Locate the table in a grid of cells: below any title, above any totals, with or without a header."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from fm_lab.tables.cell_patterns import MISSING_VALUE, is_numeric_text, match_cells
from fm_lab.tables.io.table import check_duplicate_names, make_unique_names, normalize_name
from fm_lab.tables.notes import BadInput, Note

SAMPLE_ROWS = 200
MAX_HEADER_DEPTH = 50
MIN_NUMBERED_COLUMNS = 5  # a shorter row 0, 1, 2, … may be data
CODE_FENCE = r"```\w*"  # encloses a table that was copied from Markdown
TOTAL_LABEL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|[合总總共小][计計])\s*[:：]?")
AVERAGE_LABEL = re.compile(r"(?i)(average|mean|平均值?)\s*[:：]?")


@dataclass(frozen=True)
class TableLayout:
    """The position of the table in a grid. Rows are identified by the grid's index."""

    header_row: int | None
    data_rows: pd.Index
    columns: slice
    names: list[str]
    notes: list[Note]  # the rows that were skipped

    def select_cells(self, grid: pd.DataFrame) -> pd.DataFrame:
        rows = self.data_rows
        is_contiguous = rows[-1] - rows[0] == len(rows) - 1  # a slice shares the grid's memory
        selected = grid.loc[rows[0] : rows[-1]] if is_contiguous else grid.loc[rows]
        return selected.iloc[:, self.columns].set_axis(self.names, axis=1)


def detect_layout(
    grid: pd.DataFrame, file: str, header: bool | None, expect: Sequence[str], for_prediction: bool
) -> TableLayout:
    """Find the header and the data rows. The parameters are those of `read_table`."""
    fence_rows = grid[grid.iloc[:, 0].str.fullmatch(CODE_FENCE)]
    if len(fence_rows):
        grid = grid.drop(fence_rows.index[(fence_rows.iloc[:, 1:] == "").all(axis=1)])
    is_filled = (grid != "").any(axis=1)
    if not is_filled.any():
        raise BadInput("empty", file=file)
    sample = _RowSample(grid.loc[grid.index[is_filled][:SAMPLE_ROWS]])
    header_index = None if header is False else sample.find_header(bool(header), expect, for_prediction)

    body = grid if for_prediction or is_filled.all() else grid[is_filled]
    notes = []
    if header_index is None:
        header_row, names = None, [""] * grid.shape[1]
        title_count = 0 if for_prediction else sample.count_titles()
        body = body.iloc[title_count:]
    else:
        header_row, names = int(sample.row_numbers[header_index]), list(sample.cells[header_index])
        check_duplicate_names(names, file)
        if for_prediction:
            _check_ambiguous_names(names, file, expect)
        title_count = header_index
        body = body.loc[header_row + 1 :]
        if not for_prediction and sample.is_units_row(header_index + 1):
            notes.append(Note("skipped_units", row=body.index[0]))
            body = body.iloc[1:]
        candidates = body[body.iloc[:, 0] == names[0]]
        repeated_headers = candidates.index[(candidates.to_numpy() == np.array(names, object)).all(axis=1)]
        if len(repeated_headers):
            notes.append(Note("skipped_headers", count=len(repeated_headers)))
            body = body.drop(repeated_headers)
    if title_count:
        notes.insert(0, Note("skipped_title", count=title_count))
    while not for_prediction and len(body) > 2 and _has_footer(body):
        notes.append(Note("skipped_footer", row=body.index[-1]))
        body = body.iloc[:-1]
    if body.empty:
        raise BadInput("no_rows", file=file)

    used_columns = [index for index, name in enumerate(names) if name or (body.iloc[:, index] != "").any()]
    columns = slice(0 if header_row is None else used_columns[0], used_columns[-1] + 1)
    return TableLayout(header_row, body.index, columns, make_unique_names(names[columns]), notes)


class _RowSample:
    """The first non-empty rows of a grid, with each cell classified as a number, text or missing."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.row_numbers = rows.index.to_numpy()
        self.cells = rows.to_numpy(dtype=object)
        flat_cells = pd.Series(self.cells.ravel(), dtype="str")
        self.is_number = is_numeric_text(flat_cells).reshape(rows.shape)
        self.is_text = ~self.is_number & ~match_cells(flat_cells, MISSING_VALUE).reshape(rows.shape)
        self.filled_counts = (self.cells != "").sum(axis=1)
        body = slice(min(len(rows) // 2, MAX_HEADER_DEPTH), None)
        self.numeric_columns = self.is_number[body].sum(axis=0) > 4 * self.is_text[body].sum(axis=0)
        self.median_width = np.median(self.filled_counts[body])

    def find_header(self, required: bool, expect: Sequence[str], for_prediction: bool) -> int | None:
        """Return the index of the header row, or None. With `required`, there is always one."""
        is_wide = self.filled_counts[:MAX_HEADER_DEPTH] > self.median_width / 2
        candidates: list[int] = np.flatnonzero(is_wide).tolist() or [0]
        # A number in `expect` is a position, unless a model recorded it as the name of another position.
        expected_keys = {
            normalize_name(name)
            for position, name in enumerate(expect, 1)
            if not name.isdecimal() or (for_prediction and name != str(position))
        }
        get_key = cache(normalize_name)
        match_counts = [
            len(expected_keys.intersection(map(get_key, row))) for row in self.cells[:MAX_HEADER_DEPTH]
        ]
        # A single match in a short row is a title, such as the name of the target.
        named_rows = [i for i, count in enumerate(match_counts) if count > 1 or (count and i in candidates)]
        if named_rows:
            return max(named_rows, key=lambda i: (match_counts[i], self._count_distinct(i)))

        is_positional = bool(expect) and not expected_keys
        if is_positional and for_prediction and not required:
            # The training file had no header, and one text cell among numbers may be an unreadable value.
            has_header = self._has_only_text(0) and self.is_text[0, self.numeric_columns].sum() > 1
            return 0 if has_header and self._is_unique(0) else None
        if self.numeric_columns.any():
            return self._find_header_above_numbers(candidates, required)
        # A header may leave its first cell blank, above row labels.
        full_rows = (
            i for i in candidates if self.filled_counts[i] >= self.median_width - (not self.cells[i, 0])
        )
        first = next(full_rows, candidates[0])
        return first if required or (self._is_unique(first) and not is_positional) else None

    def count_titles(self) -> int:
        """Return the number of short rows of text above a table that has no header."""
        has_number = self.is_number[:, self.numeric_columns].any(axis=1)
        is_title = (self.filled_counts <= self.median_width / 2) & self.is_text.any(axis=1) & ~has_number
        return int(np.argmin(is_title))

    def is_units_row(self, index: int) -> bool:
        """Return whether row `index`, which follows the header, holds units or a horizontal rule."""
        if index + 1 >= len(self.cells):
            return False
        if not any(cell.strip("-–—=:") for cell in self.cells[index]):
            return True
        text_count = self.is_text[index, self.numeric_columns].sum()
        is_sparse = self.filled_counts[index] < self.median_width
        return self._has_only_text(index) and self._is_unique(index) and bool(text_count > 1 or is_sparse)

    def _find_header_above_numbers(self, candidates: list[int], required: bool) -> int | None:
        """Of the rows of text above the first data row, prefer the most names, then no gap below."""
        text_rows = []
        for index in candidates:
            if self.is_text[index, self.numeric_columns].any():
                if self._has_only_text(index) or self._is_unique(index):
                    text_rows.append(index)
            elif self.filled_counts[index] >= self.median_width:
                break
        if text_rows:
            has_gap = np.diff(self.row_numbers, append=self.row_numbers[-1] + 1) > 1
            return max(text_rows, key=lambda i: (self._count_distinct(i), not has_gap[i]))
        names = [cell for cell in self.cells[candidates[0]] if cell]
        is_numbered = names == list(map(str, range(max(MIN_NUMBERED_COLUMNS, len(names)))))  # as by pandas
        return candidates[0] if required or is_numbered else None

    def _count_distinct(self, index: int) -> int:
        return len(set(self.cells[index]) - {""})

    def _has_only_text(self, index: int) -> bool:
        """Return whether the row has text, and no numbers, in the numeric columns."""
        columns = self.numeric_columns
        return bool(self.is_text[index, columns].any() and not self.is_number[index, columns].any())

    def _is_unique(self, index: int) -> bool:
        """Return whether no cell of the row recurs in its column, except in copies of the whole row."""
        is_equal = self.cells[index + 1 :] == self.cells[index]
        return not (is_equal[~is_equal.all(axis=1)] & (self.cells[index] != "")).any()


def _check_ambiguous_names(names: list[str], file: str, model_columns: Sequence[str]) -> None:
    """Refuse two names that could both be the same one of `model_columns`."""
    known_names, file_names = set(model_columns), set(names)
    loose_keys = Counter(normalize_name(name) for name in names if name not in known_names)
    # `predict --keep` appends its position to a column whose name collides with an output column.
    renamed = {
        name.removesuffix(f" ({position})")
        for position, name in enumerate(names, 1)
        if name not in known_names
    }
    for column in model_columns:
        is_ambiguous = column in renamed if column in file_names else loose_keys[normalize_name(column)] > 1
        if is_ambiguous:
            raise BadInput("duplicate_column", file=file, column=column)


def _has_footer(body: pd.DataFrame) -> bool:
    """Return whether the last row holds totals, or is a remark that follows an empty row."""
    filled_cells = [(index, cell) for index, cell in enumerate(body.iloc[-1]) if cell]
    label_column, label = filled_cells[0]
    previous_width = int((body.iloc[-2] != "").sum())
    is_sparse = len(filled_cells) < previous_width  # "average" may also be an ordinary value
    if TOTAL_LABEL.fullmatch(label) or (AVERAGE_LABEL.fullmatch(label) and is_sparse):
        return not (body.iloc[:-3, label_column] == label).any()
    follows_gap = body.index[-1] - body.index[-2] > 1
    return bool(len(filled_cells) == 1 and follows_gap and previous_width > 2 and " " in label)
