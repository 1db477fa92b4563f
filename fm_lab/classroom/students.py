"""Students, and the browsers that are bound to their ids."""

import hmac
import re
import secrets
import sqlite3
import unicodedata
from concurrent.futures import Future
from http import HTTPStatus
from typing import NamedTuple

from fm_lab.classroom.errors import ClassRequestError
from fm_lab.classroom.store import ClassStore
from fm_lab.classroom.text_fields import parse_name, parse_student_id

MAX_STUDENTS = 5000
RECOVERY_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # without 0, O, 1, I and L, which look alike
RECOVERY_CODE_LENGTH = 10


class Student(NamedTuple):
    id: str
    name: str
    recovery_code: str | None  # None once the teacher has released the id


def get_student(store: ClassStore, browser_id: str) -> Student | None:
    """Return the student whose id is bound to the browser."""
    statement = (
        "SELECT id, name, recovery_code FROM students, browsers ON id = student_id WHERE browser_key = ?"
    )
    rows = store.fetch_rows(statement, _derive_browser_key(store, browser_id))
    return Student(*rows[0]) if rows else None


def list_students(store: ClassStore) -> list[Student]:
    return [
        Student(*row) for row in store.fetch_rows("SELECT id, name, recovery_code FROM students ORDER BY id")
    ]


def sign_in(
    store: ClassStore, browser_id: str, assignment_id: str, *, student_id: str, name: str, recovery_code: str
) -> Future[None]:
    """Bind `student_id` to the browser. A new or released id needs `name`, and any other `recovery_code`."""
    student_id, browser_key = parse_student_id(student_id), _derive_browser_key(store, browser_id)
    typed_code = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", recovery_code)).upper()

    def bind_browser(connection: sqlite3.Connection) -> None:
        if connection.execute("SELECT 1 FROM browsers WHERE browser_key = ?", (browser_key,)).fetchone():
            return  # a repeated request
        row = connection.execute("SELECT recovery_code FROM students WHERE id = ?", (student_id,)).fetchone()
        if row is None and typed_code:  # a mistyped id must not become a new student
            raise ClassRequestError("wrong_code", HTTPStatus.FORBIDDEN)
        if row is None and connection.execute("SELECT count(*) FROM students").fetchone()[0] >= MAX_STUDENTS:
            raise ClassRequestError("class_full", maximum=MAX_STUDENTS)
        if row is None or row[0] is None:
            new_code = "".join(secrets.choice(RECOVERY_ALPHABET) for _ in range(RECOVERY_CODE_LENGTH))
            connection.execute(
                "INSERT INTO students VALUES (?, ?, ?, (SELECT id FROM assignments WHERE id = ?)) "
                "ON CONFLICT DO UPDATE SET name = excluded.name, recovery_code = excluded.recovery_code",
                (student_id, parse_name(name, "invalid_name"), new_code, assignment_id),
            )
        elif not hmac.compare_digest(typed_code.encode(), row[0].encode()):
            raise ClassRequestError("wrong_code" if typed_code else "id_taken", HTTPStatus.FORBIDDEN)
        connection.execute("INSERT INTO browsers VALUES (?, ?)", (browser_key, student_id))

    return store.submit_write(bind_browser)


def sign_out(store: ClassStore, browser_id: str) -> Future[None]:
    browser_key = _derive_browser_key(store, browser_id)
    return store.submit_statements(["DELETE FROM browsers WHERE browser_key = :key"], key=browser_key)


def release_student_id(store: ClassStore, student_id: str) -> Future[None]:
    """Unbind every browser, so that the next one to enter the id gets it, with its attempts."""
    statements = [
        "DELETE FROM browsers WHERE student_id = :id",
        "UPDATE students SET recovery_code = NULL WHERE id = :id",
    ]
    return store.submit_statements(statements, id=student_id)


def delete_student(store: ClassStore, student_id: str) -> Future[None]:
    statements = ["DELETE FROM attempts WHERE student_id = :id", "DELETE FROM students WHERE id = :id"]
    return store.submit_statements(statements, id=student_id)


def _derive_browser_key(store: ClassStore, browser_id: str) -> str:
    return store.derive_key("browser", browser_id)
