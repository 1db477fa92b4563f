"""Components that several steps use. Each displays the user's text literally."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from fm_lab.features.data.uploads import UploadError
from fm_lab.runtime.memory_quota import MemoryQuotaExceededError
from fm_lab.tables import Note, TableProblem
from fm_lab.tables.limits import MB
from fm_lab.ui.job_slot import acquire_job_slot
from fm_lab.ui.markdown_escaping import escape_markdown
from fm_lab.ui.page import get_settings, get_translator
from fm_lab.ui.scene.controls import build_control_group, build_stepper, build_text_input, is_shown
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.settings import NumberSetting

MAX_CELL_LENGTH = 120
TIME_SPLIT_NOTE_CODES = ("validation_starts", "test_starts")


@contextmanager
def run_with_spinner(activity: str) -> Iterator[None]:
    """Hold the job slot, and show the text `data.busy.<activity>` beside a spinner."""
    with (
        st.container(),
        acquire_job_slot(),
        st.spinner(get_translator("data.busy")(activity), show_time=True),
    ):
        yield


def format_note(note: Note) -> str:
    return note.say(get_settings().language, escape_markdown)


def describe_time_split(problem: TableProblem) -> str:
    """Return the times at which the validation and test rows start, as Markdown. "" for a random split."""
    return " ".join(format_note(note) for note in problem.notes if note.code in TIME_SPLIT_NOTE_CODES)


def truncate_cell(text: str) -> str:
    return text if len(text) <= MAX_CELL_LENGTH else f"{text[:MAX_CELL_LENGTH]}…"


def render_error(error: UploadError, *extra_messages: str) -> None:
    if isinstance(error, MemoryQuotaExceededError):
        required_mb = -(-error.required_bytes // MB)
        sizes = {"needed": required_mb, "free": error.free_bytes // MB, "limit": error.limit_bytes // MB}
        message = get_translator("data")("quota_exceeded", **sizes)
    else:
        message = format_note(error.note)
    st.error(" ".join([message, *extra_messages]), icon=":material/error:")


def render_controlled_widget(
    widget: Callable[..., Any],
    label: str,
    key: str,
    value: Any,
    on_change: Callable[[Any], None],
    **widget_options: Any,
) -> None:
    """Render a widget that is not bound to a setting: it displays `value`, and reports a new one."""
    key = f"widget-{key}-{get_settings().language}"
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    # Only this run sends the assignment. If the next run supersedes it, a new widget displays its default.
    if widget in (st.selectbox, st.radio):
        widget_options["index"] = None if value is None else widget_options["options"].index(value)
    else:
        widget_options["value" if widget == st.text_input else "default"] = value
    widget(label, key=key, on_change=lambda: on_change(st.session_state[key]), **widget_options)


def render_unmatched_query(query: str | None) -> None:
    if query:
        st.info(get_translator("data")("no_match", text=escape_markdown(query)))


def build_toolbar(*controls: Html) -> Html:
    """Return a row of controls, in which segmented buttons have no visible label."""
    return build_control_group(*controls, css_class="fm-row fm-data-toolbar")


def build_row_selector(settings: Settings, setting: NumberSetting[int], row_count: int) -> Html:
    """Return a box for a row number, with a stepper. A number above `row_count` selects the last row."""
    if not is_shown(settings, setting):
        return None
    clamped = settings.apply_changes({setting: min(settings[setting], row_count)})
    stepper = build_stepper(settings, setting, row_count, text_prefix="data.rows")
    return build_toolbar(build_text_input(clamped, setting), stepper)


def build_data_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[object]], css_classes: str = ""
) -> Html:
    """Return a horizontally scrollable table of plain text. data.css defines the `css_classes`."""
    head = [t"<th>{truncate_cell(name)}</th>" for name in header]
    body = [t"<tr>{[t'<td>{truncate_cell(str(cell))}</td>' for cell in row]}</tr>" for row in rows]
    return (
        t'<div class="fm-data-table {css_classes}" role="group" tabindex="0" aria-label="{title}">'
        t"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
