"""Real data: from a table to an explained prediction, one step at a time."""

import streamlit as st

from fm_lab.features.data import actions
from fm_lab.features.data.settings import TABLE, get_step
from fm_lab.features.data.state import DataPageState
from fm_lab.features.data.views.cold_start_step import render_cold_start_step
from fm_lab.features.data.views.encoding_step import render_encoding_step
from fm_lab.features.data.views.explanation_step import render_explanation_step
from fm_lab.features.data.views.export_step import render_export_step
from fm_lab.features.data.views.inspection_step import render_inspection_step
from fm_lab.features.data.views.model_status import render_credit, render_training_status
from fm_lab.features.data.views.training_step import render_training_step
from fm_lab.features.data.views.upload import render_table_upload
from fm_lab.features.data.views.widgets import render_error
from fm_lab.ui.page import render_footer, render_section
from fm_lab.ui.session_state import get_state
from fm_lab.ui.streamlit_patches import prune_widget_metadata

render_section("navigation")
render_section("prediction")

state = get_state(DataPageState)
# Spinners have their own container: if they changed the position of the others, an open menu would close.
with st.container(key="data-status"):
    settings = actions.update_state(state)
    if error := state.notices.errors.get("kinds"):
        render_error(error)
step, session, model = get_step(settings), state.active_session, state.active_model

with st.container():
    if settings[TABLE] == "own":
        render_table_upload(state, step)
    if session and not model and step != "x":
        render_training_status(session)

with st.container():
    if step == "away":
        render_export_step(state)
    elif session and step == "x":
        render_encoding_step(settings, state, session)
    elif session and model:
        if step == "train":
            render_training_step(state, session, model)
        elif step == "learned":
            render_inspection_step(settings, state, model)
        elif step == "explain":
            render_explanation_step(settings, session.row_edits, model)
        else:
            render_cold_start_step(settings, state, model)

render_credit(settings, state)
render_footer()
actions.finish_run(state)
prune_widget_metadata()
