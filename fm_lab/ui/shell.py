"""What surrounds every page: routing, the header and the title."""

from dataclasses import dataclass, field

import streamlit as st

from fm_lab.ui import assets
from fm_lab.ui.class_mode.session import render_class_bar
from fm_lab.ui.page import get_translator, load_page, render_section
from fm_lab.ui.page_registry import PAGES, PAGES_BY_NAME
from fm_lab.ui.session_state import get_state


def _create_streamlit_pages() -> list[st.Page]:
    return [st.Page(page.script, url_path=page.name, default=page is PAGES[0]) for page in PAGES]


@dataclass
class NavigationState:
    """Retained by the session, because constructing an `st.Page` looks up its script on disk."""

    pages: list[st.Page] = field(default_factory=_create_streamlit_pages)


def render_app() -> None:
    """Run the page that the address names."""
    streamlit_page = st.navigation(list(get_state(NavigationState).pages), position="hidden")
    page = PAGES_BY_NAME[streamlit_page.url_path or PAGES[0].name]
    settings = load_page(page)
    tr = get_translator("common")
    title = f"{tr(f'pages.{page.name}')} · FM Lab"
    st.set_page_config(page_title=title, page_icon=assets.ICON_PATH, layout="wide")
    configuration = {
        "page": page.name,
        "language": settings.language,
        "rerunsOnChange": page.reruns_on_change,
        "sceneUrl": f"{assets.get_url_prefix()}/scene/{page.name}",
        "groupsByCode": {code: setting.group for code, setting in page.settings.items()},
        "groupsByPage": {other.name: other.groups for other in PAGES},
        "connectionLostText": tr("connection.lost"),
    }
    assets.get_component("shell_component")(key="shell", data=configuration)
    render_class_bar(settings.language)
    render_section("header")
    render_section("share")
    render_section("glossary")
    st.title(get_translator(page.name)("question"), anchor=False)
    streamlit_page.run()
