"""What a page script uses: the current settings, and the components that show the scene."""

from contextlib import suppress
from dataclasses import dataclass, field
from uuid import uuid4

import streamlit as st

from fm_lab.ui.assets import get_component
from fm_lab.ui.page_registry import PAGES, PageSpec
from fm_lab.ui.scene.builder import Section, build_scene
from fm_lab.ui.scene.charts import encode_json
from fm_lab.ui.scene.markup import Html, to_markup
from fm_lab.ui.scene.query import Changes, Settings, parse_link, serialize_changes
from fm_lab.ui.scene.translator import Translator
from fm_lab.ui.scene.work import WAIT_TIMEOUT_SECONDS, start_work
from fm_lab.ui.session_state import get_state


@dataclass
class PageState:
    """The current run's parsed address and scene. Both are replaced at the start of each full run."""

    settings: Settings = field(default_factory=lambda: Settings(PAGES[0], "en", {}))
    sections: dict[str, Section] = field(default_factory=dict)


def load_page(page: PageSpec) -> Settings:
    """Parse the address, and build the scene for the first paint."""
    state = get_state(PageState)
    state.settings, _ = parse_link(page, st.query_params, st.context.locale or "")
    if work := start_work(state.settings):
        with suppress(TimeoutError):
            work.result(WAIT_TIMEOUT_SECONDS)
    state.sections = build_scene(state.settings)
    return state.settings


def get_settings() -> Settings:
    """Return the settings of the current run. In a widget callback, they are those of the previous run."""
    return get_state(PageState).settings


def get_translator(prefix: str) -> Translator:
    return Translator(get_settings().language, prefix)


def _mount_component(key: str, **data: object) -> None:
    settings = get_settings()
    common = {"page": settings.page.name, "query": settings.to_query()}
    get_component("scene_component")(key=key, data=encode_json(common | data))


def render_section(name: str) -> None:
    """Render a section of the page's scene. After this first paint, the scene route updates it."""
    section = get_state(PageState).sections[name]
    _mount_component(f"section-{get_settings().page.name}-{name}", name=name, **section._asdict())


def render_html(key: str, content: Html) -> None:
    """Render HTML that depends on the session, and is thus updated by reruns. It may contain controls."""
    if html := str(to_markup(content)):
        _mount_component(f"html-{key}", html=html)


def request_changes(changes: Changes, *, if_unchanged: bool = False) -> None:
    """Ask the browser to change the address once. The changes take effect in the rerun that follows.

    With `if_unchanged`, the browser ignores the request if the address is no longer that of this run.
    """
    request_id = uuid4().hex
    _mount_component(
        f"changes-{request_id}", id=request_id, changes=serialize_changes(changes), ifUnchanged=if_unchanged
    )


def render_heading(key: str) -> None:
    """Render the heading whose text is under `key` in the page's text file."""
    st.header(get_translator(get_settings().page.name)(key), anchor=False)


def render_footer() -> None:
    render_section("topics")
    render_section("takeaway")
