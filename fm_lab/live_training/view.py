"""Renders a player's sections on a page. `web/player.css` arranges them."""

import streamlit as st

from fm_lab.live_training.session_task import SessionTask
from fm_lab.ui.assets import get_component
from fm_lab.ui.page import render_html, render_section


def render_player(session_task: SessionTask | None = None) -> None:
    """Render the sections of `Player.sections`. A session player trains `session_task`."""
    with st.container(key="player"):
        for name in ("timeline", "picture", "controls", "curves"):
            render_section(f"run-{name}")
        token = session_task.token if session_task else None
        render_html("player-script", t"<fm-player { ({'data-task': token}) }></fm-player>")
        get_component("player")(key="player-clock", data={})
