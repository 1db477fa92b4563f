"""Step 2: live training, and the test errors of the active model and two baselines."""

from functools import partial

import streamlit as st

from fm_lab.features.data import actions
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.state import DataPageState, DatasetSession
from fm_lab.features.data.views.model_status import describe_active_model, render_model_warnings
from fm_lab.features.data.views.widgets import build_data_table, describe_time_split, truncate_cell
from fm_lab.live_training.view import render_player
from fm_lab.plotting.figure import format_metric
from fm_lab.tables.libfm_export import SPLIT_NAMES
from fm_lab.ui.page import get_translator, render_html
from fm_lab.ui.scene.elements import build_prose


def render_training_step(state: DataPageState, session: DatasetSession, evaluated: EvaluatedModel) -> None:
    tr, experiment = get_translator("data.train"), session.experiment
    assert session.task, "actions.update_state creates the task"
    player_column, errors_column = st.columns([2.6, 1], gap="medium")
    with player_column:
        render_player(session.task)
    with errors_column:
        _render_test_errors(evaluated)
        hint = tr("again", count=session.evaluation_count + 1) if session.evaluation_count else tr("play")
        st.caption(f"{describe_active_model(session, evaluated)} {hint}")
        if session.user_model:
            on_click = partial(actions.restore_default_model, state, session)
            st.button(tr("back"), icon=":material/undo:", on_click=on_click, key="restore-default")
    row_counts = {name: len(getattr(experiment.problem, name).y) for name in SPLIT_NAMES}
    target = truncate_cell(experiment.problem.target.name)
    render_html("splits", build_prose(tr.to_html("text", target=target, **row_counts)))
    if description := describe_time_split(experiment.problem):
        st.caption(description)


def _render_test_errors(evaluated: EvaluatedModel) -> None:
    tr, test = get_translator("data.train"), evaluated.test
    metrics_by_model = {"mean": test.mean, "linear": test.linear, "fm" if evaluated.k else "kept": test.model}
    header = [tr("model"), *(tr(f"errors.{name}") for name in test.model)]
    rows = (
        [tr(f"models.{name}"), *map(format_metric, metrics.values())]
        for name, metrics in metrics_by_model.items()
    )
    table = build_data_table(tr("title"), header, rows, "fm-numbers fm-total")
    render_html("test-errors", t"<h3>{tr('title')}</h3>{table}")
    if evaluated.notes:
        render_model_warnings(evaluated)
    elif evaluated.k:
        st.success(tr("better"))
