"""Predictions against test targets: a scatter plot for regression, ROC and calibration for classification."""

import numpy as np

from fm_core import LOGISTIC
from fm_lab.features.data import figures
from fm_lab.features.data.experiment import EvaluatedModel
from fm_lab.features.data.views.widgets import build_data_table
from fm_lab.plotting.calibration import CalibrationCurve, build_calibration_figure, compute_calibration_bins
from fm_lab.ui.page import get_translator
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.markup import Html, to_markup


def build_fit(evaluated: EvaluatedModel) -> Html:
    build = _build_classification_fit if evaluated.labeled.problem.loss is LOGISTIC else _build_regression_fit
    cache_key = "fit", get_translator("data").language
    return evaluated.cache.get_or_compute(cache_key, lambda: to_markup(build(evaluated)))


def _build_regression_fit(evaluated: EvaluatedModel) -> Html:
    tr, actual = get_translator("data.fit"), evaluated.labeled.problem.test.actual
    figure = figures.build_prediction_scatter(evaluated.test_predictions, actual, tr.get_entry("axes"))
    caption = tr.to_html("scatter", count=min(len(actual), figures.MAX_SCATTER_POINTS))
    return build_chart("scatter", figure, caption)


def _build_classification_fit(evaluated: EvaluatedModel) -> Html:
    tr, problem = get_translator("data.fit"), evaluated.labeled.problem
    predicted, actual, axis_titles = evaluated.test_predictions, problem.test.actual, tr.get_entry("axes")
    roc: Html = t"<p>{tr('one_class')}</p>"
    if np.ptp(actual):
        caption = tr.to_html("roc", auc=evaluated.test.model["auc"], positive=problem.target.positive)
        roc = build_chart("roc", figures.build_roc_figure(predicted, actual, axis_titles), caption)
    bins = compute_calibration_bins(predicted, (actual > 0).astype(float))
    figure = build_calibration_figure(
        [CalibrationCurve(bins)], axis_titles["probability"], axis_titles["rate"]
    )
    rows = (
        [f"{mean:.3f}", f"{rate:.3f}", f"{positive_count:,} / {row_count:,}"]
        for mean, rate, row_count, positive_count in zip(*bins, bins.positive_counts, strict=True)
    )
    return t"""<div class="fm-columns" style="--columns: 3fr 3fr 2fr">
        {roc}{build_chart("calibration", figure, tr.to_html("calibration"))}
        {build_data_table(tr("bins"), tr.get_entry("header"), rows, "fm-numbers")}
    </div>"""
