"""A random split against a time split, as estimates of the next day's loss."""

from functools import cache

import numpy as np

from fm_lab.features.ctr.elements import MISSING_VALUE, build_progress
from fm_lab.features.ctr.results import get_result, list_split_experiments
from fm_lab.features.ctr.settings import DRIFT, SCENARIO
from fm_lab.features.ctr.simulation import DAY_COUNT, DEFAULT_DRIFT, simulate_log
from fm_lab.features.ctr.splits import SPLIT_METHODS, LogSplit, SplitMethod, split_log
from fm_lab.plotting.figure import round_up_axis_limit
from fm_lab.ui.scene.controls import build_choice
from fm_lab.ui.scene.elements import build_prose
from fm_lab.ui.scene.markup import Html, to_markup
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

MIN_AXIS_LIMIT = 0.025
MIN_UNDERESTIMATE = 0.15  # the relative error from which an estimate counts as too optimistic


def classify_estimates(random_loss: float, time_loss: float, next_day_loss: float) -> str:
    """Return "leak" if only the random split is too optimistic, "both" if both are, and otherwise "none"."""
    threshold = (1 - MIN_UNDERESTIMATE) * next_day_loss
    if random_loss >= threshold:
        return "none"
    return "both" if time_loss < threshold else "leak"


@cache
def _build_timeline(method: SplitMethod) -> Html:
    """Return a cell for each day, divided by the shares of its training, validation and test rows."""
    log = simulate_log(SCENARIO.default, DEFAULT_DRIFT)
    counts = np.array(
        [np.bincount(log.days[rows] - 1, minlength=DAY_COUNT) for rows in split_log(log, method)]
    )
    cells = []
    for day_index, shares in enumerate((counts / np.bincount(log.days - 1)).T):
        parts = [
            t'<i data-role="{role}" style="height:{share:.0%}"></i>'
            for role, share in zip(LogSplit._fields, shares, strict=True)
            if share
        ]
        cells.append(t"<div>{parts}<span>{day_index + 1}</span></div>")
    return to_markup(t'<div class="fm-ctr-timeline" aria-hidden="true">{cells}</div>')


def build_splits(settings: Settings) -> Html:
    tr = Translator(settings.language, "ctr.splits")
    results = [get_result(experiment) for experiment in list_split_experiments(settings[DRIFT])]
    losses = [result.excess_loss for result in results if result]
    axis_limit = (
        MIN_AXIS_LIMIT if max(losses, default=0) <= MIN_AXIS_LIMIT else round_up_axis_limit(max(losses))
    )
    rows = (
        t"""
        <div class="fm-ctr-split" data-method="{method}">
            <div><b>{tr(f"methods.{method}.name")}</b><br><small>{tr(f"methods.{method}.description")}</small></div>
            {_build_timeline(method)}
            <div class="fm-ctr-bar">
                <i style="width:{(result.excess_loss / axis_limit if result else 0):.1%}"></i>
                <b>{f"{result.excess_loss:.4f}" if result else MISSING_VALUE}</b>
            </div>
        </div>"""
        for method, result in zip(SPLIT_METHODS, results, strict=True)
    )
    verdict = build_progress(settings, results)
    if verdict is None:
        outcome = classify_estimates(*losses)
        random_error, time_error = (f"{loss / losses[2] - 1:+.0%}".replace("-", "−") for loss in losses[:2])
        text = tr.to_html(f"outcomes.{outcome}", random=random_error, time=time_error)
        verdict = t'<p class="fm-callout" data-outcome="{outcome}">{text}</p>'
    legend = (t'<span><i data-role="{role}"></i>{tr(f"roles.{role}")}</span>' for role in LogSplit._fields)
    return t"""
        {build_prose(tr.to_html("text"))}{build_choice(settings, DRIFT)}
        <div class="fm-ctr-split fm-caption">
            <span></span><div class="fm-row fm-ctr-legend">{tr("days")}{legend}</div><span>{tr("axis")}</span>
        </div>
        {rows}{verdict}"""
