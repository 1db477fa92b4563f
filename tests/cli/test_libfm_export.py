import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import fm_core
from fm_lab import data

FAST_OPTIONS = "--k 2 --epochs 5"


def parse_rows(text):
    """Return the labels, and each row as a dictionary from index to value."""
    lines = [line.split() for line in text.splitlines()]
    rows = [{int(i): float(x) for i, x in (entry.split(":") for entry in line[1:])} for line in lines]
    return np.array([float(line[0]) for line in lines]), rows


def score_as_libfm(command, data_name):
    """Score a file by the FM's definition, inferring n and checking the model's shape as libFM 1.4 does."""
    arguments = command.split()
    options = dict(zip(arguments[1::2], arguments[2::2], strict=True))
    assert (options["-method"], options["-iter"], options["-learn_rate"]) == ("sgd", "0", "0")
    _, loaded_rows = parse_rows(Path(options["-train"]).read_text() + Path(options["-test"]).read_text())
    n, k = 1 + max(max(row, default=0) for row in loaded_rows), int(options["-dim"].removeprefix("1,1,"))
    lines = Path(options["-load_model"]).read_text().splitlines()
    w0, w = float(lines[1]), [float(line) for line in lines[3 : 3 + n]]
    V = np.array([line.split() for line in lines[4 + n :]], dtype=float)
    assert V.shape == (n, k)
    assert k != 1
    _, rows = parse_rows(Path(data_name).read_text())
    return np.array(
        [
            w0 + sum(w[i] * x[i] for i in x) + sum(V[i] @ V[j] * x[i] * x[j] for i, j in combinations(x, 2))
            for x in rows
        ]
    )


def write_libsvm_file(name, last_index=40, offset=50):
    """Write rows with gaps in the indices, two uncentered dense features, and one sparse feature."""
    rng = np.random.default_rng(0)
    a, b, group = rng.normal(size=300), rng.normal(size=300), rng.integers(3, size=300)
    y = 10 + a * b + a + group + 0.1 * rng.normal(size=300)
    lines = [
        f"{y[r]:.4f} 3:{offset + 5 * a[r]:.4f} 7:{0.1 * b[r] - 2:.4f} {last_index - 2 * group[r]}:4\n"
        for r in range(300)
    ]
    Path(name).write_text("".join(lines))


@pytest.mark.parametrize("options", ["--solver gibbs --k 2", "--solver als --k 1", "--solver als --k 0"])
def test_an_export_scores_the_original_libsvm_file_as_the_saved_model_does(run_command, options):
    write_libsvm_file("rows")
    report = json.loads(
        run_command(f"train rows --save model --libfm out --json --epochs 20 {options}").stdout
    )
    assert (report["model"]["factors"] > 0) == ("--k 0" not in options)
    expected = run_command("predict model rows").predictions
    np.testing.assert_allclose(score_as_libfm(report["libfm_command"], "rows"), expected, rtol=1e-8)
    np.testing.assert_allclose(run_command("predict out.model rows").predictions, expected, rtol=1e-8)

    labels, _ = parse_rows(Path("out.test").read_text())
    scores = score_as_libfm(report["libfm_command"], "out.test")
    assert fm_core.rmse(labels, scores) == pytest.approx(report["test"]["rmse"], rel=1e-4)
    actual_labels, actual_rows = parse_rows(run_command("predict model rows --libfm").stdout)
    expected_labels, expected_rows = parse_rows(Path("rows").read_text())
    assert (actual_labels.tolist(), actual_rows) == (expected_labels.tolist(), expected_rows)


@pytest.mark.parametrize(
    ("file_options", "expected_text"),
    [({"last_index": 3_000_000_000}, "index 3000000000 is too large"), ({"offset": 2e6}, "single precision")],
)
@pytest.mark.usefixtures("forbid_training")
def test_a_file_that_libfm_cannot_represent_is_refused(run_command, file_options, expected_text):
    write_libsvm_file("rows", **file_options)
    run_command("train rows --libfm out").assert_refused(expected_text)
    assert not list(Path().glob("out*"))


def test_an_exported_classifier_needs_the_logistic_link(run_command):
    result = run_command(
        f"train titanic.csv --target survived --json --save model --libfm out {FAST_OPTIONS}"
    )
    report = json.loads(result.stdout)
    assert " -task c " in report["libfm_command"]
    Path("rows").write_text(run_command("predict model titanic.csv --libfm").stdout)
    np.testing.assert_allclose(
        run_command("predict out.model rows --link logistic").predictions,
        run_command("predict model titanic.csv").predictions,
    )
    probabilities = run_command(
        "predict out.model out.test --task classification --link logistic"
    ).predictions
    labels, _ = parse_rows(Path("out.test").read_text())
    assert fm_core.log_loss(labels, probabilities) == pytest.approx(report["test"]["log_loss"])
    run_command("predict out.model rows --task classification").assert_refused("--link")
    run_command("predict model titanic.csv --link probit").assert_refused("only for a libFM model")


def test_the_text_report_ends_with_the_libfm_command(run_command):
    result = run_command(f"train titanic.csv --target age --libfm out {FAST_OPTIONS}")
    assert len(score_as_libfm(result.stdout.splitlines()[-1], "out.test")) > 100


@pytest.mark.parametrize(
    ("options", "compute_expected"),
    [
        ("--target survived", lambda frame: np.where(frame["survived"] == "yes", 1, -1)),
        ("--target survived --positive no", lambda frame: np.where(frame["survived"] == "no", 1, -1)),
        ("--target 4 --positive 2nd", lambda frame: np.where(frame["passengerClass"] == "2nd", 1, -1)),
        ("--target age", lambda frame: frame["age"].fillna(0)),
    ],
)
@pytest.mark.parametrize("row_count", [1, 1309])
def test_predict_libfm_writes_the_targets_as_labels(run_command, options, compute_expected, row_count):
    run_command(f"train titanic.csv --save model {options} {FAST_OPTIONS}")
    frame = data.load_titanic()[:row_count]
    frame.to_csv("new.csv", index=False)
    labels, _ = parse_rows(run_command("predict model new.csv --libfm").stdout)
    np.testing.assert_allclose(labels, compute_expected(frame))


def test_predict_libfm_maps_numeric_classes_and_reports_missing_targets(run_command):
    Path("train.csv").write_text("x,y\n" + "a,1\nb,2\n" * 20)
    run_command(f"train train.csv --target y --save model {FAST_OPTIONS}")
    Path("new.csv").write_text("x,y\na,2\nb,\nb,1\n")
    result = run_command("predict model new.csv --libfm")
    assert parse_rows(result.stdout)[0].tolist() == [1, 0, -1]
    assert "label 0: 1 of 3" in result.stderr
