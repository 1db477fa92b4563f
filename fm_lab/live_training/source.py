"""A data set as the player sees it, and the cache of the runs that have been recorded on it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from cachetools import LRUCache

from fm_lab.live_training.picture import ModelPicture
from fm_lab.live_training.recording import Recording, estimate_recording_bytes
from fm_lab.live_training.spec import RunSpec
from fm_lab.live_training.task import TrainingTask
from fm_lab.runtime.cache import Cache
from fm_lab.training.config import TrainingConfig

MAX_PINNED_CURVES = 512


class RecordingStore:
    """Holds about `max_bytes` of recordings, but always the last two: a run and the one that it continues."""

    def __init__(self, max_bytes: int) -> None:
        def measure_recording(recording: Recording) -> int:
            return min(estimate_recording_bytes(recording.task, recording.spec), max_bytes // 2)

        self.recordings = Cache(LRUCache(max_bytes, measure_recording))
        self.pinned_curves = Cache(LRUCache(MAX_PINNED_CURVES))  # they outlive their far larger recordings

    def add_recording(self, task: TrainingTask, spec: RunSpec, create: Callable[[], Recording]) -> None:
        self.recordings.set(spec, create())

    def is_rejected(self, spec: RunSpec) -> bool:
        """Return whether `add_recording` has recently failed for lack of memory."""
        return False


@dataclass(frozen=True)
class RunSource:
    """`key` identifies the data within `store`. The callables may be slow, and run on the worker thread."""

    key: Hashable
    store: RecordingStore
    default_config: TrainingConfig  # of the selected solver
    load_task: Callable[[], TrainingTask]
    create_picture: Callable[[], ModelPicture[Any] | None] = lambda: None
    data_values: Mapping[str, Any] = field(default_factory=dict)  # by query parameter, for pin labels

    def find_recording(self, spec: RunSpec | None) -> Recording | None:
        recording: Recording | None = self.store.recordings.get(spec)
        return recording

    def create_recording(self, spec: RunSpec) -> None:
        parent = self.find_recording(spec.get_parent())
        task = parent.task if parent else self.load_task()
        self.store.add_recording(task, spec, lambda: Recording(task, spec, self.create_picture(), parent))
