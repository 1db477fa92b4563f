import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from fm_lab.cli import train
from fm_lab.cli.atomic_write import write_files_atomically
from fm_lab.tables import BadInput

ROOT = Path(__file__).parents[2]
TRAIN = "train titanic.csv --target survived --k 2 --epochs 2"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes and signals")


def read_directory(directory="."):
    return {path.name: path.read_bytes() for path in Path(directory).iterdir() if path.is_file()}


@pytest.mark.parametrize(
    ("options", "expected_text"),
    [
        ("--libfm ua", "ua.test: this file exists"),
        ("--libfm theirs", "theirs.model: this file exists"),
        ("--libfm notes", "notes.export.json: this file exists"),
        ("--save ua.test", "not an FM Lab model"),
        ("--save theirs.model", "not an FM Lab model"),
        ("--save titanic.csv", "the data itself"),
        ("--save t.model --libfm t", "the same output file"),
        ("--save directory/../T.Test --libfm t", "the same output file"),
        ("--save missing/model", "No such file"),
        ("--save model --libfm missing/t", "No such file"),
        ("--save directory", "Is a directory"),
    ],
)
@pytest.mark.usefixtures("forbid_training")
def test_an_unsafe_destination_is_refused_before_training(run_command, options, expected_text):
    Path("ua.test").write_text("1\t20\t4\t887431883\n")
    Path("theirs.model").write_text("#global bias W0\n1\n#pairwise interactions Vj,f\n1 2\n")
    Path("notes.export.json").write_text("[1, 2]")
    Path("directory").mkdir()
    expected_files = read_directory()
    run_command(f"{TRAIN} {options}").assert_refused(expected_text)
    assert read_directory() == expected_files


def test_an_earlier_model_and_export_are_replaced(run_command):
    run_command(f"{TRAIN} --save model --libfm out")
    first_files = read_directory()
    assert run_command(f"{TRAIN} --save model --libfm out --seed 1").status == 0
    files = read_directory()
    assert files.keys() == first_files.keys()
    assert [name for name in files if files[name] == first_files[name]] == ["titanic.csv"]


def test_an_edited_export_is_not_replaced(run_command):
    run_command(f"{TRAIN} --libfm out")
    Path("out.test").write_text("1 0:1\n")
    expected_files = read_directory()
    run_command(f"{TRAIN} --libfm out --seed 1").assert_refused("out.test: this file exists")
    assert read_directory() == expected_files


def test_a_file_created_during_training_is_not_replaced(run_command, monkeypatch):
    original_fit = train.fit

    def create_file_and_fit(*arguments, **keywords):
        Path("model").write_text("notes")
        return original_fit(*arguments, **keywords)

    monkeypatch.setattr(train, "fit", create_file_and_fit)
    run_command(f"{TRAIN} --save model").assert_refused("not an FM Lab model")
    assert read_directory().keys() == {"titanic.csv", "model"}
    assert Path("model").read_text() == "notes"


@posix_only
def test_saving_follows_a_symbolic_link_and_keeps_the_file_mode(run_command):
    Path("empty").touch(mode=0o600)
    Path("link").symlink_to("empty")
    assert run_command(f"{TRAIN} --save link").status == 0
    assert Path("link").is_symlink()
    assert stat.S_IMODE(Path("empty").stat().st_mode) == 0o600
    assert len(run_command("predict empty titanic.csv").predictions) == 1309


@pytest.mark.parametrize(
    ("error", "expected_type"),
    [(OSError(28, "No space left on device"), BadInput), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_in_the_second_file_leaves_both_unchanged(tmp_path, monkeypatch, error, expected_type):
    def fail_on_second_call(descriptor):
        descriptors.append(descriptor)
        if len(descriptors) == 2:
            raise error

    descriptors, paths = [], [tmp_path / "a", tmp_path / "b"]
    write_files_atomically(dict.fromkeys(paths, (b"old",)), before_replace=lambda: None)
    monkeypatch.setattr(os, "fsync", fail_on_second_call)
    with pytest.raises(expected_type):
        write_files_atomically(dict.fromkeys(paths, (b"new",)), before_replace=lambda: None)
    assert read_directory(tmp_path) == {"a": b"old", "b": b"old"}


@posix_only
def test_sigterm_during_a_save_leaves_the_earlier_model_and_no_temporary_file(run_command):
    run_command(f"{TRAIN} --save model")
    expected_files = read_directory()
    script = (
        "import os, signal, sys; from fm_lab.cli import main; "
        "os.fsync = lambda descriptor: signal.raise_signal(signal.SIGTERM); main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script, *f"{TRAIN} --save model --seed 1".split()]
    process = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert process.returncode == 128 + signal.SIGTERM
    assert read_directory() == expected_files
