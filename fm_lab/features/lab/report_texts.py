"""The texts that the autograder's `ReportRenderer` needs, in one language."""

from collections.abc import Callable
from typing import Any

from fm_lab.plotting import colors
from fm_lab.ui.scene.markup import Html, convert_markdown, to_markup
from fm_lab.ui.scene.translator import Translator

CHART_COLORS = {
    "naive": colors.BIAS,
    "fast": colors.INTERACTION,
    "student": colors.VALIDATION,
    "linear": colors.LINEAR,
    "library": colors.INTERACTION,
}
# For each page, the known mistakes that it explains.
MISTAKES_BY_PAGE = {
    "start": "linear_term_missing rated_kept ascending_order positions_returned",
    "model": "pairs_counted_twice bias_missing values_ignored",
    "rewrite": "x_not_squared half_dropped diagonal_kept interaction_sign",
    "cost": "quadratic_time dense_cost repeated_indices l2_scope",
    "losses": "derivative_sign loss_half_dropped label_factor_missing overflow l2_missing l2_doubled",
    "gradients": "self_term_kept beta_without_theta bias_not_regularized sum_for_mean update_sign "
    "zero_initialization constant_initialization",
    "training": "sequential_updates large_initialization best_not_copied",
}


def build_report_texts(language: str, build_link: Callable[[str], Html]) -> dict[str, Any]:
    """`build_link` returns the reference to a page of the lesson, given its name."""
    tr = Translator(language, "lab")
    mistakes = {}
    for page_name, names in MISTAKES_BY_PAGE.items():
        reference = tr.to_html("see_page", page=t"{build_link(page_name)}")
        for name in names.split():
            title, advice = tr.to_html(f"mistakes.{name}.title"), tr.to_html(f"mistakes.{name}.advice")
            heading = tr.to_html("mistake_heading", title=title)
            mistakes[name] = str(to_markup(t"<b>{heading}</b> {advice} {reference}"))
    templates = {
        table: {key: str(convert_markdown(text)) for key, text in tr.get_entry(table).items()}
        for table in ("report", "failures")
    }
    return templates | {"mistakes": mistakes, "colors": CHART_COLORS}
