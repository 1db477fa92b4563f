"""HTML that several views of class mode use. class_client.js implements its forms and custom elements."""

import re
from collections.abc import Mapping

from fm_lab.classroom.assignments import Assignment, Attempt
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.scene.header import build_qr_code
from fm_lab.ui.scene.markup import Html, convert_markdown

CLASS_BAR_PATH = "fm-lab/class/bar"


def build_form(
    request: ClassRequest,
    command: str,
    content: Html,
    fields: Mapping[str, object] | None = None,
    attributes: Mapping[str, object] | None = None,
) -> Html:
    """Return a form that is sent to `command` with the hidden `fields`, and shows the response's message.

    With the attribute `data-confirm`, the user must first confirm that text.
    """
    hidden_inputs = [
        t'<input type="hidden" name="{name}" value="{value}">' for name, value in (fields or {}).items()
    ]
    form_attributes = {
        "method": "post",
        "action": request.create_command_url(command),
        "data-command": command,
        "data-offline-text": request.get_translator("errors")("offline"),
        **(attributes or {}),
    }
    return t'<form {form_attributes}>{hidden_inputs}{content}<fm-message role="alert"></fm-message></form>'


def build_refresh_marker(interval_seconds: float) -> Html:
    """Return an element whose presence makes the enclosing view refresh itself."""
    return t'<i hidden data-refresh="{interval_seconds}"></i>'


def build_time(timestamp: float) -> Html:
    """Return `timestamp`, which the browser shows in its own time zone."""
    return t'<fm-time seconds="{timestamp:.0f}"></fm-time>'


def build_class_bar_element(request: ClassRequest) -> Html:
    """Return the element that shows the current poll."""
    url = request.create_url(CLASS_BAR_PATH)
    return t'<fm-live class="fm-scene fm-class-bar" data-key="bar" src="{url}"></fm-live>'


def build_markdown(source: str) -> Html:
    """Return a task's Markdown, without its links to the glossary, which only the lesson's pages have."""
    source = re.sub(r"\[([^][]*)\]\(#term-\w+\)", r"\1", source)
    return t'<div class="fm-markdown">{convert_markdown(source)}</div>'


def build_assignment_terms(request: ClassRequest, assignment: Assignment) -> Html:
    tr = request.get_translator("assignment")
    return (
        t'<p class="fm-caption fm-terms"><b>{tr("due" if assignment.is_open else "closed")}</b> '
        t"{build_time(assignment.due_at)} "
        t"<span>{tr('attempt_limit', limit=assignment.attempt_limit)}</span></p>"
    )


def build_attempt(request: ClassRequest, attempt: Attempt) -> Html:
    tr = request.get_translator("assignment")
    status, verdict = ("solved", "correct") if attempt.is_correct else ("tried", "incorrect")
    return (
        t'<div class="fm-attempt"><b data-status="{status}">{tr(verdict)}</b> '
        t"<small>{tr('received')} {build_time(attempt.submitted_at)}</small>"
        t'<pre class="fm-code">{attempt.answer}</pre>{build_markdown(attempt.feedback)}</div>'
    )


def build_link_figure(link: str) -> Html:
    return t'<figure class="fm-link-figure">{build_qr_code(link, link)}<code>{link}</code></figure>'
