"""Parse all of a wide table's plain numeric columns at once.

A pandas operation on a column has a fixed cost, which for thousands of short columns exceeds the work on
their cells. A column found here needs no format detection and no further parsing.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fm_core.arrays import Vector
from fm_lab.tables.cell_patterns import MISSING_VALUE, match_cells

MIN_COLUMNS, MAX_CELLS = 50, 5_000_000
# No leading zero and at most 15 digits, which rules out an identifier's spelling; magnitudes stay moderate.
SIMPLE_INTEGER = "-?(?:0|[1-9][0-9]{0,14})"
SIMPLE_NUMBER = rf"{SIMPLE_INTEGER}(?:\.[0-9]{{1,25}})?(?:[eE][-+]?[0-2]?[0-9])?"


class PlainColumn(NamedTuple):
    values: Vector  # NaN where the cell is missing; read-only
    has_decimal_point: bool


def parse_plain_columns(frame: pd.DataFrame) -> dict[str, PlainColumn]:
    """Return the columns with only SIMPLE_NUMBER and missing cells; none for a narrow or huge `frame`."""
    if frame.shape[1] < MIN_COLUMNS or not 0 < frame.size <= MAX_CELLS:
        return {}
    shape = frame.shape[::-1]
    cells = pd.Series(frame.to_numpy(dtype=object).T.ravel(), dtype="str")
    is_number, is_missing = match_cells(cells, SIMPLE_NUMBER), match_cells(cells, MISSING_VALUE)
    values = np.full(len(cells), np.nan)
    values[is_number] = pc.cast(pa.array(cells[is_number]), pa.float64())
    values.flags.writeable = False
    is_plain = (is_number | is_missing).reshape(shape).all(axis=1) & is_number.reshape(shape).any(axis=1)
    has_point = (is_number & cells.str.contains(".", regex=False).to_numpy()).reshape(shape).any(axis=1)
    return {
        name: PlainColumn(column_values, bool(has_point[index]))
        for index, (name, column_values) in enumerate(zip(frame.columns, values.reshape(shape), strict=True))
        if is_plain[index]
    }
