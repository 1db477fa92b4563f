"""Type aliases for arrays, and fast access to their rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.floating[Any]]
Matrix = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

MAX_INDEX = int(np.iinfo(np.intp).max)  # 2³¹ − 1 in WebAssembly


def read_rows(table: Matrix, indices: NDArray[np.integer[Any]]) -> Matrix:
    """Return `table[indices]` for valid, non-negative `indices`, several times faster."""
    return table.take(indices, axis=0, mode="clip")


def write_rows(table: Matrix, indices: Indices, rows: Matrix) -> None:
    """Do `table[indices] = rows` for a C-contiguous `table`, about 3 times faster: a row is one element."""
    row_dtype = np.dtype((np.void, table.shape[1] * table.itemsize))
    table.view(row_dtype).put(indices, np.ascontiguousarray(rows, table.dtype).view(row_dtype))
