import json
from pathlib import Path

import pytest

from fm_lab import data

FAST_OPTIONS = "--k 2 --epochs 5"


def test_a_trained_classifier_beats_the_base_rate_and_predicts_rows_without_a_target(run_command):
    result = run_command("train titanic.csv --target survived --json --save model")
    report = json.loads(result.stdout)
    assert result.status == 0
    assert (report["rows"], report["task"], report["positive"]) == (1309, "classification", "yes")
    assert report["test"]["auc"] > 0.78
    assert report["test"]["log_loss"] < 0.8 * report["baselines"]["mean"]["log_loss"]

    data.load_titanic().drop(columns="survived").to_csv("new.csv", index=False)
    probabilities = run_command("predict model new.csv").predictions
    is_female = (data.load_titanic()["sex"] == "female").to_numpy()
    means = probabilities[is_female].mean(), probabilities[~is_female].mean()
    assert means == pytest.approx((0.73, 0.19), abs=0.06)


def test_the_report_lists_the_kind_of_each_column(run_command):
    result = run_command(f"train titanic.csv --target Survived --binned age --ignore 2 {FAST_OPTIONS}")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert "Target: survived (classification; the positive class is yes)" in lines
    assert {"sex ignored 0 your choice", "passengerClass category 3 categorical text"} <= set(lines)
    assert "Empty cells: 263" in result.stdout


def test_headerless_columns_match_by_position_with_or_without_the_target(run_command):
    frame = data.load_titanic().dropna()[["sex", "age", "passengerClass"]]
    frame.to_csv("all", sep="\t", header=False, index=False)
    frame.drop(columns="age")[:1].to_csv("one", sep="\t", header=False, index=False)
    report = json.loads(run_command(f"train all --target 2 --save model --json {FAST_OPTIONS}").stdout)
    assert report["rows"] == 1046
    predictions = run_command("predict model all").predictions
    assert len(predictions) == 1046
    assert run_command("predict model one").predictions == pytest.approx(predictions[:1])
    Path("gap").write_text("female\t29\t\n")  # the target and an empty class, not a class of 29
    assert run_command("predict model gap").stdout.splitlines()[1].endswith(",")


def test_predict_prints_one_header_and_every_row_in_order_across_chunks(run_command, monkeypatch):
    run_command(f"train titanic.csv --target survived --save model {FAST_OPTIONS}")
    expected = run_command("predict model titanic.csv --keep").stdout
    monkeypatch.setattr("fm_lab.tables.prediction_csv.CSV_CHUNK_ROWS", 100)
    assert run_command("predict model titanic.csv --keep").stdout == expected
    assert expected.count("\n") == 1 + 1309


@pytest.mark.parametrize(
    ("command_line", "expected_text"),
    [
        ("train missing.csv --target y", "missing.csv: No such file"),
        ("train titanic.csv", "--target"),
        ("train titanic.csv --target fare", "no column “fare”. The columns are: survived, sex"),
        ("train titanic.csv --target passengerClass", "3 classes (1st, 2nd, 3rd)"),
        ("predict titanic.csv titanic.csv", "titanic.csv: this is neither"),
    ],
)
def test_bad_input_gives_a_one_line_error(run_command, command_line, expected_text):
    run_command(command_line).assert_refused(expected_text)


def test_predict_keeps_rows_that_resemble_units_or_totals_or_are_empty(run_command):
    rows = [f"{name},{size},{size * 2}" for name in "ab" for size in range(1, 21)]
    Path("train.csv").write_text("\n".join(["name,size,y", *rows]))
    run_command(f"train train.csv --target y --number size --save model {FAST_OPTIONS}")
    Path("new.csv").write_text("name,size\n,kg\na,5\n,\nb,10\nTotal,15\n")
    predictions = run_command("predict model new.csv").predictions
    assert len(predictions) == 5
    assert predictions[[1, 3]] == pytest.approx([10, 20], abs=1)
