"""Step 6, for MovieLens: predictions for a new item, and recommendations for a new user."""

from functools import partial

import streamlit as st

from fm_lab.features.data import builtin_tables
from fm_lab.features.data.cold_start import evaluate_cold_start
from fm_lab.features.data.embeddings import MAX_PLOTTED_VALUES, find_name
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.figures import build_error_dot_plot
from fm_lab.features.data.ratings import MAX_RATINGS, MAX_STARS, Rating, parse_ratings, set_rating
from fm_lab.features.data.recommender import (
    ItemCatalog,
    get_catalog,
    recommend_items,
    supports_recommendations,
)
from fm_lab.features.data.settings import (
    COLD_START_VIEW,
    HOLD_OUT_MOVIES,
    RANKING,
    RATINGS,
    USE_GENRES,
    USE_YEAR,
)
from fm_lab.features.data.state import DataPageState
from fm_lab.features.data.views.widgets import (
    build_data_table,
    build_toolbar,
    render_controlled_widget,
    render_unmatched_query,
    run_with_spinner,
)
from fm_lab.plotting import colors
from fm_lab.ui.page import get_translator, render_html
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_button, build_choice, build_toggle, is_shown
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings


def render_cold_start_step(settings: Settings, state: DataPageState, evaluated: EvaluatedModel) -> None:
    render_html("cold-start-view", build_toolbar(build_choice(settings, COLD_START_VIEW)))
    inputs_column, results_column = st.columns([1.4, 2], gap="medium")
    if settings[COLD_START_VIEW] == "unseen":
        with inputs_column:
            toggles = [build_toggle(settings, setting) for setting in (USE_GENRES, USE_YEAR, HOLD_OUT_MOVIES)]
            prose = build_prose(get_translator("data.new_item").to_html("text"))
            render_html("new-item-controls", (prose, toggles))
        with results_column:
            render_html("new-item-errors", _build_new_item_errors(settings))
        return
    if not supports_recommendations(evaluated.labeled.problem):
        evaluated = builtin_tables.get_experiment("films").get_default_model()
    catalog = get_catalog(evaluated)
    ratings = {catalog.ids.index(key): r for key, r in parse_ratings(settings).items() if key in catalog.ids}
    with inputs_column:
        render_html("ratings", _build_ratings(catalog, ratings, is_shown(settings, RATINGS)))
        if is_shown(settings, RATINGS):
            _render_movie_search(settings, state, catalog)
    with results_column:
        render_html("recommendations", _build_recommendations(settings, catalog, ratings))


def _build_new_item_errors(settings: Settings) -> Html:
    tr, hold_out_movies = get_translator("data.new_item"), settings[HOLD_OUT_MOVIES]
    attributes = [setting.code for setting in (USE_GENRES, USE_YEAR) if settings[setting]]
    job_context = partial(run_with_spinner, "training")
    ids_only = evaluate_cold_start((), hold_out_movies, job_context)
    full = evaluate_cold_start(attributes, hold_out_movies, job_context)
    metrics = {"mean": full.mean, "ids_only": ids_only.model, "linear": full.linear, "fm": full.model}
    errors = {name: float(model_metrics["rmse"] or 0) for name, model_metrics in metrics.items()}
    marker_colors = [colors.BIAS, colors.TRAINING, colors.LINEAR, colors.INTERACTION]
    labeled_errors = {tr(f"models.{name}"): error for name, error in errors.items()}
    messages = [tr("by_movie" if hold_out_movies else "by_rating", **errors) if attributes else tr("same")]
    if hold_out_movies:
        messages.append(tr("offset"))
    figure = build_error_dot_plot(labeled_errors, marker_colors, tr("axis"))
    return build_chart("new-item", figure, " ".join(messages))


def _build_rating_row(movie_id: str, title: str, rating: Rating, is_editable: bool) -> Html:
    tr = get_translator("data.new_user")
    badge = rating.is_example and t' <span class="fm-badge">{tr("example")}</span>'
    inputs: list[Html] = []
    for stars in range(1, MAX_STARS + 1):
        symbol = "★" if stars <= rating.stars else "☆"
        attributes = {
            "data-action": f"rate:{movie_id}-{stars}",
            "aria-label": tr("rate", title=title, stars=stars),
            "aria-pressed": str(stars == rating.stars).lower(),
        }
        inputs.append(t"<button {attributes}>{symbol}</button>" if is_editable else symbol)
    if is_editable:
        attributes = {"data-action": f"remove:{movie_id}", "aria-label": tr("remove", title=title)}
        inputs.append(t'<button class="fm-remove" {attributes}>✕</button>')
    return (
        t'<li data-key="{movie_id}" { ({"data-example": rating.is_example}) }>'
        t'<span>{title}{badge}</span><span class="fm-stars">{inputs}</span></li>'
    )


def _build_ratings(catalog: ItemCatalog, ratings: dict[int, Rating], is_editable: bool) -> Html:
    tr = get_translator("data.new_user")
    rows = [_build_rating_row(catalog.ids[i], catalog.titles[i], r, is_editable) for i, r in ratings.items()]
    has_examples = is_editable and any(rating.is_example for rating in ratings.values())
    button = has_examples and build_button(tr("remove_examples"), action="remove_examples", style="chip")
    return (
        t'<div class="fm-row fm-data-heading"><h3>{tr("ratings")}</h3>{button}</div>'
        t'<ul class="fm-ratings">{rows}</ul>'
    )


def _render_movie_search(settings: Settings, state: DataPageState, catalog: ItemCatalog) -> None:
    tr, ratings = get_translator("data.new_user"), parse_ratings(settings)

    def add_movie(query: str | None) -> None:
        if (index := find_name(catalog.titles, query or "")) is None:
            state.notices.unmatched_query = query
        elif query and catalog.ids[index] not in ratings:
            state.list_edits.append(partial(set_rating, entry=f"{catalog.ids[index]}-0"))

    render_controlled_widget(
        st.selectbox,
        tr("add"),
        "add",
        None,
        add_movie,
        options=catalog.titles[:MAX_PLOTTED_VALUES],
        accept_new_options=True,
        placeholder=tr("search"),
        disabled=len(ratings) >= MAX_RATINGS,
        label_visibility="collapsed",
    )
    render_unmatched_query(state.notices.unmatched_query)


def _build_recommendations(settings: Settings, catalog: ItemCatalog, ratings: dict[int, Rating]) -> Html:
    tr = get_translator("data.new_user")
    stars = {index: rating.stars for index, rating in ratings.items() if rating.stars}
    personalized, rows = settings[RANKING] == "personal", []
    for index, prediction, baseline, reason_index in recommend_items(catalog, stars, personalized):
        if reason_index is None:
            reason = tr("reasons.none")
        else:
            key = "high" if stars[reason_index] > catalog.baseline[reason_index] else "low"
            reason = tr(f"reasons.{key}", title=catalog.titles[reason_index], stars=stars[reason_index])
        rows.append([catalog.titles[index], reason, f"{prediction:.2f}", f"{baseline:.2f}"])
    toolbar = build_toolbar(build_choice(settings, RANKING))
    return (
        t'<div class="fm-row fm-data-heading"><h3>{tr("title")}</h3>{toolbar}</div>',
        build_data_table(tr("title"), tr.get_entry("header"), rows, "fm-numbers fm-reasons"),
        build_prose(tr.to_html("text")),
    )
