"""Step 4: the terms of one prediction, for a test row that the user may edit."""

from functools import partial

import streamlit as st

from fm_core import LOGISTIC, sigmoid
from fm_lab.features.data.contributions import MAX_NON_ZEROS, decompose_prediction
from fm_lab.features.data.embeddings import MAX_PLOTTED_VALUES, find_name
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.figures import build_contribution_waterfall
from fm_lab.features.data.labeled_problem import LabeledProblem
from fm_lab.features.data.settings import TEST_ROW_NUMBER
from fm_lab.features.data.state import RowEdits
from fm_lab.features.data.views.widgets import (
    build_row_selector,
    render_controlled_widget,
    render_error,
    truncate_cell,
)
from fm_lab.plotting.figure import format_number
from fm_lab.tables import BadInput
from fm_lab.tables.encoding.column_encoders import EMPTY_LABEL
from fm_lab.ui.markdown_escaping import escape_markdown
from fm_lab.ui.page import get_translator, render_html
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import is_shown
from fm_lab.ui.scene.elements import build_check
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings

DEFAULT_EDITOR_COUNT, MAX_EDITOR_COUNT, MAX_UNSEEN_NOTICES = 5, 10, 5
MAX_EDIT_LENGTH = 20_000


def render_explanation_step(settings: Settings, edits: RowEdits, evaluated: EvaluatedModel) -> None:
    tr, labeled = get_translator("data.explain"), evaluated.labeled
    test_rows = labeled.problem.test.rows
    test_index = min(settings[TEST_ROW_NUMBER], len(test_rows)) - 1
    if test_index != edits.test_index:
        edits.test_index, edits.cells = test_index, {}
    cells = labeled.get_cells(test_rows[test_index])
    changes = {column: cell for column, cell in edits.cells.items() if cell != cells[column]}
    chart_column, editors_column = st.columns([2.4, 1.15], gap="medium")
    with editors_column:
        render_html("test-row", build_row_selector(settings, TEST_ROW_NUMBER, len(test_rows)))
        if is_shown(settings, TEST_ROW_NUMBER):
            for column in _render_column_selector(edits, labeled.encoded_columns):
                _render_cell_editor(labeled, column, (cells | changes)[column], edits.cells)
            if changes:
                st.button(tr("undo"), icon=":material/undo:", on_click=edits.cells.clear, key="undo-edits")
            st.caption(tr("hint"))
    with chart_column:
        try:
            render_html("explanation", _build_explanation(settings, evaluated, test_index, cells, changes))
        except BadInput as error:
            render_error(error)


def _render_column_selector(edits: RowEdits, columns: list[str]) -> list[str]:
    """Return the columns that get an editor. For a wide table, the user selects them."""
    if len(columns) <= DEFAULT_EDITOR_COUNT:
        return columns
    selected = edits.editable_columns
    if selected is None:
        selected = columns[: DEFAULT_EDITOR_COUNT - 1]
    render_controlled_widget(
        st.multiselect,
        get_translator("data.explain")("columns"),
        "edited",
        selected,
        partial(setattr, edits, "editable_columns"),
        options=columns,
        max_selections=MAX_EDITOR_COUNT,
    )
    return selected


def _render_cell_editor(labeled: LabeledProblem, column: str, cell: str, edits: dict[str, str]) -> None:
    """Render a text input or, for a category, a menu of frequent values that also accepts new ones."""
    label, key = escape_markdown(truncate_cell(column)), f"cell-{column}"
    if labeled.problem.kinds[column] != "category":
        on_change, max_length = partial(edits.__setitem__, column), max(MAX_EDIT_LENGTH, len(cell))
        render_controlled_widget(st.text_input, label, key, cell, on_change, max_chars=max_length)
        return
    labels = labeled.problem.encoding.labels
    frequent_values = [labels[feature] for feature in labeled.rank_features(column)[:MAX_PLOTTED_VALUES]]
    options = list(
        dict.fromkeys(labeled.get_title(column, v) for v in [cell or EMPTY_LABEL, *frequent_values])
    )

    def set_cell(option: str | None) -> None:
        titles, value = labeled.titles.get(column, {}), "" if option in (None, EMPTY_LABEL) else str(option)
        if value and value not in titles and (index := find_name(list(titles.values()), value)) is not None:
            value = list(titles)[index]
        edits.update({column: value, **labeled.get_attributes(column, value)})

    render_controlled_widget(
        st.selectbox, label, key, options[0], set_cell, options=options, accept_new_options=True
    )


def _build_explanation(
    settings: Settings,
    evaluated: EvaluatedModel,
    test_index: int,
    cells: dict[str, str],
    changes: dict[str, str],
) -> Html:
    """Return the prediction for the test row with `changes`, and its terms. Raises BadInput."""
    tr, labeled, fm = get_translator("data.explain"), evaluated.labeled, evaluated.model.fm
    target, is_classification = labeled.problem.target, labeled.problem.loss is LOGISTIC
    x, unseen_columns = labeled.encode_test_row(test_index, changes)
    score = float(fm.score(x)[0])
    prediction_text = tr.to_html(
        "classification" if is_classification else "regression",
        target=target.name,
        positive=target.positive,
        value=format_number(float(sigmoid(score) if is_classification else score)),
    )
    actual_text = tr("edited") if changes else tr("actual", value=cells[target.name])
    parts: list[Html] = [t"<p>{prediction_text} {actual_text}</p>"]
    for column in unseen_columns[:MAX_UNSEEN_NOTICES]:
        cell = truncate_cell(labeled.get_title(column, (cells | changes)[column]))
        text_key = "unreadable" if labeled.problem.kinds[column] in ("number", "binned") else "unseen"
        parts.append(t'<p class="fm-callout">{tr.to_html(text_key, column=column, cell=cell)}</p>')
    if x.nnz > MAX_NON_ZEROS:
        return (
            *parts,
            t'<p class="fm-callout">{tr("too_many_non_zeros", count=x.nnz, limit=MAX_NON_ZEROS)}</p>',
        )
    terms = decompose_prediction(fm, x)
    figure = build_contribution_waterfall(
        terms, labeled.feature_names, is_classification, tr.get_entry("terms")
    )
    total = sum(term.value for term in terms)
    return (
        *parts,
        build_chart("explanation", figure, tr.to_html("caption")),
        build_check(settings, tr("sum"), total, t"<code>model.score</code>", score),
    )
