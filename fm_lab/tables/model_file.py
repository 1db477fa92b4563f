"""Save and open a model: a zip archive of JSON and raw arrays. docs/model-format.md describes it."""

import io
import zipfile

import msgspec
import numpy as np

from fm_core import FM
from fm_lab.tables import libfm
from fm_lab.tables.encoding import Encoding
from fm_lab.tables.encoding.column_encoders import (
    BinnedColumn,
    CategoryColumn,
    ColumnEncoder,
    NumberColumn,
    SetColumn,
    SparseColumn,
)
from fm_lab.tables.encoding.number_parsing import NumberFormat
from fm_lab.tables.encoding.sets import SetSyntax
from fm_lab.tables.encoding.target import Target
from fm_lab.tables.io.workbook import ZIP_ERRORS, ZIP_SIGNATURE
from fm_lab.tables.limits import COMMAND_LIMITS, InputLimits
from fm_lab.tables.model_schema import (
    FORMAT,
    VERSION,
    BinnedRecord,
    CategoryRecord,
    ColumnRecord,
    ModelRecord,
    NumberFormatRecord,
    NumberRecord,
    SetRecord,
    SparseRecord,
    TargetRecord,
    VersionRecord,
    decode_record,
)
from fm_lab.tables.notes import BadInput
from fm_lab.tables.table_model import TableModel

JSON_MEMBER, W_MEMBER, V_MEMBER = "model.json", "w.f64", "V.f32"
LIBFM_MEMBER = "libfm.model"  # in the libFM export that the data page offers


def save_model(model: TableModel) -> bytes:
    """Return the contents of the model's file. Equal models give identical bytes."""
    target = model.target
    record = ModelRecord(
        format=FORMAT,
        version=VERSION,
        target=TargetRecord(
            target.name,
            target.task,
            target.positive,
            target.negative,
            _to_format_record(target.number_format),
        ),
        link=model.link,
        file_columns=model.columns,
        header=model.header,
        columns=[_to_column_record(column) for column in model.encoding.columns],
        n=model.fm.n,
        k=model.fm.k,
        w0=float(model.fm.w0),
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(JSON_MEMBER), msgspec.json.encode(record), zipfile.ZIP_DEFLATED)
        archive.writestr(zipfile.ZipInfo(W_MEMBER), model.fm.w.astype("<f8").tobytes())
        archive.writestr(zipfile.ZipInfo(V_MEMBER), model.fm.V.astype("<f4").tobytes())
    return buffer.getvalue()


def open_model(
    data: bytes,
    name: str,
    *,
    task: str | None = None,
    link: str | None = None,
    limits: InputLimits = COMMAND_LIMITS,
) -> TableModel:
    """Open an FM Lab model, a libFM model, or a zipped libFM export.

    Parameters
    ----------
    data, name : the contents of the file, and its name for messages
    task, link : for a libFM model, which records neither. `link` is "logistic" or "probit", and implies
        classification. An FM Lab model records both: it refuses `link`, and any other `task`.
    """
    limits.check_sizes(name, bytes=len(data))
    if not data.startswith(ZIP_SIGNATURE):
        return libfm.parse_libfm_model(data, name, task, limits, link)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if JSON_MEMBER in archive.namelist():
            model = _read_archive(archive, name, limits)
        elif LIBFM_MEMBER in archive.namelist():
            limits.check_sizes(name, bytes=archive.getinfo(LIBFM_MEMBER).file_size)
            return libfm.parse_libfm_model(_read_member(archive, LIBFM_MEMBER), name, task, limits, link)
        else:
            raise BadInput("not_a_model", file=name)
    except BadInput:
        raise
    except (*ZIP_ERRORS, msgspec.DecodeError, KeyError, OverflowError):
        raise BadInput("damaged_model", file=name) from None
    if task not in (None, model.target.task):
        raise BadInput("other_task", file=name)
    if link is not None:
        raise BadInput("unused_link", file=name)
    return model


def _read_member(archive: zipfile.ZipFile, member_name: str) -> bytes:
    member = archive.getinfo(member_name)
    # Only DEFLATE's output is bounded by the size passed to `read`, and no release writes another method.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"unsupported compress_type {member.compress_type}")
    return archive.open(member).read(member.file_size + 1)


def _read_archive(archive: zipfile.ZipFile, name: str, limits: InputLimits) -> TableModel:
    limits.check_sizes(name, bytes=sum(member.file_size for member in archive.infolist()))
    text = _read_member(archive, JSON_MEMBER)
    if sum(map(text.count, (b"[", b"{", b","))) > limits.cells:  # decoded JSON takes many times its size
        raise BadInput("too_many_features", file=name, limit=limits.features)
    header = msgspec.json.decode(text, type=VersionRecord)
    if header.format != FORMAT:
        raise BadInput("not_a_model", file=name)
    if header.version > VERSION:
        raise BadInput("newer_model", file=name, version=header.version, known=VERSION)
    record = decode_record(text, header.version)
    limits.check_sizes(name, features=record.n, columns=len(record.columns))

    encoding = Encoding([_from_column_record(column) for column in record.columns])
    if len(encoding) != record.n:
        raise BadInput("damaged_model", file=name)
    w = np.frombuffer(_read_member(archive, W_MEMBER), "<f8")
    V = np.frombuffer(_read_member(archive, V_MEMBER), "<f4").reshape(record.n, record.k)
    saved = record.target
    target = Target(
        saved.name, saved.task, saved.positive, saved.negative, _from_format_record(saved.number_format)
    )
    fm = FM(record.w0, w, V.astype(np.float64))
    return TableModel(fm, encoding, target, record.file_columns, record.header, record.link)


def _to_column_record(column: ColumnEncoder) -> ColumnRecord:
    match column:
        case CategoryColumn(name, values):
            return CategoryRecord(name, values)
        case SetColumn(name, values, syntax):
            return SetRecord(name, values, syntax.separator, syntax.is_bracketed)
        case NumberColumn(name, center, scale, use_log, has_empty_feature, number_format):
            return NumberRecord(
                name, center, scale, use_log, has_empty_feature, _to_format_record(number_format)
            )
        case BinnedColumn(name, edges, has_empty_feature, number_format):
            return BinnedRecord(name, edges, has_empty_feature, _to_format_record(number_format))
        case SparseColumn(_, indices, centers, scales, fields):
            return SparseRecord("features", indices, centers, scales, fields)


def _from_column_record(record: ColumnRecord) -> ColumnEncoder:
    match record:
        case CategoryRecord(name, values):
            return CategoryColumn(name, values)
        case SetRecord(name, values, separator, bracketed):
            return SetColumn(name, values, SetSyntax(separator, bracketed))
        case NumberRecord(name, center, scale, log, marks_empty, number_format):
            return NumberColumn(name, center, scale, log, marks_empty, _from_format_record(number_format))
        case BinnedRecord(name, edges, marks_empty, number_format):
            return BinnedColumn(name, edges, marks_empty, _from_format_record(number_format))
        case SparseRecord(name, indices, centers, scales, fields):
            return SparseColumn(name, indices, centers, scales, fields)


def _to_format_record(number_format: NumberFormat) -> NumberFormatRecord:
    return NumberFormatRecord(number_format.decimal_mark, number_format.date_order, number_format.unit)


def _from_format_record(record: NumberFormatRecord) -> NumberFormat:
    return NumberFormat(record.decimal, record.dates, record.unit)
