"""The uploader, the options for parsing a file, and the preview of an uploaded table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from fm_lab.features.data import actions
from fm_lab.features.data.state import DataPageState
from fm_lab.features.data.uploads import (
    UPLOAD_ERRORS,
    UploadedFile,
    UploadOptions,
    UploadResult,
    get_split_column,
    receive_file,
    strip_traceback,
)
from fm_lab.features.data.views.widgets import (
    build_data_table,
    describe_time_split,
    render_controlled_widget,
    render_error,
    truncate_cell,
)
from fm_lab.tables import ENCODINGS, PAGE_LIMITS, BadInput, Table
from fm_lab.tables.limits import MB
from fm_lab.ui.markdown_escaping import escape_markdown
from fm_lab.ui.page import get_translator, render_html
from fm_lab.ui.sessions import register_evictable_session
from fm_lab.ui.streamlit_patches import remove_uploaded_file

SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space", "::": "colons"}
PREVIEW_ROW_COUNT, PREVIEW_COLUMN_COUNT = 4, 40
MAX_CLASS_OPTIONS, CLASS_SAMPLE_ROWS = 50, 20_000


def render_uploader(
    state: DataPageState, name: str, label: str, on_upload: Callable[[UploadedFile], None]
) -> None:
    """Render an uploader that is emptied after each file, so that the memory quota counts the only copy."""
    key = f"upload-{name}-{state.upload_counts[name]}"

    def handle_upload() -> None:
        if (upload := st.session_state[key]) is None:
            return
        state.upload_counts[name] += 1
        remove_uploaded_file(upload.file_id)
        register_evictable_session(state)
        try:
            on_upload(receive_file(upload.name, upload.size, upload.getvalue))
        except UPLOAD_ERRORS as error:
            state.notices.errors[name] = strip_traceback(error)

    button_text = get_translator("data.file")("choose")
    st.html(f'<style>:root {{ --upload-button-text: "{button_text}"; }}</style>')  # for data.css
    st.file_uploader(label, key=key, on_change=handle_upload)
    if error := state.notices.errors.get(name):
        render_error(error)


def render_read_options(
    key_prefix: str,
    options: UploadOptions,
    table: Table | None,
    set_option: Callable[[str, Any], None],
    sheets: Sequence[str] = (),
) -> None:
    """Render a menu for each option of `read_table` that applies. Each shows what was detected.

    `table` is None if parsing failed. `sheets` are then the workbook's sheets, if they are known.
    """
    tr = get_translator("data.reading")
    menus: dict[str, dict[Any, str]] = {
        "encoding": {code: tr(f"encodings.{code}") for code in ENCODINGS},
        "separator": {separator: tr(f"separators.{name}") for separator, name in SEPARATOR_NAMES.items()},
        "decimal": {".": "1.5", ",": "1,5"},
        "header": {True: tr("has_header"), False: tr("no_header")},
    }
    if table is not None and table.format == "sparse":
        menus = {"encoding": menus["encoding"]}
    elif table is not None and table.format == "workbook":
        sheet_labels = {sheet: sheet for sheet in table.sheets}
        menus = {"sheet": sheet_labels, "decimal": menus["decimal"], "header": menus["header"]}
    elif "sheet" in options.read_options:
        menus = {"sheet": {sheet: sheet for sheet in [*sheets, options.read_options["sheet"]]}}

    for name, labels in menus.items():
        detected = None if name in options.read_options else getattr(table, name, None)
        default_label = (
            tr("automatic") if detected is None else tr("detected", value=labels.get(detected, detected))
        )
        render_controlled_widget(
            st.selectbox,
            tr(name),
            f"{key_prefix}-{name}-{default_label}",
            options.read_options.get(name, ""),
            partial(set_option, name),
            options=["", *labels],
            format_func={"": default_label, **labels}.get,
            filter_mode=None,
        )


def render_table_upload(state: DataPageState, step: str) -> None:
    """Render the uploaded table's panel in step 1, and in other steps if no table is usable."""
    tr, latest = get_translator("data.file"), state.upload.latest
    on_upload = partial(actions.submit_table_file, state)
    if latest is None:
        if step != "away":
            render_uploader(state, "table", tr("upload"), on_upload)
            st.markdown(tr("formats"))
            st.caption(tr("limits", **{**vars(PAGE_LIMITS), "bytes": PAGE_LIMITS.bytes // MB}))
    elif step == "x" or latest.error:
        with st.container(border=True):
            _render_file_panel(state, latest)
            render_uploader(state, "table", tr("another"), on_upload)


def _render_file_panel(state: DataPageState, latest: UploadResult) -> None:
    tr, upload, table = get_translator("data.file"), state.upload, latest.table
    is_model_file = isinstance(latest.error, BadInput) and latest.error.note.code == "is_a_model"
    if latest.error:
        messages = [tr("is_model")] if is_model_file else []
        if upload.accepted:
            messages.append(tr("kept", file=escape_markdown(upload.accepted.options.file.name)))
        render_error(latest.error, *messages)

    with st.container(horizontal=True, vertical_alignment="center"):
        size = "" if table is None else tr("size", rows=len(table), n=len(table.columns))
        st.markdown(f"{escape_markdown(latest.options.file.name)} &ensp; {size}", width="stretch")
        if is_model_file:
            on_click = partial(actions.open_rejected_file_as_model, state)
            st.button(tr("open_model"), icon=":material/arrow_forward:", on_click=on_click, key="file-open")
        if latest.error and upload.accepted:
            st.button(tr("back"), icon=":material/undo:", on_click=upload.revert_to_accepted, key="file-back")
        if not upload.has_different_files:  # otherwise the name shown is not that of the file in use
            on_click = partial(actions.delete_uploaded_table, state)
            st.button(tr("delete"), icon=":material/delete:", on_click=on_click, key="file-delete")
    if is_model_file:
        return

    edit_options = partial(actions.edit_upload_options, state)
    accepted_table = upload.accepted.table if upload.accepted and not upload.has_different_files else None
    with st.container(horizontal=True, key="file-choices"):
        _render_target_options(latest, edit_options)
        _render_split_option(latest, edit_options)
        sheets = () if accepted_table is None else accepted_table.sheets
        render_read_options(
            "table", latest.options, table, partial(actions.set_upload_read_option, state), sheets
        )
    if latest.experiment and (description := describe_time_split(latest.experiment.problem)):
        st.caption(description)
    if table is not None:
        _render_preview(table)


def _render_target_options(result: UploadResult, edit_options: Callable[..., None]) -> None:
    tr, table, options = get_translator("data.file"), result.table, result.options
    if table is None or result.target is None or table.format == "sparse":
        return
    render_controlled_widget(
        st.selectbox,
        tr("target"),
        "target",
        result.target,
        lambda column: edit_options(target=column, positive_class=None),
        options=table.columns,
    )
    positive_class = result.experiment.problem.target.positive if result.experiment else ""
    classes = [cell for cell in table.frame[result.target].iloc[:CLASS_SAMPLE_ROWS].unique() if cell]
    if (positive_class or result.error or options.positive_class) and len(classes) <= MAX_CLASS_OPTIONS:
        selected = options.positive_class if options.positive_class in classes else ""
        label_key = "detected" if positive_class and not selected else "automatic"
        default_label = get_translator("data.reading")(label_key, value=truncate_cell(positive_class))
        render_controlled_widget(
            st.selectbox,
            tr("positive"),
            f"positive-{default_label}",
            selected,
            lambda cell: edit_options(positive_class=cell or None),
            options=["", *classes],
            format_func=lambda cell: cell or default_label,
        )


def _render_split_option(result: UploadResult, edit_options: Callable[..., None]) -> None:
    tr, table = get_translator("data.file"), result.table
    if table is None or table.format == "sparse":
        return
    render_controlled_widget(
        st.selectbox,
        tr("split"),
        "split",
        get_split_column(result.options, table, result.target) or "",
        lambda column: edit_options(split_by=column or None),
        options=["", *(column for column in table.columns if column != result.target)],
        format_func=lambda column: tr("time_split", column=column) if column else tr("random_split"),
        help=tr("split_help"),
    )


def _render_preview(table: Table) -> None:
    tr, frame = get_translator("data.file"), table.frame.iloc[:PREVIEW_ROW_COUNT, :PREVIEW_COLUMN_COUNT]
    header = [tr("row"), *frame.columns]
    if len(table.columns) > PREVIEW_COLUMN_COUNT:
        header.append("…")
    rows = ([line_number, *cells] for line_number, cells in zip(frame.index, frame.to_numpy(), strict=True))
    render_html("preview", build_data_table(tr("preview"), header, rows, "fm-cells"))
