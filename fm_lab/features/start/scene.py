"""The start page's scene."""

from itertools import groupby

from fm_lab.features.start.board import build_board, get_config
from fm_lab.features.start.comparison import (
    ComparisonConfig,
    compare_models,
    get_comparison,
    solve_field,
    train_fm,
    train_linear,
)
from fm_lab.features.start.diagnosis import classify_outcome, diagnose_error
from fm_lab.features.start.ratings import MAX_TRAIN_FRACTION, TRUE_K, generate_ratings
from fm_lab.features.start.settings import NOISE, SEED, TRAIN_PERCENT, K
from fm_lab.ui.page_registry import PAGES
from fm_lab.ui.scene.controls import build_control_group, build_slider, build_text_input
from fm_lab.ui.scene.definition import PredictionQuestion, Scene, Topic
from fm_lab.ui.scene.header import build_page_link
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator


def create_prediction(settings: Settings) -> PredictionQuestion:
    config = ComparisonConfig(TRAIN_PERCENT.minimum / 100, NOISE.default, K.default, settings[SEED])
    sparsest = get_comparison(config)
    return create_question(
        settings,
        ("recovers", "partly", "fails").index(classify_outcome(sparsest)),
        percent=TRAIN_PERCENT.minimum,
        rating_count=int(sparsest.table.train_mask.sum()),
        parameter_count=sparsest.fm.parameter_count,
        fm=sparsest.fm.test_rmse,
        linear=sparsest.linear.test_rmse,
    )


def build_controls(settings: Settings) -> Html:
    sliders = build_control_group(
        build_slider(settings, TRAIN_PERCENT, format_value="{}%".format),
        build_slider(settings, K),
        build_slider(settings, NOISE, format_value="{:.1f}★".format),
        css_class="fm-start-sliders",
    )
    lead = Translator(settings.language, "start").to_html("lead")
    return t'<div class="fm-columns" style="--columns: 1fr 1fr"><p>{lead}</p>{sliders}</div>'


def build_outcome(settings: Settings) -> Html:
    """Describe how well the FM generalizes and, unless it recovers the pattern, why."""
    tr, config = Translator(settings.language, "start"), get_config(settings)
    comparison = get_comparison(config)
    outcome = classify_outcome(comparison)
    summary = tr.to_html(
        f"outcomes.{outcome}", fm=comparison.fm.test_rmse, linear=comparison.linear.test_rmse
    )
    explanation = None
    if outcome != "recovers":
        cause, retrained = diagnose_error(config)
        explanation = tr.to_html(
            f"causes.{cause}",
            rating_count=int(comparison.table.train_mask.sum()),
            max_fraction=MAX_TRAIN_FRACTION,
            true_k=TRUE_K,
            train_rmse=comparison.fm.train_rmse,
            retrained_rmse=retrained.test_rmse,
        )
    return t'<p class="fm-start-outcome">{summary} {explanation}</p>'


def build_course_map(settings: Settings) -> Html:
    """Link to every other page, by chapter."""
    tr = Translator(settings.language, "common")
    chapters = []
    for chapter, pages in groupby(PAGES[1:], lambda page: page.chapter):
        links = []
        for page in pages:
            question = Translator(settings.language, page.name).to_html("question")
            label = t"<b>{PAGES.index(page)} · {tr(f'pages.{page.name}')}</b><span>{question}</span>"
            links.append(build_page_link(settings, page, label))
        chapters.append(t"<h3>{tr(f'chapters.{chapter}')}</h3><div>{links}</div>")
    return t'<nav class="fm-course-map">{chapters}</nav>'


def build_generator_topic(settings: Settings) -> Html:
    text = Translator(settings.language, "start").to_html("generator.text", true_k=TRUE_K)
    return t"<div>{text}</div>{build_control_group(build_text_input(settings, SEED))}"


SCENE = Scene(
    sections={
        "controls": build_controls,
        "board": build_board,
        "outcome": build_outcome,
        "course_map": build_course_map,
    },
    create_prediction=create_prediction,
    topics=[Topic("made", "start.generator.title", build_generator_topic)],
    get_source=lambda settings: (generate_ratings, train_linear, solve_field, train_fm, compare_models),
    first_screen=("controls", "board", "outcome", "prediction"),
)
