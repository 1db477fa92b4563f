"""Predictions as a DataFrame, and as CSV that is safe against formula injection."""

from collections.abc import Iterator

import pandas as pd

from fm_lab.tables.cell_patterns import match_cells
from fm_lab.tables.encoding.encoder import join_unseen_columns
from fm_lab.tables.io.table import Table, as_table, make_unique_names
from fm_lab.tables.table_model import TableModel

CSV_CHUNK_ROWS = 50_000
SIGNED_NUMBER = r"[-+][0-9.,]*[0-9](?:[eE][-+]?[0-9]+)?"


def build_prediction_frame(
    model: TableModel, source: Table | pd.DataFrame, keep_columns: bool = True
) -> pd.DataFrame:
    """Return one row for each row of `source`.

    The columns are `prediction`, `unseen` (the names of the columns whose value training never saw) and, if
    requested, those of `source`.
    """
    table = as_table(source)
    encoded = model.encode(table)
    predictions, unseen = model.predict(encoded), encoded.unseen
    del encoded  # releases X before the text is built
    frame = pd.DataFrame({"prediction": predictions, "unseen": join_unseen_columns(unseen, len(table))})
    if keep_columns:
        frame = pd.concat([frame, table.frame.reset_index(drop=True)], axis=1)
    return frame.set_axis(make_unique_names(frame.columns), axis=1)


def format_csv(frame: pd.DataFrame, header: bool = True) -> str:
    """Return `frame` as CSV, with an apostrophe before text that a spreadsheet would evaluate.

    For a download, encode it as "utf-8-sig": Excel needs the byte order mark to detect UTF-8.
    """
    escaped = frame.apply(
        lambda cells: cells if pd.api.types.is_numeric_dtype(cells) else _escape_formulas(cells)
    )
    escaped = escaped.set_axis(_escape_formulas(pd.Series(frame.columns)).tolist(), axis=1)
    return escaped.to_csv(index=False, header=header, lineterminator="\n", float_format="%.12g")


def iterate_csv_chunks(frame: pd.DataFrame) -> Iterator[str]:
    """Yield the CSV text of `frame` in chunks of CSV_CHUNK_ROWS rows, to bound the memory used."""
    for start in range(0, len(frame), CSV_CHUNK_ROWS):
        yield format_csv(frame.iloc[start : start + CSV_CHUNK_ROWS], header=start == 0)


def _escape_formulas(cells: pd.Series) -> pd.Series:
    cells = cells.astype("str").fillna("")
    is_formula = cells.str.contains(r"^(?:[\t\r]|\s*[-+=@＝＋－＠])") & ~match_cells(cells, SIGNED_NUMBER)
    return cells.mask(is_formula, "'" + cells)
