"""The query parameters that determine a run and its playback. /training and /data each declare a set."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from fm_core import SOLVERS
from fm_lab.live_training.spec import CONFIG_FIELDS, Segment
from fm_lab.training.config import TrainingConfig
from fm_lab.ui.scene.query import Changes, Settings
from fm_lab.ui.scene.settings import (
    ChoiceSetting,
    FlagSetting,
    InvalidSettingError,
    NumberSetting,
    Setting,
    TextSetting,
)

UNSET = -1  # a default that no control offers: the value comes from the default configuration
END = -1  # the position of a run's last frame
MAX_STEP = 10**10
MAX_SEGMENTS = 16
MAX_PINS = 4
MAX_PIN_LENGTH = 1000
MAX_FRAME_SKIP = 10


def _create_log_scale(min_exponent: int, max_exponent: int) -> tuple[float, ...]:
    """Return the series 1, 2, 5, 10, 20… from 10^min_exponent to 10^max_exponent."""
    exponents = range(min_exponent, max_exponent)
    return (
        *(float(f"{digit}e{exponent}") for exponent in exponents for digit in (1, 2, 5)),
        10.0**max_exponent,
    )


LEARNING_RATES = _create_log_scale(-5, 2)
BETAS = (0.0, *_create_log_scale(-7, 0))
BATCH_SIZES = tuple(2**exponent for exponent in range(15))


@dataclass(frozen=True, eq=False)
class HistorySetting(Setting[tuple[Segment, ...]]):
    """Segments of the form `ENDSTEP_RATE_BETA_BATCH`, in ascending order, joined by two underscores."""

    def parse(self, text: str) -> tuple[Segment, ...]:
        segments: list[Segment] = []
        for entry in text.split("__", MAX_SEGMENTS - 1) if text else ():
            try:
                end_step, learning_rate, beta, batch_size = entry.split("_")
                segment = Segment(int(end_step), float(learning_rate), float(beta), int(batch_size))
            except ValueError:
                raise InvalidSettingError from None
            if not (
                (segments[-1].end_step if segments else 0) < segment.end_step <= MAX_STEP
                and segment.learning_rate in LEARNING_RATES
                and segment.beta in BETAS
                and segment.batch_size in BATCH_SIZES
            ):
                raise InvalidSettingError
            segments.append(segment)
        return tuple(segments)

    def serialize(self, value: tuple[Segment, ...]) -> str:
        return "__".join("_".join(map(str, segment)) for segment in value)


@dataclass(frozen=True, eq=False)
class PinListSetting(Setting[tuple[str, ...]]):
    """The query string of each pinned run, joined by commas."""

    def parse(self, text: str) -> tuple[str, ...]:
        pins = tuple(text.split(",")) if text else ()
        if len(pins) > MAX_PINS or not all("=" in pin and len(pin) <= MAX_PIN_LENGTH for pin in pins):
            raise InvalidSettingError
        return pins

    def serialize(self, value: tuple[str, ...]) -> str:
        return ",".join(value)


class LiveSettings(NamedTuple):
    """One setting for each field of TrainingConfig, then those of playback."""

    solver: ChoiceSetting[str]
    k: ChoiceSetting[int]
    learning_rate: ChoiceSetting[float]
    beta: ChoiceSetting[float]
    batch_size: ChoiceSetting[int]
    init_scale: ChoiceSetting[float]
    seed: NumberSetting[int]
    epochs: ChoiceSetting[int]
    history: HistorySetting  # the values of η, β and the batch size before they were changed during the run
    position: NumberSetting[int]  # the displayed step, or END
    pins: PinListSetting
    x_axis: ChoiceSetting[str]
    is_playing: FlagSetting
    frame_skip: NumberSetting[int]  # the frames by which the next "advance" action moves
    shows_advanced: FlagSetting
    task_token: TextSetting  # names a SessionTask

    @property
    def config_settings(self) -> tuple[Setting[Any], ...]:
        return tuple(getattr(self, name) for name in CONFIG_FIELDS)

    def get_config_reset_changes(self) -> Changes:
        """Return the default of each hyperparameter except the solver and the seed."""
        preserved = self.solver, self.seed
        return {setting: setting.default for setting in self.config_settings if setting not in preserved}

    def get_reset_changes(self) -> Changes:
        """Return the changes that another data set needs: default hyperparameters, a new run and no pins."""
        playback = self.history, self.position, self.pins, self.is_playing
        return {**self.get_config_reset_changes(), **{setting: setting.default for setting in playback}}


def create_live_settings(group: str, *, opens_finished: bool) -> LiveSettings:
    """With `opens_finished`, a run is displayed at its end by default, and otherwise at step 0."""
    return LiveSettings(
        ChoiceSetting(group, "solver", "", SOLVERS, text="live"),
        ChoiceSetting(group, "k", UNSET, (0, 1, 2, 3, 4, 6, 8, 12, 16), text="live"),
        ChoiceSetting(group, "rate", float(UNSET), LEARNING_RATES, text="live"),
        ChoiceSetting(group, "beta", float(UNSET), BETAS, text="live"),
        ChoiceSetting(group, "batch", UNSET, BATCH_SIZES, text="live"),
        ChoiceSetting(group, "init", float(UNSET), (0.0, *_create_log_scale(-3, 0)), text="live"),
        NumberSetting(group, "seed", 0, 0, 9999, text="live"),
        ChoiceSetting(group, "epochs", UNSET, (2, 5, 10, 20, 30, 50, 100, 200, 500), text="live"),
        HistorySetting(group, "earlier", (), text="live"),
        NumberSetting(group, "at", END if opens_finished else 0, END, MAX_STEP, text="live"),
        PinListSetting(group, "pins", (), text="live"),
        ChoiceSetting(group, "against", "epoch", ("epoch", "seconds"), text="live"),
        FlagSetting(group, "_play", False, text="live"),
        NumberSetting(group, "_skip", 1, 1, MAX_FRAME_SKIP, text="live"),
        FlagSetting(group, "_more", False, text="live"),
        TextSetting(group, "_task", "", text="live"),
    )


@lru_cache(maxsize=1024)
def _find_nearest_option(setting: ChoiceSetting[Any], value: float) -> Any:
    return min(setting.options, key=lambda option: abs(math.log((option + 1e-12) / (value + 1e-12))))


def resolve_config(settings: Settings, live: LiveSettings, defaults: TrainingConfig) -> TrainingConfig:
    """Return the user's values, and for each unset one the option nearest to its default by ratio."""
    values = {}
    for name, setting in zip(CONFIG_FIELDS, live.config_settings, strict=True):
        if isinstance(setting, ChoiceSetting) and setting is not live.solver:
            value = settings[setting]
            values[name] = _find_nearest_option(setting, getattr(defaults, name)) if value == UNSET else value
    return replace(defaults, seed=settings[live.seed], **values)
