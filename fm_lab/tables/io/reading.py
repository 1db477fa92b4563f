"""Read the bytes of a file into a `Table`. No file system access."""

from collections.abc import Sequence

from charset_normalizer import from_bytes

from fm_lab.tables.io import delimited, sparse_text, workbook
from fm_lab.tables.io.decompression import decompress_file, is_compressed_stream
from fm_lab.tables.io.layout import detect_layout
from fm_lab.tables.io.table import Table
from fm_lab.tables.limits import COMMAND_LIMITS, InputLimits
from fm_lab.tables.memory import release_unused_memory
from fm_lab.tables.notes import BadInput, Note

# What Excel saves, in order of preference. GB18030 is a superset of GBK, and cp950 of Big5.
ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp950", "cp1252"]
BINARY_PREFIXES = (b"7z\xbc\xaf", b"Rar!\x1a", b"%PDF", b"\x89PNG", b"\xff\xd8\xff")
MARKUP_PREFIXES = (b"<!doctype", b"<html", b"<table", b"<?xml", b"[{", b'{"')
LIBFM_MODEL_PREFIXES = ("#global bias", "#unary interactions", "#pairwise interactions")
TAR_SIGNATURES, TAR_SIGNATURE_OFFSET = (b"ustar\0", b"ustar  \0"), 257
SAMPLE_BYTES = 300_000


def read_table(
    data: bytes,
    name: str,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    expect: Sequence[str] = (),
    sparse: bool = False,
    for_prediction: bool = False,
    limits: InputLimits = COMMAND_LIMITS,
) -> Table:
    """Read delimited text, a workbook or libSVM-style lines, any of which may be compressed.

    Parameters
    ----------
    data, name : the contents of the file, and its name for messages
    encoding, separator, header, sheet : detected if None; the table records the result
    decimal : the decimal mark, stored in the table for the parsing of its columns
    expect : names of columns that the caller will request, which identify the header row
    sparse : read text as `index:value` lines, without detecting the format
    for_prediction : keep every row below the header, even one that is empty or resembles units or a total
    limits : the maximum sizes; a larger input raises BadInput
    """
    limits.check_sizes(name, bytes=len(data))
    data = decompress_file(data, name, limits)
    sheets: tuple[str, ...] = ()
    if data.startswith((workbook.ZIP_SIGNATURE, workbook.XLS_SIGNATURE)):
        grid, typed_mask, sheet, sheets = workbook.read_sheet(data, name, sheet, limits)
        layout = detect_layout(grid, name, header, expect, for_prediction)
        frame, typed_mask = layout.select_cells(grid), layout.select_cells(typed_mask)
        encoding = separator = None
    else:
        data, encoding = _convert_to_utf8(data, name, encoding)
        sample = data[:SAMPLE_BYTES].decode(errors="ignore")
        if sample.lstrip().startswith(LIBFM_MODEL_PREFIXES):
            raise BadInput("is_a_model", file=name)
        limits.check_sizes(name, rows=data.count(b"\n") - 1)
        if for_prediction and separator is None and delimited.is_single_column(sample, expect):
            separator = "\t"  # so that cells such as 1,5 and 12:30 stay whole
        if sparse or (separator is None and sparse_text.is_sparse_text(sample)):
            frame = sparse_text.read_sparse_lines(data, name, limits)
            return Table(frame, name, "sparse", header=False, encoding=encoding, limits=limits)
        separator = separator or delimited.detect_separator(sample)
        grid, row_lengths = delimited.read_grid(data, name, separator, limits)
        if for_prediction:
            grid = delimited.drop_blank_lines(grid, data, separator)
        del data
        layout = detect_layout(grid, name, header, expect, for_prediction)
        frame = delimited.select_table(grid, layout, row_lengths, name, separator, len(expect))
        frame = delimited.convert_to_text_columns(frame)
        sheet = typed_mask = None
    del grid
    release_unused_memory()
    sheet_notes = [Note("chose_sheet", sheet=sheet, sheets=", ".join(sheets))] if len(sheets) > 1 else []
    return Table(
        frame,
        name,
        format="workbook" if sheets else "delimited",
        header=layout.header_row is not None,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        sheet=sheet,
        sheets=sheets,
        notes=sheet_notes + layout.notes,
        limits=limits,
        typed_mask=None if typed_mask is None else typed_mask.to_numpy(dtype=bool),
    )


def _convert_to_utf8(data: bytes, name: str, encoding: str | None) -> tuple[bytes, str]:
    """Return the text as UTF-8 with LF line endings, and its original encoding."""
    is_archive = is_compressed_stream(data) or data.startswith(TAR_SIGNATURES, TAR_SIGNATURE_OFFSET)
    is_markup = b"".join(data[:100].lower().split()).startswith(MARKUP_PREFIXES)
    if is_archive or is_markup or data.startswith(BINARY_PREFIXES):
        raise BadInput("not_a_table", file=name)
    encoding = encoding or _detect_encoding(data, name)
    try:
        data = data.decode(encoding).lstrip("\ufeff").encode()
    except LookupError:
        raise BadInput("no_such_encoding", encoding=encoding) from None
    except UnicodeError as error:
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise BadInput("wrong_encoding", file=name, row=row, encoding=encoding) from None
    data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n").replace(b"\0", b"")
    if not data or data.isspace():
        raise BadInput("empty", file=name)
    return data, encoding


def _detect_encoding(data: bytes, name: str) -> str:
    # The library's scores are tuned for prose: `best()` reads UTF-8 cells such as ★★★ or m² as Big5, and
    # breaks ties alphabetically. So `threshold` rejects nothing that decodes, and the ranking is explicit.
    candidates = from_bytes(data, steps=1, chunk_size=20_000, threshold=10, cp_isolation=ENCODINGS)
    if not candidates:
        raise BadInput("unknown_encoding", file=name)
    return min(
        candidates, key=lambda c: (c.encoding != "utf_8", c.chaos, ENCODINGS.index(c.encoding))
    ).encoding
