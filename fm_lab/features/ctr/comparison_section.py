"""LR, Poly2 and the FM against the number of training impressions."""

from collections.abc import Mapping

from fm_lab.features.ctr import figures
from fm_lab.features.ctr.elements import MISSING_VALUE, build_number_table, build_progress, format_count
from fm_lab.features.ctr.experiments import (
    MODELS,
    Experiment,
    ExperimentResult,
    compute_baselines,
    compute_unseen_pair_rate,
    is_significantly_worse,
)
from fm_lab.features.ctr.results import get_result
from fm_lab.features.ctr.settings import METRIC, ROW_COUNT, SCENARIO
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_choice, build_control_group, build_slider, get_label
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

CHANCE_AUC = 0.5


def list_leading_models(results: Mapping[str, ExperimentResult]) -> list[str]:
    """Return the model with the lowest test log loss, and those that are not significantly worse."""
    best = min(results.values(), key=lambda result: result.metrics.log_loss)
    return [model for model, result in results.items() if not is_significantly_worse(result, best)]


def _build_learning_curves(settings: Settings) -> Html:
    tr, scenario, metric = Translator(settings.language, "ctr"), settings[SCENARIO], settings[METRIC]
    baselines = compute_baselines(scenario)
    references = {
        tr("figure.optimum"): getattr(baselines.true_metrics, metric),
        tr("figure.constant"): baselines.constant_log_loss if metric == "log_loss" else CHANCE_AUC,
    }
    traces = []
    for model in MODELS:
        results = {count: get_result(Experiment(model, scenario, count)) for count in ROW_COUNT.options}
        values = {
            count: getattr(result.metrics, metric) if result else None for count, result in results.items()
        }
        traces.append(figures.build_model_trace(model, tr(f"models.{model}"), values))
    plotted_values = [value for trace in traces for value in trace["y"] if value is not None]
    area = figures.create_plot_area(ROW_COUNT.options, [*references.values(), *plotted_values])
    figure = figures.build_metric_figure(
        traces, area, references, get_label(settings, ROW_COUNT), tr(f"figure.{metric}")
    )
    cursor = figures.build_cursor(area, settings[ROW_COUNT])
    return build_chart("learning-curves", figure, overlay=cursor, click_code=ROW_COUNT.code)


def _list_model_cells(tr: Translator, model: str, result: ExperimentResult | None) -> list[Html]:
    name = t'<span style="color:{figures.MODEL_COLORS[model]}">{tr(f"models.{model}")}</span>'
    if result is None:
        return [name, *[MISSING_VALUE] * 4]
    return [
        name,
        f"{result.metrics.log_loss:.4f}",
        f"{result.metrics.auc:.3f}",
        format_count(result.parameter_count),
        format_number(result.beta, 2),
    ]


def _build_verdict(settings: Settings, results: Mapping[str, ExperimentResult]) -> Html:
    tr, leaders = Translator(settings.language, "ctr.comparison"), list_leading_models(results)
    unseen_rate = compute_unseen_pair_rate(settings[SCENARIO], settings[ROW_COUNT])
    ranking = tr.to_html(f"leaders.{'_'.join(leaders)}")
    context = tr.to_html(f"scenarios.{settings[SCENARIO]}", rate=unseen_rate)
    return t'<p class="fm-callout" data-leaders="{" ".join(leaders)}">{ranking} {context}</p>'


def build_comparison(settings: Settings) -> Html:
    tr, scenario = Translator(settings.language, "ctr"), settings[SCENARIO]
    selected = {model: get_result(Experiment(model, scenario, settings[ROW_COUNT])) for model in MODELS}
    finished = {model: result for model, result in selected.items() if result}
    all_results = [
        get_result(Experiment(model, scenario, count)) for count in ROW_COUNT.options for model in MODELS
    ]
    table = build_number_table(
        [tr(f"columns.{name}") for name in ("model", "log_loss", "auc", "parameters", "beta")],
        [_list_model_cells(tr, model, result) for model, result in selected.items()],
    )
    return t"""
        {build_prose(tr.to_html("lead"))}
        <div class="fm-columns" style="--columns: 6fr 5fr">
            {_build_learning_curves(settings)}
            <div class="fm-stack">
                {build_control_group(build_choice(settings, SCENARIO), build_choice(settings, METRIC))}
                {build_slider(settings, ROW_COUNT, format_value=format_count)}
                {table}
                <div class="fm-ctr-verdict">
                    {_build_verdict(settings, finished) if finished == selected else None}
                    {build_progress(settings, all_results)}
                </div>
            </div>
        </div>"""
