"""The number of hash buckets against collisions and log loss."""

import math

import numpy as np

from fm_core.formula import format_number_latex
from fm_lab.features.ctr import figures
from fm_lab.features.ctr.elements import build_progress, format_count
from fm_lab.features.ctr.encoding import assign_buckets, find_collisions
from fm_lab.features.ctr.experiments import ExperimentResult, compute_baselines, is_significantly_worse
from fm_lab.features.ctr.formulas import COLLISION_PROBABILITY
from fm_lab.features.ctr.results import HASHING_ROW_COUNT, create_hashing_experiment, get_result
from fm_lab.features.ctr.settings import BUCKET_COUNT, SCENARIO
from fm_lab.features.ctr.simulation import FIELD_SIZES
from fm_lab.plotting import colors
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_slider, get_label
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

GRID_COLUMNS = 58


def _build_collisions(settings: Settings) -> Html:
    """Return a square for each feature, filled if it collides, and the expected collision rate."""
    tr, bucket_count = Translator(settings.language, "ctr.hashing"), settings[BUCKET_COUNT]
    has_collision = find_collisions(assign_buckets(FIELD_SIZES[SCENARIO.default], bucket_count))
    n = len(has_collision)
    squares = np.array([f"M{i % GRID_COLUMNS}.15 {i // GRID_COLUMNS}.15h.7v.7h-.7z" for i in range(n)])
    caption = tr("collisions", count=int(has_collision.sum()), n=n, rate=has_collision.mean())
    expected_rate = format_number_latex(COLLISION_PROBABILITY.value(n=n, B=bucket_count), 2)
    formula = build_math(rf"\displaystyle {COLLISION_PROBABILITY.latex} \approx {expected_rate}")
    return t"""
        <figure>
            <svg viewBox="0 0 {GRID_COLUMNS} {math.ceil(n / GRID_COLUMNS)}" width="100%" aria-hidden="true">
                <path d="{"".join(squares[has_collision])}" fill="{colors.NEGATIVE}" />
                <path d="{"".join(squares[~has_collision])}" class="fm-ctr-outline" />
            </svg>
            <figcaption>{caption}</figcaption>
        </figure>
        <p>{tr.to_html("expected")} {formula}</p>"""


def _build_verdict(tr: Translator, result: ExperimentResult, reference: ExperimentResult) -> Html:
    outcome = "worse" if is_significantly_worse(result, reference) else "equal"
    text = tr.to_html(
        f"hashing.outcomes.{outcome}",
        loss=result.metrics.log_loss,
        reference=reference.metrics.log_loss,
        parameters=format_count(result.parameter_count),
        reference_parameters=format_count(reference.parameter_count),
    )
    return t'<p class="fm-callout" data-outcome="{outcome}">{text}</p>'


def build_hashing(settings: Settings) -> Html:
    tr, bucket_count = Translator(settings.language, "ctr"), settings[BUCKET_COUNT]
    results = {count: get_result(create_hashing_experiment(count)) for count in BUCKET_COUNT.options}
    result, reference = results[bucket_count], get_result(create_hashing_experiment(None))
    chart = None
    if reference:
        references = {
            tr("figure.unhashed"): reference.metrics.log_loss,
            tr("figure.constant"): compute_baselines(SCENARIO.default).constant_log_loss,
        }
        losses = {count: level.metrics.log_loss if level else None for count, level in results.items()}
        area = figures.create_plot_area(BUCKET_COUNT.options, list(references.values()))
        figure = figures.build_metric_figure(
            [figures.build_model_trace("fm", tr("models.fm"), losses)],
            area,
            references,
            get_label(settings, BUCKET_COUNT),
            tr("figure.log_loss"),
        )
        chart = build_chart(
            "hashing",
            figure,
            tr("hashing.caption", rows=format_count(HASHING_ROW_COUNT)),
            overlay=figures.build_cursor(area, bucket_count),
            click_code=BUCKET_COUNT.code,
        )
    return t"""
        {build_prose(tr.to_html("hashing.text"))}
        <div class="fm-columns">
            <div class="fm-stack">
                {build_slider(settings, BUCKET_COUNT, format_value=format_count)}{_build_collisions(settings)}
                <div class="fm-ctr-verdict">
                    {result and reference and _build_verdict(tr, result, reference)}
                    {build_progress(settings, [reference, *results.values()])}
                </div>
            </div>
            <div>{chart}</div>
        </div>"""
