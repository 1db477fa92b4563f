"""A libFM export: the model, the rows that it scores, and the libFM command that loads them."""

import shlex
from collections.abc import Iterator

import numpy as np

from fm_core import SparseRows
from fm_lab.tables.encoding.column_encoders import SparseColumn
from fm_lab.tables.encoding.target import CLASSIFICATION
from fm_lab.tables.io import sparse_text
from fm_lab.tables.io.table import Table
from fm_lab.tables.libfm import format_libfm_model, format_libfm_rows, get_factor_count, get_sparse_column
from fm_lab.tables.notes import BadInput
from fm_lab.tables.problem import TableProblem
from fm_lab.tables.table_model import TableModel

SPLIT_NAMES = ("train", "validation", "test")
FILE_SUFFIXES = ("model", *SPLIT_NAMES)
# libFM stores x as float32, whose relative rounding error is 2⁻²⁴. At this ratio of a feature's mean to its
# standard deviation, that error is 0.6% of the standard deviation.
MAX_OFFSET_RATIO = 100_000


def check_exportable(problem: TableProblem) -> None:
    """Raise BadInput if libFM cannot represent a model of `problem` in its file's own indices and units."""
    if isinstance(column := problem.encoding.columns[0], SparseColumn):
        _check_sparse_column(column, _find_max_index(problem), problem.table)


def build_export(problem: TableProblem, model: TableModel) -> Iterator[tuple[str, bytes]]:
    """Yield each of FILE_SUFFIXES with the contents of its file."""
    matrices = [getattr(problem, name).X for name in SPLIT_NAMES]
    if column := get_sparse_column(model):
        max_index = _find_max_index(problem)
        subsets = [getattr(problem, name) for name in SPLIT_NAMES]
        X_by_table = {table: _read_original_rows(column, max_index, table) for table in _get_tables(problem)}
        matrices = [X_by_table[subset.table][subset.rows] for subset in subsets]
    feature_count = matrices[0].shape[1]
    yield "model", format_libfm_model(model, feature_count).encode()
    for name, X in zip(SPLIT_NAMES, matrices, strict=True):
        text = format_libfm_rows(X, getattr(problem, name).actual)
        if name == "train" and feature_count - 1 not in X.columns:
            # libFM infers n from the data's largest index, and discards a model that has another n.
            text = text.replace("\n", f" {feature_count - 1}:0\n", count=1)
        yield name, text.encode()


def encode_for_export(model: TableModel, table: Table) -> SparseRows:
    """Return the rows of `table` in the indices and units of the model's export."""
    if column := get_sparse_column(model):
        return _read_original_rows(column, max(column.indices), table)
    return model.encode(table).X


def format_load_command(model: TableModel, stem: str) -> str:
    """Return the shell command with which libFM loads the export `stem.*` and scores its test rows."""
    options = {
        "-task": "c" if model.target.task == CLASSIFICATION else "r",
        "-train": f"{stem}.train",
        "-test": f"{stem}.test",
        "-load_model": f"{stem}.model",
        "-dim": f"1,1,{get_factor_count(model)}",
        "-method": "sgd",  # MCMC refuses to load a model, and ALS reinitializes w and applies the probit link
        "-iter": "0",
        "-learn_rate": "0",
    }
    return shlex.join(["libFM", *(argument for option in options.items() for argument in option)])


def _get_tables(problem: TableProblem) -> set[Table]:
    return {getattr(problem, name).table for name in SPLIT_NAMES}


def _find_max_index(problem: TableProblem) -> int:
    return max(
        int(indices.max(initial=0))
        for table in _get_tables(problem)
        for _, indices, _, _ in sparse_text.iterate_entries(
            table.frame[sparse_text.FEATURES_COLUMN], table.name
        )
    )


def _check_sparse_column(column: SparseColumn, max_index: int, table: Table) -> None:
    if max_index >= table.limits.features:
        raise BadInput("libfm_index_too_large", file=table.name, index=max_index, limit=table.limits.features)
    for index, center, scale in zip(column.indices, column.centers, column.scales, strict=True):
        if abs(center) > MAX_OFFSET_RATIO * scale:
            raise BadInput(
                "libfm_offset_too_large", file=table.name, index=index, mean=center, deviation=scale
            )


def _read_original_rows(column: SparseColumn, max_index: int, table: Table) -> SparseRows:
    """Return a libSVM-style table's unscaled entries up to `max_index`, with repeated entries summed."""
    if table.format != "sparse":
        raise BadInput("needs_sparse", file=table.name)
    _check_sparse_column(column, max_index, table)
    blocks = sparse_text.iterate_entries(table.frame[sparse_text.FEATURES_COLUMN], table.name)
    rows, indices, values, _ = map(np.concatenate, zip(*blocks, strict=True))
    in_range = indices <= max_index
    return SparseRows.from_coo(
        rows[in_range], indices[in_range], values[in_range], (len(table), max_index + 1)
    )
