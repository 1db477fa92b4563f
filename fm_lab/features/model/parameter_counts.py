"""The number of parameters of an FM and of a degree-2 polynomial model (Poly2)."""

import math

from fm_lab.features.model.settings import FACTOR_COUNT, FEATURE_COUNT
from fm_lab.plotting import colors
from fm_lab.plotting.figure import Figure
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_slider
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.overlay import LabelSide, PlotArea
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

_AREA = PlotArea((0.6, 5.9), (0.5, 10.6))  # base-10 logarithms
_LINE_STYLES = {"poly2": {"color": colors.BIAS, "dash": "dash"}, "fm": {"color": colors.INTERACTION}}


def count_parameters(n: int, k: int) -> dict[str, int]:
    return {"poly2": 1 + n + math.comb(n, 2), "fm": 1 + n + n * k}


def _build_figure(k: int, tr: Translator) -> Figure:
    """Return a log-log plot of each model's parameter count against n."""
    log_axis = {"type": "log", "exponentformat": "power"}
    return {
        "data": [
            {
                "type": "scatter",
                "mode": "lines",
                "name": tr(name),
                "x": FEATURE_COUNT.options,
                "y": [count_parameters(n, k)[name] for n in FEATURE_COUNT.options],
                "line": line,
                "hovertemplate": "n = %{x:,}: %{y:,}",
            }
            for name, line in _LINE_STYLES.items()
        ],
        "layout": {
            "height": 280,
            "xaxis": {**log_axis, "dtick": 1, "range": _AREA.x_range, "title": {"text": tr("features")}},
            "yaxis": {**log_axis, "dtick": 2, "range": _AREA.y_range, "title": {"text": tr("parameters")}},
        },
    }


def build_parameter_counts(settings: Settings) -> Html:
    tr, n, k = Translator(settings.language, "model.counts"), settings[FEATURE_COUNT], settings[FACTOR_COUNT]
    counts = count_parameters(n, k)
    points = []
    for name, count in counts.items():
        side: LabelSide = "left" if name == max(counts, key=counts.__getitem__) else "right"
        position = math.log10(n), math.log10(count)
        points.append(_AREA.build_point(position, f"{count:,}", side, color=_LINE_STYLES[name]["color"]))
    chart = build_chart(
        "counts", _build_figure(k, tr), tr.to_html("caption", n=n, k=k, **counts), overlay=points
    )
    return t"""
        <div class="fm-columns" style="--columns: 2fr 3fr">
            <div class="fm-stack">
                {build_prose(tr.to_html("text"))}
                {build_slider(settings, FEATURE_COUNT, format_value="{:,}".format)}
                {build_slider(settings, FACTOR_COUNT)}
            </div>
            {chart}
        </div>"""
