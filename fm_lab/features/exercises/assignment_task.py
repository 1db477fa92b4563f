"""The exercises as tasks of an assignment."""

from dataclasses import dataclass

from fm_lab import i18n
from fm_lab.classroom.tasks import AssignmentTask, TaskMark, TaskPrompt
from fm_lab.features.exercises.catalog import TOPICS
from fm_lab.features.exercises.exercise import Exercise
from fm_lab.features.exercises.formatting import format_message, join_paragraphs
from fm_lab.features.exercises.kinds.by_hand import ByHand
from fm_lab.features.exercises.kinds.find_slip import FindSlip
from fm_lab.features.exercises.kinds.tune import Tune
from fm_lab.features.exercises.kinds.write import Write

# The page that teaches an exercise, by the exercise's key or else by its topic.
PAGES_BY_EXERCISE = {"score": "model", "loss": "losses"}
PAGES_BY_TOPIC = {"model": "rewrite", "gradients": "gradients", "training": "training", "further": "rewrite"}
MISSED_PREFIX = "missed."  # before the key of a mistake that the student was asked to find


@dataclass(frozen=True)
class ExerciseTask:
    exercise: Exercise
    lesson_page: str
    group: str = "exercises"

    def needs_training(self, seed: int) -> bool:
        return isinstance(self.exercise, Tune) and self.exercise.needs_training(seed)

    def format_title(self, language: str) -> str:
        return self.exercise.get_text(language, "title")

    def create_prompt(self, seed: int, language: str) -> TaskPrompt:
        exercise, hint_key = self.exercise, "number.placeholder"
        question = exercise.format_question(seed, language)
        help_by_title = {format_message(language, "hint"): exercise.get_text(language, "hint")}
        if isinstance(exercise, Write):
            hint_key = "write.placeholder"
            help_by_title[format_message(language, "syntax")] = format_message(language, "write.syntax")
        elif isinstance(exercise, FindSlip):
            question = join_paragraphs(question, format_message(language, "slip.label"))
        elif isinstance(exercise, Tune):
            question = join_paragraphs(
                question, exercise.describe_run(seed, exercise.initial_option, language)
            )
        elif isinstance(exercise, ByHand):
            question = join_paragraphs(question, i18n.translate(language, "classroom.assignment.precision"))
        return TaskPrompt(
            question,
            exercise.format_choices(seed, language),
            format_message(language, hint_key),
            help_by_title,
        )

    def mark_answer(self, seed: int, answer: str, outputs: str, language: str) -> TaskMark:
        grade = self.exercise.grade_answer(seed, answer, language)
        if grade.is_correct:
            return TaskMark("correct")  # the grade's message may be the worked solution
        # "That is close" tells something about the answer, so it costs an attempt.
        if grade.status == "invalid" and grade.reason != "coarse":
            return TaskMark("invalid", feedback=grade.message)
        mistake_key = "" if grade.reason == "unknown" else grade.reason
        if isinstance(self.exercise, FindSlip):
            mistake_key = MISSED_PREFIX + self.exercise.get_instance(seed).injection.mistake.key
        return TaskMark("incorrect", mistake_key, grade.message)

    def format_solution(self, seed: int, language: str) -> str:
        return self.exercise.format_solution(seed, language)

    def describe_mistake(self, mistake_key: str, language: str) -> tuple[str, str]:
        if isinstance(self.exercise, Tune):
            text = self.exercise.get_text(language, "low" if mistake_key == "low" else "high")
        elif mistake_key in ("coarse", "slow"):
            text = i18n.translate(language, f"classroom.mistakes.{mistake_key}")
        else:
            text = self.exercise.describe_mistake(language, mistake_key.removeprefix(MISSED_PREFIX))
            if mistake_key.startswith(MISSED_PREFIX):
                text = i18n.translate(language, "classroom.mistakes.missed", mistake=text)
        return text, self.lesson_page


def create_exercise_tasks() -> dict[str, AssignmentTask]:
    return {
        exercise.key: ExerciseTask(
            exercise,
            exercise.page or PAGES_BY_EXERCISE.get(exercise.key) or PAGES_BY_TOPIC.get(topic, "exercises"),
        )
        for topic, exercises in TOPICS.items()
        for exercise in exercises
    }
