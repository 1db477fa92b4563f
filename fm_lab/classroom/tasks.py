"""What an exercise or a lab stage implements to be assigned. All text is Markdown."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal, Protocol

from fm_lab.runtime.job_queue import JOB_QUEUE

MIN_ASSIGNMENT_SEED = 2**63  # every seed of practice mode is below it

# One thread each: more would only contend for the GIL. Marking never queues behind training.
_marking_executor = ThreadPoolExecutor(1, "assignment-marking")
_training_executor = ThreadPoolExecutor(1, "assignment-training")


@dataclass(frozen=True)
class TaskPrompt:
    """One student's question.

    Attributes
    ----------
    choices
        The label of each selectable answer. Without choices or `module`, the answer is one line of text.
    help_by_title
        Texts that the student can open, such as a hint.
    module, module_data
        The JavaScript module that supplies the `answer` and `outputs` fields, and its JSON argument.
    """

    question: str
    choices: Mapping[str, str] = field(default_factory=dict)
    format_hint: str = ""
    help_by_title: Mapping[str, str] = field(default_factory=dict)
    module: str | None = None
    module_data: object = None


@dataclass(frozen=True)
class TaskMark:
    """An invalid answer is not an attempt. `feedback` must not contain the solution."""

    status: Literal["correct", "incorrect", "invalid"]
    mistake_key: str = ""  # empty if the mistake is not a known one
    feedback: str = ""


class AssignmentTask(Protocol):
    @property
    def group(self) -> str:
        """The name of the page that has this task for practice."""

    def needs_training(self, seed: int) -> bool:
        """Return whether its next use with `seed` trains a model, whose results are then cached."""

    def format_title(self, language: str) -> str: ...

    def create_prompt(self, seed: int, language: str) -> TaskPrompt: ...

    def mark_answer(self, seed: int, answer: str, outputs: str, language: str) -> TaskMark:
        """`answer` and `outputs` come from the browser, and may be any text."""

    def format_solution(self, seed: int, language: str) -> str: ...

    def describe_mistake(self, mistake_key: str, language: str) -> tuple[str, str]:
        """Return the mistake's description, and the name of the page that addresses it."""


type TaskCatalog = Mapping[str, AssignmentTask]  # its keys are stored in class files


async def run_in_thread[T](task: AssignmentTask, seed: int, compute: Callable[[], T]) -> T:
    """Run `compute`, which calls methods of `task` with `seed`, off the event loop."""
    if not task.needs_training(seed):
        return await asyncio.wrap_future(_marking_executor.submit(compute))

    def compute_in_job_slot() -> T:
        with JOB_QUEUE.acquire_slot():
            return compute()

    return await asyncio.wrap_future(_training_executor.submit(compute_in_job_slot))
