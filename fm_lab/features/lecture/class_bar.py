"""The class bar, which floats over every page: the current poll, and the buttons to lead or follow."""

from fm_lab.classroom.lecture import get_poll, get_teacher_location
from fm_lab.features.lecture.poll_view import build_ballot, build_projection
from fm_lab.ui.assets import get_base_path
from fm_lab.ui.class_mode.elements import build_form, build_refresh_marker
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.markup import Html

STUDENT_REFRESH_SECONDS = 1.5
TEACHER_REFRESH_SECONDS = 0.4


async def build_class_bar(request: ClassRequest) -> Html:
    """The parameter `lesson` marks a page of the lesson: only those can lead or follow."""
    buttons = None
    if request.get_text("lesson"):
        buttons = _build_teacher_buttons(request) if request.is_teacher else _build_follow_button(request)
    return (
        t"{_build_refresh_marker(request)}{_build_poll(request)}"
        t'<div class="fm-class-buttons" data-key="buttons">{buttons}</div>'
    )


async def build_poll_page(request: ClassRequest) -> Html:
    """The page behind the poll's QR code, which loads much faster than a page of the lesson."""
    placeholder = t'<p class="fm-callout">{request.get_translator("poll")("waiting")}</p>'
    return t"{_build_refresh_marker(request)}{_build_poll(request) or placeholder}"


def _build_refresh_marker(request: ClassRequest) -> Html:
    return build_refresh_marker(TEACHER_REFRESH_SECONDS if request.is_teacher else STUDENT_REFRESH_SECONDS)


def _build_poll(request: ClassRequest) -> Html:
    if (poll := get_poll(request.store)) is None:
        return None
    return build_projection(request, poll) if request.is_teacher else build_ballot(request, poll)


def _build_teacher_buttons(request: ClassRequest) -> Html:
    tr = request.get_translator("bar")
    is_leading = get_teacher_location(request.store) is not None
    poll_button = t'<button class="fm-button fm-primary">{tr("open_poll")}</button>'
    lead_button = t'<button class="fm-button" aria-pressed="{str(is_leading).lower()}">{tr("lead")}</button>'
    step = "stop" if is_leading else "start"
    return (
        None if get_poll(request.store) else build_form(request, "open-poll", poll_button),
        build_form(request, "lead", lead_button, {"step": step}, {"data-key": "lead"}),
        t'<a class="fm-button" href="{request.create_url("teacher")}">{tr("assignments")}</a>',
    )


def _build_follow_button(request: ClassRequest) -> Html:
    location = get_teacher_location(request.store)
    if location is None or (page := PAGES_BY_NAME.get(location[0])) is None:
        return None
    return (
        t'<button class="fm-button" data-follow="{get_base_path()}/{page.url_path}?{location[1]}" '
        t'data-follow-page="{page.name}">{request.get_translator("bar")("follow")}</button>'
    )
