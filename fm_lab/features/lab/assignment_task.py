"""The lab's stages as tasks of an assignment. The browser runs the code; the server marks its outputs."""

from dataclasses import dataclass

import msgspec
from starlette.requests import Request

from fm_lab.autograder.stages import STAGES, generate_cases, mark_outputs
from fm_lab.classroom.assignments import is_solution_withheld
from fm_lab.classroom.tasks import AssignmentTask, TaskMark, TaskPrompt
from fm_lab.features.lab.listings import get_solution
from fm_lab.features.lab.report_texts import MISTAKES_BY_PAGE
from fm_lab.i18n import translate

TASK_KEY_PREFIX = "lab."


@dataclass(frozen=True)
class LabStageTask:
    stage_key: str
    group: str = "lab"

    def needs_training(self, seed: int) -> bool:
        return False

    def format_title(self, language: str) -> str:
        return translate(language, f"lab.stages.{self.stage_key}.title")

    def create_prompt(self, seed: int, language: str) -> TaskPrompt:
        argument = {
            "stage": self.stage_key,
            "cases": generate_cases(self.stage_key, seed),
            "failureText": translate(language, "classroom.lab.failed"),
        }
        question = translate(
            language, "classroom.lab.question", url=f"lab?stage={self.stage_key}&lang={language}"
        )
        return TaskPrompt(question, module="lab_submission", module_data=argument)

    def mark_answer(self, seed: int, answer: str, outputs: str, language: str) -> TaskMark:
        try:
            values = msgspec.json.decode(outputs, type=list[object])
        except msgspec.DecodeError, RecursionError:
            values = []
        if not answer or all(value is None for value in values):
            return TaskMark("invalid", feedback=translate(language, "classroom.lab.no_output"))
        mark = mark_outputs(self.stage_key, seed, values)
        if mark.is_correct:
            return TaskMark("correct")
        diagnosis = self.describe_mistake(mark.mistake, language)[0] if mark.mistake else ""
        return TaskMark(
            "incorrect", mark.mistake or "", f"{diagnosis} {translate(language, 'classroom.lab.incorrect')}"
        )

    def format_solution(self, seed: int, language: str) -> str:
        return f"```python\n{get_solution(self.stage_key)}```"

    def describe_mistake(self, mistake_key: str, language: str) -> tuple[str, str]:
        title = translate(language, f"lab.mistakes.{mistake_key}.title")
        page = next(page for page, keys in MISTAKES_BY_PAGE.items() if mistake_key in keys.split())
        return translate(language, "lab.mistake_heading", title=title), page


def create_lab_tasks() -> dict[str, AssignmentTask]:
    return {TASK_KEY_PREFIX + stage_key: LabStageTask(stage_key) for stage_key in STAGES}


def is_stage_solution_withheld(request: Request, stage_key: str) -> bool:
    return is_solution_withheld(request.cookies, TASK_KEY_PREFIX + stage_key)
