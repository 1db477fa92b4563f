"""A student's progress under one id, and its localStorage format.

The format is a JSON object, {exercise key: [answer, attempt_count, solved, solution_viewed]}. Later versions
must read it, and may append to each list. It comes from the browser, so every field is validated.
"""

import json
import re
from dataclasses import dataclass, replace

from fm_core.formula.errors import MAX_LENGTH

MAX_JSON_LENGTH = 200_000
MAX_RECORDS = 200
MAX_ATTEMPTS = 9999
RETIRED_HOMEWORK_KEY = "homework"  # replaced by /lab; released links and saved progress still name it


@dataclass(frozen=True)
class AnswerRecord:
    """`answer` is the first correct answer, or else the latest. A solved record no longer changes."""

    answer: str = ""
    attempt_count: int = 0
    solved: bool = False
    solution_viewed: bool = False

    @property
    def status(self) -> str:
        """The key in the `[states]` table, and the CSS class in the exercise map."""
        return "solved" if self.solved else "tried" if self.attempt_count else "new"

    def add_attempt(self, answer: str, is_correct: bool) -> AnswerRecord:
        if self.solved:
            return self
        attempt_count = min(self.attempt_count + 1, MAX_ATTEMPTS)
        return AnswerRecord(sanitize_text(answer), attempt_count, is_correct, self.solution_viewed)

    def mark_solution_viewed(self) -> AnswerRecord:
        return self if self.solved else replace(self, solution_viewed=True)


type Progress = dict[str, AnswerRecord]


def sanitize_text(text: str) -> str:
    """Return at most `MAX_LENGTH` characters of `text`, on one line and without control characters."""
    return "".join(filter(str.isprintable, " ".join(text[:MAX_LENGTH].split())))


def serialize_progress(progress: Progress) -> str:
    rows = {
        key: [record.answer, record.attempt_count, record.solved, record.solution_viewed]
        for key, record in progress.items()
    }
    return json.dumps(rows, ensure_ascii=False)


def parse_progress(stored_json: object) -> Progress:
    """Return the valid records, including those of exercises that are not in the catalog."""
    if not isinstance(stored_json, str) or len(stored_json) > MAX_JSON_LENGTH:
        return {}
    try:
        rows = json.loads(stored_json)
    except ValueError, RecursionError:
        return {}
    progress: Progress = {}
    for key, row in rows.items() if isinstance(rows, dict) else ():
        match row:
            case [str(answer), int(count), bool(solved), bool(viewed), *_] if 0 <= count <= MAX_ATTEMPTS:
                if re.fullmatch(r"[\w-]{1,60}", key) and len(progress) < MAX_RECORDS:
                    progress[key] = AnswerRecord(sanitize_text(answer), int(count), solved, viewed)
    return progress


def merge_progress(first: Progress, second: Progress) -> Progress:
    """For each exercise keep the solved record, or else the one with more attempts, so tabs lose nothing."""

    def merge_records(*records: AnswerRecord) -> AnswerRecord:
        merged = max(records, key=lambda record: (record.solved, record.attempt_count))
        return merged.mark_solution_viewed() if any(record.solution_viewed for record in records) else merged

    empty = AnswerRecord()
    return {key: merge_records(first.get(key, empty), second.get(key, empty)) for key in first | second}
