"""The files that the data page offers. Each is built on request, one at a time, to bound the memory used."""

import io
import threading
import zipfile
from codecs import BOM_UTF8

import numpy as np
import pandas as pd

from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.tables import build_prediction_frame
from fm_lab.tables.io.table import make_unique_names
from fm_lab.tables.libfm_export import SPLIT_NAMES, build_export, format_load_command
from fm_lab.tables.prediction_csv import iterate_csv_chunks

EXPORT_STEM = "libfm"

_build_lock = threading.RLock()


def build_csv(frame: pd.DataFrame) -> bytes:
    """Return `frame` as CSV, with the byte order mark that Excel needs to detect UTF-8."""
    with _build_lock:
        return b"".join([BOM_UTF8, *(chunk.encode() for chunk in iterate_csv_chunks(frame))])


def build_predictions_csv(evaluated: EvaluatedModel) -> bytes:
    """Return a CSV of every row of the table, with its prediction and the name of its split."""
    problem = evaluated.labeled.problem
    with _build_lock:
        frame = build_prediction_frame(evaluated.model, problem.table)
        split_names = np.full(len(frame), "", dtype=object)
        for name in SPLIT_NAMES:
            split_names[getattr(problem, name).rows] = name
        frame.insert(2, make_unique_names([*frame.columns, "split"])[-1], split_names)
        return build_csv(frame)


def build_libfm_zip(evaluated: EvaluatedModel) -> bytes:
    """Return a zip of the libFM export and the command that loads it. `check_exportable` must pass."""
    buffer = io.BytesIO()
    with _build_lock, zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for suffix, contents in build_export(evaluated.labeled.problem, evaluated.model):
            archive.writestr(f"{EXPORT_STEM}.{suffix}", contents)
        archive.writestr("command.txt", format_load_command(evaluated.model, EXPORT_STEM) + "\n")
    return buffer.getvalue()
