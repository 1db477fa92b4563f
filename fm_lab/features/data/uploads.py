"""Reading uploaded tables and models within the memory quota. Nothing is shared or written to disk."""

import io
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from fm_lab.features.data.experiment import (
    TableExperiment,
    allocate_experiment,
    estimate_encoding_peak,
    measure_table_bytes,
)
from fm_lab.features.data.labeled_problem import LabeledProblem
from fm_lab.runtime.memory_quota import MEMORY_QUOTA, MemoryQuotaExceededError
from fm_lab.tables import (
    PAGE_LIMITS,
    BadInput,
    Table,
    TableModel,
    TableProblem,
    build_prediction_frame,
    guess_target_column,
    open_model,
    prepare,
    read_table,
)
from fm_lab.tables.io.decompression import DOCUMENT_MEMBERS, iterate_decompressed_chunks
from fm_lab.tables.io.workbook import ZIP_ERRORS, ZIP_SIGNATURE

# The peak memory of parsing, for each byte of text and for each cell or entry.
PARSING_BYTES_PER_BYTE, PARSING_BYTES_PER_TOKEN = 6, 20
TOKEN_SEPARATORS = b",;\t|: \n"
MODEL_BYTES_PER_FEATURE = 200  # its label and its linear weight
PREDICTION_BYTES_PER_ROW = 40

type UploadError = BadInput | MemoryQuotaExceededError
UPLOAD_ERRORS = (BadInput, MemoryQuotaExceededError)


@dataclass(frozen=True, eq=False)
class UploadedFile:
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class UploadOptions:
    """A file with the user's choices for it. Whatever is omitted is detected."""

    file: UploadedFile
    read_options: Mapping[str, Any] = field(default_factory=dict)  # keyword arguments of `read_table`
    target: str | None = None
    positive_class: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)
    split_by: str | None = None  # the time column; None splits at random

    def replace_read_option(self, name: str, value: object) -> UploadOptions:
        """Return these options with `read_options[name]` set to `value`, or removed if that is ""."""
        read_options = {**self.read_options, name: value}
        if value == "":
            del read_options[name]
        return replace(self, read_options=read_options)


@dataclass(frozen=True)
class UploadResult:
    """Either `experiment` or `error` is set. `table` and `target` are set if loading got that far."""

    options: UploadOptions
    table: Table | None = None
    target: str | None = None
    experiment: TableExperiment | None = None
    error: UploadError | None = None


@dataclass(frozen=True, eq=False)
class SavedModel:
    file: UploadedFile
    model: TableModel
    is_libfm: bool
    libfm_task: str | None  # "regression", "logistic" or "probit"; None until the user names it

    @property
    def needs_task(self) -> bool:
        """Whether the user has yet to name the task, which a libFM model file does not record."""
        return self.is_libfm and self.libfm_task is None


@dataclass(frozen=True, eq=False)
class PredictionResult:
    model: TableModel
    table: Table
    frame: pd.DataFrame  # the predictions, followed by the table's columns

    @property
    def unseen_row_count(self) -> int:
        return int((self.frame["unseen"] != "").sum())


def strip_traceback(error: UploadError) -> UploadError:
    """Return `error` without its traceback and causes, whose frames would retain the file."""
    error.__context__ = error.__cause__ = None
    return error.with_traceback(None)


def receive_file(name: str, size_bytes: int, read_bytes: Callable[[], bytes]) -> UploadedFile:
    """Call `read_bytes` if `size_bytes` is within the page's limit and the memory quota."""
    PAGE_LIMITS.check_sizes(name, bytes=size_bytes)
    return MEMORY_QUOTA.allocate(size_bytes, lambda: UploadedFile(name, read_bytes()))


def _list_archive_members(data: bytes) -> list[zipfile.ZipInfo]:
    """Return the members of a zip, or [] for other data. The parser reports a damaged archive."""
    if data.startswith(ZIP_SIGNATURE):
        with suppress(*ZIP_ERRORS):
            return zipfile.ZipFile(io.BytesIO(data)).infolist()
    return []


def estimate_parsing_peak(data: bytes) -> int:
    """Return the peak memory, in bytes, of parsing a table or a model. The page's limits bound it."""
    members = _list_archive_members(data)
    if any(member.filename in DOCUMENT_MEMBERS for member in members):
        return PARSING_BYTES_PER_BYTE * min(sum(member.file_size for member in members), PAGE_LIMITS.bytes)
    byte_count = token_count = 0
    with suppress(BadInput):  # the parser reports it, under the file's name
        for chunk in iterate_decompressed_chunks(data, "", PAGE_LIMITS):
            byte_count += len(chunk)
            token_count += sum(map(chunk.count, TOKEN_SEPARATORS))
    return PARSING_BYTES_PER_BYTE * byte_count + PARSING_BYTES_PER_TOKEN * min(token_count, PAGE_LIMITS.cells)


def _parse_table(options: UploadOptions, read: Callable[..., Table]) -> Table:
    file = options.file
    return MEMORY_QUOTA.allocate(
        estimate_parsing_peak(file.data),
        lambda: read(file.data, file.name, limits=PAGE_LIMITS, **options.read_options),
        measure_table_bytes,
    )


def get_split_column(options: UploadOptions, table: Table, target: str | None) -> str | None:
    """Return `options.split_by`, unless another choice has removed that column or made it the target."""
    return options.split_by if options.split_by in table.columns and options.split_by != target else None


def _get_resolved_options(problem: TableProblem, options: UploadOptions) -> tuple[object, ...]:
    """Return all that determines the problem for a given file, whether it was chosen or detected."""
    table = problem.table
    parsing = table.encoding, table.separator, table.decimal, table.header, table.sheet
    return *parsing, problem.target, problem.kinds, get_split_column(options, table, problem.target.name)


def load_upload(options: UploadOptions, previous_results: Sequence[UploadResult] = ()) -> UploadResult:
    """Parse and encode a file. A failure is returned as the result's `error`.

    If one of `previous_results` resolved to the same options, its experiment is returned, with its models.
    """
    same_file = [result for result in previous_results if result.options.file is options.file]
    for result in same_file:
        if result.experiment and result.options == options:
            return result
    same_parsing = (
        result.table for result in same_file if result.options.read_options == options.read_options
    )
    table, target = next((table for table in same_parsing if table is not None), None), None
    try:
        if table is None:
            table = _parse_table(options, read_table)
        target = options.target if options.target in table.columns else guess_target_column(table)
        experiment = _create_experiment(table, target, options)
    except UPLOAD_ERRORS as error:
        return UploadResult(options, table, target, error=strip_traceback(error))
    resolved_options = _get_resolved_options(experiment.problem, options)
    for result in same_file:
        if (
            result.experiment
            and _get_resolved_options(result.experiment.problem, result.options) == resolved_options
        ):
            return replace(result, options=options)
    return UploadResult(options, table, experiment.problem.target.name, experiment)


def _create_experiment(table: Table, target: str | None, options: UploadOptions) -> TableExperiment:
    kinds = {name: kind for name, kind in options.kinds.items() if name in table.columns and name != target}

    def encode_table() -> TableExperiment:
        split_by = get_split_column(options, table, target)
        problem = prepare(table, target, kinds=kinds, positive=options.positive_class, split_by=split_by)
        return TableExperiment(LabeledProblem(problem))

    return allocate_experiment(table, encode_table)


def load_saved_model(file: UploadedFile, libfm_task: str | None = None) -> SavedModel:
    """Open an FM Lab or libFM model. Raises BadInput or MemoryQuotaExceededError."""
    link = None if libfm_task == "regression" else libfm_task
    model = MEMORY_QUOTA.allocate(
        estimate_parsing_peak(file.data),
        lambda: open_model(file.data, file.name, link=link, limits=PAGE_LIMITS),
        lambda model: model.fm.V.nbytes + MODEL_BYTES_PER_FEATURE * model.fm.n,
    )
    is_libfm = all(member.filename != "model.json" for member in _list_archive_members(file.data))
    return SavedModel(file, model, is_libfm, libfm_task)


def predict_file(options: UploadOptions, model: TableModel) -> PredictionResult:
    """Predict every row of a file. Raises BadInput or MemoryQuotaExceededError."""
    table = _parse_table(options, model.read)
    return MEMORY_QUOTA.allocate(
        estimate_encoding_peak(table),
        lambda: PredictionResult(model, table, build_prediction_frame(model, table)),
        lambda result: PREDICTION_BYTES_PER_ROW * len(table),
    )
