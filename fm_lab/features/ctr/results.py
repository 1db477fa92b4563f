"""The experiments that the page shows. Each runs once, on the page's worker thread, for all users."""

from functools import partial

from fm_lab.features.ctr.experiments import (
    MODELS,
    Experiment,
    ExperimentResult,
    compute_baselines,
    compute_unseen_pair_rate,
    run_experiment,
)
from fm_lab.features.ctr.settings import BUCKET_COUNT, DRIFT, KEEP_RATE, ROW_COUNT, SCENARIO
from fm_lab.features.ctr.splits import SPLIT_METHODS
from fm_lab.runtime.cache import Cache
from fm_lab.ui.scene.definition import Work
from fm_lab.ui.scene.query import Settings

HASHING_ROW_COUNT = 16_000

_results = Cache()  # needs no eviction: the settings allow 65 experiments, of about 0.4 MB each


def get_result(experiment: Experiment) -> ExperimentResult | None:
    """Return None until the experiment has run."""
    result: ExperimentResult | None = _results.get(experiment)
    return result


def create_downsampling_experiment(keep_rate: float) -> Experiment:
    return Experiment(row_count=max(ROW_COUNT.options), keep_rate=keep_rate)


def create_hashing_experiment(bucket_count: int | None) -> Experiment:
    return Experiment(row_count=HASHING_ROW_COUNT, bucket_count=bucket_count)


def list_split_experiments(drift: float) -> list[Experiment]:
    return [Experiment(split_method=method, drift=drift) for method in SPLIT_METHODS]


def list_experiments(settings: Settings) -> list[Experiment]:
    """Return the experiments in order of priority: the displayed ones, then the sliders' other levels."""
    return [
        *(Experiment(model, settings[SCENARIO], count) for count in ROW_COUNT.options for model in MODELS),
        *map(create_downsampling_experiment, (settings[KEEP_RATE], 1.0)),
        *list_split_experiments(settings[DRIFT]),
        *map(create_hashing_experiment, (None, settings[BUCKET_COUNT], *BUCKET_COUNT.options)),
        *map(create_downsampling_experiment, KEEP_RATE.options),
    ]


def _store_result(experiment: Experiment) -> None:
    # Filling these caches here keeps their cost off the event loop.
    compute_baselines(experiment.scenario)
    if experiment.row_count:
        compute_unseen_pair_rate(experiment.scenario, experiment.row_count)
    _results.set(experiment, run_experiment(experiment))


def find_work(settings: Settings) -> Work | None:
    missing = (experiment for experiment in list_experiments(settings) if experiment not in _results)
    return next((partial(_store_result, experiment) for experiment in missing), None)
