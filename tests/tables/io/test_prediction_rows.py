import pytest

from fm_lab.tables import fit, prepare, read_table
from tests.tables.io.samples import build_workbook, format_rows, read_cells


@pytest.mark.parametrize(
    "rows",
    [
        [["", "-"], ["North", "10"], ["", ""], ["Star", "50"], ["Total", "30"]],
        [["", "unknown"], ["North", "10"], ["Star", "50"], ["Sum", ""]],
        [["", ""], ["North", "10"], ["", ""], ["", ""]],
        [["```sh", "1"], ["North", "10"], ["South", "20"]],
        [["Star", ""], ["North", "10"], ["South", "20"], ["East", "30"]],
        [["Star", "unknown"], ["North", "10"], ["South", "20"], ["East", "30"]],
    ],
)
@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_prediction_keeps_every_data_row(rows, separator):
    options = {"expect": ["brand", "litres", "price"], "for_prediction": True}
    with_header = [["brand", "litres"], *rows]
    assert read_cells(format_rows(separator, with_header), **options) == rows
    assert read_cells("Price\n\n" + format_rows(separator, with_header, end="\n\n"), **options) == rows
    assert read_cells(build_workbook([*with_header, ["z", 1]]), **options) == [*rows, ["z", "1"]]
    assert read_cells(format_rows(separator, rows), expect=["1", "2", "3"], for_prediction=True) == rows


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("unit price\n1\n\n3\n\n\n", ["1", "", "3"]),
        ('\nunit price\n\n2\n""\n', ["", "2", ""]),
        ("unit price\n1,5\n2,5\n", ["1,5", "2,5"]),
        ("unit price\n12:30\n13:45\n", ["12:30", "13:45"]),
        ("unit price\na|b\nc|d\n", ["a|b", "c|d"]),
    ],
)
def test_single_column_keeps_blank_lines_and_separators(data, expected):
    table = read_table(data.encode(), "f", expect=["unit price", "y"], for_prediction=True)
    assert table.frame.to_dict("list") == {"unit price": expected}


def test_prediction_finds_a_header_of_numbers():
    assert read_cells("2023,2024\n5,6\n", expect=["2023", "2024", "y"], for_prediction=True) == [["5", "6"]]


def test_a_model_predicts_rows_that_resemble_units_totals_or_blanks():
    rows = [[["Total", "North", "Star"][i % 3], f"{i}.5", str(2 * i + 1)] for i in range(60)]
    table = read_table(format_rows(rows=[["brand", "litres", "price"], *rows]).encode(), "f")
    model = fit(prepare(table, "price"), solver="als", k=2, epochs=20).model
    predictions = model.predict(model.read(b"brand,litres\n,-\nNorth,10\n,\nStar,50\nTotal,30\n", "f"))
    assert len(predictions) == 5
    assert list(predictions[[1, 3, 4]]) == pytest.approx([20, 100, 60], abs=2)
