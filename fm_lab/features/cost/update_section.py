"""The section on sparse updates: the rows of V that one update touches, and its time against n."""

import numpy as np

from fm_core import FM, score_gradient
from fm_lab.features.cost.benchmark import UPDATE_BENCHMARK
from fm_lab.features.cost.figures import build_timing_figure
from fm_lab.features.cost.measurements import MEASUREMENTS
from fm_lab.features.cost.settings import FIELDS, RUN_INDEX
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.background import build_pending
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import get_label, is_shown
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings, serialize_changes
from fm_lab.ui.scene.translator import Translator

FEATURES = [(field, value) for field in FIELDS for value in range(1, field.maximum + 1)]
MODEL = FM(0.0, np.zeros(len(FEATURES)), np.random.default_rng(0).uniform(-1, 1, (len(FEATURES), 4)))


def _build_gradient_rows(settings: Settings, tr: Translator) -> Html:
    """Return x beside ∂ŷ/∂V. A click on a feature makes it its field's active value."""
    x = np.array([float(settings[field] == value) for field, value in FEATURES])
    derivatives = score_gradient(MODEL, x).V
    rows = []
    for (field, value), x_i, row in zip(FEATURES, x.tolist(), derivatives.tolist(), strict=True):
        attributes = {
            "data-set": serialize_changes({field: value}),
            "data-first": value == 1,
            "aria-pressed": str(any(row)).lower(),
            "disabled": not is_shown(settings, field),
        }
        cells = (t"<i>{format_number(round(derivative, 2))}</i>" for derivative in row)
        label = f"{get_label(settings, field)} {value}"
        rows.append(t"<button {attributes}><span>{label}</span><span>{x_i:g}</span>{cells}</button>")
    caption = tr.to_html("rows", touched_count=int(derivatives.any(axis=1).sum()), n=len(x))
    return (
        t'<figure class="fm-update-rows"><div><span></span><b>{tr.to_html("x")}</b>'
        t"<b>{tr.to_html('derivative')}</b></div>{rows}<figcaption>{caption}</figcaption></figure>"
    )


def _build_update_timings(settings: Settings, tr: Translator) -> Html:
    sizes, base_size = UPDATE_BENCHMARK.dimension_values, UPDATE_BENCHMARK.base_size
    timings = MEASUREMENTS.request_timings(UPDATE_BENCHMARK, settings[RUN_INDEX])
    page_tr = Translator(settings.language, "cost")
    caption = build_pending(page_tr("timing.pending"))
    if timings:
        milliseconds = {name: format_number(1000 * seconds[-1], 2) for name, seconds in timings.items()}
        caption = tr.to_html("timings", n=sizes[-1], k=base_size.k, p=base_size.nonzeros, **milliseconds)
    figure = build_timing_figure(sizes, timings, page_tr("axis.n"), page_tr.get_entry("figure"))
    return build_chart("updates", figure, caption)


def build_updates(settings: Settings) -> Html:
    tr = Translator(settings.language, "cost.updates")
    return t"""
        {build_prose(tr.to_html("text"))}
        <div class="fm-columns" style="--columns: 2fr 3fr">
            {_build_gradient_rows(settings, tr)}{_build_update_timings(settings, tr)}
        </div>"""
