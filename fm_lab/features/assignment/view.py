"""The assignment page: the sign-in form, and then one task at a time."""

from collections.abc import Sequence
from functools import partial

from fm_lab.classroom.assignments import (
    Assignment,
    Attempt,
    derive_assignment_seed,
    get_assignment,
    is_solution_withheld,
    list_attempts,
)
from fm_lab.classroom.students import RECOVERY_CODE_LENGTH, Student, get_student
from fm_lab.classroom.tasks import AssignmentTask, TaskCatalog, TaskPrompt, run_in_thread
from fm_lab.i18n import translate
from fm_lab.ui.class_mode.elements import (
    build_assignment_terms,
    build_attempt,
    build_class_bar_element,
    build_form,
    build_markdown,
)
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.scene.markup import Html, convert_markdown, to_markup

# Phones would otherwise capitalize and correct formulas and ids.
VERBATIM_INPUT = {"autocomplete": "off", "autocapitalize": "off", "autocorrect": "off", "spellcheck": "false"}


async def build_assignment_page(tasks: TaskCatalog, request: ClassRequest) -> Html:
    assignment = get_assignment(request.store, request.get_text("id"))
    if student := get_student(request.store, request.browser_id):
        content: Html = (
            await _build_tasks(tasks, request, assignment, student),
            _build_account(request, student),
        )
    else:
        content = _build_sign_in_form(request, assignment)
    return (
        t'<div class="fm-stack fm-narrow"><h1 class="fm-user-text">{assignment.title}</h1>'
        t"{build_assignment_terms(request, assignment)}{content}</div>{build_class_bar_element(request)}"
    )


def _build_sign_in_form(request: ClassRequest, assignment: Assignment) -> Html:
    tr = request.get_translator("assignment")
    content = (
        t'<label>{tr("student_id")}<input name="student_id" required {VERBATIM_INPUT}></label>'
        t'<label>{tr("name")}<input name="name" autocomplete="name"></label>'
        t"<details><summary>{tr('second_device')}</summary>"
        t'<label>{tr("recovery_code")}<input name="recovery_code" {VERBATIM_INPUT}></label></details>'
        t'<small>{tr("visibility")}</small><button class="fm-button fm-primary">{tr("sign_in")}</button>'
    )
    attributes = {"class": "fm-stack fm-panel", "data-key": "sign-in"}
    return build_form(request, "sign-in", content, {"assignment": assignment.id}, attributes)


def _build_account(request: ClassRequest, student: Student) -> Html:
    tr, code = request.get_translator("assignment"), student.recovery_code or ""
    code = f"{code[: RECOVERY_CODE_LENGTH // 2]}-{code[RECOVERY_CODE_LENGTH // 2 :]}"
    content = (
        t'<b class="fm-user-text">{student.name} ({student.id})</b>'
        t'<span>{tr("recovery_code")} <code class="fm-recovery-code">{code}</code></span>'
        t'<small>{tr("recovery_note")}</small><button class="fm-button">{tr("sign_out")}</button>'
    )
    attributes = {"class": "fm-row fm-callout", "data-confirm": tr("confirm_sign_out", code=code)}
    return build_form(request, "sign-out", content, attributes=attributes)


async def _build_tasks(
    tasks: TaskCatalog, request: ClassRequest, assignment: Assignment, student: Student
) -> Html:
    """Return a link to each task, and the task that the parameter `task` selects."""
    keys = [key for key in assignment.task_keys if key in tasks]
    if not keys:
        return None
    tr, attempts = request.get_translator("assignment"), list_attempts(request.store, assignment, student.id)
    current_key = request.get_text("task") if request.get_text("task") in keys else keys[0]
    statuses = {attempt.task_key: "solved" if attempt.is_correct else "tried" for attempt in attempts}
    urls = {key: request.create_url("assignment", id=assignment.id, task=key) for key in keys}
    links = []
    for number, key in enumerate(keys, start=1):
        status = statuses.get(key, "new")
        attributes = {
            "href": urls[key],
            "data-status": status,
            "aria-current": key == current_key and "page",
            "title": f"{tasks[key].format_title(request.language)} ({tr(f'statuses.{status}')})",
        }
        links.append(t'<a class="fm-button" {attributes}>{number}</a>')
    task, index = tasks[current_key], keys.index(current_key)
    own_attempts = [attempt for attempt in attempts if attempt.task_key == current_key]
    seed = derive_assignment_seed(request.store, assignment, student.id)
    build_task = partial(
        _build_task, request, assignment, student, current_key, task, seed=seed, attempts=own_attempts
    )
    content = await run_in_thread(task, seed, build_task)
    next_links = [
        t'<p><a class="fm-button" href="{urls[key]}">{tr("next")} →</a></p>' for key in keys[index + 1 :][:1]
    ]
    progress = tr("progress", solved=list(statuses.values()).count("solved"), total=len(keys))
    return (
        t'<nav class="fm-row fm-task-links">{links}<span>{progress}</span></nav>'
        t'<section class="fm-panel fm-stack" data-key="{student.id}/{current_key}">'
        t"<h2>{index + 1}. {task.format_title(request.language)}</h2>{content}{next_links}</section>"
    )


def _build_task(
    request: ClassRequest,
    assignment: Assignment,
    student: Student,
    task_key: str,
    task: AssignmentTask,
    *,
    seed: int,
    attempts: Sequence[Attempt],
) -> Html:
    tr, prompt = request.get_translator("assignment"), task.create_prompt(seed, request.language)
    remaining_count = assignment.attempt_limit - len(attempts)
    is_solved = any(attempt.is_correct for attempt in attempts)
    can_submit = assignment.is_open and remaining_count > 0 and not is_solved
    status = "" if is_solved or not assignment.is_open else tr("remaining", count=remaining_count)
    running_note = prompt.module and t'<small class="fm-while-busy">{tr("running")}</small>'
    content = (
        t'<fieldset class="fm-stack" { {"disabled": not can_submit} }>'
        t"{_build_input(request, prompt, attempts)}"
        t'<div class="fm-row"><button class="fm-button fm-primary">'
        t"{tr('run_and_submit' if prompt.module else 'submit')}</button>"
        t"<small>{status}</small>{running_note}</div></fieldset>"
    )
    fields = {"assignment": assignment.id, "student_id": student.id, "task": task_key}
    attributes = {"class": "fm-stack", "data-module": prompt.module, "data-argument": prompt.module_data}
    help_by_title = dict(prompt.help_by_title)
    if not assignment.is_open:
        help_by_title[tr("solution")] = (
            translate(request.language, "classroom.solution_withheld")
            if is_solution_withheld(request.http.cookies, task_key)  # another assignment is still open
            else task.format_solution(seed, request.language)
        )
    panels = [
        t"<details><summary>{title}</summary>{build_markdown(text)}</details>"
        for title, text in help_by_title.items()
    ]
    history = [build_attempt(request, attempt) for attempt in reversed(attempts)]
    return to_markup(
        t"{build_markdown(prompt.question)}{build_form(request, 'submit', content, fields, attributes)}"
        t'<div class="fm-stack" role="status">{history}</div>{panels}'
    )


def _build_input(request: ClassRequest, prompt: TaskPrompt, attempts: Sequence[Attempt]) -> Html:
    last_answer = attempts[-1].answer if attempts else ""
    if prompt.module:
        return None
    if prompt.choices:
        options = [
            t'<label><input type="radio" name="answer" value="{value}" required '
            t"{ {'checked': value == last_answer} }><span>{convert_markdown(label)}</span></label>"
            for value, label in prompt.choices.items()
        ]
        return t'<div class="fm-answer-choices">{options}</div>'
    label = request.get_translator("assignment")("answer")
    return (
        t'<label class="fm-answer">{label}&ensp;<small>{prompt.format_hint}</small>'
        t'<input name="answer" value="{last_answer}" required {VERBATIM_INPUT}></label>'
    )
