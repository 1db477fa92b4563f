"""The class file: its versions, and the command that prints its grades."""

import shutil
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from app import assignment_tasks
from fm_lab import cli
from fm_lab.classroom.assignments import derive_assignment_seed, list_assignments, list_attempts
from fm_lab.classroom.errors import ClassFileError
from fm_lab.classroom.store import ClassStore

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def version_1_path(tmp_path):
    return Path(shutil.copy(FIXTURES / "version-1.sqlite", tmp_path))


def test_a_version_1_file_gives_the_same_grades(version_1_path, capsysbinary):
    assert cli.main(["grades", str(version_1_path)]) == 0
    assert capsysbinary.readouterr().out == (FIXTURES / "version-1.csv").read_bytes()


def test_a_version_1_file_keeps_each_students_questions(version_1_path):
    with closing(ClassStore(version_1_path, create=True)) as store:
        (assignment,) = list_assignments(store)
        seed, attempts = (
            derive_assignment_seed(store, assignment, "S1"),
            list_attempts(store, assignment, "S1"),
        )
    marks = [assignment_tasks[entry.task_key].mark_answer(seed, entry.answer, "", "en") for entry in attempts]
    assert [mark.status for mark in marks] == ["incorrect", "correct", "correct", "correct"]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "needs a later release"),
        ("PRAGMA application_id = 0", "not an FM Lab class"),
    ],
)
def test_a_later_or_foreign_database_is_refused_and_unchanged(version_1_path, statement, message):
    with closing(sqlite3.connect(version_1_path)) as connection:
        connection.execute(statement)
    content = version_1_path.read_bytes()
    with pytest.raises(ClassFileError, match=message):
        ClassStore(version_1_path, create=True)
    assert version_1_path.read_bytes() == content


@pytest.mark.parametrize(("name", "message"), [("missing", "No such file"), ("notes.txt", "not a database")])
def test_grades_refuses_another_file_and_creates_none(tmp_path, capsys, name, message):
    (tmp_path / "notes.txt").write_text("lecture notes\n" * 100)
    assert cli.main(["grades", str(tmp_path / name)]) == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_replicas_that_start_together_create_one_private_file(tmp_path):
    def read_token(_):
        with closing(ClassStore(tmp_path / "new" / "class.sqlite", create=True)) as store:
            return store.teacher_token

    with ThreadPoolExecutor(4) as executor:
        assert len(set(executor.map(read_token, range(4)))) == 1
    assert stat.S_IMODE((tmp_path / "new" / "class.sqlite").stat().st_mode) == 0o600
