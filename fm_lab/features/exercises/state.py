"""The session state of /exercises, and its synchronization with the browser's localStorage."""

import secrets
from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from fm_lab.features.exercises.exercise import Exercise, Grade
from fm_lab.features.exercises.progress import (
    AnswerRecord,
    Progress,
    merge_progress,
    parse_progress,
    sanitize_text,
    serialize_progress,
)
from fm_lab.features.exercises.settings import STUDENT_ID
from fm_lab.features.exercises.student_id import derive_seed, normalize_student_id
from fm_lab.runtime.cache import Cache
from fm_lab.ui.page import get_settings
from fm_lab.ui.session_state import get_state

_grades = Cache(LRUCache(512))


@dataclass
class ExerciseState:
    """A session's work under one student id. Only `records` is saved in localStorage."""

    student_id: str
    records: Progress = field(default_factory=dict)
    drafts: dict[str, str] = field(default_factory=dict)
    submissions: dict[str, str] = field(default_factory=dict)  # the latest of each exercise, even if invalid
    last_student_id: str = ""  # the id with the most recent attempt in this browser
    is_storage_available: bool = True
    sync_token: str = ""  # identifies the stored JSON merged into `records`; the browser overwrites no other
    generation: str = ""  # identifies the stored progress from its first write until it is erased
    erase_request: str = ""  # the browser erases the stored progress once for each new value

    @property
    def seed(self) -> int:
        return derive_seed(self.student_id)

    @property
    def has_attempts(self) -> bool:
        return any(record.attempt_count for record in self.records.values())

    def get_record(self, exercise: Exercise) -> AnswerRecord:
        return self.records.get(exercise.key, AnswerRecord())

    def get_grade(self, exercise: Exercise, answer: str, language: str) -> Grade:
        """Return the grade of `answer`. The recorded answer is graded with its record."""
        record, seed = self.get_record(exercise), self.seed
        if answer != record.answer:
            record = AnswerRecord(answer)
        return _grades.get_or_compute(
            (exercise, seed, record, language), lambda: exercise.grade_record(seed, record, language)
        )

    def submit_answer(self, exercise: Exercise, answer: str, language: str) -> None:
        self.submissions[exercise.key] = answer
        grade = self.get_grade(exercise, answer, language)
        if grade.status != "invalid":
            self.records[exercise.key] = self.get_record(exercise).add_attempt(answer, grade.is_correct)

    def mark_solution_viewed(self, exercise: Exercise) -> None:
        self.records[exercise.key] = self.get_record(exercise).mark_solution_viewed()

    def revalidate_record(self, exercise: Exercise, language: str) -> None:
        """Clear `solved` if the recorded answer is not correct, as after an edit of localStorage."""
        record = self.get_record(exercise)
        if record.solved and not self.get_grade(exercise, record.answer, language).is_correct:
            self.records[exercise.key] = replace(record, solved=False)

    def build_storage_message(self) -> dict[str, object]:
        """Return the argument of `store` in exercises.js."""
        return {
            "studentId": self.student_id,
            "eraseRequest": self.erase_request,
            "token": self.sync_token,
            "text": serialize_progress(self.records) if self.records else "",
            "begun": self.has_attempts,
        }

    def apply_storage_message(self, message: object) -> bool:
        """Merge the progress that the browser reports, ignoring a malformed or stale message.

        Return whether another tab has erased the progress.
        """
        match message:
            case {
                "studentId": self.student_id,
                "eraseRequest": self.erase_request,  # a message sent before an erase is stale
                "token": str(token),
                "generation": str(generation),
                "text": stored_json,
                "kept": bool(is_storage_available),
                "last": last_id,
            }:
                was_erased = self.generation not in ("", generation)
                if was_erased:
                    self._clear_answers()
                self.records = merge_progress(self.records, parse_progress(stored_json))
                self.sync_token, self.generation = sanitize_text(token), generation
                self.is_storage_available = is_storage_available
                self.last_student_id = normalize_student_id(last_id) if isinstance(last_id, str) else ""
                return was_erased
        return False

    def erase_progress(self) -> None:
        """Erase this id's progress in the session, and request the same of the browser."""
        self._clear_answers()
        self.generation, self.erase_request = "", secrets.token_hex(8)

    def _clear_answers(self) -> None:
        self.records, self.drafts, self.submissions = {}, {}, {}


@dataclass
class ExercisesPageState:
    student_name: str = ""
    is_closing_topics: bool = False  # from an erase until the address has no open topic
    states_by_student_id: dict[str, ExerciseState] = field(default_factory=dict)


def get_exercise_state() -> ExerciseState:
    """Return this session's state for the current student id."""
    states = get_state(ExercisesPageState).states_by_student_id
    student_id = get_settings()[STUDENT_ID]
    return states.setdefault(student_id, ExerciseState(student_id))
