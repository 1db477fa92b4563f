"""The HTTP route that answers a change of settings, without a Streamlit rerun."""

import asyncio
import gzip
from contextlib import suppress

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fm_lab.ui.assets import get_url_prefix
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.builder import build_scene
from fm_lab.ui.scene.query import parse_link
from fm_lab.ui.scene.work import WAIT_TIMEOUT_SECONDS, start_work

GZIP_LEVEL = 1  # the fastest; Streamlit's middleware would use 5
_continuation_lock = asyncio.Lock()


def create_uncached_response(request: Request, body: bytes, media_type: str) -> Response:
    headers = {"Cache-Control": "no-store"}
    if "gzip" in request.headers.get("accept-encoding", ""):
        body, headers["Content-Encoding"] = gzip.compress(body, GZIP_LEVEL), "gzip"
    return Response(body, media_type=media_type, headers=headers)


async def _yield_to_single_changes() -> None:
    """Admit one continued request at a time, after the event loop has served every other ready request.

    A drag or a playback sends its next request as soon as it has a response, so under load it loses frames,
    whereas a single change waits for one of them at most.
    """
    async with _continuation_lock:
        await asyncio.sleep(0)


async def serve_scene(request: Request) -> Response:
    """Return the canonical query, the validation errors and each section that the browser does not have.

    Besides the settings, the query has `_locale`, `_digests` (those of the browser's sections, as
    `NAME:DIGEST` joined by dots) and optionally `_action`. `_continued` marks a request that closely
    follows the previous response, and lowers its priority. `_deferred` names the sections that are off
    screen during a drag, which are not built.
    """
    query = dict(request.query_params)
    if (page := PAGES_BY_NAME.get(request.path_params["page"])) is None:
        return Response(status_code=404)
    settings, errors = parse_link(page, query, query.get("_locale", ""), keep_transient=True)
    if action := page.scene.actions.get(query.get("_action", "")):
        settings = settings.apply_changes(action(settings))
    action_name, _, argument = query.get("_action", "").partition(":")
    if parameterized_action := page.scene.parameterized_actions.get(action_name):
        settings = settings.apply_changes(parameterized_action(settings, argument))
    if work := start_work(settings):
        with suppress(TimeoutError):  # a timeout cancels work that has not started
            await asyncio.wait_for(asyncio.wrap_future(work), WAIT_TIMEOUT_SECONDS)
    if "_continued" in query:
        await _yield_to_single_changes()
    known_digests = query.get("_digests", "").split(".")
    sections = {
        name: section._asdict()
        for name, section in build_scene(settings, query.get("_deferred", "").split(".")).items()
        if f"{name}:{section.digest}" not in known_digests
    }
    body = msgspec.json.encode({"query": settings.to_query(), "errors": errors, "sections": sections})
    return create_uncached_response(request, body, "application/json")


def create_scene_route() -> Route:
    return Route(f"{get_url_prefix()}/scene/{{page}}", serve_scene)
