"""Decompress gzip, bzip2, xz, zstd or a zip of one file, within the size limit."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from compression import zstd
from pathlib import PurePosixPath
from typing import IO

from fm_lab.tables.io.workbook import MODEL_MEMBERS, ZIP_ERRORS, ZIP_SIGNATURE
from fm_lab.tables.limits import InputLimits
from fm_lab.tables.notes import BadInput

CHUNK_BYTES = 1 << 22
DECOMPRESSORS_BY_SIGNATURE: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,  # a data frame, or a skippable frame
}
# A zip with one of these members is itself a document: a workbook, a model or a libFM export.
DOCUMENT_MEMBERS = {"xl/workbook.xml", "[Content_Types].xml", "mimetype", *MODEL_MEMBERS}


def decompress_file(data: bytes, name: str, limits: InputLimits) -> bytes:
    """Return the contents of the compressed file `data`, or `data` itself if it is not compressed."""
    return b"".join(iterate_decompressed_chunks(data, name, limits))


def iterate_decompressed_chunks(data: bytes, name: str, limits: InputLimits) -> Iterator[bytes]:
    """Yield the contents in chunks. Raise BadInput as soon as their total size exceeds `limits.bytes`."""
    try:
        stream = _open_compressed_stream(data, name, limits)
        if stream is None:
            yield data
            return
        with stream:
            while chunk := stream.read(CHUNK_BYTES):
                limits.check_sizes(name, bytes=stream.tell())
                yield chunk
    except BadInput:
        raise
    except ZIP_ERRORS:
        raise BadInput("bad_archive", file=name) from None


def is_compressed_stream(data: bytes) -> bool:
    """Return whether `data` starts with the signature of gzip, bzip2, xz or zstd."""
    return any(re.match(signature, data) for signature in DECOMPRESSORS_BY_SIGNATURE)


def _open_compressed_stream(
    data: bytes, name: str, limits: InputLimits
) -> io.BufferedIOBase | IO[bytes] | None:
    for signature, open_stream in DECOMPRESSORS_BY_SIGNATURE.items():
        if re.match(signature, data):
            return open_stream(io.BytesIO(data))
    if not data.startswith(ZIP_SIGNATURE):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    if not DOCUMENT_MEMBERS.isdisjoint(archive.namelist()):
        return None
    members = [member for member in archive.infolist() if _is_data_member(member)]
    if not members:
        raise BadInput("empty", file=name)
    if len(members) > 1:
        names = ", ".join(member.filename for member in members)
        raise BadInput("several_members", file=name, count=len(members), members=names)
    (member,) = members
    limits.check_sizes(name, bytes=member.file_size)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadInput("bad_archive", file=name)  # only DEFLATE's output is bounded by the size of a read
    return archive.open(member)


def _is_data_member(member: zipfile.ZipInfo) -> bool:
    """Return False for a directory, and for the metadata that macOS and Windows add to an archive."""
    file_name = PurePosixPath(member.filename).name
    return not (member.is_dir() or file_name.startswith("._") or file_name in (".DS_Store", "Thumbs.db"))
