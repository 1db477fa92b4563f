"""Redirects the released link `/exercises?ex=homework` to the code lab, which replaced that exercise."""

from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Match, Route
from starlette.types import Scope

from fm_lab.features.exercises.progress import RETIRED_HOMEWORK_KEY
from fm_lab.features.exercises.settings import EXERCISE, VIEW
from fm_lab.ui.assets import get_url_prefix
from fm_lab.ui.scene.common_settings import LANGUAGE, PRESENT


async def redirect_to_lab(request: Request) -> Response:
    query = urlencode(
        {code: text for code, text in request.query_params.items() if code in (LANGUAGE.code, PRESENT.code)}
    )
    return RedirectResponse(f"lab?{query}" if query else "lab")


class HomeworkRedirectRoute(Route):
    """Matches only that link. Streamlit serves every other address of /exercises, a sheet's included."""

    def __init__(self) -> None:
        super().__init__(f"{get_url_prefix().rpartition('/')[0]}/exercises", redirect_to_lab)

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        query = QueryParams(scope.get("query_string", b""))
        if (
            query.get(EXERCISE.code) == RETIRED_HOMEWORK_KEY
            and query.get(VIEW.code, VIEW.default) == VIEW.default
        ):
            return super().matches(scope)
        return Match.NONE, {}
