"""The command's JSON keys and CSV headers, which users' programs read."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

COMMON_KEYS = {"rows", "task", "target", "test", "baselines", "split", "model", "file", "columns", "notes"}


def run_command(*arguments):
    command = [sys.executable, "-m", "fm_lab", *map(str, arguments)]
    root = Path(__file__).parents[2]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, encoding="utf-8").stdout


@pytest.mark.parametrize(
    ("targets", "class_keys", "metric_keys"),
    [(["1", "2", "4"], set(), {"rmse"}), (["no", "yes"], {"positive", "negative"}, {"log_loss", "auc"})],
)
def test_json_keys_and_csv_header(tmp_path, targets, class_keys, metric_keys):
    table, model = tmp_path / "table.csv", tmp_path / "table.fm"
    lines = [f"u{index % 6},{targets[index % len(targets)]}" for index in range(60)]
    table.write_text("\n".join(["user,y", *lines, "u1,"]))

    report = json.loads(run_command("train", table, "--target", "y", "--json", "--save", model))
    assert report.keys() >= COMMON_KEYS | class_keys
    assert report["test"].keys() == report["baselines"]["mean"].keys() == metric_keys
    assert report["baselines"]["linear"].keys() == metric_keys
    assert report["split"].keys() >= {"train", "validation", "test"}
    assert report["model"].keys() >= {"solver", "factors", "beta", "epochs", "features"}
    assert report["file"].keys() >= {"format", "encoding", "separator", "decimal", "header", "sheet"}
    assert report["columns"][0].keys() >= {"name", "kind", "features", "why"}
    assert report["notes"][0].keys() >= {"code", "text"}
    assert run_command("predict", model, table).splitlines()[0] == "prediction,unseen"
