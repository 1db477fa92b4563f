import re

import pytest
from bs4 import BeautifulSoup
from coroutines import run_coroutine
from starlette.requests import Request

from fm_lab.ui.assets import PLOTLY_NAME, SOURCES
from fm_lab.ui.document import serve_document
from fm_lab.ui.page_registry import PAGES, PAGES_BY_NAME


def fetch_document(page_name, query_string=b"", language=b"en"):
    scope = {"type": "http", "query_string": query_string, "headers": [(b"accept-language", language)]}
    return run_coroutine(serve_document(PAGES_BY_NAME[page_name], Request(scope))).body.decode()


def list_asset_names(document):
    return re.findall(r'(?:href|src)="/fm-lab/\w+/([\w.]+)"', document)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_document_names_existing_assets_before_streamlits_script(page):
    document = fetch_document(page.name)
    assert {"shell_component.js", "katex.js"} <= set(list_asset_names(document)) <= {*SOURCES, PLOTLY_NAME}
    assert BeautifulSoup(document, "html.parser").select("script[src]")[-1]["src"].startswith("./static/")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.scene.first_screen], ids=lambda page: page.name
)
def test_the_first_screen_has_the_order_of_the_page_script(page):
    names = [path for path in page.scene.first_screen if "/" not in path]
    assert re.findall(r'render_section\("(.+)"\)', page.script.read_text("utf-8"))[: len(names)] == names


def test_only_a_preview_with_a_chart_loads_plotly():
    assert PLOTLY_NAME in list_asset_names(fetch_document("losses"))
    assert PLOTLY_NAME not in list_asset_names(fetch_document("model"))


def test_the_preview_follows_the_link_and_the_browsers_language():
    document = fetch_document("losses", b"score=2.3", b"zh,en;q=0.9")
    assert 'lang="zh" inert' in document
    assert "<output>2.3</output>" in document
    assert "fm-preview" not in fetch_document("losses", b"present=1")


def test_the_preview_ignores_a_transient_parameter():
    assert fetch_document("losses", b"_guess=0") == fetch_document("losses")
