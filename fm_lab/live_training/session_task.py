"""Live training on data that belongs to one session, which the scene finds through a random token."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import override
from weakref import WeakValueDictionary

from cachetools import TTLCache

from fm_lab.live_training.player import Player
from fm_lab.live_training.recording import Recording, estimate_recording_bytes
from fm_lab.live_training.run import TrainingRun
from fm_lab.live_training.settings import LiveSettings
from fm_lab.live_training.source import RecordingStore, RunSource
from fm_lab.live_training.spec import RunSpec
from fm_lab.live_training.task import TrainingTask
from fm_lab.runtime.cache import Cache
from fm_lab.runtime.memory_quota import MEMORY_QUOTA, MemoryQuotaExceededError
from fm_lab.training.config import TrainingConfig
from fm_lab.ui.scene.definition import Work
from fm_lab.ui.scene.query import Settings

MAX_STORE_BYTES = 16_000_000
MAX_REJECTED_SPECS = 64
RETRY_DELAY_SECONDS = 3.0  # a rejection costs a garbage collection, so it is not repeated for each request

_tasks_by_token: WeakValueDictionary[str, SessionTask] = WeakValueDictionary()
_shared_recordings = Cache(WeakValueDictionary())  # an entry lasts while a session's store references it


class SessionRecordingStore(RecordingStore):
    """Charges each recording to the memory quota, once for all the sessions that select its run."""

    def __init__(self) -> None:
        super().__init__(MAX_STORE_BYTES)
        self._rejected_specs = Cache(TTLCache(MAX_REJECTED_SPECS, RETRY_DELAY_SECONDS))

    @override
    def add_recording(self, task: TrainingTask, spec: RunSpec, create: Callable[[], Recording]) -> None:
        allocate = partial(MEMORY_QUOTA.allocate, estimate_recording_bytes(task, spec), create)
        try:
            self.recordings.set(spec, _shared_recordings.get_or_compute(spec, allocate))
        except MemoryQuotaExceededError:
            self._rejected_specs.set(spec, True)

    @override
    def is_rejected(self, spec: RunSpec) -> bool:
        return spec in self._rejected_specs


@dataclass(eq=False)
class SessionTask:
    """A task with its recordings, which are freed with it. `get_default_config` runs on a worker thread."""

    task: TrainingTask
    default_solver: str
    get_default_config: Callable[[str], TrainingConfig]
    token: str = field(init=False, default_factory=secrets.token_urlsafe)
    _store: RecordingStore = field(init=False, default_factory=SessionRecordingStore)
    _default_configs: dict[str, TrainingConfig] = field(init=False, default_factory=dict)

    def __post_init__(self) -> None:
        _tasks_by_token[self.token] = self

    def find_source(self, solver: str) -> RunSource | None:
        """Return None until `load_default_config(solver)` has run. "" selects the default solver."""
        config = self._default_configs.get(solver)
        return RunSource(self.task, self._store, config, lambda: self.task) if config else None

    def load_default_config(self, solver: str) -> None:
        self._default_configs[solver] = self.get_default_config(solver or self.default_solver)


def create_session_player(live: LiveSettings) -> Player:
    """Return a player for the SessionTask that `view.render_player` has placed on the page."""

    def find_source(settings: Settings) -> RunSource | None:
        session_task = _tasks_by_token.get(settings[live.task_token])
        return session_task.find_source(settings[live.solver]) if session_task else None

    def find_source_work(settings: Settings) -> Work | None:
        session_task = _tasks_by_token.get(settings[live.task_token])
        if session_task is None or find_source(settings):
            return None
        return partial(session_task.load_default_config, settings[live.solver])

    return Player(live, find_source, find_source_work)


def get_finished_run(player: Player, session_task: SessionTask, settings: Settings) -> TrainingRun | None:
    """Return the selected run if it is displayed at its end. It must not be changed."""
    playback = player.find_playback(settings.apply_changes({player.live.task_token: session_task.token}))
    return playback.recording.finished_run if playback and playback.has_ended else None
