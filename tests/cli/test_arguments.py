import json
import subprocess
import sys
from pathlib import Path

import pytest

import fm_core
from fm_lab import tables
from fm_lab.cli import arguments
from fm_lab.tables.links import LINK_FUNCTIONS

ROOT = Path(__file__).parents[2]
TRAIN = "train titanic.csv --target age"


def test_the_choices_match_the_library():
    assert set(arguments.SOLVERS) == set(fm_core.SOLVERS)
    assert arguments.TASKS == tables.TASKS
    assert tuple(arguments.COLUMN_KIND_HELP) == tables.KINDS
    assert tuple(LINK_FUNCTIONS) == arguments.LINKS


@pytest.mark.parametrize(
    ("command_line", "expected_text"),
    [
        (f"{TRAIN} --solver gibbs --beta 0.1", "--beta"),
        (f"{TRAIN} --solver gibbs --beta 0", "--beta"),
        (f"{TRAIN} --k 0 --beta 0.1", "k = 0"),
        (f"{TRAIN} --solver als --learning-rate 0.1", "als has no learning rate"),
        (f"{TRAIN} --solver gibbs --learning-rate 0.1", "gibbs has no learning rate"),
        (f"{TRAIN} --task regression --positive 3", "--positive has no effect"),
        (f"--share {TRAIN}", "no effect with train"),
        ("predict model rows --libfm --keep", "no effect with --libfm"),
        ("predict model rows --task regression --link probit", "--link has no effect"),
        ("predict - -", "standard input"),
        (f"{TRAIN} --k 257", "from 0 to 256"),
        (f"{TRAIN} --beta nan", "from 0 to"),
        (f"{TRAIN} --save directory/", "must end in a file name"),
    ],
)
@pytest.mark.usefixtures("forbid_training")
def test_an_invalid_or_ineffective_option_is_a_usage_error(run_command, command_line, expected_text):
    run_command(command_line).assert_refused(expected_text, status=2)


@pytest.mark.parametrize(
    ("command_line", "expected_text"),
    [
        (f"{TRAIN} --sheet Sheet1", "--sheet has no effect on delimited text"),
        (f"{TRAIN} --category sex --ignore SEX", "both --category and --ignore"),
        ("train rows.libsvm --target rating", "--target has no effect"),
        ("train rows.libsvm --header", "--header has no effect"),
    ],
)
@pytest.mark.usefixtures("forbid_training")
def test_an_option_that_the_file_makes_ineffective_is_refused(run_command, command_line, expected_text):
    Path("rows.libsvm").write_text("".join(f"{index} {index % 3}:1\n" for index in range(20)))
    run_command(command_line).assert_refused(expected_text)


@pytest.mark.parametrize(("option", "expected"), [("--beta 0.01", "als"), ("--learning-rate 0.05", "adam")])
def test_the_default_solver_is_one_that_uses_the_given_option(run_command, option, expected):
    rows = [(a, b, (a % 2 - 0.5) * (b % 2 - 0.5)) for a in range(6) for b in range(6)] * 10
    Path("xor.csv").write_text("a,b,y\n" + "".join(f"a{a},b{b},{y}\n" for a, b, y in rows))
    result = run_command(f"train xor.csv --target y --task regression --k 2 --epochs 20 --json {option}")
    model = json.loads(result.stdout)["model"]
    assert (model["solver"], model["factors"]) == (expected, 2)


@pytest.mark.parametrize(
    ("command_line", "required_module", "forbidden_module"),
    [("--help", "argparse", "numpy"), ("predict missing missing", "pandas", "streamlit")],
)
def test_a_command_imports_only_what_it_needs(command_line, required_module, forbidden_module):
    command = [sys.executable, "-X", "importtime", "-m", "fm_lab", *command_line.split()]
    import_log = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stderr
    assert required_module in import_log
    assert forbidden_module not in import_log
