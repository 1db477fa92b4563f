"""Assignments, and the attempts that students submit."""

import json
import secrets
import sqlite3
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from http import HTTPStatus
from typing import NamedTuple

from fm_lab.classroom.errors import ClassRequestError
from fm_lab.classroom.store import ClassStore, get_class_store
from fm_lab.classroom.tasks import MIN_ASSIGNMENT_SEED, TaskMark
from fm_lab.classroom.text_fields import parse_name

MAX_ATTEMPT_LIMIT = 50
_SELECT_ASSIGNMENTS = "SELECT id, title, task_keys, due_at, attempt_limit FROM assignments"


@dataclass(frozen=True)
class Assignment:
    id: str  # random, so that only those who have the link can sign in
    title: str
    task_keys: Sequence[str]
    due_at: float
    attempt_limit: int  # for each task

    @property
    def is_open(self) -> bool:
        return time.time() < self.due_at


class Attempt(NamedTuple):
    student_id: str
    task_key: str
    answer: str
    is_correct: bool
    feedback: str
    submitted_at: float


def list_assignments(store: ClassStore) -> list[Assignment]:
    """Return every assignment, oldest first."""
    return [_parse_assignment(*row) for row in store.fetch_rows(f"{_SELECT_ASSIGNMENTS} ORDER BY created_at")]


def get_assignment(store: ClassStore, assignment_id: str) -> Assignment:
    for row in store.fetch_rows(f"{_SELECT_ASSIGNMENTS} WHERE id = ?", assignment_id):
        return _parse_assignment(*row)
    raise ClassRequestError("no_assignment", HTTPStatus.NOT_FOUND)


def _parse_assignment(id: str, title: str, task_keys: str, due_at: float, attempt_limit: int) -> Assignment:
    return Assignment(id, title, json.loads(task_keys), due_at, attempt_limit)


def is_solution_withheld(cookies: Mapping[str, str], task_key: str) -> bool:
    """Return whether the task is in an open assignment, and `cookies` are not the teacher's."""
    store = get_class_store()
    if store is None or store.has_teacher_cookie(cookies):
        return False
    return any(entry.is_open and task_key in entry.task_keys for entry in list_assignments(store))


def derive_assignment_seed(store: ClassStore, assignment: Assignment, student_id: str) -> int:
    """Return the seed, below 2**64, of a student's numbers. It is never sent to a browser."""
    return MIN_ASSIGNMENT_SEED + int(store.derive_key("seed", assignment.id, student_id), 16) % 2**63


def create_assignment(
    store: ClassStore, title: str, task_keys: Sequence[str], due_at: float, attempt_limit: int
) -> Future[str]:
    """Return the new assignment's id, or that of an identical one, as when a request is repeated."""
    values = (parse_name(title, "invalid_title"), json.dumps(list(task_keys)), due_at, attempt_limit)
    if not task_keys:
        raise ClassRequestError("no_tasks")
    if due_at <= time.time():
        raise ClassRequestError("due_in_past")
    if not 1 <= attempt_limit <= MAX_ATTEMPT_LIMIT:
        raise ClassRequestError("invalid_limit", maximum=MAX_ATTEMPT_LIMIT)

    def insert_assignment(connection: sqlite3.Connection) -> str:
        statement = f"{_SELECT_ASSIGNMENTS} WHERE (title, task_keys, due_at, attempt_limit) = (?, ?, ?, ?)"
        if row := connection.execute(statement, values).fetchone():
            return row[0]
        assignment_id = secrets.token_hex(5)
        row = (assignment_id, *values, time.time())
        connection.execute("INSERT INTO assignments VALUES (?, ?, ?, ?, ?, ?)", row)
        return assignment_id

    return store.submit_write(insert_assignment)


def delete_assignment(store: ClassStore, assignment_id: str) -> Future[None]:
    """Delete the assignment, its attempts, and the students who then have no part in any assignment."""
    statements = [
        "DELETE FROM assignments WHERE id = :id",
        "DELETE FROM students WHERE first_assignment_id IS NULL "
        "AND id NOT IN (SELECT student_id FROM attempts)",
    ]
    return store.submit_statements(statements, id=assignment_id)


def list_attempts(store: ClassStore, assignment: Assignment, student_id: str) -> list[Attempt]:
    """Return the student's attempts, oldest first."""
    statement = (
        f"SELECT {', '.join(Attempt._fields)} FROM attempts "
        "WHERE assignment_id = ? AND student_id = ? ORDER BY id"
    )
    return [Attempt(*row) for row in store.fetch_rows(statement, assignment.id, student_id)]


def record_attempt(
    store: ClassStore,
    assignment: Assignment,
    student_id: str,
    task_key: str,
    *,
    answer: str,
    mark: TaskMark,
    received_at: float,
) -> Future[bool]:
    """Store an attempt, and return True. Return False if the same answer already has the same mark.

    The limits are checked within the transaction, so they hold for concurrent requests on any replica.
    """
    key, content = (assignment.id, student_id, task_key), (answer, mark.status == "correct", mark.mistake_key)

    def insert_attempt(connection: sqlite3.Connection) -> bool:
        previous = connection.execute(
            "SELECT answer, is_correct, mistake_key FROM attempts "
            "WHERE (assignment_id, student_id, task_key) = (?, ?, ?)",
            key,
        ).fetchall()
        if content in previous:
            return False
        if any(is_correct for _, is_correct, _ in previous):
            raise ClassRequestError("already_solved", HTTPStatus.CONFLICT)
        if received_at >= assignment.due_at:
            raise ClassRequestError("past_due", HTTPStatus.CONFLICT)
        if len(previous) >= assignment.attempt_limit:
            raise ClassRequestError("no_attempts", HTTPStatus.CONFLICT)
        try:
            row = (*key, *content, mark.feedback, received_at)
            connection.execute("INSERT INTO attempts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        except sqlite3.IntegrityError:  # the teacher has just deleted the assignment or the student
            raise ClassRequestError("no_assignment", HTTPStatus.NOT_FOUND) from None
        return True

    return store.submit_write(insert_attempt)
