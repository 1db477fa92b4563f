import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from compression import zstd
from dataclasses import replace

import pytest

from fm_lab.features.data.uploads import estimate_parsing_peak
from fm_lab.tables import PAGE_LIMITS, BadInput, read_table

CSV = "城市,y\n".encode() + b"".join(b"c%d,%d\n" % (index % 7, index) for index in range(3000))


def create_zip(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def compress_as_finder(data):
    return create_zip(
        {"data/": b"", "data/a.csv": data, "__MACOSX/data/._a.csv": b"x", "data/.DS_Store": b"x"}
    )


def get_error_code(data, **options):
    with pytest.raises(BadInput) as error:
        read_table(data, "file", **options)
    return error.value.note.code


@pytest.mark.parametrize(
    "compress", [gzip.compress, bz2.compress, lzma.compress, zstd.compress, compress_as_finder]
)
class TestEachFormat:
    def test_gives_the_table_of_the_plain_file(self, compress):
        assert read_table(compress(CSV), "file").frame.equals(read_table(CSV, "file").frame)

    def test_the_limit_applies_to_the_decompressed_size(self, compress):
        data = compress(CSV)
        assert len(read_table(data, "file", limits=replace(PAGE_LIMITS, bytes=len(CSV)))) == 3000
        assert get_error_code(data, limits=replace(PAGE_LIMITS, bytes=len(CSV) - 1)) == "too_many_bytes"

    def test_a_truncated_file_is_refused(self, compress):
        assert get_error_code(compress(CSV)[:-30]) == "bad_archive"

    def test_the_page_reserves_the_memory_of_the_plain_file(self, compress):
        assert estimate_parsing_peak(compress(CSV)) == estimate_parsing_peak(CSV)


def test_concatenated_gzip_members_are_all_read():
    assert len(read_table(gzip.compress(CSV[:500]) + gzip.compress(CSV[500:]), "file")) == 3000


def test_a_zip_of_several_files_lists_them():
    with pytest.raises(BadInput, match=r"2 files.*train\.csv, test\.csv"):
        read_table(create_zip({"train.csv": CSV, "test.csv": CSV}), "file")


def test_a_tar_or_a_nested_archive_is_not_read_as_text():
    buffer, member = io.BytesIO(), tarfile.TarInfo("a.csv")
    member.size = len(CSV)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(CSV))
    assert get_error_code(buffer.getvalue()) == "not_a_table"
    assert get_error_code(gzip.compress(gzip.compress(CSV))) == "not_a_table"
