"""Fixtures that start the server and Chromium."""

from functools import cache
from urllib.parse import urlencode, urlsplit

import pytest
from browser_helpers import CHROMIUM_FLAGS, RERUN_TRACKER, find_chromium, wait_until_idle
from playwright.sync_api import expect, sync_playwright
from servers import run_server

TIMEOUT_MS = 60_000


def pytest_collection_modifyitems(items):
    """Retry a failed browser test once: on a busy machine, a click can land on an element being redrawn."""
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with run_server(tmp_path_factory.mktemp("working_directory")) as url:
        yield url


@pytest.fixture(scope="session")
def get_context(tmp_path_factory):
    """`get_context(index, locale)` returns one of several browser contexts that share nothing.

    Each has a profile on disk, whose cache of compiled scripts halves the time that a page takes to open.
    """
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        path = find_chromium()

        @cache
        def launch_context(index, locale):
            profile = tmp_path_factory.mktemp(f"browser-{index}")
            return playwright.chromium.launch_persistent_context(
                profile, executable_path=path, args=CHROMIUM_FLAGS, locale=locale
            )

        yield launch_context


@pytest.fixture
def visit(server, get_context):
    """`visit("model", lang="zh")` opens a page in a separate browser context, and waits for it to render.

    The test fails if any page shows an exception or a KaTeX error, throws, or contacts another host.
    """
    pages, errors = [], []

    def record_external_request(request):
        if urlsplit(request.url).scheme in ("http", "https") and not request.url.startswith(server):
            errors.append(f"request to {request.url}")

    def open_page(name, size=(1366, 768), locale="en-US", scheme="light", **query):
        page = get_context(len(pages), locale).new_page()
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.emulate_media(color_scheme=scheme)
        page.add_init_script(RERUN_TRACKER)
        page.set_default_timeout(TIMEOUT_MS)
        page.on("request", record_external_request)
        page.on("pageerror", lambda error: errors.append(str(error)))
        pages.append(page)
        page.goto(f"{server}/{name}?{urlencode(query)}")
        return wait_until_idle(page)

    yield open_page
    for page in pages:
        errors += page.locator('[data-testid="stException"], .katex-error').all_inner_texts()
        blank, *tabs = page.context.pages
        for tab in tabs:
            tab.close()
        storage = {"origin": server, "storageTypes": "local_storage,cookies"}
        blank.context.new_cdp_session(blank).send("Storage.clearDataForOrigin", storage)
    assert not errors
