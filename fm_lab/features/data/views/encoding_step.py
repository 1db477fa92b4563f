"""Step 1: how a row of the table is encoded as a sparse vector."""

from functools import partial
from itertools import batched

import numpy as np
import streamlit as st

from fm_core import SparseRows
from fm_lab.features.data import actions
from fm_lab.features.data.figures import build_sparse_row_figure
from fm_lab.features.data.labeled_problem import LabeledProblem
from fm_lab.features.data.settings import COLUMN_KINDS, ROW_NUMBER
from fm_lab.features.data.state import DataPageState, DatasetSession
from fm_lab.features.data.views.widgets import (
    TIME_SPLIT_NOTE_CODES,
    build_row_selector,
    format_note,
    render_controlled_widget,
    truncate_cell,
)
from fm_lab.plotting.figure import format_number
from fm_lab.tables import KINDS, Note
from fm_lab.ui.markdown_escaping import escape_markdown
from fm_lab.ui.page import get_translator, render_html
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import is_shown
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings

COLUMNS_PER_PAGE, CARDS_PER_ROW, MAX_CARD_ENTRIES = 8, 4, 5


def render_encoding_step(settings: Settings, state: DataPageState, session: DatasetSession) -> None:
    tr, labeled, problem = (
        get_translator("data.encoding"),
        session.experiment.labeled,
        session.experiment.problem,
    )
    split_name, position, x = labeled.locate_row(min(settings[ROW_NUMBER], problem.row_count) - 1)
    cells, target = labeled.get_cells(position), problem.target.name
    summary = tr("row", target=target, value=truncate_cell(cells[target]), split=tr(f"splits.{split_name}"))
    row_selector = build_row_selector(settings, ROW_NUMBER, problem.row_count)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_html("row", t'<div class="fm-row">{row_selector}<span>{summary}</span></div>')
        if len(problem.kinds) > COLUMNS_PER_PAGE:
            _render_column_pager(session, len(problem.kinds))

    columns = list(problem.kinds)[session.first_column_index :][:COLUMNS_PER_PAGE]
    for row_columns in batched(columns, CARDS_PER_ROW, strict=False):
        cards = st.columns(min(CARDS_PER_ROW, len(columns)))
        for card, column in zip(cards, row_columns, strict=False):
            with card.container(border=True, height="stretch"):
                _render_kind(settings, state, session, column)
                render_html(
                    f"cell-{columns.index(column)}", _build_encoded_cell(labeled, column, cells[column], x)
                )
    chart = None
    if spans := {name: problem.encoding.spans[name] for name in columns if name in problem.encoding.spans}:
        caption = tr.to_html("caption", non_zero_count=x.nnz, n=len(problem.encoding))
        chart = build_chart(
            "x", build_sparse_row_figure(x, spans, labeled.feature_names, "x<sub>i</sub>"), caption
        )
    render_html("x", (chart, build_prose(tr.to_html("text"))))
    if notes := [note for note in problem.notes if note.code not in TIME_SPLIT_NOTE_CODES]:
        st.caption("\n".join(f"- {format_note(note)}" for note in notes))


def _render_column_pager(session: DatasetSession, column_count: int) -> None:
    label = get_translator("data.encoding")("columns")
    render_controlled_widget(
        st.selectbox,
        label,
        "columns",
        session.first_column_index,
        partial(setattr, session, "first_column_index"),
        options=range(0, column_count, COLUMNS_PER_PAGE),
        format_func=lambda start: f"{label} {start + 1}–{min(start + COLUMNS_PER_PAGE, column_count)}",
        width=190,
        label_visibility="collapsed",
    )


def _render_kind(settings: Settings, state: DataPageState, session: DatasetSession, column: str) -> None:
    label, kind = escape_markdown(truncate_cell(column)), session.experiment.problem.kinds[column]
    kind_names = get_translator("data.encoding").get_entry("kinds")
    if kind == "sparse" or not is_shown(settings, COLUMN_KINDS):
        st.markdown(f"{label} &ensp; *{kind_names[kind]}*")
        return
    on_change = partial(actions.set_column_kind, state, session.source, column)
    render_controlled_widget(
        st.selectbox,
        label,
        f"kind-{column}",
        kind,
        on_change,
        options=KINDS,
        format_func=kind_names.get,
        filter_mode=None,
    )


def _build_encoded_cell(labeled: LabeledProblem, column: str, cell: str, x: SparseRows) -> Html:
    tr, problem = get_translator("data.encoding"), labeled.problem
    span, (features, values) = problem.encoding.spans.get(column, range(0)), x.get_row(0)
    entries = np.flatnonzero((span.start <= features) & (features < span.stop))
    lines: list[Html] = []
    for entry in entries[:MAX_CARD_ENTRIES]:
        label = labeled.get_title(column, problem.encoding.labels[features[entry]])
        suffix = label not in (cell, "") and t"&ensp;<small>{truncate_cell(label)}</small>"
        symbol = t"<i>x</i><sub>{int(features[entry]) + 1}</sub>"
        lines.append(t"<span>{symbol} = <b>{format_number(values[entry], 3)}</b>{suffix}</span>")
    if len(entries) > MAX_CARD_ENTRIES:
        lines.append(t"<span>…</span>")
    inferred = problem.inferred_kinds[column]
    reason = inferred.reason if problem.kinds[column] == inferred.kind else Note("why_chosen")
    return t"""<div class="fm-encoded-cell">
        <small>{tr("reason", reason=reason.say(tr.language), count=len(span))}</small>
        <span>{tr("cell", cell=truncate_cell(cell))}</span>{lines or tr("zeros")}
    </div>"""
