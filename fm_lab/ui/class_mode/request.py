"""A request to a route of class mode: who sent it, in which language, with which parameters."""

import os
import re
import secrets
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from fm_lab.classroom.errors import ClassRequestError
from fm_lab.classroom.store import ClassStore
from fm_lab.i18n import LANGUAGES
from fm_lab.network import SHARED_HOST_VARIABLE
from fm_lab.ui.assets import get_base_path, get_url_prefix
from fm_lab.ui.scene.header import create_share_link
from fm_lab.ui.scene.translator import Translator

COOKIE_MAX_AGE_SECONDS = 400 * 86400  # the longest that browsers accept


@dataclass(frozen=True)
class ClassRequest:
    """Identity comes from cookies alone. The client's address is never used: a proxy makes it local."""

    http: Request
    store: ClassStore
    parameters: QueryParams  # the query of a GET, or the form of a POST
    browser_id: str
    is_new_browser: bool
    is_teacher: bool

    @classmethod
    def from_http(cls, http: Request, store: ClassStore, parameters: QueryParams) -> Self:
        cookie = http.cookies.get(store.browser_cookie_name, "")
        is_new_browser = not re.fullmatch("[0-9a-f]{32}", cookie)
        browser_id = secrets.token_hex(16) if is_new_browser else cookie
        is_teacher = store.has_teacher_cookie(http.cookies)
        return cls(http, store, parameters, browser_id, is_new_browser, is_teacher)

    @property
    def language(self) -> str:
        return get_language(self.http)

    @property
    def scheme(self) -> str:
        return "https" if self.http.headers.get("x-forwarded-proto") == "https" else self.http.url.scheme

    def get_translator(self, table: str) -> Translator:
        return Translator(self.language, f"classroom.{table}")

    def get_text(self, name: str) -> str:
        return self.parameters.get(name, "")

    def get_integer(self, name: str) -> int:
        if not re.fullmatch("[0-9]{1,12}", text := self.get_text(name)):
            raise ClassRequestError("malformed")
        return int(text)

    def create_url(self, path: str, **query: object) -> str:
        """Return the URL of a page of the app, in this request's language."""
        return f"{get_base_path()}/{path}?{urlencode(query | {'lang': self.language})}"

    def create_command_url(self, name: str) -> str:
        return f"{get_url_prefix()}/class/{name}?lang={self.language}"

    def create_public_link(self, path: str, **query: str) -> str:
        """Return an absolute link for students. Of this request, it uses only the scheme and the host."""
        page_url = f"{self.scheme}://{self.http.url.netloc}{get_base_path()}/{path}"
        return create_share_link(page_url, query, os.environ.get(SHARED_HOST_VARIABLE))

    def set_cookie(self, response: Response, name: str, value: str) -> None:
        path, is_secure = f"{get_base_path()}/", self.scheme == "https"
        response.set_cookie(name, value, COOKIE_MAX_AGE_SECONDS, path=path, secure=is_secure, httponly=True)


def get_language(http: Request) -> str:
    """Return the language of the `lang` parameter, or else the browser's, or else English."""
    candidates = (http.query_params.get("lang"), http.headers.get("accept-language", "")[:2].lower())
    return next((code for code in candidates if code in LANGUAGES), "en")
