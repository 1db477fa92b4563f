"""The files that the command writes, and the rule for which existing files it may replace.

Without --overwrite, it replaces only empty files and its own output: an FM Lab model, or an unmodified file
of an earlier libFM export. libFM's formats have no field that identifies the writer, so an export's manifest
records checksums.
"""

import errno
import hashlib
import json
import os
import stat
import tempfile
import unicodedata
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fm_lab.cli.arguments import STDIN_NAME
from fm_lab.cli.atomic_write import is_stream, write_files_atomically
from fm_lab.tables import BadInput
from fm_lab.tables.io.workbook import ZIP_ERRORS
from fm_lab.tables.libfm_export import FILE_SUFFIXES
from fm_lab.tables.model_schema import FORMAT as MODEL_FORMAT

MANIFEST_SUFFIX = "export.json"
MANIFEST_FORMAT = "fm-lab libFM export"
JSON_ERRORS = (ValueError, LookupError, TypeError, RecursionError)


def check_destinations(input_names: Sequence[str], model_name: str | None, export_stem: str | None) -> None:
    """Raise BadInput or OSError unless the model and the export can be written without losing a file."""
    paths = [Path(model_name)] if model_name else []
    if export_stem:
        paths += _get_export_paths(export_stem).values()
    _check_distinct(paths)
    for path in paths:
        _check_writable(path)
        _check_not_input(path, input_names)
    if model_name:
        _check_model_replaceable(Path(model_name))
    if export_stem:
        _check_export_replaceable(export_stem)


def check_output(input_names: Sequence[str], output_name: str, overwrite: bool) -> None:
    """Raise BadInput or OSError unless `predict` can write `output_name` without losing a file."""
    path = Path(output_name)
    _check_writable(path)
    _check_not_input(path, input_names)
    _check_output_replaceable(path, overwrite)


def write_output(output_name: str, chunks: Iterable[str], overwrite: bool) -> None:
    path = Path(output_name)
    write_files_atomically(
        {path: map(str.encode, chunks)}, before_replace=lambda: _check_output_replaceable(path, overwrite)
    )


def write_model(model_name: str, contents: bytes) -> None:
    path = Path(model_name)
    write_files_atomically({path: [contents]}, before_replace=lambda: _check_model_replaceable(path))


def write_export(stem: str, contents_by_suffix: Mapping[str, bytes]) -> None:
    """Write the files of a libFM export as `stem.suffix`, and their manifest."""
    checksums = {suffix: hashlib.sha256(data).hexdigest() for suffix, data in contents_by_suffix.items()}
    manifest = json.dumps({"format": MANIFEST_FORMAT, "sha256": checksums}, indent=2) + "\n"
    contents = {**contents_by_suffix, MANIFEST_SUFFIX: manifest.encode()}
    write_files_atomically(
        {path: [contents[suffix]] for suffix, path in _get_export_paths(stem).items()},
        before_replace=lambda: _check_export_replaceable(stem),
    )


def _get_export_paths(stem: str) -> dict[str, Path]:
    return {suffix: Path(f"{stem}.{suffix}") for suffix in (*FILE_SUFFIXES, MANIFEST_SUFFIX)}


def _check_distinct(paths: list[Path]) -> None:
    """Compare the paths as macOS and Windows do, so that a command behaves alike on every file system."""
    paths_by_key: dict[str, Path] = {}
    for path in paths:
        key = unicodedata.normalize("NFC", os.path.realpath(path)).casefold()
        if key in paths_by_key:
            raise BadInput("same_destination", file=str(path), other=str(paths_by_key[key]))
        paths_by_key[key] = path


def _check_writable(path: Path) -> None:
    if path.is_dir():
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    if not is_stream(path):
        try:
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None


def _check_not_input(path: Path, input_names: Sequence[str]) -> None:
    for name in input_names:
        if path.is_file() and os.path.samestat(path.stat(), os.stat(0 if name == STDIN_NAME else name)):
            raise BadInput("would_overwrite", file=str(path))


def _check_output_replaceable(path: Path, overwrite: bool) -> None:
    if not overwrite and _has_contents(path):
        raise BadInput("destination_exists", file=str(path))


def _has_contents(path: Path) -> bool:
    """Return whether replacing `path` would destroy data. Raise OSError if `path` is invalid."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    return status.st_size > 0 if stat.S_ISREG(status.st_mode) else not is_stream(path)


def _check_model_replaceable(path: Path) -> None:
    if _has_contents(path) and not _is_saved_model(path):
        raise BadInput("destination_not_model", file=str(path))


def _is_saved_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return json.loads(archive.read("model.json"))["format"] == MODEL_FORMAT
    except (*ZIP_ERRORS, *JSON_ERRORS):
        return False


def _check_export_replaceable(stem: str) -> None:
    paths = _get_export_paths(stem)
    checksums = _read_checksums(paths.pop(MANIFEST_SUFFIX))
    for suffix, path in paths.items():
        if _has_contents(path) and not (suffix in checksums and checksums[suffix] == _compute_checksum(path)):
            raise BadInput("destination_not_export", file=str(path))


def _read_checksums(manifest_path: Path) -> dict[str, str]:
    """Return the earlier export's checksum for each suffix. Raise BadInput if the file is not a manifest."""
    if not _has_contents(manifest_path):
        return {}
    with suppress(*JSON_ERRORS):
        manifest = json.loads(manifest_path.read_bytes())
        if manifest["format"] == MANIFEST_FORMAT:
            return dict(manifest["sha256"])
    raise BadInput("destination_not_export", file=str(manifest_path))


def _compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
