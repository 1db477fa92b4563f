import gzip
import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from fm_lab.cli.progress import measure_display_width, show_progress

TRAIN = "train train.csv --target y --solver als --beta 0.01 --epochs 5 --json"


@pytest.fixture
def frame(run_command):
    """Write rows 0–199 to train.csv, 200–239 to validation.csv and 240–299 to test.csv."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": rng.choice(list("abcde"), 300), "x": rng.normal(size=300).round(2)})
    frame["day"] = rng.permutation(300) + 100
    frame["y"] = (50 + 3 * frame["x"] + 4 * (frame["shop"] == "a") + rng.normal(size=300)).round(2)
    for name, rows in {"train": frame[:200], "validation": frame[200:240], "test": frame[240:]}.items():
        rows.to_csv(f"{name}.csv", index=False)
    return frame


def parse_report(result):
    assert result.status == 0, result.stderr
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("options", "expected_sizes"),
    [
        ("--test test.csv", [170, 30, 60]),
        ("--validation validation.csv", [170, 40, 30]),
        ("--validation validation.csv --test test.csv", [200, 40, 60]),
        ("--split-by day", [140, 30, 30]),
        ("--split-by day --test test.csv", [170, 30, 60]),
    ],
)
def test_a_subset_with_its_own_file_takes_no_training_rows(run_command, frame, options, expected_sizes):
    assert list(parse_report(run_command(f"{TRAIN} {options}"))["split"].values()) == expected_sizes


def test_the_test_error_is_that_of_the_saved_model_and_does_not_affect_it(run_command, frame):
    test = frame[240:]
    Path("other.gz").write_bytes(gzip.compress(test[test.columns[::-1]].assign(y=0).to_csv(sep=";").encode()))
    for name, targets in ("test.csv", test["y"]), ("other.gz", 0):
        report = parse_report(run_command(f"{TRAIN} --test {name} --save {name}.fm"))
        errors = run_command(f"predict {name}.fm test.csv").predictions - targets
        assert report["test"]["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)), rel=1e-5)
    assert Path("test.csv.fm").read_bytes() == Path("other.gz.fm").read_bytes()


def test_a_test_row_of_an_unknown_class_is_left_out_and_counted(run_command, frame):
    frame[:200].assign(y=np.arange(200) % 2).to_csv("train.csv", index=False)
    frame[240:].assign(y=np.arange(60) % 3).to_csv("test.csv", index=False)
    report = parse_report(run_command(f"{TRAIN} --test test.csv"))
    assert report["split"]["test"] == 40
    assert "holdout_no_target" in [note["code"] for note in report["notes"]]


def test_the_export_holds_the_rows_of_a_sparse_test_file(run_command):
    Path("a.txt").write_text("".join(f"{index % 5} {index % 4}:1 {4 + index % 3}:2\n" for index in range(40)))
    Path("b.txt").write_text("3 1:1 9:1\n1 0:1 5:2\n")
    assert run_command("train a.txt --test b.txt --epochs 3 --libfm out").status == 0
    assert Path("out.test").read_text() == Path("b.txt").read_text()


@pytest.mark.usefixtures("forbid_training")
def test_unusable_holdout_files_are_refused(run_command, frame):
    frame.drop(columns="y").to_csv("unlabeled.csv", index=False)
    run_command(f"{TRAIN} --test unlabeled.csv").assert_refused("unlabeled.csv: the model needs columns")
    run_command(f"{TRAIN} --test ./train.csv").assert_refused("different files", status=2)
    run_command(f"{TRAIN} --test test.csv --save test.csv").assert_refused("test.csv: this is an input")
    run_command(f"{TRAIN} --test a --validation b --split-by day").assert_refused("no effect", status=2)


def test_output_replaces_a_file_only_with_overwrite_and_never_an_input(run_command, frame):
    run_command(f"{TRAIN} --save model.fm")
    predict = "predict model.fm test.csv"
    expected = run_command(predict).stdout
    assert run_command(f"{predict} --output out.csv").stdout == ""
    assert Path("out.csv").read_text() == expected

    Path("out.csv").write_text("edited")
    run_command(f"{predict} --output out.csv").assert_refused("--overwrite")
    assert Path("out.csv").read_text() == "edited"
    assert run_command(f"{predict} --output out.csv --overwrite").status == 0
    assert Path("out.csv").read_text() == expected
    for name in "test.csv", "model.fm":
        run_command(f"{predict} --output {name} --overwrite").assert_refused("this is an input")
    run_command(f"{predict} --output out.xlsx").assert_refused("plain text", status=2)


def attach_terminal(monkeypatch, columns):
    """Make standard error, but not standard output, a terminal of this width."""
    sizes_by_descriptor = {2: os.terminal_size((columns, 24))}
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(sys.stderr, "fileno", lambda: 2)
    monkeypatch.setattr("fm_lab.cli.progress.os", SimpleNamespace(get_terminal_size=sizes_by_descriptor.get))


def test_the_progress_bar_is_drawn_only_on_a_terminal(run_command, frame, monkeypatch):
    assert run_command(TRAIN).stderr == ""
    attach_terminal(monkeypatch, 80)
    lines = run_command(TRAIN).stderr.split("\r")
    assert any(line.startswith("[########------------]  40% FM") for line in lines)
    assert lines[-2].isspace()


@pytest.mark.parametrize(("columns", "expected_width"), [(40, 39), (0, 79)])
def test_the_progress_line_fits_the_terminal(capsys, monkeypatch, columns, expected_width):
    attach_terminal(monkeypatch, columns)
    show_progress("数据" * 50, 0.5)
    assert measure_display_width(capsys.readouterr().err.strip("\r")) == expected_width
