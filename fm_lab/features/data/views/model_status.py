"""The status of the active model: its description, its warnings, and the progress of its training."""

import streamlit as st

from fm_lab import i18n
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.settings import LIVE, TABLE, get_step
from fm_lab.features.data.state import DataPageState, DatasetSession
from fm_lab.features.data.views.widgets import format_note
from fm_lab.plotting.figure import format_number
from fm_lab.ui.page import get_translator
from fm_lab.ui.scene.query import Settings

MIN_CONCLUSIVE_TEST_ROWS = 1_000
POLL_INTERVAL_SECONDS = 0.5


def format_hyperparameters(evaluated: EvaluatedModel) -> str:
    tr = get_translator("data.model")
    if not evaluated.k:
        return tr("linear")
    solver = i18n.get_entry(tr.language, LIVE.solver.text_key)["options"][evaluated.solver]
    beta = "" if evaluated.beta is None else f", β = {format_number(evaluated.beta, 2)}"
    return tr("hyperparameters", solver=solver, k=evaluated.k, beta=beta, epochs=evaluated.epochs)


def describe_active_model(session: DatasetSession, evaluated: EvaluatedModel) -> str:
    return get_translator("data.model")(
        "user" if session.user_model else "default", hyperparameters=format_hyperparameters(evaluated)
    )


def render_credit(settings: Settings, state: DataPageState) -> None:
    """Render the source of the data and, in the steps that use it, the description of the active model."""
    step, session, model = get_step(settings), state.active_session, state.active_model
    uses_model = step in ("learned", "explain") or (step == "away" and not state.saved_model_in_use)
    description = describe_active_model(session, model) if session and model and uses_model else ""
    st.caption(f"{description} {get_translator('data.credit')(settings[TABLE])}")


def render_model_warnings(evaluated: EvaluatedModel) -> None:
    """Render the model's notes, adding a caveat if a comparison rests on few test rows."""
    messages = list(map(format_note, evaluated.notes))
    test_row_count = len(evaluated.labeled.problem.test.y)
    if evaluated.test.notes and test_row_count < MIN_CONCLUSIVE_TEST_ROWS:
        messages.append(get_translator("data.train")("few_test_rows", count=test_row_count))
    st.warning(" ".join(messages))


def render_training_status(session: DatasetSession) -> None:
    """Render the progress of the default model's training with Cancel, or a button to restart it."""
    tr = get_translator("data.busy")
    with st.container(border=True, horizontal=True, vertical_alignment="center", key="training-status"):
        if session.is_training_cancelled:
            st.markdown(tr("cancelled"), width="stretch")
            icon = ":material/play_arrow:"
            st.button(tr("restart"), icon=icon, on_click=session.restart_training, key="restart-training")
        else:
            with st.container(width="stretch"):
                _poll_training_job(session)
            st.button(
                tr("cancel"), icon=":material/stop:", on_click=session.cancel_training, key="cancel-training"
            )


@st.fragment(run_every=POLL_INTERVAL_SECONDS)
def _poll_training_job(session: DatasetSession) -> None:
    job = session.training_job
    if job is None or job.wait_until_done(0):
        st.rerun()
    if job.jobs_ahead:
        st.markdown(f":material/hourglass_top: {get_translator('common')('waiting', ahead=job.jobs_ahead)}")
    else:
        st.markdown(
            f":material/model_training: {get_translator('data.busy')('elapsed', seconds=job.elapsed_seconds)}"
        )
