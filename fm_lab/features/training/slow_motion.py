"""One update in slow motion: a gradient step on one row, or a coordinate update of ALS or Gibbs sampling."""

from fm_core import GRADIENT_SOLVERS
from fm_core.formula import format_number_latex
from fm_core.solvers.gibbs import Gibbs
from fm_lab.features.training.coordinate_update import CoordinateUpdate, trace_als_update, trace_gibbs_update
from fm_lab.features.training.figures import plot_coordinate_update
from fm_lab.features.training.update_trace import MAX_DISPLAYED_FACTORS, UpdateTrace, trace_update
from fm_lab.live_training.run import TrainingRun
from fm_lab.plotting.figure import format_number
from fm_lab.training.config import TrainingConfig
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.elements import build_check
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

# The derivative d and the curvature a that coordinate_update.py computes.
ALS_LATEX = r"d = \frac{1}{m} \sum g h + \beta \theta", r"a = \frac{c}{m} \sum h^2 + \beta"
GIBBS_LATEX = r"d = \alpha \sum \omega e h + \tau (\theta - \mu)", r"a = \alpha \sum \omega h^2 + \tau"


def trace_run(run: TrainingRun, config: TrainingConfig, row_index: int) -> UpdateTrace | CoordinateUpdate:
    """Return the next update of `run` under `config`, for training row `row_index`. `run` is not changed."""
    run = run.copy()
    run.set_config(config)
    trainer, data = run.trainer, run.task.data
    if config.solver in GRADIENT_SOLVERS:
        return trace_update(trainer, data, row_index)
    feature = int(data.X.get_row(row_index)[0][0])
    if isinstance(trainer.solver_state, Gibbs):
        return trace_gibbs_update(trainer.solver_state, feature)
    return trace_als_update(trainer, data, feature)


def _build_change_table(trace: UpdateTrace) -> Html:
    factor_count = max(map(len, trace.changes.values())) - 1
    symbols = ["i", "w_i", *(f"v_{{i,{f + 1}}}" for f in range(factor_count))]
    rows = []
    for number, changes in trace.changes.items():
        cells = [
            t"<td>{format_number(before, 3)} → <b>{format_number(after, 3)}</b></td>"
            for before, after in changes
        ]
        rows.append(t"<tr><td>{number}</td>{cells}</tr>")
    header = (t"<th>{build_math(symbol)}</th>" for symbol in symbols)
    return t'<div class="fm-parameter-changes"><table><tr>{header}</tr>{rows}</table></div>'


def _build_gradient_step(settings: Settings, trace: UpdateTrace) -> Html:
    tr = Translator(settings.language, "training.slow")
    stages = [
        tr.to_html(
            "score",
            x=build_math(trace.features),
            y=build_math(f"y = {trace.target}"),
            score=build_math(rf"\hat y = {trace.score}"),
        ),
        tr.to_html("loss_derivative", formula=build_math(f"g = {trace.loss_derivative}")),
        tr.to_html(
            "gradient", formula=build_math(rf"\partial L / \partial {trace.parameter} = {trace.gradient}")
        ),
    ]
    check = build_check(
        settings,
        tr("by_formula"),
        trace.formula_gradient,
        t"<code>fm_core.gradient</code>",
        trace.computed_gradient,
    )
    update = tr.to_html(
        "update",
        formula=build_math(rf"\theta \leftarrow {trace.update_rule}"),
        rate=build_math(rf"\eta = {trace.learning_rate}"),
        active=trace.active_parameter_count,
        total=trace.parameter_count,
    )
    return (
        t"{[t'<p>{stage}</p>' for stage in stages]}{check}<p>{update}</p>{_build_change_table(trace)}"
        t"<small>{tr.to_html('preview', factors=MAX_DISPLAYED_FACTORS)}</small>"
    )


def _build_equation(latex: str, value: float) -> Html:
    return build_math(f"{latex} = {format_number_latex(value)}")


def _build_coordinate_update(settings: Settings, update: CoordinateUpdate) -> Html:
    tr, gibbs = Translator(settings.language, "training.coordinate"), update.gibbs
    derivative_latex, curvature_latex = GIBBS_LATEX if gibbs else ALS_LATEX
    values = {
        "parameter": _build_equation(rf"\theta = {update.parameter}", update.theta),
        "count": update.row_count,
        "derivative": _build_equation(derivative_latex, update.derivative),
        "curvature": _build_equation(curvature_latex, update.curvature),
        "minimum": _build_equation(r"\theta^* = \theta - d / a", update.minimum),
        "bound": format_number(update.evaluate_parabola(update.minimum)),
        "objective": format_number(update.objective_at_minimum),
    }
    keys = ["parameter", *(("bound", "bound_step") if update.is_bound else ("parabola", "step"))]
    if gibbs:
        keys = ["parameter", "posterior", "draw"]
        values |= {
            "alpha": _build_equation(r"\alpha", gibbs.noise_precision),
            "tau": _build_equation(r"\tau", gibbs.prior_precision),
            "mu": _build_equation(r"\mu", gibbs.prior_mean),
            "deviation": _build_equation(r"1 / \sqrt{a}", update.curvature**-0.5),
            "draw": _build_equation(r"\theta", gibbs.draw),
        }
    compared = (
        (tr("by_formula"), update.derivative, tr("by_difference"), update.numerical_derivative)
        if update.is_bound
        else (
            tr("by_parabola"),
            update.evaluate_parabola(update.minimum),
            tr("by_model"),
            update.objective_at_minimum,
        )
    )
    stages = [t"<p>{tr.to_html(key, **values)}</p>" for key in keys]
    check = build_check(settings, *compared, tolerance=1e-6)
    chart = build_chart("coordinate", plot_coordinate_update(update, tr.get_entry("figure")))
    return (
        t'<div class="fm-columns"><div class="fm-stack">{stages}{check}</div>{chart}</div>'
        t"<small>{tr.to_html('gibbs_note' if gibbs else 'als_note')}</small>"
    )


def build_update(settings: Settings, trace: UpdateTrace | CoordinateUpdate) -> Html:
    if isinstance(trace, UpdateTrace):
        return _build_gradient_step(settings, trace)
    return _build_coordinate_update(settings, trace)
