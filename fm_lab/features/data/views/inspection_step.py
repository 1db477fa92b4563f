"""Step 3: the map of the latent vectors, the strongest interactions, and the goodness of fit."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from fm_lab.features.data import figures
from fm_lab.features.data.builtin_tables import MOVIE_COLUMN
from fm_lab.features.data.embeddings import find_name, list_mappable_columns, project_embeddings
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.settings import INSPECTION_VIEW, MAP_FIELD, MAP_POINT, MOVIE_ID, TABLE
from fm_lab.features.data.state import DataPageState
from fm_lab.features.data.views.fit import build_fit
from fm_lab.features.data.views.interaction_bars import build_interactions
from fm_lab.features.data.views.model_status import render_model_warnings
from fm_lab.features.data.views.widgets import (
    build_data_table,
    build_toolbar,
    render_controlled_widget,
    render_unmatched_query,
)
from fm_lab.plotting.figure import format_fixed
from fm_lab.ui.page import get_translator, render_html
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_choice, is_shown
from fm_lab.ui.scene.query import Settings

MAX_NEIGHBORS = 8


def render_inspection_step(settings: Settings, state: DataPageState, evaluated: EvaluatedModel) -> None:
    if settings[TABLE] != "films" and evaluated.notes:
        render_model_warnings(evaluated)
    view = settings[INSPECTION_VIEW]
    toolbar = st.container(horizontal=True, vertical_alignment="center", key="data-toolbar")
    with toolbar:
        render_html("view", build_toolbar(build_choice(settings, INSPECTION_VIEW)))
    if view == "fit":
        render_html("fit", build_fit(evaluated))
    elif not evaluated.model.fm.V.any():
        st.info(get_translator("data.map")("no_latent_vectors"))
    elif view == "map":
        _render_map(settings, state, evaluated, toolbar)
    else:
        render_html("interactions", build_interactions(settings, evaluated))


def _render_field_selector(settings: Settings, state: DataPageState, columns: list[str]) -> str:
    """Return the column to map, or "" for all columns."""
    tr, column = get_translator("data.map"), columns[min(settings[MAP_FIELD], len(columns) - 1)]
    if len(columns) > 1 and is_shown(settings, MAP_FIELD):
        render_controlled_widget(
            st.selectbox,
            tr("field"),
            "field",
            column,
            lambda option: state.changes.add_changes({MAP_FIELD: columns.index(option), MAP_POINT: 0}),
            options=columns,
            format_func=lambda option: option or tr("all_fields"),
            width=170,
            label_visibility="collapsed",
        )
    return column


def _render_map(
    settings: Settings, state: DataPageState, evaluated: EvaluatedModel, toolbar: DeltaGenerator
) -> None:
    tr, labeled = get_translator("data.map"), evaluated.labeled
    with toolbar:
        column = _render_field_selector(settings, state, [*list_mappable_columns(labeled), ""])
    projection = project_embeddings(evaluated, column or None)
    names = projection.names
    # `point_ids` has, for each point, the value of `setting` that selects it.
    setting, point_ids = MAP_POINT, list(range(len(names)))
    if settings[TABLE] == "films" and column == MOVIE_COLUMN and labeled.problem.kinds[column] == "category":
        labels = evaluated.model.encoding.labels
        setting, point_ids = MOVIE_ID, [int(labels[feature]) for feature in projection.features]
    selected = point_ids.index(settings[setting]) if settings[setting] in point_ids else 0

    def handle_search(query: str | None) -> None:
        if (index := find_name(names, query or "")) is None:
            state.notices.unmatched_query = query
        else:
            state.changes.add_changes({setting: point_ids[index]})

    if is_selectable := is_shown(settings, setting):
        with toolbar:
            render_controlled_widget(
                st.selectbox,
                tr("search"),
                "search",
                names[selected],
                handle_search,
                options=list(dict.fromkeys([*names[: projection.plotted_count], names[selected]])),
                accept_new_options=True,
                icon=":material/search:",
                label_visibility="collapsed",
            )
    render_unmatched_query(state.notices.unmatched_query)

    cosines = projection.find_neighbors(selected, min(MAX_NEIGHBORS, projection.plotted_count // 2))
    figure = figures.build_embedding_map(projection, point_ids, selected, list(cosines), tr.get_entry("axes"))
    caption = tr.to_html(
        "movies" if setting is MOVIE_ID else "features",
        count=projection.plotted_count,
        ratio=projection.explained_ratio,
    )
    rows = ([names[index], format_fixed(cosine, 2)] for index, cosine in cosines.items())
    row_count = labeled.feature_counts[projection.features[selected]]
    render_html(
        "map",
        t"""<div class="fm-columns" style="--columns: 2.6fr 1.1fr">
            {build_chart("map", figure, caption, click_code=setting.code if is_selectable else None)}
            <div class="fm-stack">
                <h3>★ {names[selected]}</h3>
                {build_data_table(tr("neighbors"), tr.get_entry("header"), rows, "fm-numbers")}
                <small>{tr("cosine", count=row_count)}</small>
            </div>
        </div>""",
    )
