"""Read one sheet of an Excel workbook into a grid of cells."""

import io
import re
import zipfile
import zlib
from compression.zstd import ZstdError
from lzma import LZMAError

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fm_lab.tables.io.table import format_cell, is_typed_value, normalize_cells
from fm_lab.tables.limits import InputLimits
from fm_lab.tables.notes import BadInput

ZIP_SIGNATURE, XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
DECOMPRESSION_ERRORS = (zlib.error, LZMAError, ZstdError)
ZIP_ERRORS = (zipfile.BadZipFile, *DECOMPRESSION_ERRORS, EOFError, RuntimeError, OSError, ValueError)
MODEL_MEMBERS = {"model.json", "libfm.model"}  # identify a model file and a libFM export


def read_sheet(
    data: bytes, file: str, sheet_name: str | None, limits: InputLimits
) -> tuple[pd.DataFrame, pd.DataFrame, str, tuple[str, ...]]:
    """Read the sheet `sheet_name`, or by default the largest visible sheet.

    Returns
    -------
    The cells as text, indexed by row number; the mask of the cells stored as numbers or dates; the name of
    the sheet; and the names of all sheets.
    """
    try:
        if data.startswith(ZIP_SIGNATURE):
            _check_archive(zipfile.ZipFile(io.BytesIO(data)), file, limits)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        worksheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
        names = tuple(entry.name for entry in worksheets)
        if sheet_name is not None and sheet_name not in names:
            raise BadInput("no_sheet", file=file, sheet=sheet_name, sheets=", ".join(names))
        visible_names = [entry.name for entry in worksheets if entry.visible == SheetVisibleEnum.Visible]
        candidates = [sheet_name] if sheet_name else visible_names
        sheets = (book.get_sheet_by_name(name, load_merged_cells=True) for name in candidates)
        sheet = max(sheets, key=lambda candidate: candidate.height * candidate.width)
    except BadInput:
        raise
    except (CalamineError, *ZIP_ERRORS):
        raise BadInput("bad_workbook", file=file) from None
    if sheet.start is None:
        raise BadInput("empty_sheet", file=file, sheet=sheet.name)
    limits.check_sizes(file, rows=sheet.height - 1, columns=sheet.width)
    values = np.array(sheet.to_python(), dtype=object)
    _fill_merged_cells(values, sheet, sheet.start, file, limits)
    cells = pd.DataFrame(values, index=np.arange(len(values)) + sheet.start[0] + 1, dtype=object)
    grid = cells.map(format_cell).astype("str").apply(normalize_cells)
    if (grid == "").all(axis=None):
        raise BadInput("empty_sheet", file=file, sheet=sheet.name)
    return grid, cells.map(is_typed_value), sheet.name, names


def _fill_merged_cells(
    values: NDArray[np.object_], sheet: CalamineSheet, origin: tuple[int, int], file: str, limits: InputLimits
) -> None:
    """Copy the value of each merged cell over its range, in place. `origin` is the cell `values[0, 0]`."""
    is_filled = values != ""
    filled_counts, is_used_column = is_filled.sum(axis=1), is_filled.any(axis=0)
    cell_count = byte_count = 0
    for corners in sheet.merged_cell_ranges:
        (top, left), (bottom, right) = np.subtract(corners, origin)
        region = values[top : bottom + 1, left : right + 1]
        if min(top, left) < 0 or not region.size or not is_filled[top, left]:
            continue
        cell_count += region.size
        byte_count += region.size * len(str(region[0, 0]))
        limits.check_sizes(file, cells=cell_count, bytes=byte_count)
        is_title = right > left and filled_counts[top : bottom + 1].sum() == 1  # or a remark below the table
        if not is_title:  # a column with no value of its own only widens its neighbor, and stays empty
            region[:, is_used_column[left : right + 1]] = region[0, 0]


def _check_archive(archive: zipfile.ZipFile, file: str, limits: InputLimits) -> None:
    """Refuse an archive that is not a workbook, or that would exceed `limits` once loaded."""
    if "xl/workbook.xml" not in archive.namelist():
        raise BadInput("is_a_model" if MODEL_MEMBERS & set(archive.namelist()) else "not_a_table", file=file)
    limits.check_sizes(file, bytes=sum(member.file_size for member in archive.infolist()))
    members = [member for member in archive.infolist() if member.filename.lower().endswith(".xml")]
    string_lengths = np.zeros(1, dtype=int)
    for member in sorted(members, key=lambda member: "sharedstrings" not in member.filename.lower()):
        xml = archive.open(member).read(member.file_size)
        if "sharedstrings" in member.filename.lower():
            string_lengths = np.array([len(text) for text in re.split(rb"<(?:\w+:)?si\b", xml)[1:]] or [0])
            continue
        # A sheet is allocated as the bounding box of its non-empty cells.
        column_labels, height = set(), 0
        for cell in re.finditer(rb""" r=["']([A-Z]{1,3})([0-9]{1,9})["'][^<>/]*>""", xml):
            column_labels.add(cell[1])
            height = max(height, int(cell[2]))
        width = max(map(_parse_column_label, column_labels), default=0)
        limits.check_sizes(file, cells=height * width)
        if string_lengths.max() * height * width > limits.bytes:  # each reference to a string is a copy
            indices = [int(index) for index in re.findall(rb't="s"[^<>]*><(?:\w+:)?v>([0-9]{1,9})<', xml)]
            limits.check_sizes(
                file, bytes=int(string_lengths.take(np.array(indices, int), mode="clip").sum())
            )


def _parse_column_label(label: bytes) -> int:
    """Return the 1-based position of a column such as b"AB"."""
    return sum((letter - ord("A") + 1) * 26**exponent for exponent, letter in enumerate(reversed(label)))
