"""The sections on MovieLens: the ranking metrics, the timing, and one user's recommendations."""

from collections.abc import Callable
from functools import cache

import numpy as np

from fm_lab.data.movielens import MIN_LIKED_RATING
from fm_lab.features.retrieval import feedback
from fm_lab.features.retrieval.example_sections import build_mistake_switches
from fm_lab.features.retrieval.experiment import RetrievalExperiment, request_experiment
from fm_lab.features.retrieval.formulas import METRIC_FORMULAS, METRIC_SYMBOLS
from fm_lab.features.retrieval.metrics import RankingEvaluation, compute_discounts
from fm_lab.features.retrieval.scoring import EXACT_RULE
from fm_lab.features.retrieval.settings import CUTOFF, USER_NUMBER, get_scoring_rule
from fm_lab.plotting.figure import format_number
from fm_lab.training.search import is_significantly_lower
from fm_lab.ui.scene.background import POLL_MARKER, build_pending
from fm_lab.ui.scene.controls import build_control_group, build_slider
from fm_lab.ui.scene.definition import SectionBuilder
from fm_lab.ui.scene.elements import build_check, build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

METRIC_NAMES = {"recall": "Recall", "ndcg": "NDCG"}
LIST_LENGTH = 10


def require_experiment(
    build: Callable[[Settings, RetrievalExperiment], Html], shows_progress: bool = True
) -> SectionBuilder:
    """Return a section that polls until the experiment has finished."""

    def build_section(settings: Settings) -> Html:
        if experiment := request_experiment():
            return build(settings, experiment)
        return (
            build_pending(Translator(settings.language, "retrieval")("pending"))
            if shows_progress
            else POLL_MARKER
        )

    return build_section


def compare_recall(evaluation: RankingEvaluation, baseline: RankingEvaluation, cutoff: int) -> str:
    """Return "higher", "lower" or "similar", by the paired differences of the users' Recall@`cutoff`."""
    recall, baseline_recall = (each.metrics["recall"][:, cutoff - 1] for each in (evaluation, baseline))
    if is_significantly_lower(recall, baseline_recall):
        return "lower"
    return "higher" if is_significantly_lower(baseline_recall, recall) else "similar"


def _build_bar(fraction: float, label: str) -> Html:
    return t'<div class="fm-retrieval-meter"><i style="--fraction:{fraction:.3f}"></i>{label}</div>'


def _build_metric_table(settings: Settings, experiment: RetrievalExperiment) -> Html:
    tr, cutoff = Translator(settings.language, "retrieval.rankers"), settings[CUTOFF]
    curves = {
        name: [evaluation.metrics[metric].mean(axis=0) for metric in METRIC_NAMES]
        for name, evaluation in experiment.evaluations.items()
    }
    axis_limit, selected_name = np.max(list(curves.values())), get_scoring_rule(settings).name
    rows = []
    for name, metric_curves in curves.items():
        values = [curve[cutoff - 1] for curve in metric_curves]
        cells = [t"<td>{_build_bar(value / axis_limit, f'{value:.3f}')}</td>" for value in values]
        attributes = {"data-ranker": name, "aria-current": name == selected_name and "true"}
        rows.append(t"<tr {attributes}><th>{tr.to_html(name)}</th>{cells}</tr>")
    titles = (t"<th>{title}@{cutoff}</th>" for title in METRIC_NAMES.values())
    return t'<table class="fm-retrieval-metrics"><tbody><tr><th></th>{titles}</tr>{rows}</tbody></table>'


def build_metrics(settings: Settings, experiment: RetrievalExperiment) -> Html:
    tr, cutoff = Translator(settings.language, "retrieval.movielens"), settings[CUTOFF]
    evaluations, rule = experiment.evaluations, get_scoring_rule(settings)

    def describe_comparison(group: str, name: str, baseline_name: str) -> Html:
        recall, baseline = (
            evaluations[each].metrics["recall"][:, cutoff - 1].mean() for each in (name, baseline_name)
        )
        outcome = compare_recall(evaluations[name], evaluations[baseline_name], cutoff)
        return tr.to_html(f"{group}.{outcome}", cutoff=cutoff, change=abs(recall / baseline - 1))

    mistake = (
        tr.to_html("mistake.none") if rule == EXACT_RULE else describe_comparison("mistake", rule.name, "fm")
    )
    user_count, item_count = experiment.feedback.training.shape
    introduction = tr.to_html(
        "text",
        stars=MIN_LIKED_RATING,
        negative_count=feedback.NEGATIVES_PER_POSITIVE,
        user_count=user_count,
        item_count=item_count,
    )
    protocol = tr.to_html(
        "protocol",
        rating_count=feedback.MIN_MOVIE_RATING_COUNT,
        positive_count=feedback.MIN_USER_POSITIVE_COUNT,
        validation=feedback.VALIDATION_FRACTION,
        test=feedback.TEST_FRACTION,
        k=experiment.model.fm.k,
        beta=format_number(experiment.model.beta),
        epochs=experiment.model.epochs,
        cutoff=CUTOFF.default,
    )
    return t"""
        {build_prose(introduction)}
        <div class="fm-columns fm-retrieval" style="--columns: 3fr 2fr">
            {_build_metric_table(settings, experiment)}
            <div class="fm-stack">
                {build_slider(settings, CUTOFF)}
                <p class="fm-retrieval-outcome">{describe_comparison("baseline", "fm", "popularity")}</p>
                {build_mistake_switches(settings)}<p class="fm-retrieval-outcome">{mistake}</p>
            </div>
        </div>
        {build_prose(t"<small>{protocol}</small>")}"""


def build_timing(settings: Settings, experiment: RetrievalExperiment) -> Html:
    tr, times = Translator(settings.language, "retrieval.timing"), experiment.times
    durations = {"rows": times.row_seconds, "product": times.product_seconds}
    longest = max(durations.values())
    rows = (
        t"<tr data-ranker={name}><th>{tr.to_html(name)}</th>"
        t"<td>{_build_bar(seconds / longest, f'{format_number(1e6 * seconds, 2)} µs')}</td></tr>"
        for name, seconds in durations.items()
    )
    ratio = times.row_seconds / times.product_seconds
    caption = tr.to_html(
        "faster" if ratio > 1 else "slower",
        ratio=format_number(ratio, 2),
        difference=format_number(times.max_difference, 2),
    )
    return t"""
        <h3>{tr("title", item_count=len(experiment.feedback.titles))}</h3>
        <div class="fm-columns fm-retrieval" style="--columns: 3fr 2fr">
            <table class="fm-retrieval-metrics"><tbody>{rows}</tbody></table><p>{caption}</p>
        </div>"""


def _build_top_list(tr: Translator, experiment: RetrievalExperiment, name: str, user: int) -> Html:
    evaluation, titles = experiment.evaluations[name], experiment.feedback.titles
    items, hits = (
        evaluation.top_items[user, :LIST_LENGTH].tolist(),
        evaluation.hits[user, :LIST_LENGTH].tolist(),
    )
    entries = (
        t"<li { ({'data-hit': is_hit}) }>"
        t'<span title="{titles[item]}">{"✓ " if is_hit else ""}{titles[item]}</span></li>'
        for item, is_hit in zip(items, hits, strict=True)
    )
    return (
        t'<figure class="fm-retrieval-list" data-ranker="{name}"><h3>{tr.to_html(f"rankers.{name}")}</h3>'
        t"<ol>{entries}</ol><figcaption>{tr('top.hits', count=sum(hits))}</figcaption></figure>"
    )


@cache
def _build_metric_formula(metric: str) -> Html:
    latex = METRIC_FORMULAS[metric].to_latex(symbols=METRIC_SYMBOLS)
    return build_math(rf"\text{{{METRIC_NAMES[metric]}@}}K = {latex}", display=True)


def build_top_lists(settings: Settings, experiment: RetrievalExperiment) -> Html:
    tr, name = Translator(settings.language, "retrieval"), get_scoring_rule(settings).name
    evaluation, user_count = experiment.evaluations[name], len(experiment.feedback.test)
    user = min(settings[USER_NUMBER], user_count) - 1
    positive_count = int(experiment.feedback.test[user].sum())
    variables = {
        "h": evaluation.hits[user],
        "d": compute_discounts(LIST_LENGTH),
        "k": LIST_LENGTH,
        "T": positive_count,
        "m": min(LIST_LENGTH, positive_count),
    }
    values = {metric: formula.value(**variables) for metric, formula in METRIC_FORMULAS.items()}
    formulas = (
        t'<p class="fm-row">{_build_metric_formula(metric)}<b>= {value:.3f}</b></p>'
        for metric, value in values.items()
    )
    reported_ndcg = float(evaluation.metrics["ndcg"][user, LIST_LENGTH - 1])
    training_count = int(experiment.feedback.training[user].sum())
    return t"""
        {build_control_group(build_slider(settings, USER_NUMBER, maximum=user_count))}
        <p>{tr.to_html("top.text", training_count=training_count, test_count=positive_count)}</p>
        <div class="fm-columns fm-retrieval" style="--columns: 1fr 1fr 1.15fr">
            {_build_top_list(tr, experiment, name, user)}{_build_top_list(tr, experiment, "popularity", user)}
            <div class="fm-stack">
                <p>{tr.to_html("top.symbols", cutoff=LIST_LENGTH)}</p>{formulas}
            </div>
        </div>
        {build_check(settings, tr("top.formula"), values["ndcg"], tr("top.evaluation"), reported_ndcg)}"""
