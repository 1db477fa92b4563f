"""A table that is split and encoded for training. `preparation.py` builds it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fm_core import FM, LOGISTIC, SQUARED, Loss, SparseRows, Trainer, rmse
from fm_core.arrays import Vector
from fm_core.datasets import Dataset
from fm_core.metrics import evaluate_scores
from fm_lab.tables.encoding.column_encoders import (
    Indices,
)
from fm_lab.tables.encoding.encoder import Encoding
from fm_lab.tables.encoding.kind_inference import InferredKind
from fm_lab.tables.encoding.number_parsing import DecimalMark
from fm_lab.tables.encoding.target import CLASSIFICATION, Target
from fm_lab.tables.io.table import Table
from fm_lab.tables.notes import Note
from fm_lab.tables.table_model import TableModel


@dataclass(frozen=True, eq=False)
class ProblemSubset:
    """The encoded training, validation or test rows."""

    table: Table  # the training table, or a separate validation or test table
    rows: Indices  # 0-based positions in `table`
    X: SparseRows
    y: Vector  # for the Trainer: ±1, or (target − center) / scale
    actual: Vector  # ±1, or the target in its own units


@dataclass(frozen=True, eq=False)
class TableProblem:
    """A table that is split and encoded, ready for training."""

    table: Table
    target: Target
    inferred_kinds: dict[str, InferredKind]  # for every column but the target, in the table's order
    kinds: dict[str, str]  # the inferred kinds, with the user's overrides
    encoding: Encoding
    center: float
    scale: float
    train: ProblemSubset
    validation: ProblemSubset
    test: ProblemSubset
    notes: list[Note]
    decimal_mark: DecimalMark | None  # of the file as a whole; a column's own cells take precedence

    @property
    def loss(self) -> Loss:
        return LOGISTIC if self.target.task == CLASSIFICATION else SQUARED

    @property
    def row_count(self) -> int:
        """The number of rows used."""
        return len(self.train.y) + len(self.validation.y) + len(self.test.y)

    @cached_property
    def dataset(self) -> Dataset:
        """The training and validation rows, which are all that model selection may use."""
        fields: Indices | None = self.encoding.fields
        if self.encoding.is_sparse and not self.encoding.fields.any():
            fields = None  # the file names no fields, so the solver infers them
        return Dataset(self.train.X, self.train.y, self.validation.X, self.validation.y, self.loss, fields)

    def drop_cells(self) -> TableProblem:
        """Return the problem without its tables' text, which training and its report do not need."""

        def clear_table(table: Table) -> Table:
            return replace(
                table,
                frame=pd.DataFrame(np.empty((0, len(table.columns))), columns=table.columns),
                typed_mask=None,
            )

        train, validation, test = (
            replace(subset, table=clear_table(subset.table))
            for subset in (self.train, self.validation, self.test)
        )
        return replace(self, table=train.table, train=train, validation=validation, test=test)

    def trainer(self, **settings: Any) -> Trainer:
        """Return a Trainer on the training rows. `settings` are its keywords, such as k, solver and seed."""
        return self.dataset.create_trainer(**settings)

    def compute_metrics(self, subset: ProblemSubset, scores: Vector) -> dict[str, float | None]:
        """Return the metrics of raw scores: `rmse` in the target's units, or `log_loss` and `auc`."""
        if self.loss is SQUARED:
            return {"rmse": rmse(subset.actual, self.center + self.scale * scores)}
        metrics = evaluate_scores(self.loss, subset.y, scores)
        return {"log_loss": metrics.mean_loss, "auc": metrics.auc}

    def model(self, fm: FM) -> TableModel:
        """Wrap a Trainer's FM for prediction, folding the target's center and scale into the weights.

        Parameters
        ----------
        fm : an FM trained on `train`, with V of shape (len(encoding), k) and no `center`
        """
        if fm.center is not None:  # the encoders center such features, so a Trainer on `train` never sets it
            raise ValueError("fm.center must be None: the model file has no field for it")
        fm = restore_target_units(fm, self.center, self.scale)
        V = fm.V.astype(np.float32).astype(np.float64)  # the precision of the model file
        return TableModel(
            FM(fm.w0, fm.w, V), self.encoding, self.target, self.table.columns, self.table.header
        )


def restore_target_units(fm: FM, center: float, scale: float) -> FM:
    """Return the FM whose score is center + scale × the score of `fm`."""
    return FM(center + scale * fm.w0, scale * fm.w, np.sqrt(scale) * fm.V, fm.center)
