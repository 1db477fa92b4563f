import pandas as pd
import pytest

from fm_lab.tables import read_table
from tests.tables.io.samples import format_rows, get_error_note


@pytest.mark.parametrize("separator", ["\t", "::", ",", " "])
def test_ratings_without_a_header_get_positional_names(separator):
    rows = [[str(i % 5 + 1), str(i % 9 + 10), str(i % 4 + 1), str(881250949 + i)] for i in range(30)]
    table = read_table(format_rows(separator, rows).encode(), "u.data")
    assert (table.header, table.columns) == (False, ["1", "2", "3", "4"])
    assert table.frame.to_numpy().tolist() == rows


def test_a_last_row_that_only_resembles_a_total_is_kept():
    assert len(read_table(b"quality,y\ngood,1\nbad,2\ngood,3\naverage,4\n", "f")) == 4


def test_a_table_of_text_has_a_header_unless_its_first_row_recurs():
    rows = [["ep"[i % 2], "xbs"[i % 3], "tf"[i % 2]] for i in range(20)]
    assert not read_table(format_rows(rows=rows).encode(), "f").header
    assert read_table(format_rows(rows=[["class", "cap", "bruises"], *rows]).encode(), "f").header


def test_the_numbered_header_of_pandas_is_not_data():
    frame = pd.DataFrame([[index + 0.5] * 6 for index in range(12)])
    assert read_table(frame.to_csv(index=False).encode(), "f").columns == list("012345")


@pytest.mark.parametrize(
    ("header", "for_prediction"),
    [("x,y,x", False), ("x,y,x", True), ("X,y,x_", True), ("x,y,x (3)", True)],
)
def test_a_duplicate_column_is_refused_by_name(header, for_prediction):
    note = get_error_note(f"{header}\n1,2,3\n", expect=["x", "y"], for_prediction=for_prediction)
    assert (note.code, note.values["column"]) == ("duplicate_column", "x")


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (",x,,y", ["1", "x", "3", "y"]),
        ("x,X,y,z", ["x", "X", "y", "z"]),
        ("prediction,prediction (2),x,y", ["prediction", "prediction (2)", "x", "y"]),
    ],
)
def test_blank_and_similar_names_are_not_duplicates(header, expected):
    table = read_table(f"{header}\n1,2,3,4\n".encode(), "f", expect=["x", "y"], for_prediction=True)
    assert table.columns == expected
