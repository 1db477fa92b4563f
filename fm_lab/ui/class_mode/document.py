"""The HTML document around a view, in the lesson's theme."""

from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from starlette.requests import Request

from fm_lab import i18n
from fm_lab.ui.assets import get_asset_url, get_base_path
from fm_lab.ui.class_mode.request import get_language
from fm_lab.ui.document import THEME_OPTIONS
from fm_lab.ui.scene.markup import Html


@cache
def _build_head() -> Html:
    """Streamlit's style sheet has the fonts and KaTeX's CSS. The theme variables are set here."""
    (style_sheet,) = Path(str(files("streamlit"))).glob("static/static/css/index.*.css")
    variables = "".join(
        f"{name}: light-dark({st.get_option(f'theme.light.{key}')}, {st.get_option(f'theme.dark.{key}')});"
        for name, key in THEME_OPTIONS.items()
    )
    return (
        t'<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        t'<title>FM Lab</title><link rel="icon" href="{get_base_path()}/favicon.png">'
        t'<link rel="stylesheet" href="{get_base_path()}/static/css/{style_sheet.name}">'
        t'<link rel="stylesheet" href="{get_asset_url()}/style.css"><style>:root {{ {variables} }}</style>'
        t'<script type="module" src="{get_asset_url()}/class_client.js"></script>'
    )


def build_document(http: Request, content: Html, digest: str) -> Html:
    language = get_language(http)
    language_links = (
        t'<a class="fm-button" href="?{urlencode({**http.query_params, "lang": code})}">'
        t"{i18n.translate(code, 'common.language')}</a>"
        for code in i18n.LANGUAGES
        if code != language
    )
    return (
        t'<!doctype html><html lang="{language}" class="fm-document"><head>{_build_head()}</head>'
        t'<body class="fm-scene"><header class="fm-header">'
        t'<a class="fm-brand" href="{get_base_path()}/?lang={language}">FM Lab</a>{language_links}</header>'
        t'<main><fm-live class="fm-stack" data-digest="{digest}">{content}</fm-live></main></body></html>'
    )
