import io
import zipfile
from dataclasses import replace

import pytest

from fm_lab.tables import PAGE_LIMITS, fit, prepare, read_table, save_model
from tests.tables.io.samples import (
    HEADER,
    ROWS,
    TYPED_ROWS,
    build_workbook,
    format_rows,
    get_error_note,
    read_cells,
    read_sample,
)

VARIANTS = {
    "commas": format_rows(),
    "tabs": format_rows("\t"),
    "semicolons": format_rows(";"),
    "double colons": format_rows("::"),
    "bars": format_rows("|"),
    "space after comma": format_rows(", "),
    "CRLF": format_rows(end="\r\n"),
    "CR": format_rows(end="\r"),
    "empty rows": format_rows(end="\n\n") + ",,,\n   \n",
    "separator at the end": format_rows(end=",\n"),
    "quotes": '"' + format_rows('","', end='"\n"')[:-1],
    "title": "House prices, 2024\n\n" + format_rows(),
    "export details": "Exported;2024-01-31\nRows;24\n\n" + format_rows(";"),
    "group names": "where,,what,\n" + format_rows(),
    "units": format_rows(rows=[HEADER, ["", "", "m²", "EUR"], *ROWS]),
    "dashes": format_rows(rows=[HEADER, ["", "", "-", "-"], *ROWS]),
    "totals": format_rows() + "Total,,1248,23532\n",
    "two files joined": format_rows(rows=[HEADER, *ROWS[:9], HEADER, *ROWS[9:]]),
    "sep line": "sep=;\n" + format_rows(";"),
    "code fence": f"```csv\n{format_rows()}```\n",
    "R's row names": format_rows(rows=[HEADER, *([str(i), *row] for i, row in enumerate(ROWS, 1))]),
    "separate accents": format_rows().replace("ü", "u\u0308").replace("o P", "o\u00a0P"),
    "BOM": format_rows().encode("utf-8-sig"),
    "UTF-16": format_rows("\t", end="\r\n").encode("utf-16"),
    "Windows-1252": format_rows().encode("cp1252"),
    "workbook": build_workbook(TYPED_ROWS),
    "workbook with notes": build_workbook([["Read me"]], [["Prices"], [], *TYPED_ROWS]),
}


@pytest.mark.parametrize("expect", [(), ["price"]])
@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_gives_the_same_table(variant, expect):
    table = read_sample(VARIANTS[variant], expect=expect)
    assert table.columns == HEADER
    assert table.frame.to_numpy().tolist() == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_chinese_text_is_decoded(encoding):
    rows = [["城市", "户型", "价格"], *(["北京", "两室一厅", str(i)] for i in range(12))]
    table = read_table(format_rows(rows=rows).encode(encoding), "f")
    assert [table.columns, *table.frame.to_numpy().tolist()] == rows


def test_explicit_encoding_overrides_detection():
    assert read_table("a,b\nМосква,1\n".encode("cp1251"), "f", encoding="cp1251").frame.iat[0, 0] == "Москва"
    assert get_error_note(format_rows().encode("cp1252"), encoding="utf-8").values["row"] == 2


@pytest.mark.parametrize(
    ("data", "code", "row"),
    [
        ("", "empty", None),
        ("a,b\n", "no_rows", None),
        (format_rows().replace("Köln", "Köln, Nord", 1), "long_row", 3),
        (format_rows(rows=[HEADER, *ROWS * 10]) + "1,a,b,c,2,3\n", "long_row", 242),
        (format_rows().replace("Köln", '"Köln', 1), "open_quote", 3),
        (format_rows().replace("Köln", '"Köln', 2), "open_quote", 3),
        ("1 1:1\n0 2:1\n1 2:1 3:x\n0 1:1\n", "bad_entry", 3),
        ("1 1:1\n1,2 2:1\n", "several_labels", 2),
        ('[\n {"a": 1, "b": 2}\n]', "not_a_table", None),
        (b"\x1f\x8b\x08\x00", "bad_archive", None),
        (build_workbook(TYPED_ROWS)[:-40], "bad_archive", None),
    ],
    ids=range(11),
)
def test_error_has_code_and_row_number(data, code, row):
    note = get_error_note(data)
    assert (note.code, note.values.get("row")) == (code, row)


@pytest.mark.parametrize("limit", ["bytes", "rows", "columns", "cells"])
@pytest.mark.parametrize("variant", ["commas", "workbook"])
def test_each_size_limit_is_enforced(variant, limit):
    assert (
        get_error_note(VARIANTS[variant], limits=replace(PAGE_LIMITS, **{limit: 3})).code
        == f"too_many_{limit}"
    )


@pytest.mark.parametrize("header", [[["a", "b", "c"]], []])
@pytest.mark.parametrize("separator", [",", ";", "|", "::"])
@pytest.mark.parametrize(
    "cell", ["2024-01-31 17:05:09", "2024-01-31 17:05:09.250", "1/31/2024 7:05", "20240131 17:05", "won 2:1"]
)
def test_a_last_cell_with_a_colon_is_not_a_sparse_entry(cell, separator, header):
    rows = [[str(index), str(index % 3), cell] for index in range(12)]
    assert read_cells(format_rows(separator, header + rows)) == rows


@pytest.mark.parametrize(
    "data", [b"1 1:25 2:30\n0 1:41 3:12\n", b"-1 3:25\n+1 2:10\n", b"1:25 2:30\n1:41 3:12\n"]
)
def test_sparse_values_that_resemble_times_of_day_are_sparse(data):
    assert read_table(data, "f").format == "sparse"


def test_sparse_lines_drop_comments_and_qid():
    table = read_table(b"# made by hand\n+1 qid:3 1:0.5\t7:1 # first\r\n-1\n\n2:1e-3\n", "f")
    assert table.frame.to_numpy().tolist() == [["+1", "1:0.5\t7:1"], ["-1", ""], ["", "2:1e-3"]]
    assert list(table.frame.index) == [2, 3, 5]


@pytest.mark.parametrize("decimal", [None, ".", ","])
def test_the_decimal_mark_is_only_what_the_caller_specified(decimal):
    assert read_table(b"x;y\n1,5;2\n", "f", decimal=decimal).decimal == decimal


def test_a_saved_model_is_not_a_table():
    export = io.BytesIO()
    libfm_model = "#global bias W0\n1\n#unary interactions Wj\n1\n#pairwise interactions Vj,f\n1 2\n"
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr("libfm.model", libfm_model)
    model = fit(prepare(read_table(format_rows().encode(), "f"), "price"), k=2, epochs=1, solver="als").model
    for data in save_model(model), libfm_model, export.getvalue():
        assert get_error_note(data).code == "is_a_model"


@pytest.mark.parametrize(
    ("encoding", "cell_text"),
    [
        ("big5", "城市 銷量 臺北 高雄 臺中 花蓮"),
        ("big5", "學歷 收入 大學 碩士 博士 高中"),
        ("gbk", "品牌 价格 1 2"),
        ("gbk", "年龄 评分 1 2"),
        ("utf-8", "rating area ★★★ m² ½ ±"),
    ],
)
def test_similar_encodings_are_distinguished(encoding, cell_text):
    first_name, second_name, *values = cell_text.split()
    rows = [[first_name, second_name], *([value, "1.5"] for value in values * 10)]
    table = read_table(format_rows(rows=rows).encode(encoding), "f")
    assert [table.columns, *table.frame.to_numpy().tolist()] == rows
