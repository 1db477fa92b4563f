"""A trained FM with its encoding, which maps the rows of a table to predictions in the target's units."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fm_core import FM
from fm_core.arrays import Vector
from fm_lab.tables.encoding import EncodedRows, Encoding
from fm_lab.tables.encoding.target import CLASSIFICATION, Target
from fm_lab.tables.io.reading import read_table
from fm_lab.tables.io.table import Table, as_table
from fm_lab.tables.links import LINK_FUNCTIONS
from fm_lab.tables.notes import BadInput

SCORING_BATCH_SIZE = 10_000  # bounds the memory of a prediction


@dataclass(frozen=True, eq=False)
class TableModel:
    fm: FM  # its score is the target itself, or the argument of the inverse link
    encoding: Encoding
    target: Target
    columns: list[str]  # every column of the training file, in its order
    header: bool  # whether the training file had one
    link: str = "logistic"  # a key of LINK_FUNCTIONS; unused in regression

    def read(self, data: bytes, name: str, **options: Any) -> Table:
        """Read a file of rows to predict.

        Parameters
        ----------
        data : the contents of the file
        name : its name, for messages
        **options : passed to `read_table`
        """
        return read_table(
            data, name, expect=self.columns, sparse=self.encoding.is_sparse, for_prediction=True, **options
        )

    def encode(self, source: Table | pd.DataFrame) -> EncodedRows:
        """Encode rows as X, and mark their unseen values.

        Parameters
        ----------
        source : m rows. The target's column may be absent.

        Returns
        -------
        EncodedRows
            X has shape (m, n), and each mask in `unseen` has shape (m,).
        """
        return self.encoding.encode(self._assign_column_names(as_table(source)))

    def read_targets(self, source: Table | pd.DataFrame) -> Vector:
        """Return each row's target: ±1 for classes, and NaN where it is absent or unreadable."""
        return self.target.parse_values(self._assign_column_names(as_table(source)))

    def predict(self, rows: Table | pd.DataFrame | EncodedRows) -> Vector:
        """Return, for each row, the target in its own units or the probability of the positive class.

        Parameters
        ----------
        rows : m rows, as a table or as the result of `encode`

        Returns
        -------
        array of shape (m,)
        """
        X = (rows if isinstance(rows, EncodedRows) else self.encode(rows)).X
        starts = range(0, max(1, len(X)), SCORING_BATCH_SIZE)
        scores = np.concatenate([self.fm.score(X[start : start + SCORING_BATCH_SIZE]) for start in starts])
        return LINK_FUNCTIONS[self.link](scores) if self.target.task == CLASSIFICATION else scores

    def _assign_column_names(self, table: Table) -> Table:
        """If training had no header, name a file's columns by position, with or without the target."""
        if self.header or table.format not in ("delimited", "workbook"):
            return table
        names = self.columns
        if len(table.columns) == len(names) - 1:
            names = [name for name in names if name != self.target.name]
        if len(table.columns) != len(names):
            raise BadInput("wrong_width", file=table.name, count=len(table.columns), expected=len(names))
        return replace(table, frame=table.frame.set_axis(names, axis=1))
