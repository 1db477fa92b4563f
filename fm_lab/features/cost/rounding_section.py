"""The section on the fast algorithm's rounding error."""

from functools import cache

from fm_lab.features.cost.algorithms import ALGORITHMS
from fm_lab.features.cost.figures import build_rounding_error_figure, build_size_marker
from fm_lab.features.cost.rounding_error import compare_rounding
from fm_lab.features.cost.settings import FEATURE_SCALE
from fm_lab.plotting.figure import format_number
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.controls import build_slider
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator


@cache
def _list_relative_errors(algorithm: str, dtype: str) -> list[float]:
    return [
        compare_rounding(scale).compute_relative_error(algorithm, dtype) for scale in FEATURE_SCALE.options
    ]


def build_rounding(settings: Settings) -> Html:
    tr, scale = Translator(settings.language, "cost.rounding"), settings[FEATURE_SCALE]
    comparison = compare_rounding(scale)
    square_of_sums, sum_of_squares = comparison.subtracted_sums
    exact = format_number(comparison.exact[0], 7)
    first_row_results = {
        f"{algorithm}_{dtype}": format_number(float(results[0]), 7)
        for (algorithm, dtype), results in comparison.computed.items()
    }
    figure = build_rounding_error_figure(
        FEATURE_SCALE.options,
        {key: _list_relative_errors(*key) for key in comparison.computed},
        Translator(settings.language, "cost").get_entry("figure"),
    )
    errors = {
        name: format_number(comparison.compute_relative_error(name, "float32"), 1) for name in ALGORITHMS
    }
    caption = tr.to_html("caption", scale=scale, **errors)
    return t"""
        <div class="fm-columns" style="--columns: 2fr 3fr">
            <div class="fm-stack">
                {build_prose(tr.to_html("text"))}
                {build_slider(settings, FEATURE_SCALE, format_value="{:,}".format)}
                <p>{tr.to_html("row", first=square_of_sums, second=sum_of_squares, exact=exact)}</p>
                {tr.to_html("table", **first_row_results)}
            </div>
            {build_chart("errors", figure, caption, overlay=build_size_marker(figure, scale))}
        </div>"""
