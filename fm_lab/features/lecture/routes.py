"""The routes of the class bar, and the commands of its forms."""

from asyncio import wrap_future
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.routing import Route

from fm_lab.classroom import lecture
from fm_lab.classroom.errors import ClassRequestError
from fm_lab.features.lecture.class_bar import build_class_bar, build_poll_page
from fm_lab.i18n import LANGUAGES
from fm_lab.ui.class_mode.elements import CLASS_BAR_PATH
from fm_lab.ui.class_mode.request import ClassRequest
from fm_lab.ui.class_mode.routing import create_command_route, create_view_route
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.common_settings import LANGUAGE, PRESENT
from fm_lab.ui.scene.markup import to_markup
from fm_lab.ui.scene.query import Settings, parse_query


def _parse_settings(request: ClassRequest) -> Settings:
    """Validate the teacher's `page` and `query`. Anything that is not a setting of that page is dropped."""
    if (page := PAGES_BY_NAME.get(request.get_text("page"))) is None:
        raise ClassRequestError("malformed")
    return parse_query(page, dict(QueryParams(request.get_text("query"))))[0]


async def open_poll(request: ClassRequest) -> None:
    settings, questions = _parse_settings(request), {}
    for language in LANGUAGES:
        question = settings.page.scene.create_prediction(Settings(settings.page, language, settings.values))
        if question is None:
            raise ClassRequestError("no_question")
        questions[language] = lecture.PollQuestion(
            str(to_markup(question.question)),
            [str(to_markup(option)) for option in question.options],
            list(map(int, question.correct_indices)),
            str(to_markup(question.explanation)),
        )
    await wrap_future(lecture.open_poll(request.store, settings.page.name, questions))


async def advance_poll(request: ClassRequest) -> None:
    poll_id, round_number = request.get_integer("poll"), request.get_integer("round")
    await wrap_future(lecture.advance_poll(request.store, poll_id, round_number, request.get_text("step")))


async def cast_vote(request: ClassRequest) -> None:
    poll_id, round_number, option = map(request.get_integer, ("poll", "round", "option"))
    await wrap_future(lecture.cast_vote(request.store, request.browser_id, poll_id, round_number, option))


async def set_teacher_location(request: ClassRequest) -> None:
    settings = _parse_settings(request)
    # Each student keeps their own language and type size.
    query = {
        code: text
        for code, text in settings.to_query().items()
        if not code.startswith("_") and code not in (LANGUAGE.code, PRESENT.code)
    }
    page, step = settings.page.name, request.get_text("step")
    await wrap_future(lecture.set_teacher_location(request.store, page, urlencode(query), step))


def create_lecture_routes() -> list[Route]:
    return [
        create_view_route("poll", build_poll_page),
        create_view_route(CLASS_BAR_PATH, build_class_bar),
        create_command_route("vote", cast_vote),
        create_command_route("open-poll", open_poll, teacher_only=True),
        create_command_route("advance-poll", advance_poll, teacher_only=True),
        create_command_route("lead", set_teacher_location, teacher_only=True),
    ]
