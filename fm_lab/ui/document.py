"""A page's HTML document: Streamlit's `index.html`, with module preloads and a preview of the first screen.

Otherwise the browser would download and start Streamlit, connect, and wait for a script run before it
requested any of FM Lab's files. `web/preview.js` shows the preview until the real sections replace it.
"""

from functools import cache, partial
from importlib.resources import files
from itertools import groupby

import streamlit as st
from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from fm_lab import i18n
from fm_lab.ui.assets import SHELL_MODULES, get_asset_url, get_base_path
from fm_lab.ui.page_registry import PAGES, PageSpec
from fm_lab.ui.scene.builder import build_scene
from fm_lab.ui.scene.common_settings import PRESENT
from fm_lab.ui.scene.markup import Html, to_markup
from fm_lab.ui.scene.query import Settings, parse_link
from fm_lab.ui.scene_route import create_uncached_response

STREAMLIT_SCRIPT_TAG = '<script type="module"'
THEME_OPTIONS = {
    "--st-primary-color": "primaryColor",
    "--st-background-color": "backgroundColor",
    "--st-secondary-background-color": "secondaryBackgroundColor",
    "--st-text-color": "textColor",
}


@cache
def _read_index_html() -> str:
    return (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8")


@cache
def _build_theme_style() -> Markup:
    """Define the variables that Streamlit gives to a component."""
    light, dark = (
        ";".join(f"{name}:{st.get_option(f'theme.{scheme}.{key}')}" for name, key in THEME_OPTIONS.items())
        for scheme in ("light", "dark")
    )
    return Markup(f"<style>:host{{{light}}}@media (prefers-color-scheme:dark){{:host{{{dark}}}}}</style>")


def build_preview(settings: Settings) -> Html:
    """Return the scene's `first_screen`, in elements that the style sheet lays out like Streamlit's."""
    paths = settings.page.scene.first_screen
    if not paths or settings[PRESENT]:  # presenter mode restyles the whole document
        return None
    sections = build_scene(settings)

    def build_section(path: str) -> Html:
        name = path.rpartition("/")[2]
        html = Markup(sections[name].html)
        return html and t'<div class="preview-{name}"><div class="fm-scene">{html}</div></div>'

    blocks: list[Html] = []
    for key, group in groupby(paths, lambda path: path.rpartition("/")[0]):
        elements = list(map(build_section, group))
        blocks.append(t'<div><div class="st-key-{key}">{elements}</div></div>' if key else elements)
    question = i18n.translate(settings.language, f"{settings.page.name}.question")
    section_ids = [f"{settings.page.name}/{path.rpartition('/')[2]}" for path in ("header", *paths)]
    return (
        t'<template id="fm-preview" { ({"data-sections": section_ids}) }>{_build_theme_style()}'
        t'<div class="fm-preview" lang="{settings.language}" inert>'
        t'<div data-testid="stMainBlockContainer">{build_section("header")}<h1>{question}</h1>{blocks}</div>'
        t"</div></template>"
    )


def build_document(settings: Settings) -> str:
    url, preview = get_asset_url(), to_markup(build_preview(settings))
    tags: list[Html] = [t'<link rel="modulepreload" href="{url}/{name}">' for name in SHELL_MODULES]
    if preview:
        # Module scripts run in document order, so these run before Streamlit's.
        has_chart = "<fm-chart" in preview
        entry_module = "preview_charts.js" if has_chart else "preview.js"
        tags += [
            t'<link rel="stylesheet" id="fm-preview-style" href="{url}/style.css">',
            (
                t'<script type="module" src="{url}/{name}"></script>'
                for name in (*settings.page.scene.preview_modules, entry_module)
            ),
            preview,
        ]
        if has_chart:
            tags += [t'<link rel="modulepreload" href="{url}/{name}">' for name in ("plot.js", "plotly.js")]
    return _read_index_html().replace(STREAMLIT_SCRIPT_TAG, str(to_markup(tags)) + STREAMLIT_SCRIPT_TAG, 1)


async def serve_document(page: PageSpec, request: Request) -> Response:
    locale = request.headers.get("accept-language", "").partition(",")[0]
    settings, _ = parse_link(page, request.query_params, locale)
    return create_uncached_response(request, build_document(settings).encode(), "text/html")


def create_document_routes() -> list[Route]:
    return [Route(f"{get_base_path()}/{page.url_path}", partial(serve_document, page)) for page in PAGES]
