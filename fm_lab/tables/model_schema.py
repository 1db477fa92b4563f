"""The schema of `model.json`, and its migration from version 1. docs/model-format.md describes both.

Every field name here is part of the file format.
"""

from itertools import pairwise
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from fm_lab.tables.encoding.target import TASKS
from fm_lab.tables.links import LINK_FUNCTIONS

FORMAT = "fm-lab model"
VERSION = 2

type Count = Annotated[int, Meta(ge=0)]
type Scale = Annotated[float, Meta(gt=0)]


class VersionRecord(Struct):
    """The fields that every version has."""

    format: str
    version: Annotated[int, Meta(ge=1)]


class NumberFormatRecord(Struct):
    decimal: Literal[".", ","] | None
    dates: Literal["", "ymd", "dmy", "mdy"] | None
    unit: str | None


class TargetRecord(Struct):
    name: str
    task: str
    positive: str
    negative: str
    number_format: NumberFormatRecord

    def __post_init__(self) -> None:
        if self.task not in TASKS:
            raise ValueError(f"task must be one of {TASKS}, not {self.task!r}")


class CategoryRecord(Struct, tag_field="kind", tag="category"):
    name: str
    values: list[str]

    def __post_init__(self) -> None:
        _check_distinct(self.values)


class SetRecord(Struct, tag_field="kind", tag="set"):
    name: str
    values: list[str]
    separator: Annotated[str, Meta(min_length=1)]
    bracketed: bool

    def __post_init__(self) -> None:
        _check_distinct(self.values)


class NumberRecord(Struct, tag_field="kind", tag="number"):
    name: str
    center: float
    scale: Scale
    log: bool
    marks_empty: bool
    number_format: NumberFormatRecord


class BinnedRecord(Struct, tag_field="kind", tag="binned"):
    name: str
    edges: list[float]
    marks_empty: bool
    number_format: NumberFormatRecord

    def __post_init__(self) -> None:
        if any(lower >= upper for lower, upper in pairwise(self.edges)):
            raise ValueError("edges must be strictly increasing")


class SparseRecord(Struct, tag_field="kind", tag="sparse"):
    name: Literal["features"]
    indices: list[Annotated[int, Meta(ge=0, le=10**18)]]
    centers: list[float]
    scales: list[Scale]
    fields: list[Annotated[int, Meta(ge=0, le=10**9)]]

    def __post_init__(self) -> None:
        _check_distinct(self.indices)
        if not len(self.indices) == len(self.centers) == len(self.scales) == len(self.fields):
            raise ValueError("indices, centers, scales and fields must have the same length")


type ColumnRecord = CategoryRecord | SetRecord | NumberRecord | BinnedRecord | SparseRecord


class ModelRecord(VersionRecord):
    target: TargetRecord
    link: str
    file_columns: list[str]
    header: bool
    columns: Annotated[list[ColumnRecord], Meta(min_length=1)]
    n: Annotated[int, Meta(ge=1)]
    k: Count
    w0: float

    def __post_init__(self) -> None:
        _check_distinct([column.name for column in self.columns])
        _check_distinct(self.file_columns)
        if self.link not in LINK_FUNCTIONS:
            raise ValueError(f"link must be one of {tuple(LINK_FUNCTIONS)}, not {self.link!r}")
        if len(self.columns) > 1 and any(isinstance(column, SparseRecord) for column in self.columns):
            raise ValueError("a sparse column must be the only column")


class _Version1Outline(Struct):
    """The fields of version 1 that the migration changes."""

    target: dict[str, Any]
    columns: list[dict[str, Any]]


def decode_record(text: bytes, version: int) -> ModelRecord:
    """Decode and validate a `model.json` of the given version. Raises msgspec.DecodeError."""
    if version == VERSION:
        return msgspec.json.decode(text, type=ModelRecord)
    return msgspec.convert(_migrate_version_1(msgspec.json.decode(text, type=dict[str, Any])), ModelRecord)


def _migrate_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """Return the document in version 2. What version 1 did not record is null, and so detected as before."""
    outline = msgspec.convert(document, _Version1Outline)

    def migrate_fields(fields: dict[str, Any]) -> dict[str, Any]:
        number_format = {"decimal": None, "dates": fields.get("dates") or None, "unit": None}
        return fields | {"number_format": number_format, "bracketed": False}

    return document | {
        "version": 2,
        "link": "logistic",
        "target": migrate_fields(outline.target),
        "columns": [migrate_fields(column) for column in outline.columns],
    }


def _check_distinct(values: list[str] | list[int]) -> None:
    if len(set(values)) < len(values):
        raise ValueError("values must be distinct")
