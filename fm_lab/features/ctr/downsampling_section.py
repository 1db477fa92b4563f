"""Negative downsampling, and calibration before and after its correction."""

from fm_core import sigmoid
from fm_core.formula import format_number_latex
from fm_lab.features.ctr.elements import build_number_table, build_progress, format_count
from fm_lab.features.ctr.experiments import (
    ClickMetrics,
    ExperimentResult,
    compute_baselines,
    is_significantly_worse,
)
from fm_lab.features.ctr.formulas import CORRECTED_PROBABILITY, SHIFTED_SIGMOID
from fm_lab.features.ctr.results import create_downsampling_experiment, get_result
from fm_lab.features.ctr.settings import KEEP_RATE, SCENARIO
from fm_lab.plotting import colors
from fm_lab.plotting.calibration import CalibrationCurve, build_calibration_figure
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_slider
from fm_lab.ui.scene.elements import build_check, build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

CHART_HEIGHT = 290
# The color and the axis limit of each calibration plot.
CHART_STYLES = {"uncorrected": (colors.NEGATIVE, 1.0), "corrected": (colors.INTERACTION, 0.4)}


def _build_calibration_chart(tr: Translator, name: str, metrics: ClickMetrics) -> Html:
    color, axis_limit = CHART_STYLES[name]
    curve = CalibrationCurve(metrics.calibration, color=color)
    figure = build_calibration_figure([curve], tr("figure.predicted"), tr("figure.observed"), axis_limit)
    figure["layout"]["height"] = CHART_HEIGHT
    return t"<div><h3>{tr(f'downsampling.{name}')}</h3>{build_chart(name, figure)}</div>"


def _build_correction(settings: Settings, result: ExperimentResult) -> Html:
    """Show both forms of the correction on the first test row."""
    tr, score = Translator(settings.language, "ctr.downsampling"), float(result.scores[0])
    variables = {"score": score, "q": float(sigmoid(score)), "r": settings[KEEP_RATE]}
    corrected, shifted = CORRECTED_PROBABILITY.value(**variables), SHIFTED_SIGMOID.value(**variables)
    substituted = CORRECTED_PROBABILITY.to_latex(numbers=variables, digits=3)
    return (
        build_prose(tr.to_html("correction")),
        build_math(f"p = {CORRECTED_PROBABILITY.latex} = {SHIFTED_SIGMOID.latex}", display=True),
        t"<small>{tr('example')}</small>",
        build_math(rf"p = {substituted} \approx {format_number_latex(corrected, 3)}", display=True),
        build_check(settings, build_math("p"), corrected, build_math(SHIFTED_SIGMOID.latex), shifted),
    )


def _build_results(settings: Settings, result: ExperimentResult, reference: ExperimentResult) -> Html:
    tr = Translator(settings.language, "ctr")
    variants = {"uncorrected": result.uncorrected_metrics, "corrected": result.metrics}
    table = build_number_table(
        ["", *(tr(f"columns.{name}") for name in ("predicted_ctr", "log_loss", "auc"))],
        [
            [
                tr(f"downsampling.{name}"),
                f"{metrics.predicted_ctr:.1%}",
                f"{metrics.log_loss:.4f}",
                f"{metrics.auc:.3f}",
            ]
            for name, metrics in (variants | {"reference": reference.metrics}).items()
        ],
    )
    outcome = "worse" if is_significantly_worse(result, reference) else "equal"
    outcome = "unsampled" if settings[KEEP_RATE] == 1 else outcome
    verdict = tr.to_html(
        f"downsampling.outcomes.{outcome}",
        rows=format_count(result.training_row_count),
        all_rows=format_count(reference.training_row_count),
        predicted=result.uncorrected_metrics.predicted_ctr,
        corrected=result.metrics.predicted_ctr,
        observed=compute_baselines(SCENARIO.default).observed_ctr,
        difference=result.metrics.log_loss - reference.metrics.log_loss,
    )
    charts = (_build_calibration_chart(tr, name, metrics) for name, metrics in variants.items())
    return t"""
        <div class="fm-columns" style="--columns: 1fr 1fr">{charts}</div>
        <small>{tr.to_html("downsampling.caption")}</small>
        {table}
        <div class="fm-ctr-verdict"><p class="fm-callout" data-outcome="{outcome}">{verdict}</p></div>"""


def build_downsampling(settings: Settings) -> Html:
    tr = Translator(settings.language, "ctr.downsampling")
    results = {rate: get_result(create_downsampling_experiment(rate)) for rate in KEEP_RATE.options}
    result, reference = results[settings[KEEP_RATE]], results[1.0]
    return t"""
        {build_prose(tr.to_html("text"))}
        <div class="fm-columns" style="--columns: 7fr 4fr">
            <div class="fm-stack">
                {build_slider(settings, KEEP_RATE)}
                {result and reference and _build_results(settings, result, reference)}
                {build_progress(settings, list(results.values()))}
            </div>
            <div class="fm-stack">{result and _build_correction(settings, result)}</div>
        </div>"""
