"""The teacher's views that show no names: the list of assignments, the form for a new one, and its link."""

from itertools import groupby

from fm_lab import i18n
from fm_lab.classroom.assignments import MAX_ATTEMPT_LIMIT, Assignment, list_assignments
from fm_lab.classroom.tasks import TaskCatalog
from fm_lab.ui.class_mode.elements import build_assignment_terms, build_form, build_link_figure
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.scene.markup import Html

DEFAULT_ATTEMPT_LIMIT = 3


def build_home(tasks: TaskCatalog, request: ClassRequest) -> Html:
    tr = request.get_translator("teacher")
    entries = [
        t'<div class="fm-panel"><a class="fm-user-text" '
        t'href="{request.create_url("teacher", assignment=entry.id)}">'
        t"<b>{entry.title}</b></a>{build_assignment_terms(request, entry)}</div>"
        for entry in reversed(list_assignments(request.store))
    ]
    sign_out_button = t'<button class="fm-button">{tr("sign_out")}</button>'
    sign_out_form = build_form(request, "teacher-sign-out", sign_out_button)
    return (
        t'<div class="fm-row fm-title-row"><h1>{tr("title")}</h1>{sign_out_form}</div>'
        t'<div class="fm-columns" style="--columns: 2fr 3fr"><div class="fm-stack">'
        t"<h2>{tr('lecture')}</h2><p>{tr.to_html('lecture_note')}</p>"
        t'<p><a class="fm-button fm-primary" href="{request.create_url("")}">{tr("open_lesson")} →</a></p>'
        t"<h2>{tr('assignments')}</h2>{entries or t'<small>{tr("no_assignments")}</small>'}</div>"
        t"{_build_assignment_form(tasks, request)}</div>"
    )


def _build_assignment_form(tasks: TaskCatalog, request: ClassRequest) -> Html:
    tr, groups = request.get_translator("teacher"), []
    for group, keys in groupby(tasks, lambda key: tasks[key].group):
        checkboxes = [
            t'<label><input type="checkbox" name="task" value="{key}">'
            t"<span>{tasks[key].format_title(request.language)}</span></label>"
            for key in keys
        ]
        groups.append(
            t"<fieldset><legend>{i18n.translate(request.language, f'common.pages.{group}')}&ensp;"
            t'<small><a href="{request.create_url(group)}" target="_blank">{tr("preview")} ↗</a>'
            t"</small></legend>"
            t'<div class="fm-options">{checkboxes}</div></fieldset>'
        )
    content = (
        t'<h2>{tr("new_assignment")}</h2><label>{tr("assignment_title")}<input name="title" required></label>'
        t'<small>{tr("choose_tasks")}</small>{groups}<div class="fm-row">'
        t'<label>{tr("due_at")}<input type="datetime-local" name="due_at" '
        t'max="9999-12-31T23:59" required></label>'
        t'<label>{tr("attempt_limit")}<input type="number" name="attempt_limit" min="1" '
        t'max="{MAX_ATTEMPT_LIMIT}" value="{DEFAULT_ATTEMPT_LIMIT}" required></label></div>'
        t'<button class="fm-button fm-primary">{tr("create")}</button>'
    )
    return build_form(
        request, "create-assignment", content, attributes={"class": "fm-panel fm-stack fm-chips"}
    )


def build_handout(request: ClassRequest, assignment: Assignment) -> Html:
    """Return the assignment's link and QR code, for the projector."""
    figure = build_link_figure(request.create_public_link("assignment", id=assignment.id))
    return (
        t'<div class="fm-stack fm-handout"><h1 class="fm-user-text">{assignment.title}</h1>'
        t"{build_assignment_terms(request, assignment)}{figure}"
        t'<a class="fm-button" href="{request.create_url("teacher", assignment=assignment.id)}">'
        t"{request.get_translator('teacher')('open_gradebook')} →</a></div>"
    )
