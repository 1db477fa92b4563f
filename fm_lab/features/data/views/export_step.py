"""Step 5: downloads of the model and its predictions, and predictions for an uploaded file."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from fm_lab.features.data import actions, downloads
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.state import DataPageState
from fm_lab.features.data.uploads import PredictionResult, SavedModel
from fm_lab.features.data.views.model_status import format_hyperparameters
from fm_lab.features.data.views.upload import (
    PREVIEW_COLUMN_COUNT,
    PREVIEW_ROW_COUNT,
    render_read_options,
    render_uploader,
)
from fm_lab.features.data.views.widgets import (
    build_data_table,
    format_note,
    render_controlled_widget,
    render_error,
    truncate_cell,
)
from fm_lab.plotting.figure import format_number
from fm_lab.tables import BadInput, Note, save_model
from fm_lab.tables.libfm_export import check_exportable
from fm_lab.ui.markdown_escaping import escape_markdown
from fm_lab.ui.page import get_translator, render_html


def render_export_step(state: DataPageState) -> None:
    tr = get_translator("data.export")
    downloads_column, prediction_column = st.columns([1, 1.5], gap="medium")
    with downloads_column:
        st.subheader(tr("download"), anchor=False)
        if evaluated := state.active_model:
            if state.saved_model_in_use:
                st.caption(tr("download_source", hyperparameters=format_hyperparameters(evaluated)))
            _render_downloads(evaluated)
        else:
            st.info(tr("not_trained" if state.active_session else "no_table"))
    with prediction_column:
        st.subheader(tr("predict"), anchor=False)
        render_uploader(state, "model", tr("open"), partial(actions.submit_model_file, state))
        if saved := state.prediction.saved_model:
            _render_saved_model(state, saved)
        if state.prediction_model:
            _render_predictions(state)


def _render_download_button(name: str, build: Callable[[], bytes], file_name: str, mime_type: str) -> None:
    label, icon = get_translator("data.export")(f"files.{name}"), ":material/download:"
    st.download_button(
        label, build, file_name, mime_type, key=f"download-{name}", on_click="ignore", icon=icon
    )


def _render_downloads(evaluated: EvaluatedModel) -> None:
    tr = get_translator("data.export.about")
    build_predictions = partial(downloads.build_predictions_csv, evaluated)
    _render_download_button("predictions", build_predictions, "predictions.csv", "text/csv")
    st.caption(tr("predictions"))
    build_model_file = partial(save_model, evaluated.model)
    _render_download_button("model", build_model_file, "model.fm", "application/octet-stream")
    st.caption(tr("model"))
    if note := evaluated.cache.get_or_compute("libfm_error", partial(_find_libfm_error, evaluated)):
        st.info(format_note(note))
    else:
        build_zip = partial(downloads.build_libfm_zip, evaluated)
        _render_download_button("libfm", build_zip, "libfm.zip", "application/zip")
        st.caption(tr("libfm"))


def _find_libfm_error(evaluated: EvaluatedModel) -> Note | None:
    try:
        check_exportable(evaluated.labeled.problem)
    except BadInput as error:
        return error.note
    return None


def _render_saved_model(state: DataPageState, saved: SavedModel) -> None:
    tr, is_in_use, file_name = (
        get_translator("data.export"),
        state.saved_model_in_use is saved,
        saved.file.name,
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if state.active_model:
            render_controlled_widget(
                st.segmented_control,
                tr("predict_with"),
                "predict-with",
                is_in_use,
                partial(actions.select_prediction_model, state),
                options=[True, False],
                format_func={True: escape_markdown(truncate_cell(file_name)), False: tr("trained_model")}.get,
                required=True,
            )
        elif saved.needs_task:
            st.markdown(escape_markdown(file_name), width="stretch")
        else:
            _render_saved_model_summary(saved)
        on_click = partial(actions.close_saved_model, state)
        st.button(tr("close"), icon=":material/close:", on_click=on_click, key="close")
    if is_in_use and state.active_model and not saved.needs_task:
        _render_saved_model_summary(saved)
    if is_in_use and saved.is_libfm:
        render_controlled_widget(
            st.radio,
            tr("task"),
            "task",
            saved.libfm_task,
            partial(actions.submit_model_file, state, saved.file),
            options=list(tr.get_entry("tasks")),
            format_func=tr.get_entry("tasks").get,
        )


def _render_saved_model_summary(saved: SavedModel) -> None:
    names = {"file": escape_markdown(saved.file.name), "target": escape_markdown(saved.model.target.name)}
    st.markdown(get_translator("data.export")("opened", n=saved.model.fm.n, **names), width="stretch")


def _render_predictions(state: DataPageState) -> None:
    prediction = state.prediction
    label = get_translator("data.export")("rows" if state.saved_model_in_use else "rows_here")
    render_uploader(state, "rows", label, partial(actions.submit_rows_file, state))
    if prediction.rows is None:
        return
    result = prediction.result
    if result and result.model is not state.prediction_model:
        result = None
    if prediction.error:
        render_error(prediction.error)
    with st.container(horizontal=True, key="rows-choices"):
        table = result.table if result and not prediction.error else None
        render_read_options("rows", prediction.rows, table, partial(actions.set_rows_read_option, state))
    if result:
        _render_prediction_result(result)


def _render_prediction_result(result: PredictionResult) -> None:
    tr, frame = get_translator("data.export"), result.frame
    st.markdown(tr("predicted", file=escape_markdown(result.table.name), count=len(frame)))
    preview = frame.iloc[:PREVIEW_ROW_COUNT, :PREVIEW_COLUMN_COUNT]
    rows = ([format_number(prediction), *cells] for prediction, *cells in preview.to_numpy())
    render_html(
        "predictions", build_data_table(tr("files.predicted"), list(preview.columns), rows, "fm-cells")
    )
    notes = list(result.table.notes)
    if unseen_row_count := result.unseen_row_count:
        notes.append(Note("unseen_rows", count=unseen_row_count, rows=len(frame)))
    if notes:
        st.caption(" ".join(map(format_note, notes)))
    _render_download_button("predicted", partial(downloads.build_csv, frame), "predictions.csv", "text/csv")
