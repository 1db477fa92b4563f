"""The page's player: the data that the settings select, and the stages of the experiments."""

from functools import partial
from itertools import pairwise
from typing import Any

from fm_core.datasets import SHAPES
from fm_lab.features.training.datasets import MOVIELENS_NAMES, DatasetSource, create_source, get_task
from fm_lab.features.training.experiments import EXPERIMENTS, Stage
from fm_lab.features.training.pictures import get_picture
from fm_lab.features.training.settings import (
    BIN_COUNT,
    DATASET,
    ENCODING,
    EXPERIMENT,
    LIVE,
    MIN_RATING_COUNT,
    NOISE,
    ROW_COUNT,
    UNSCALED,
)
from fm_lab.live_training.player import Player
from fm_lab.live_training.source import RecordingStore, RunSource
from fm_lab.training.config import get_preset_config
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.query import Changes, Settings
from fm_lab.ui.scene.settings import Setting

DEFAULT_SOLVER = "adam"
MAX_STORE_BYTES = 400_000_000  # by the recordings' estimates, which are upper bounds: about 120 runs

_DATA_SETTINGS: dict[Setting[Any], Changes] = {
    DATASET: {**LIVE.get_config_reset_changes(), LIVE.pins: (), EXPERIMENT: ""},
    ENCODING: LIVE.get_config_reset_changes(),
    **{setting: {} for setting in (BIN_COUNT, ROW_COUNT, NOISE, UNSCALED, MIN_RATING_COUNT)},
}
_STAGE_SETTINGS = (
    *_DATA_SETTINGS,
    *(setting for setting in LIVE.config_settings if setting is not LIVE.seed),
)
_store = RecordingStore(MAX_STORE_BYTES)


def get_dataset_source(settings: Settings) -> DatasetSource:
    return create_source(
        settings[DATASET],
        encoding=settings[ENCODING],
        bin_count=settings[BIN_COUNT],
        row_count=settings[ROW_COUNT],
        noise=settings[NOISE],
        is_unscaled=settings[UNSCALED],
        min_rating_count=settings[MIN_RATING_COUNT],
        seed=settings[LIVE.seed],
    )


def list_active_data_settings(settings: Settings) -> list[Setting[Any]]:
    """Return the settings that affect the selected data set."""
    if settings[DATASET] in MOVIELENS_NAMES:
        return [MIN_RATING_COUNT]
    if settings[DATASET] not in SHAPES:
        return [ROW_COUNT, NOISE, UNSCALED]
    if settings[ENCODING] == "bins":
        return [ENCODING, BIN_COUNT, ROW_COUNT, NOISE]
    return [ENCODING, ROW_COUNT, NOISE]


def get_run_source(settings: Settings) -> RunSource:
    dataset = get_dataset_source(settings)
    preset_name = settings[ENCODING] if settings[DATASET] in SHAPES else settings[DATASET]
    return RunSource(
        dataset,
        _store,
        get_preset_config(preset_name, settings[LIVE.solver] or DEFAULT_SOLVER),
        partial(get_task, dataset),
        partial(get_picture, dataset),
        {setting.code: settings[setting] for setting in (DATASET, *list_active_data_settings(settings))},
    )


def _get_stage_changes(stage: Stage) -> Changes:
    return {setting: stage.get(setting.code, setting.default) for setting in _STAGE_SETTINGS}


def _matches_stage(settings: Settings, stage: Stage) -> bool:
    return all(settings[setting] == value for setting, value in _get_stage_changes(stage).items())


def get_experiment_changes(name: str) -> Changes:
    """Return the changes that select step 0 of an experiment's first stage."""
    stage_changes = _get_stage_changes(EXPERIMENTS[name][0])
    return {**stage_changes, EXPERIMENT: name, LIVE.pins: (), LIVE.history: (), LIVE.position: 0}


def complete_experiment_link(settings: Settings) -> Changes:
    """A link may contain only the experiment's name."""
    is_name_only = settings[EXPERIMENT] and _matches_stage(settings, {})
    return get_experiment_changes(settings[EXPERIMENT]) if is_name_only else {}


def _get_next_stage_changes(settings: Settings) -> Changes | None:
    for stage, next_stage in pairwise(EXPERIMENTS.get(settings[EXPERIMENT], ())):
        if _matches_stage(settings, stage):
            return _get_stage_changes(next_stage)
    return None


PLAYER = Player(
    LIVE, get_run_source, data_settings=_DATA_SETTINGS, get_next_run_changes=_get_next_stage_changes
)


def record_default_run() -> None:
    """Record the run on which the page opens. Call it before the server accepts requests."""
    settings = Settings(PAGES_BY_NAME["training"], "en", {})
    while work := PLAYER.find_work(settings):
        work()
