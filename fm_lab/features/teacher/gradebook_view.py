"""The teacher's views that show names: an assignment's grid and mistakes, and one student's work."""

from collections.abc import Mapping
from functools import partial
from http import HTTPStatus

from fm_lab import i18n
from fm_lab.classroom.assignments import Assignment, derive_assignment_seed, list_attempts
from fm_lab.classroom.errors import ClassRequestError
from fm_lab.classroom.gradebook import TaskResult, count_mistakes, get_results
from fm_lab.classroom.students import list_students
from fm_lab.classroom.tasks import AssignmentTask, TaskCatalog, run_in_thread
from fm_lab.ui.class_mode.elements import (
    build_assignment_terms,
    build_attempt,
    build_form,
    build_markdown,
    build_refresh_marker,
)
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.markup import Html, convert_markdown, to_markup

REFRESH_SECONDS = 2
MAX_MISTAKES_SHOWN = 3


def _get_titles(tasks: TaskCatalog, request: ClassRequest, assignment: Assignment) -> dict[str, str]:
    """Return each task's title, numbered as on the students' page."""
    keys = (key for key in assignment.task_keys if key in tasks)
    return {
        key: f"{index + 1}. {tasks[key].format_title(request.language)}" for index, key in enumerate(keys)
    }


def build_gradebook(tasks: TaskCatalog, request: ClassRequest, assignment: Assignment) -> Html:
    tr, titles = request.get_translator("teacher"), _get_titles(tasks, request, assignment)
    results, mistakes = get_results(request.store, assignment), count_mistakes(request.store, assignment)
    cards = []
    for key, title in titles.items():
        solved_flags = [result.is_solved for (_, task_key), result in results.items() if task_key == key]
        entries = [
            _build_mistake(request, tasks[key], *entry) for entry in mistakes[key][:MAX_MISTAKES_SHOWN]
        ]
        summary_key = "task_summary" if solved_flags else "no_answers"
        summary = tr(summary_key, solved=sum(solved_flags), tried=len(solved_flags))
        cards.append(t'<div class="fm-panel"><h3>{title}</h3><small>{summary}</small>{entries}</div>')
    delete_form = build_form(
        request,
        "delete-assignment",
        t'<button class="fm-button fm-danger">{tr("delete")}</button>',
        {"assignment": assignment.id},
        {"data-confirm": tr("confirm_delete", title=assignment.title)},
    )
    return to_markup(
        t"{build_refresh_marker(REFRESH_SECONDS)}"
        t'<a href="{request.create_url("teacher")}">← {tr("title")}</a>'
        t'<div class="fm-row fm-title-row"><h1 class="fm-user-text">{assignment.title}</h1>'
        t'<a class="fm-button" href="{request.create_url("teacher", assignment=assignment.id, handout=1)}">'
        t'{tr("handout")}</a><a class="fm-button" '
        t'href="{request.create_url("grades.csv", assignment=assignment.id)}">{tr("export")}</a>'
        t"{delete_form}</div>"
        t'{build_assignment_terms(request, assignment)}<div class="fm-columns" style="--columns: 3fr 2fr">'
        t'<div class="fm-stack"><h2>{tr("students")}</h2>'
        t"{_build_grid(request, assignment, titles, results)}</div>"
        t'<div class="fm-stack"><h2>{tr("mistakes")}</h2><small>{tr("mistakes_legend")}</small>'
        t"{cards}</div></div>"
    )


def _build_mistake(request: ClassRequest, task: AssignmentTask, mistake_key: str, student_count: int) -> Html:
    tr = request.get_translator("teacher")
    description: Html = tr("unknown_mistake")
    if mistake_key:
        text, page = task.describe_mistake(mistake_key, request.language)
        url, title = request.create_url(PAGES_BY_NAME[page].url_path), f"common.pages.{page}"
        description = (
            t'{convert_markdown(text)} <a href="{url}">{i18n.translate(request.language, title)} →</a>'
        )
    return t'<p class="fm-mistake"><b class="fm-badge">{student_count}</b><span>{description}</span></p>'


def _build_grid(
    request: ClassRequest,
    assignment: Assignment,
    titles: Mapping[str, str],
    results: Mapping[tuple[str, str], TaskResult],
) -> Html:
    tr, rows = request.get_translator("teacher"), []
    for student in list_students(request.store):
        row = [results.get((student.id, key), TaskResult()) for key in titles]
        cells = [
            t'<td data-status="{"solved" if result.is_solved else "tried"}">{result.attempt_count}</td>'
            if result.attempt_count
            else t"<td>·</td>"
            for result in row
        ]
        url = request.create_url("teacher", assignment=assignment.id, student=student.id)
        rows.append(
            t'<tr data-key="{student.id}"><th><a class="fm-user-text" href="{url}">{student.name}</a> '
            t"<small>{student.id}</small></th>"
            t"<td><b>{sum(result.is_solved for result in row)}</b></td>{cells}</tr>"
        )
    if not rows:
        return t"<small>{tr('no_students')}</small>"
    headings = [t'<th title="{title}">{index + 1}</th>' for index, title in enumerate(titles.values())]
    return (
        t'<small>{tr("legend")}</small><div class="fm-gradebook"><table><thead><tr><th>{tr("student")}</th>'
        t"<th>{tr('score', total=len(titles))}</th>{headings}</tr></thead><tbody>{rows}</tbody></table></div>"
    )


async def build_student_work(tasks: TaskCatalog, request: ClassRequest, assignment: Assignment) -> Html:
    tr, student_id = request.get_translator("teacher"), request.get_text("student")
    student = next((student for student in list_students(request.store) if student.id == student_id), None)
    if student is None:
        raise ClassRequestError("no_student", HTTPStatus.NOT_FOUND)
    attempts = list_attempts(request.store, assignment, student.id)
    seed, sections = derive_assignment_seed(request.store, assignment, student.id), []
    for key, title in _get_titles(tasks, request, assignment).items():
        content: Html = t"<small>{request.get_translator('assignment')('statuses.new')}</small>"
        if history := [build_attempt(request, attempt) for attempt in attempts if attempt.task_key == key]:
            question = await run_in_thread(
                tasks[key], seed, partial(_format_question, tasks[key], seed, request.language)
            )
            content = (
                t"<details><summary>{tr('question')}</summary>{build_markdown(question)}</details>{history}"
            )
        sections.append(t'<section class="fm-panel fm-stack"><h2>{title}</h2>{content}</section>')
    forms = [
        build_form(
            request,
            f"{action}-student",
            t'<button class="fm-button fm-danger">{tr(f"{action}_student")}</button>',
            {"assignment": assignment.id, "student": student.id},
            {"data-confirm": tr(f"confirm_{action}_student", id=student.id)},
        )
        for action in (("release", "delete") if student.recovery_code else ("delete",))
    ]
    release_note = None if student.recovery_code else t'<p class="fm-callout">{tr("released")}</p>'
    return (
        t'<div class="fm-stack fm-narrow"><a class="fm-user-text" '
        t'href="{request.create_url("teacher", assignment=assignment.id)}">← {assignment.title}</a>'
        t'<div class="fm-row fm-title-row">'
        t'<h1 class="fm-user-text">{student.name} ({student.id})</h1>{forms}</div>'
        t"{release_note}{sections}</div>"
    )


def _format_question(task: AssignmentTask, seed: int, language: str) -> str:
    """Return the student's version of the question, with its choices and its solution."""
    prompt = task.create_prompt(seed, language)
    return "\n\n".join(
        [prompt.question, *prompt.choices.values(), "---", task.format_solution(seed, language)]
    )
