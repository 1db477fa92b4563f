"""The routes of the teacher's page, and the commands of its forms."""

from asyncio import to_thread, wrap_future
from collections.abc import Awaitable, Callable
from functools import partial
from http import HTTPStatus

from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from fm_lab.classroom import assignments, students
from fm_lab.classroom.errors import ClassRequestError
from fm_lab.classroom.gradebook import export_grades
from fm_lab.classroom.tasks import TaskCatalog
from fm_lab.features.teacher.gradebook_view import build_gradebook, build_student_work
from fm_lab.features.teacher.home_view import build_handout, build_home
from fm_lab.ui.assets import get_base_path
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.class_mode.routing import create_command_route, create_view_route
from fm_lab.ui.scene.markup import Html


async def build_teacher_page(tasks: TaskCatalog, request: ClassRequest) -> Html | Response:
    if "token" in request.parameters:
        return _exchange_token(request)
    if not request.is_teacher:
        raise ClassRequestError("teacher_only", HTTPStatus.FORBIDDEN)
    if "assignment" not in request.parameters:
        return build_home(tasks, request)
    assignment = assignments.get_assignment(request.store, request.get_text("assignment"))
    if "student" in request.parameters:
        return await build_student_work(tasks, request, assignment)
    if "handout" in request.parameters:
        return build_handout(request, assignment)
    return await to_thread(build_gradebook, tasks, request, assignment)


def _exchange_token(request: ClassRequest) -> Response:
    """Move the token from the address, which may be projected, to a cookie that scripts cannot read."""
    response = RedirectResponse(request.create_url("teacher"), HTTPStatus.SEE_OTHER)
    if request.store.is_teacher_token(token := request.get_text("token")):
        request.set_cookie(response, request.store.teacher_cookie_name, token)
    return response


async def download_grades(request: ClassRequest) -> Response:
    assignment = assignments.get_assignment(request.store, request.get_text("assignment"))
    content = await to_thread(export_grades, request.store, [assignment])
    headers = {"Content-Disposition": f'attachment; filename="fm-lab-grades-{assignment.id}.csv"'}
    return Response(content, media_type="text/csv", headers=headers)


async def create_assignment(tasks: TaskCatalog, request: ClassRequest) -> Response:
    task_keys = [key for key in tasks if key in request.parameters.getlist("task")]
    due_at, attempt_limit = request.get_integer("due_at"), request.get_integer("attempt_limit")
    assignment_id = await wrap_future(
        assignments.create_assignment(
            request.store, request.get_text("title"), task_keys, due_at, attempt_limit
        )
    )
    return JSONResponse({"location": request.create_url("teacher", assignment=assignment_id, handout=1)})


async def delete_assignment(request: ClassRequest) -> Response:
    await wrap_future(assignments.delete_assignment(request.store, request.get_text("assignment")))
    return JSONResponse({"location": request.create_url("teacher")})


async def release_student_id(request: ClassRequest) -> None:
    await wrap_future(students.release_student_id(request.store, request.get_text("student")))


async def delete_student(request: ClassRequest) -> Response:
    await wrap_future(students.delete_student(request.store, request.get_text("student")))
    return JSONResponse(
        {"location": request.create_url("teacher", assignment=request.get_text("assignment"))}
    )


async def sign_out(request: ClassRequest) -> Response:
    response = JSONResponse({"location": request.create_url("")})
    response.delete_cookie(request.store.teacher_cookie_name, f"{get_base_path()}/")
    return response


def create_teacher_routes(tasks: TaskCatalog) -> list[Route]:
    commands: dict[str, Callable[[ClassRequest], Awaitable[Html | Response]]] = {
        "create-assignment": partial(create_assignment, tasks),
        "delete-assignment": delete_assignment,
        "release-student": release_student_id,
        "delete-student": delete_student,
        "teacher-sign-out": sign_out,
    }
    return [
        create_view_route("teacher", partial(build_teacher_page, tasks)),
        create_view_route("grades.csv", download_grades, teacher_only=True),
        *(create_command_route(name, command, teacher_only=True) for name, command in commands.items()),
    ]
