"""Summaries of an assignment's attempts, and the CSV export."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

lazy import pandas as pd

from fm_lab.classroom.assignments import Assignment
from fm_lab.classroom.store import ClassStore
from fm_lab.classroom.students import list_students
lazy from fm_lab.tables.prediction_csv import format_csv

SUMMARY_COLUMNS = ("assignment", "student_id", "name", "score", "out_of")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_CONVERTED_BY_SPREADSHEETS = re.compile(
    r"0\d[\d.]*|\d+\.\d*0"  # 007 and 2301.10 would lose their zeros
    r"|\d{12,}"  # Excel would show it, and save it, as 2.02301E+11
    r"|[\d.]+e[-+]?\d+|true|false"
    rf"|\d+([-/:]\d+){{1,2}}|{_MONTH}[- ]?\d+|\d+[- ]?{_MONTH}[- ]?\d*|\d+月\d+日",  # dates
    re.IGNORECASE,
)


class TaskResult(NamedTuple):
    attempt_count: int = 0
    is_solved: bool = False
    last_answer: str = ""


def get_results(store: ClassStore, assignment: Assignment) -> dict[tuple[str, str], TaskResult]:
    """Return the result for each (student id, task key) that has an attempt."""
    # With max(), SQLite takes the bare columns from that row. No attempt follows a correct one.
    statement = (
        "SELECT student_id, task_key, count(*), is_correct, answer, max(id) FROM attempts "
        "WHERE assignment_id = ? GROUP BY student_id, task_key"
    )
    return {
        (student_id, task_key): TaskResult(count, bool(is_correct), answer)
        for student_id, task_key, count, is_correct, answer, _ in store.fetch_rows(statement, assignment.id)
    }


def count_mistakes(store: ClassStore, assignment: Assignment) -> dict[str, list[tuple[str, int]]]:
    """Return each task's (mistake key, number of students who made it), most common first."""
    statement = (
        "SELECT task_key, mistake_key, count(DISTINCT student_id) AS student_count FROM attempts "
        "WHERE assignment_id = ? AND NOT is_correct GROUP BY task_key, mistake_key "
        "ORDER BY student_count DESC, mistake_key DESC"
    )
    mistakes = defaultdict(list)
    for task_key, mistake_key, student_count in store.fetch_rows(statement, assignment.id):
        mistakes[task_key].append((mistake_key, student_count))
    return mistakes


def export_grades(store: ClassStore, assignments: Sequence[Assignment]) -> bytes:
    """Return a CSV row for each assignment and student, in UTF-8 with a byte order mark for Excel."""
    rows, students = [], list_students(store)
    for assignment in assignments:
        results = get_results(store, assignment)
        for student in students:
            by_task = {key: results.get((student.id, key), TaskResult()) for key in assignment.task_keys}
            score = sum(result.is_solved for result in by_task.values())
            summary = (assignment.title, student.id, student.name, score, len(by_task))
            row = dict(zip(SUMMARY_COLUMNS, summary, strict=True))
            for key, result in by_task.items():
                row[f"{key}:solved"] = int(result.is_solved)
                row[f"{key}:attempts"] = result.attempt_count
                row[f"{key}:answer"] = result.last_answer
            rows.append({column: _protect_text(value) for column, value in row.items()})
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=list(SUMMARY_COLUMNS))
    return format_csv(frame).encode("utf-8-sig")


def _protect_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _CONVERTED_BY_SPREADSHEETS.fullmatch(value) else value
