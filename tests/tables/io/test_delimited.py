import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fm_lab.tables import read_table
from tests.tables.io.samples import (
    HEADER,
    ROWS,
    format_rows,
    get_error_note,
    read_cells,
)


@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_short_rows_are_padded(separator):
    rows = [row[: 4 - (i % 3 > 0)] for i, row in enumerate(ROWS)]
    table = read_table(format_rows(separator, [HEADER, *rows]).encode(), "f")
    assert table.frame.to_numpy().tolist() == [[*row, ""][:4] for row in rows]


@given(
    st.lists(st.text("ab,;\t\"'|é中\n=", max_size=6).map(lambda s: f"x{s}y"), min_size=12, max_size=20),
    st.sampled_from(",;\t"),
)
def test_csv_writer_output_round_trips(values, separator):
    # A tab and a line break in one cell of a tab-separated file can be identical to two stray quotes.
    values = [value.replace("\t", "") if separator == "\t" and "\n" in value else value for value in values]
    rows = [[str(i), value, str(i % 3)] for i, value in enumerate(values)]
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows([["n", "text", "y"], *rows])
    assert read_table(buffer.getvalue().encode(), "f").frame.to_numpy().tolist() == rows


def replace_cities(cities):
    return [[row[0], cities.get(index, row[1]), *row[2:]] for index, row in enumerate(ROWS)]


@pytest.mark.parametrize(
    "cities",
    [
        {2: '"Heroes', 20: 'single 12"'},
        {2: '"Heroes', 3: 'single 12"'},
        {0: '"Heroes', 23: 'single 12"'},
        {2: '"Heroes'},
        {23: '"Heroes'},
        {2: '"a', 5: '"b', 9: '"c'},
        {4: '"', 5: '"', 6: '"'},
    ],
)
@pytest.mark.parametrize("end", ["", "\n"])
def test_stray_quotes_are_text_between_tabs_and_refused_between_commas(cities, end):
    rows = [HEADER, *replace_cities(cities)]
    assert read_cells(format_rows("\t", rows).rstrip() + end) == rows[1:]
    note = get_error_note(format_rows(",", rows).rstrip() + end)
    assert (note.code, note.values["row"]) == ("open_quote", min(cities) + 2)


def test_stray_quotes_within_one_row_do_not_merge_its_cells():
    rows = [*ROWS, ["007", '"Heroes', '12"', "900"]]
    assert read_cells(format_rows("\t", [HEADER, *rows])) == rows


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("cell", ["Hello, big, world\nand, you", "a\nb\nc", "12 Main St,\n\nSpringfield, IL"])
def test_a_quoted_cell_may_span_lines(cell, separator):
    data = format_rows(separator, [HEADER, *replace_cities({3: f'"{cell}"'})])
    assert read_cells(data) == replace_cities({3: cell})


@pytest.mark.parametrize("row", [1, 2, 100, 241])
@pytest.mark.parametrize("repeat_count", [2, 3])
@pytest.mark.parametrize(("separator", "code"), [("\t", "doubled_tab"), (";", "doubled_separator")])
@pytest.mark.parametrize("first_row", [HEADER, ROWS[0]], ids=["header", "headerless"])
@pytest.mark.parametrize("trailing_count", [0, 1])
def test_a_doubled_separator_is_named(trailing_count, first_row, separator, code, repeat_count, row):
    end = separator * trailing_count + "\n"
    lines = format_rows(separator, [first_row, *ROWS * 10], end).splitlines()
    lines[row - 1] = lines[row - 1].replace(separator, separator * repeat_count, 1)
    note = get_error_note("\n".join(lines))
    assert (note.code, note.values["row"]) == (code, row)
    assert note.values["count"] in (4, 4 + trailing_count)


def test_an_unquoted_separator_is_named_where_rows_end_with_one():
    note = get_error_note(format_rows(",", replace_cities({5: "Paris, Texas"}), ",\n"))
    assert (note.code, note.values["row"]) == ("long_row", 6)


def test_a_sparse_last_column_is_not_a_shifted_row():
    rows = [[*row, ""] for row in ROWS] + [["007", "", "40.5", "900", "sold"]]
    assert read_cells(format_rows("\t", rows)) == rows


def test_an_extra_tab_is_named_at_the_start_of_a_row_and_in_every_row():
    assert get_error_note("a\tb\n1\t2\n\t3\t4\n5\t6\n").code == "doubled_tab"
    assert get_error_note("a\tb\n" + "".join(f"{i}\t\t5\n" for i in range(1, 20))).code == "doubled_tab"


def test_one_long_row_is_not_read_as_a_row_name():
    assert get_error_note("brand,litres\nNorth,10,5\n", expect=["brand", "litres"]).code == "long_row"
