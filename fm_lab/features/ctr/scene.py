"""The click-through rate page's scene."""

import numpy as np

from fm_lab.features.ctr.comparison_section import build_comparison
from fm_lab.features.ctr.downsampling_section import build_downsampling
from fm_lab.features.ctr.encoding import assign_buckets, encode_crosses
from fm_lab.features.ctr.experiments import run_experiment, select_best_fit
from fm_lab.features.ctr.formulas import CORRECTED_PROBABILITY
from fm_lab.features.ctr.hashing_section import build_hashing
from fm_lab.features.ctr.log_section import build_log_sample, build_protocol, build_upload_link
from fm_lab.features.ctr.results import find_work
from fm_lab.features.ctr.simulation import simulate_log
from fm_lab.features.ctr.split_section import build_splits
from fm_lab.ui.scene.definition import PredictionQuestion, Scene, Topic
from fm_lab.ui.scene.prediction import create_question
from fm_lab.ui.scene.query import Settings


def create_prediction(settings: Settings) -> PredictionQuestion:
    probability = CORRECTED_PROBABILITY.value(q=0.5, r=0.1)
    correct_index = int(np.abs(np.array([0.5, 0.09, 0.05]) - probability).argmin())
    return create_question(settings, correct_index, probability=probability)


SCENE = Scene(
    sections={
        "comparison": build_comparison,
        "log": build_log_sample,
        "downsampling": build_downsampling,
        "splits": build_splits,
        "hashing": build_hashing,
        "upload": build_upload_link,
    },
    create_prediction=create_prediction,
    topics=[Topic("protocol", "ctr.protocol.title", build_protocol)],
    find_work=find_work,
    get_source=lambda settings: (
        simulate_log,
        encode_crosses,
        assign_buckets,
        select_best_fit,
        run_experiment,
    ),
)
