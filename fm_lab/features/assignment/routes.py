"""The routes of the assignment page, and the commands of its forms."""

import time
from asyncio import wrap_future
from functools import partial
from http import HTTPStatus

from starlette.routing import Route

from fm_lab.classroom import students
from fm_lab.classroom.assignments import derive_assignment_seed, get_assignment, record_attempt
from fm_lab.classroom.errors import ClassRequestError
from fm_lab.classroom.tasks import TaskCatalog, run_in_thread
from fm_lab.classroom.text_fields import parse_answer
from fm_lab.features.assignment.view import build_assignment_page
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.class_mode.routing import create_command_route, create_view_route
from fm_lab.ui.scene.markup import Html, convert_markdown


async def sign_in(request: ClassRequest) -> None:
    assignment = get_assignment(request.store, request.get_text("assignment"))
    fields = {name: request.get_text(name) for name in ("student_id", "name", "recovery_code")}
    await wrap_future(students.sign_in(request.store, request.browser_id, assignment.id, **fields))


async def sign_out(request: ClassRequest) -> None:
    await wrap_future(students.sign_out(request.store, request.browser_id))


async def submit_answer(tasks: TaskCatalog, request: ClassRequest) -> Html:
    """Mark and record an answer. The mark reaches the student only through the page, once it is stored."""
    store, received_at, task_key = request.store, time.time(), request.get_text("task")
    assignment = get_assignment(store, request.get_text("assignment"))
    student = students.get_student(store, request.browser_id)
    if student is None or student.id != request.get_text("student_id"):  # the form's tab is out of date
        raise ClassRequestError("signed_out", HTTPStatus.FORBIDDEN)
    if task_key not in assignment.task_keys or task_key not in tasks:
        raise ClassRequestError("malformed")
    task, answer = tasks[task_key], parse_answer(request.get_text("answer"))
    seed = derive_assignment_seed(store, assignment, student.id)
    mark = await run_in_thread(
        task, seed, partial(task.mark_answer, seed, answer, request.get_text("outputs"), request.language)
    )
    tr = request.get_translator("assignment")
    if mark.status == "invalid":
        return convert_markdown(f"{tr('not_counted')} {mark.feedback}")
    is_new = await wrap_future(
        record_attempt(
            store, assignment, student.id, task_key, answer=answer, mark=mark, received_at=received_at
        )
    )
    return None if is_new else tr("repeated")


def create_assignment_routes(tasks: TaskCatalog) -> list[Route]:
    return [
        create_view_route("assignment", partial(build_assignment_page, tasks)),
        create_command_route("sign-in", sign_in),
        create_command_route("sign-out", sign_out),
        create_command_route("submit", partial(submit_answer, tasks)),
    ]
