"""The simulated log's first rows, its best possible log loss, and the training protocol."""

import math

import numpy as np

from fm_lab.features.ctr import experiments
from fm_lab.features.ctr.elements import build_number_table, format_count
from fm_lab.features.ctr.formulas import LOG_LOSS
from fm_lab.features.ctr.settings import SCENARIO
from fm_lab.features.ctr.simulation import DAY_COUNT, DEFAULT_DRIFT, FIELD_NAMES, TRUE_RANK, simulate_log
from fm_lab.features.ctr.splits import split_log
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.elements import build_check, build_prose
from fm_lab.ui.scene.header import build_page_link
from fm_lab.ui.scene.markup import Html, build_math
from fm_lab.ui.scene.query import Settings
from fm_lab.ui.scene.translator import Translator

SAMPLE_ROW_COUNT = 6
HEAD_FRACTION = 0.1  # of the users, for the description of the long tail


def build_log_sample(settings: Settings) -> Html:
    tr, log = Translator(settings.language, "ctr.log"), simulate_log(settings[SCENARIO], DEFAULT_DRIFT)
    baselines = experiments.compute_baselines(settings[SCENARIO])
    start = max(0, int(log.clicks.argmax()) - SAMPLE_ROW_COUNT // 2)  # so that the sample has a click
    rows: list[list[Html]] = [
        [
            *map(str, [log.days[row], *(log.ids[row] + 1), int(log.clicks[row])]),
            f"{log.probabilities[row]:.2%}",
        ]
        for row in range(start, start + SAMPLE_ROW_COUNT)
    ]
    header = [tr(f"columns.{name}") for name in ("day", *FIELD_NAMES, "click", "probability")]
    head_count = math.ceil(HEAD_FRACTION * log.field_sizes[0])
    description = tr.to_html(
        "description",
        **dict(zip(FIELD_NAMES, log.field_sizes, strict=True)),
        rows=format_count(len(log.days)),
        days=DAY_COUNT,
        ctr=log.clicks.mean(),
        head_fraction=head_count / log.field_sizes[0],
        head_share=np.mean(log.ids[:, 0] < head_count),
    )
    check = build_check(
        settings, tr("formula"), baselines.formula_log_loss, tr("optimum"), baselines.true_metrics.log_loss
    )
    return t"""
        <div class="fm-columns" style="--columns: 6fr 5fr">
            <div class="fm-stack">
                {build_prose(description)}{build_prose(tr.to_html("metrics"))}
                {build_math(LOG_LOSS.latex, display=True)}{check}
            </div>
            {build_number_table(header, rows)}
        </div>"""


def build_protocol(settings: Settings) -> Html:
    tr = Translator(settings.language, "ctr.protocol")
    split = split_log(simulate_log(SCENARIO.default, DEFAULT_DRIFT), "next_day")
    text = tr.to_html(
        "text",
        training_days=DAY_COUNT - 2,
        validation_rows=format_count(len(split.validation)),
        test_rows=format_count(len(split.test)),
        betas=", ".join(f"{beta:g}/m" for beta in experiments.SUMMED_LOSS_BETAS),
        epochs=experiments.MAX_EPOCHS,
        learning_rate=experiments.LEARNING_RATE,
        k=experiments.LATENT_DIMENSION,
        rank=TRUE_RANK,
    )
    return t'<div class="fm-ctr-protocol">{text}</div>'


def build_upload_link(settings: Settings) -> Html:
    tr = Translator(settings.language, "ctr.upload")
    link = build_page_link(settings, PAGES_BY_NAME["data"], f"{tr('link')} →", "fm-button", table="own")
    return t'<div class="fm-panel fm-row"><span>{tr.to_html("text")}</span>{link}</div>'
