import io
import shutil
from dataclasses import dataclass

import pandas as pd
import pytest

from fm_lab import cli, data


@dataclass
class CommandResult:
    status: int
    stdout: str
    stderr: str

    @property
    def predictions(self):
        assert self.status == 0, self.stderr
        return pd.read_csv(io.StringIO(self.stdout))["prediction"].to_numpy()

    def assert_refused(self, expected_text, status=1):
        assert (self.status, self.stdout, self.stderr.count("\n")) == (status, "", 1)
        assert expected_text in self.stderr


@pytest.fixture
def run_command(capsys, tmp_path, monkeypatch):
    """Return a function that runs a command line in a temporary directory that holds titanic.csv."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(data.DATA_DIRECTORY / "titanic.csv", tmp_path)

    def run_command_line(command_line):
        try:
            status = cli.main(command_line.split())
        except SystemExit as error:
            status = error.code
        return CommandResult(status, *capsys.readouterr())

    return run_command_line


@pytest.fixture
def forbid_training(monkeypatch):
    monkeypatch.setattr("fm_lab.cli.train.fit", lambda *_, **__: pytest.fail("training started"))
