from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fm_lab.tables import BadInput, as_table, fit, open_model, prepare, read_table, save_model
from fm_lab.tables.encoding.column_encoders import parse_column
from fm_lab.tables.encoding.format_detection import detect_number_format, detect_table_decimal_mark
from fm_lab.tables.encoding.number_parsing import NumberFormat, parse_numbers

FIXTURES = Path(__file__).parents[1] / "fixtures" / "columns"
NAN = np.nan
POINT, COMMA = NumberFormat(".", "", ""), NumberFormat(",", "", "")
DMY, MDY, YMD = (NumberFormat(None, order, "") for order in ("dmy", "mdy", "ymd"))
JANUARY_2, JANUARY_31, FEBRUARY_1 = 45293, 45322, 45323  # spreadsheet serial numbers in 2024


def build_table(cells, separator=";", other_cell="a", **options):
    lines = [f"k{separator}x", *(f'{other_cell}{separator}"{cell}"' for cell in cells)]
    return read_table("\n".join(lines).encode(), "f", header=True, separator=separator, **options)


def detect_format(table):
    return detect_number_format(table, "x", detect_table_decimal_mark(table))


def parse_training_column(table):
    return parse_numbers(table, "x", detect_format(table)).values


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "1.234,5", "1 000", "-2"], [1.5, 1234.5, 1000, -2]),
        (["1,234.5", "12,000", "1e3", ".5"], [1234.5, 12000, 1000, 0.5]),
        (["1.234.567", "1.000"], [1234567, 1000]),
        (["(12)", "3-", "−4", "１２", "1.5e-2"], [-12, -3, -4, 12, 0.015]),
        (["$5", "-$1,200.50", "$7"], [5, -1200.5, 7]),
        (["7 kg", "8.5 kg", "300 g", "9 kg"], [7, 8.5, NAN, 9]),
        (["1 star", "2 stars", "3 stars"], [1, 2, 3]),
        (["20%", "2.5%"], [0.2, 0.025]),
        (["1", "n/a", "#DIV/0!", "inf", "about 3", "5k", "2", "1e999"], [1, *[NAN] * 5, 2, NAN]),
        (["2024-01-31", "2024/02/01 12:00", "2 Feb 2024", "2024年2月3日"], [45322, 45323.5, 45324, 45325]),
        (["31/01/2024", "01/02/2024"], [JANUARY_31, FEBRUARY_1]),
        (["1/31/2024", "2/1/2024"], [JANUARY_31, FEBRUARY_1]),
        (["01.02.2024", "02.01.2024"], [FEBRUARY_1, JANUARY_2]),
        (["1/31/2024", "2/1/2024", "31/31/2024"], [JANUARY_31, FEBRUARY_1, NAN]),
        (["1/31/2024", "1/31/2024", "2/1/2024", "31/1/2024"], [JANUARY_31, JANUARY_31, FEBRUARY_1, NAN]),
    ],
)
def test_training_parses_formatted_numbers(cells, expected):
    np.testing.assert_allclose(parse_training_column(build_table(cells)), expected)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["950", "1,250"], r"row 3.*1,250.*decimal mark"),
        (["950", "1.250"], r"row 3.*1\.250.*decimal mark"),
        (["01/02/2024", "03/02/2024"], r"row 2.*day or the month"),
    ],
)
def test_training_refuses_ambiguous_cells(cells, message):
    with pytest.raises(BadInput, match=message):
        detect_format(build_table(cells))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"other_cell": "2,5"}, 1.25),
        ({"other_cell": "2.5"}, 1250),
        ({"separator": ","}, 1250),
        ({"decimal": ","}, 1.25),
        ({"decimal": ".", "other_cell": "2,5"}, 1250),
    ],
)
def test_decimal_mark_comes_from_the_option_or_the_other_columns(options, expected):
    assert parse_training_column(build_table(["950", "1,250"], **options))[1] == expected


def test_explicit_decimal_mark_overrides_the_cells_and_the_model():
    table = build_table(["1.250", "2,5", "3,5"], decimal=".")
    np.testing.assert_allclose(parse_training_column(table), [1.25, NAN, NAN])
    np.testing.assert_allclose(parse_column(table, "x", COMMA).values, [1.25, NAN, NAN])


def test_decimal_mark_does_not_apply_to_typed_cells():
    table = as_table(pd.DataFrame({"x": [1.125, "2,5", "1.125", 3.5, 4.5]}))
    np.testing.assert_allclose(parse_training_column(table), [1.125, 2.5, 1125, 3.5, 4.5])


@pytest.mark.parametrize(
    ("saved_format", "cells", "expected"),
    [
        (COMMA, ["1,250", "12.500"], [1.25, 12500]),
        (POINT, ["1,250", "12.500"], [1250, 12.5]),
        (COMMA, ["12.500", "1.5"], [12500, NAN]),
        (POINT, ["1,5", "2,25", "3"], [1.5, 2.25, 3]),
        (NumberFormat(".", "", "kg"), ["300 g", "400 g", "2 kg"], [NAN, NAN, 2]),
        (POINT, ["5k"], [NAN]),
        (POINT, ["2024-01-31"], [NAN]),
        (MDY, ["01/02/2024", "31/31/2024"], [JANUARY_2, NAN]),
        (MDY, ["01/02/2024", "31/01/2024"], [JANUARY_2, NAN]),
        (DMY, ["01/02/2024", "01/31/2024", "2024-01-02"], [FEBRUARY_1, NAN, JANUARY_2]),
        (DMY, ["2024-01-31", "45323", "45323"], [JANUARY_31, FEBRUARY_1, FEBRUARY_1]),
        (YMD, ["2024-01-31", "2024", "20240131", "7 kg", "$7"], [JANUARY_31, NAN, NAN, NAN, NAN]),
        (YMD, ["01/02/2024", "31/01/2024"], [FEBRUARY_1, JANUARY_31]),
    ],
)
def test_prediction_uses_the_saved_format(saved_format, cells, expected):
    numbers = parse_column(build_table(cells), "x", saved_format)
    np.testing.assert_allclose(numbers.values, expected)
    np.testing.assert_array_equal(numbers.is_unreadable, np.isnan(expected))


@pytest.mark.parametrize(
    ("saved_format", "cells", "code"),
    [
        (COMMA, ["1.33", "0.714", "4.401"], "conflicting_decimal"),
        (MDY, ["30/01/2024", "31/01/2024", "01/02/2024"], "conflicting_date"),
        (NumberFormat(None, "", ""), ["1", "2", "1,250"], "unclear_decimal"),
        (YMD, ["2024-01-30", "2024-01-31", "01/02/2024"], "unclear_date"),
    ],
)
def test_prediction_refuses_a_cell_that_the_saved_format_does_not_settle(saved_format, cells, code):
    with pytest.raises(BadInput, match=f"row 4.*{cells[2]}") as error:
        parse_column(build_table(cells), "x", saved_format)
    assert error.value.note.code == code


@pytest.mark.parametrize(
    ("train_name", "target", "predict_name", "expected"),
    [
        ("comma_train.csv", "price", "comma_new.csv", 5.03),
        ("german_km.tsv", "cost", "german_km_new.tsv", 125),
        ("typed_numbers.xlsx", "effect", "typed_numbers_new.xlsx", 11.25),
    ],
)
def test_saved_model_parses_new_rows_as_training_did(train_name, target, predict_name, expected):
    problem = prepare(read_table((FIXTURES / train_name).read_bytes(), train_name), target)
    model = open_model(save_model(fit(problem, k=0).model), "m")
    predictions = model.predict(model.read((FIXTURES / predict_name).read_bytes(), predict_name))
    assert predictions == pytest.approx([expected], rel=0.02)


def test_targets_are_parsed_with_the_training_format():
    problem = prepare(read_table((FIXTURES / "comma_train.csv").read_bytes(), "f"), "price")
    model = open_model(save_model(fit(problem, k=0).model), "m")
    assert model.read_targets(model.read(b"shop;kg;price\nA;1;1,250\n", "f")) == [1.25]


@pytest.mark.parametrize("kind", ["number", "binned"])
def test_unreadable_number_is_encoded_as_empty_and_marked(kind):
    frame = pd.DataFrame({"x": [1, 2, None] * 8, "y": range(24)})
    encoding = prepare(frame, "y", kinds={"x": kind}).encoding
    encoded = encoding.encode(pd.DataFrame({"x": ["", "heavy"]}))
    empty_row = [float(name == "x=∅") for name in encoding.names]
    assert encoded.X.to_dense().tolist() == [empty_row, empty_row]
    assert encoded.unseen["x"].tolist() == [False, True]
