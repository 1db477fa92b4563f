"""Parse libSVM, libFM and libffm lines: `label index:value …` or `label field:index:value …`.

Such a file becomes a table of two columns: the label, and the text of the features.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from fm_lab.tables.cell_patterns import MAX_MAGNITUDE, PLAIN_NUMBER, match_cells, replace_pattern
from fm_lab.tables.limits import InputLimits
from fm_lab.tables.notes import BadInput

LABEL_COLUMN, FEATURES_COLUMN = "label", "features"
INDEX_PATTERN = "[0-9]{1,18}"
LABEL_PATTERN = r"(?:[^\s:,;|]+|[0-9,]+)"  # one label, or the 1,4,7 of a multilabel file
SPARSE_LINE = re.compile(
    rf"(?:{LABEL_PATTERN}\s+)?(?:qid:\S+\s+)?(?:[0-9]+:){{1,2}}{PLAIN_NUMBER}(?:\s+[0-9]+:\S+)*"
)
# A row such as `2024-01-31 17:05` also has the syntax of a sparse line, but no numeric label.
TIME_OF_DAY = r"(?:[01]?[0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:\.[0-9]+)?)?"
TIME_OF_DAY_LINE = rf"(?!{PLAIN_NUMBER}\s|[0-9]+:)\S+(?:\s+{TIME_OF_DAY})+"
BLOCK_ROWS = 20_000  # rows parsed at once

IntArray = NDArray[np.int64]


def is_sparse_text(sample: str) -> bool:
    """Return whether most of the first lines of `sample` are sparse lines.

    A bare label is no evidence, and neither is text that is followed only by times of day.
    """
    lines = [line.partition("#")[0].strip() for line in sample.split("\n")[:200]]
    lines = [line for line in lines if line and not re.fullmatch(f"{PLAIN_NUMBER}|{TIME_OF_DAY_LINE}", line)]
    return 2 * sum(bool(SPARSE_LINE.fullmatch(line)) for line in lines) > len(lines)


def read_sparse_lines(data: bytes, file: str, limits: InputLimits) -> pd.DataFrame:
    """Return the two columns, indexed by line number. Drop comments and `qid:`; validate each entry."""
    limits.check_sizes(file, cells=data.count(b":") // 2)
    line_lists = pc.split_pattern(pa.array([data], pa.large_binary()).cast(pa.large_string()), "\n")
    lines = pd.Series(line_lists.flatten(), dtype="str")
    lines.index += 1
    for marker, pattern in (b"#", "#.*"), (b"qid:", r"qid:\S*"):
        if marker in data:
            lines = replace_pattern(lines, pattern, "")
    lines = lines.str.strip()
    lines = lines[(lines != "") & ~lines.str.startswith("```")]
    features = replace_pattern(lines, r"^[^\s:]+(?:\s+|$)", "")
    labels = replace_pattern(lines, r"(?:^|\s+)\S*:.*", "")
    del lines, line_lists

    multilabels = labels[labels.str.contains(",", regex=False)]
    if len(multilabels):
        raise BadInput("several_labels", file=file, row=multilabels.index[0], value=multilabels.iloc[0])
    entry_pattern = f"{INDEX_PATTERN}:" * _count_entry_colons(features) + PLAIN_NUMBER
    is_invalid = ~match_cells(features, rf"(?:{entry_pattern}(?:\s+|$))*")
    if is_invalid.any():
        row, line = next(iter(features[is_invalid].items()))
        value = next((token for token in line.split() if not re.fullmatch(entry_pattern, token)), line)
        raise BadInput("bad_entry", file=file, row=row, value=value)
    return pd.DataFrame({LABEL_COLUMN: labels, FEATURES_COLUMN: features})


def iterate_entries(
    cells: pd.Series, file: str
) -> Iterator[tuple[IntArray, IntArray, NDArray[np.float64], IntArray]]:
    """Parse the feature column, one block of rows at a time.

    Yields
    ------
    rows, indices, values, fields : arrays with one element for each entry of the block. Rows are 0-based
        positions in `cells`. Fields are 0 if the file has none.
    """
    token_count = _count_entry_colons(cells) + 1
    for start in range(0, len(cells), BLOCK_ROWS):
        block = cells.iloc[start : start + BLOCK_ROWS]
        nonempty_rows = np.flatnonzero(block != "")
        text = pc.replace_substring(pa.array(block.iloc[nonempty_rows], pa.large_string()), ":", " ")
        token_lists = pc.ascii_split_whitespace(text)
        tokens = pc.list_flatten(token_lists)
        rows = np.repeat(start + nonempty_rows, pc.list_value_length(token_lists).to_numpy() // token_count)
        entry_starts = np.arange(len(rows)) * token_count
        values = tokens.take(entry_starts + token_count - 1).cast(pa.float64()).to_numpy()
        indices = tokens.take(entry_starts + token_count - 2).cast(pa.int64()).to_numpy()
        fields = (
            tokens.take(entry_starts).cast(pa.int64()).to_numpy()
            if token_count == 3
            else np.zeros_like(indices)
        )
        if (is_too_large := np.abs(values) >= MAX_MAGNITUDE).any():
            first = is_too_large.argmax()
            raise BadInput("bad_entry", file=file, row=cells.index[rows[first]], value=str(values[first]))
        yield rows, indices, values, fields


def _count_entry_colons(features: pd.Series) -> int:
    """Return 2 if the entries are `field:index:value`, and 1 if they are `index:value`."""
    is_filled = (features != "").to_numpy()
    return 2 if is_filled.any() and features.iloc[is_filled.argmax()].split()[0].count(":") == 2 else 1
