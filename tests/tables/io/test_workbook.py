import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from fm_lab.tables import PAGE_LIMITS, as_table, read_table
from tests.tables.io.samples import TYPED_ROWS, build_workbook, get_error_note, read_cells


def test_limits_apply_to_the_decompressed_workbook():
    limits = replace(PAGE_LIMITS, bytes=100_000)
    corners = '<row r="1"><c r="A1"><v>1</v></c></row><row r="900000"><c r="ZZ900000"><v>1</v></c></row>'
    copies = "".join(f'<row r="{r}"><c r="A{r}" t="s"><v>0</v></c></row>' for r in range(1, 100))
    assert get_error_note(build_workbook([["a" * 200_000]]), limits=limits).code == "too_many_bytes"
    assert get_error_note(build_workbook(corners), limits=limits).code == "too_many_cells"
    assert (
        get_error_note(build_workbook(copies, shared=["a" * 5_000]), limits=limits).code == "too_many_bytes"
    )


def test_a_merged_cell_fills_its_range():
    rows = [
        ["Sales by region"],
        ["region", "half", None, "note"],
        [None, "first", "second", None],
        ["north", 1.5, 2, "a"],
        [None, 3.5, None, "b"],
        ["south", 5, 6, None],
        [None, 7, 8, "d"],
        [],
        ["Source: our own records"],
    ]
    merged = ["A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "B5:C5", "A6:A7", "A9:D9"]
    for expect in (), ["region"]:
        table = read_table(build_workbook(rows, merged=merged), "f", expect=expect)
        assert table.frame.to_dict("list") == {
            "region": ["north", "north", "south", "south"],
            "first": ["1.5", "3.5", "5", "7"],
            "second": ["2", "3.5", "6", "8"],
            "note": ["a", "b", "", "d"],
        }
        assert table.get_typed_mask("second").all()


def test_merged_ranges_are_relative_to_the_sheet_and_clipped_to_its_cells():
    rows = [[], [None, "k", "y"], [None, "a", 1], [None, None, 2]]
    assert read_cells(build_workbook(rows, merged=["A1:A4", "B3:B1000000"])) == [["a", "1"], ["a", "2"]]


def test_merged_cells_count_towards_the_size_limit():
    rows = [["k", "y"], ["a" * 5_000, 0], *([None, index] for index in range(50))]
    data = build_workbook(rows, merged=["A2:A52"])
    assert get_error_note(data, limits=replace(PAGE_LIMITS, bytes=100_000)).code == "too_many_bytes"


def test_typed_cells_are_distinguished_from_text():
    rows = [["Title"], [], [None, "x", "y"], [None, 1.125, 1], [None, "1.125", 2], [None, None, 3]]
    frame = pd.DataFrame({"x": [1.125, "1.125", None]})
    for table in read_table(build_workbook(rows), "f"), as_table(frame):
        assert list(table.frame["x"]) == ["1.125", "1.125", ""]
        assert list(table.get_typed_mask("x")) == [True, False, False]
    assert not read_table(b"x\n1.125\n", "f").get_typed_mask("x").any()


@pytest.mark.parametrize("rows", [[], [[" "]]])
def test_an_empty_sheet_is_named(rows):
    assert get_error_note(build_workbook(TYPED_ROWS, rows), sheet="S1").say() == "f: the sheet “S1” is empty."


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_ZSTANDARD])
def test_a_corrupt_compression_method_is_a_damaged_workbook(method):
    data = bytearray(build_workbook(TYPED_ROWS))
    data[data.rindex(b"PK\x01\x02") + 10] = method  # in the last entry of the central directory
    assert get_error_note(bytes(data)).code == "bad_workbook"
