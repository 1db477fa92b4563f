"""The interface that every kind of exercise implements. All returned text is Markdown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from fm_lab.features.exercises.formatting import format_message
from fm_lab.features.exercises.formulas import expand_placeholders
from fm_lab.features.exercises.progress import AnswerRecord
from fm_lab.runtime.job_queue import JobContext


@dataclass(frozen=True)
class Grade:
    """`reason` is the key of a known mistake or an error code. An invalid answer is not an attempt."""

    status: Literal["correct", "incorrect", "invalid"]
    reason: str = ""
    message: str = ""

    @property
    def is_correct(self) -> bool:
        return self.status == "correct"


@dataclass(frozen=True, eq=False)
class Exercise(ABC):
    """`key` identifies the exercise in links and saved progress, and names its `[exercise.KEY]` table.

    `page` is the name of the page that teaches its subject, to which the exercise links.
    """

    kind: ClassVar[str]

    key: str
    optional: bool = field(default=False, kw_only=True)
    page: str | None = field(default=None, kw_only=True)

    def get_text(self, language: str, field_name: str) -> str:
        """Return a field of the exercise's TOML table, such as `title`, `ask`, `hint` or `why`."""
        return expand_placeholders(format_message(language, f"exercise.{self.key}.{field_name}"))

    def prepare_instance(self, seed: int, job_context: JobContext) -> None:
        """Cache any expensive computation for `seed`, running it inside `job_context`."""
        return

    def format_question(self, seed: int, language: str) -> str:
        return self.get_text(language, "ask")

    def get_choices(self, seed: int) -> dict[str, str]:
        """Return the label of each selectable answer, or an empty dict if the answer is free text."""
        return {}

    def format_choices(self, seed: int, language: str) -> dict[str, str]:
        """Return `get_choices` with its labels in `language`."""
        return self.get_choices(seed)

    @abstractmethod
    def get_answer(self, seed: int) -> str:
        """Return a correct answer, as a student would enter it."""

    @abstractmethod
    def grade_answer(self, seed: int, answer: str, language: str) -> Grade:
        """Grade `answer`, which may be any text."""

    def grade_record(self, seed: int, record: AnswerRecord, language: str) -> Grade:
        """Regrade a saved answer."""
        return self.grade_answer(seed, record.answer, language)

    @abstractmethod
    def format_solution(self, seed: int, language: str) -> str:
        """Return the worked solution, with the values of `seed`."""

    def describe_mistake(self, language: str, mistake_key: str) -> str:
        return expand_placeholders(format_message(language, f"mistakes.{mistake_key}"))
