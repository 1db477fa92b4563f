"""The two kinds of route in class mode, with their access checks and limits.

A view answers GET with a document, or with its content alone when `<fm-live>` sends `_digest`. A command
answers POST with JSON. Neither response may be cached.
"""

import zlib
from collections.abc import Awaitable, Callable
from http import HTTPStatus

from cachetools import TTLCache
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from fm_lab.classroom.errors import ClassRequestError
from fm_lab.classroom.store import get_class_store
from fm_lab.ui.assets import get_base_path, get_url_prefix
from fm_lab.ui.class_mode.document import build_document
from fm_lab.ui.class_mode.request import ClassRequest, get_language
from fm_lab.ui.scene.markup import Html, to_markup
from fm_lab.ui.scene.translator import Translator

MAX_BODY_BYTES = 1_000_000
MAX_COMMANDS_PER_MINUTE = 120  # for each browser
# A page of another origin, such as another port of this host, cannot send a custom header.
COMMAND_HEADER = "X-FM-Lab"
RESPONSE_HEADERS = {"Cache-Control": "no-store", "X-Frame-Options": "SAMEORIGIN"}

type ClassHandler = Callable[[ClassRequest], Awaitable[Html | Response]]

# A list is updated in place, because assigning to the cache would restart the minute.
_command_counts: TTLCache[str, list[int]] = TTLCache(maxsize=20_000, ttl=60)


def create_view_route(path: str, build_view: ClassHandler, *, teacher_only: bool = False) -> Route:
    """Serve the content that `build_view` returns at `path`, which is relative to the app's root."""

    async def serve_view(http: Request) -> Response:
        request, status = None, HTTPStatus.OK
        try:
            request = _create_request(http, http.query_params, teacher_only)
            content = await build_view(request)
        except ClassRequestError as error:
            content, status = t'<p class="fm-callout">{_format_error(error, http)}</p>', error.status
            if "token" in http.query_params:  # the teacher's link with class mode off, which may be projected
                content = RedirectResponse(http.url.path, HTTPStatus.SEE_OTHER)
        response = content if isinstance(content, Response) else _create_view_response(http, content, status)
        if request and request.is_new_browser:
            request.set_cookie(response, request.store.browser_cookie_name, request.browser_id)
        response.headers.update(RESPONSE_HEADERS)
        return response

    return Route(f"{get_base_path()}/{path}", serve_view)


def create_command_route(name: str, run_command: ClassHandler, *, teacher_only: bool = False) -> Route:
    """Serve a form's submission. What `run_command` returns is shown as the form's message."""

    async def serve_command(http: Request) -> Response:
        try:
            if COMMAND_HEADER not in http.headers:
                raise ClassRequestError("malformed", HTTPStatus.FORBIDDEN)
            request = _create_request(http, await _read_form(http), teacher_only)
            if not request.is_teacher:
                _check_rate(request)
            result = await run_command(request)
        except ClassRequestError as error:
            result = JSONResponse({"message": to_markup(_format_error(error, http))}, error.status)
        response = result if isinstance(result, Response) else JSONResponse({"message": to_markup(result)})
        response.headers.update(RESPONSE_HEADERS)
        return response

    return Route(f"{get_url_prefix()}/class/{name}", serve_command, methods=["POST"])


def _create_request(http: Request, parameters: QueryParams, teacher_only: bool) -> ClassRequest:
    if (store := get_class_store()) is None:
        raise ClassRequestError("class_mode_off", HTTPStatus.NOT_FOUND)
    request = ClassRequest.from_http(http, store, parameters)
    if teacher_only and not request.is_teacher:
        raise ClassRequestError("teacher_only", HTTPStatus.FORBIDDEN)
    return request


def _create_view_response(http: Request, content: Html, status: HTTPStatus) -> Response:
    html = to_markup(content)
    digest = f"{zlib.crc32(html.encode()):x}"
    match http.query_params.get("_digest"):
        case None:
            return HTMLResponse(to_markup(build_document(http, html, digest)), status)
        case known_digest if known_digest == digest:
            return Response(status_code=HTTPStatus.NO_CONTENT)
    return JSONResponse({"html": html, "digest": digest}, status)


async def _read_form(http: Request) -> QueryParams:
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise ClassRequestError("too_large", HTTPStatus.CONTENT_TOO_LARGE)
    return QueryParams(bytes(body))


def _check_rate(request: ClassRequest) -> None:
    if request.is_new_browser:
        raise ClassRequestError("no_cookie")
    count = _command_counts.setdefault(request.browser_id, [0])
    count[0] += 1
    if count[0] > MAX_COMMANDS_PER_MINUTE:
        raise ClassRequestError("too_frequent", HTTPStatus.TOO_MANY_REQUESTS)


def _format_error(error: ClassRequestError, http: Request) -> Html:
    return Translator(get_language(http), "classroom.errors").to_html(error.code, **error.values)
