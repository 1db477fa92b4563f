"""Builds the printable sheet, its answer key, and the summary that a student submits."""

from dataclasses import replace
from datetime import date

from cachetools import LRUCache

from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.exercise import Exercise
from fm_lab.features.exercises.formatting import format_code_span, format_message, join_paragraphs
from fm_lab.features.exercises.progress import RETIRED_HOMEWORK_KEY, AnswerRecord, Progress, sanitize_text
from fm_lab.features.exercises.student_id import derive_seed
from fm_lab.runtime.cache import Cache

_sheets = Cache(LRUCache(64))


def format_title(exercise: Exercise, language: str) -> str:
    number = list(EXERCISES).index(exercise.key) + 1
    suffix = format_message(language, "optional") if exercise.optional else ""
    return f"{number}. {exercise.get_text(language, 'title')}{suffix}"


def build_sheet(student_id: str, language: str, include_solutions: bool) -> tuple[str, ...]:
    """Return one Markdown block for the heading and one for each exercise."""

    def build_blocks() -> tuple[str, ...]:
        seed, heading_key = derive_seed(student_id), "paper.key" if include_solutions else "paper.sheet"
        return (
            format_message(language, heading_key, seed=format_code_span(student_id)),
            *(
                _format_exercise(exercise, seed, language, include_solutions)
                for exercise in EXERCISES.values()
            ),
        )

    return _sheets.get_or_compute((student_id, language, include_solutions), build_blocks)


def _format_exercise(exercise: Exercise, seed: int, language: str, include_solution: bool) -> str:
    choices = list(exercise.format_choices(seed, language).values())
    if exercise.kind == "tune":
        option_list = format_message(language, "comma").join(choices)
        choices = [format_message(language, "paper.choices", choices=option_list)]
    elif exercise.kind == "slip":
        choices.insert(0, format_message(language, "slip.label"))
    if include_solution:
        # The solution of a Write exercise already ends with its answer.
        answer = "" if exercise.kind == "write" else format_code_span(exercise.get_answer(seed))
        answer_section = join_paragraphs(
            format_message(language, "paper.solution", answer=answer),
            exercise.format_solution(seed, language),
        )
    else:
        answer_section = format_message(language, "paper.answer")
    heading = f"### {format_title(exercise, language)}"
    return join_paragraphs(heading, exercise.format_question(seed, language), *choices, answer_section)


def build_summary(student_id: str, language: str, progress: Progress, student_name: str, today: date) -> str:
    """Return the summary as plain text. Each answer is regraded, since the stored flag can be edited."""
    seed = derive_seed(student_id)
    lines, solved_count = [], 0
    for exercise in EXERCISES.values():
        record = progress.get(exercise.key, AnswerRecord())
        is_correct = record.attempt_count > 0 and exercise.grade_record(seed, record, language).is_correct
        solved_count += is_correct
        lines += ["", *_format_record(exercise, replace(record, solved=is_correct), language)]
    if (homework := progress.get(RETIRED_HOMEWORK_KEY, AnswerRecord())).attempt_count:
        lines += ["", format_message(language, "summary.retired_homework", answer=homework.answer)]
    heading = format_message(
        language,
        "summary.heading",
        name=sanitize_text(student_name),
        seed=student_id,
        date=today,
        solved=solved_count,
        all=len(EXERCISES),
    )
    return "\n".join([heading, *lines, ""])


def _format_record(exercise: Exercise, record: AnswerRecord, language: str) -> list[str]:
    notes = [format_message(language, f"states.{record.status}")]
    if record.attempt_count:
        notes.append(format_message(language, "summary.tries", tries=record.attempt_count))
    if record.solution_viewed:
        notes.append(format_message(language, "summary.peeked"))
    lines = [
        f"[{'✓' if record.solved else ' '}] {format_title(exercise, language)}",
        "    " + format_message(language, "comma").join(notes),
    ]
    if record.attempt_count:
        lines.append("    " + format_message(language, "summary.answer", answer=record.answer))
    return lines
