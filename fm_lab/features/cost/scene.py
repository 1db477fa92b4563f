"""The complexity page's scene."""

from functools import partial

import numpy as np

from fm_core import pair_term, pair_term_naive
from fm_core.derivations import FAST_INTERACTION, MODEL_TERMS
from fm_core.formula.latex import color_latex
from fm_lab.features.cost.algorithms import (
    ALGORITHMS,
    ProblemSize,
    compute_naive_sparse,
    compute_outputs,
    count_multiplications,
    list_multiplication_counts,
)
from fm_lab.features.cost.benchmark import (
    FITTED_POINT_COUNT,
    TimingBenchmark,
    fit_power_law,
    measure_min_time,
)
from fm_lab.features.cost.figures import (
    ALGORITHM_COLORS,
    build_count_figure,
    build_size_marker,
    build_timing_figure,
)
from fm_lab.features.cost.measurements import MEASUREMENTS
from fm_lab.features.cost.rounding_section import build_rounding
from fm_lab.features.cost.settings import (
    DIMENSION,
    ROW_COUNT,
    RUN_INDEX,
    SEED,
    TIMED_K,
    TIMED_N,
    TIMED_ROW_COUNT,
    ZERO_PERCENT,
    K,
    N,
)
from fm_lab.features.cost.sweep import build_size, sweep_sizes
from fm_lab.features.cost.update_section import build_updates
from fm_lab.features.cost.updates import apply_dense_update
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.background import BackgroundResults, build_pending
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import (
    build_button,
    build_choice,
    build_control_group,
    build_slider,
    build_text_input,
)
from fm_lab.ui.scene.definition import PredictionQuestion, Scene, Topic
from fm_lab.ui.scene.elements import build_check
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Changes, Settings
from fm_lab.ui.scene.translator import Translator

FORMULAS = {"naive": MODEL_TERMS["pair"], "fast": FAST_INTERACTION}

_OUTPUTS = BackgroundResults(max_count=1024)


def create_prediction(settings: Settings) -> PredictionQuestion:
    n, k = N.default, K.default
    growth = {
        name: formula.multiplications(n, 2 * k) / formula.multiplications(n, k)
        for name, formula in FORMULAS.items()
    }
    is_quadratic = [growth[algorithm] > 3 for algorithm in ALGORITHMS]
    return create_question(settings, [*is_quadratic, True].index(True), k=k, doubled_k=2 * k, **growth)


def _get_size(settings: Settings) -> ProblemSize:
    return build_size(settings[N], settings[K], settings[ROW_COUNT], settings[ZERO_PERCENT])


def _build_count_chart(settings: Settings, size: ProblemSize) -> Html:
    tr, dimension = Translator(settings.language, "cost"), settings[DIMENSION]
    sweep, counts = sweep_sizes(dimension, size, settings[ZERO_PERCENT]), count_multiplications(size)
    figure = build_count_figure(
        list(sweep),
        list_multiplication_counts(sweep.values()),
        tr(f"axis.{dimension}"),
        tr.get_entry("figure"),
    )
    marker: Html = ()
    comparison = tr.to_html("counts.unmarked")
    if selected_size := getattr(size, dimension):
        marker = build_size_marker(figure, selected_size, list(counts.values()))
        cheaper_algorithm = "fast" if counts["fast"] < counts["naive"] else "naive"
        comparison = tr.to_html(
            f"counts.{cheaper_algorithm}", ratio=format_number(counts["naive"] / counts["fast"], 3)
        )
    return build_chart("counts", figure, (comparison, " ", tr.to_html(f"counts.{dimension}")), overlay=marker)


def _build_timing_chart(settings: Settings, size: ProblemSize) -> Html:
    tr, dimension = Translator(settings.language, "cost"), settings[DIMENSION]
    benchmark = TimingBenchmark.from_settings(
        dimension, settings[TIMED_N], settings[TIMED_K], settings[TIMED_ROW_COUNT]
    )
    sizes, timings = benchmark.dimension_values, MEASUREMENTS.request_timings(benchmark, settings[RUN_INDEX])
    figure = build_timing_figure(sizes, timings, tr(f"axis.{dimension}"), tr.get_entry("figure"))
    result = build_pending(tr("timing.pending"))
    if timings:
        count_slopes = {
            algorithm: fit_power_law(sizes, counts)[0]
            for algorithm, counts in list_multiplication_counts(benchmark.sizes).items()
        }
        result = tr.to_html("timing.result", ratio=timings["naive"][-1] / timings["fast"][-1], **count_slopes)
    selected_size = getattr(size, dimension)
    caption = tr.to_html(f"timing.rows.{dimension}", **vars(benchmark.base_size)), " ", result
    return build_chart(
        "times", figure, caption, overlay=build_size_marker(figure, selected_size) if selected_size else ()
    )


def request_measurement(settings: Settings) -> Changes:
    sizes: Changes = {TIMED_N: settings[N], TIMED_K: settings[K], TIMED_ROW_COUNT: settings[ROW_COUNT]}
    return {**sizes, RUN_INDEX: MEASUREMENTS.next_run_index}


def _build_count_cards(tr: Translator, size: ProblemSize) -> Html:
    counts = count_multiplications(size)
    cards = (
        t'<div style="--color:{ALGORITHM_COLORS[algorithm]};--fraction:{count / max(counts.values()):.4f}">'
        t"<p><span>{tr.to_html(f'algorithms.{algorithm}')}</span><output>{count:,}</output></p><i></i>"
        t"{build_math(color_latex(FORMULAS[algorithm].latex, ALGORITHM_COLORS[algorithm]))}</div>"
        for algorithm, count in counts.items()
    )
    title = tr("counts.summary", m=size.m, nonzeros=size.nonzeros or size.n)
    return t'<div class="fm-stack fm-algorithm-counts"><small>{title}</small>{cards}</div>'


def build_comparison(settings: Settings) -> Html:
    tr, size = Translator(settings.language, "cost"), _get_size(settings)
    sliders = (build_slider(settings, setting) for setting in (N, K, ROW_COUNT, ZERO_PERCENT))
    controls = build_control_group(*sliders, build_choice(settings, DIMENSION), css_class="fm-cost-controls")
    measure_button = build_button(tr("timing.measure"), action="measure")
    return t"""
        <div class="fm-columns fm-cost" style="--columns: 3.2fr 4.2fr 4.2fr">
            <div class="fm-stack">{controls}{_build_count_cards(tr, size)}</div>
            <div><h3>{tr("counts.title")}</h3>{_build_count_chart(settings, size)}</div>
            <div>
                <header><h3>{tr("timing.title")}</h3>{measure_button}</header>
                {_build_timing_chart(settings, size)}
            </div>
        </div>"""


def build_output_check(settings: Settings) -> Html:
    """Run both algorithms on random rows, and compare the row on which they differ most."""
    tr, size, seed = Translator(settings.language, "cost"), _get_size(settings), settings[SEED]
    check = build_pending(tr("check.pending"))
    if outputs := _OUTPUTS.request((size, seed), partial(compute_outputs, size, seed)):
        row_index = np.abs(outputs["naive"] - outputs["fast"]).argmax()
        naive, fast = (float(outputs[algorithm][row_index]) for algorithm in ALGORITHMS)
        check = build_check(settings, tr("figure.naive"), naive, tr("figure.fast"), fast)
    return t'<div class="fm-row fm-cost-check"><small>{tr("check.title", m=size.m)}</small>{check}</div>'


def build_methodology(settings: Settings) -> Html:
    text = Translator(settings.language, "cost").to_html("methodology.text", fitted_count=FITTED_POINT_COUNT)
    return text, build_control_group(build_text_input(settings, SEED))


SCENE = Scene(
    sections={
        "comparison": build_comparison,
        "check": build_output_check,
        "updates": build_updates,
        "rounding": build_rounding,
    },
    create_prediction=create_prediction,
    topics=[Topic("fair", "cost.methodology.title", build_methodology)],
    actions={"measure": request_measurement},
    get_source=lambda settings: (
        pair_term_naive,
        pair_term,
        compute_naive_sparse,
        count_multiplications,
        apply_dense_update,
        measure_min_time,
    ),
    first_screen=("prediction", "comparison", "check"),
)
