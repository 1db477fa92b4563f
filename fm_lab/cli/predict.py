"""`fm-lab predict`: print a model's predictions for a file, or the file's rows in libFM's format."""

import sys
from argparse import Namespace
from collections.abc import Iterable

import numpy as np

from fm_lab.cli.destinations import check_output, write_output
from fm_lab.cli.input_files import check_read_options, get_read_options, read_input
from fm_lab.cli.progress import show_progress
from fm_lab.tables import Note, Table, TableModel, build_prediction_frame, format_libfm_rows, open_model
from fm_lab.tables.libfm_export import encode_for_export
from fm_lab.tables.prediction_csv import iterate_csv_chunks


def run_predict(options: Namespace) -> None:
    if options.output:
        check_output([options.model, options.file], options.output, options.overwrite)
    show_progress(f"reading {options.file}")
    model = open_model(read_input(options.model), options.model, task=options.task, link=options.link)
    table = model.read(read_input(options.file), options.file, **get_read_options(options))
    check_read_options(options, table)
    show_progress(f"predicting {len(table):,} rows")
    chunks, notes = (
        _format_libfm_rows(model, table) if options.libfm else _format_predictions(model, table, options.keep)
    )
    show_progress("")
    if options.output:
        write_output(options.output, chunks, options.overwrite)
    else:
        sys.stdout.writelines(chunks)
    for note in table.notes + notes:
        print(note.say(), file=sys.stderr)


def _format_predictions(
    model: TableModel, table: Table, keep_columns: bool
) -> tuple[Iterable[str], list[Note]]:
    frame = build_prediction_frame(model, table, keep_columns=keep_columns)
    unseen_count = int((frame["unseen"] != "").sum())
    notes = [Note("unseen_rows", count=unseen_count, rows=len(frame))] if unseen_count else []
    return iterate_csv_chunks(frame), notes


def _format_libfm_rows(model: TableModel, table: Table) -> tuple[Iterable[str], list[Note]]:
    X = encode_for_export(model, table)
    targets = model.read_targets(table)
    missing_count = int(np.isnan(targets).sum())
    notes = [Note("libfm_missing_targets", count=missing_count, rows=len(X))] if missing_count else []
    return [format_libfm_rows(X, targets)], notes
