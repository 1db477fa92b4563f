"""Class mode within a Streamlit session."""

import streamlit as st

from fm_lab.classroom.store import get_class_store
from fm_lab.ui.assets import get_base_path, get_component
from fm_lab.ui.class_mode.elements import CLASS_BAR_PATH


def is_student_session() -> bool:
    """Return whether class mode is on, and the session's WebSocket lacks the teacher's cookie."""
    store = get_class_store()
    return store is not None and not store.has_teacher_cookie(st.context.cookies)


def render_class_bar(language: str) -> None:
    """Render the poll and the buttons to lead or follow. With class mode off, nothing is loaded."""
    if get_class_store():
        url = f"{get_base_path()}/{CLASS_BAR_PATH}?lesson=1&lang={language}"
        get_component("class_bar_component")(key="class-bar", data={"url": url})
