"""Resolve the settings to a run, its displayed frame and the pending work. `player.py` has the actions."""

from dataclasses import dataclass
from functools import partial

from fm_lab.live_training.recording import RecordedFrame, Recording
from fm_lab.live_training.settings import END, LiveSettings, resolve_config
from fm_lab.live_training.source import RunSource
from fm_lab.live_training.spec import RunSpec
from fm_lab.ui.scene.definition import Work
from fm_lab.ui.scene.query import Settings

MAX_EAGER_COST = 150_000_000  # in array elements, about a second; a cheaper run is recorded to its end
MIN_FRAMES_AHEAD = 5
FRAME_BLOCK_SIZE = 12  # a costlier run is recorded in blocks, because each extension redraws the curves


class SelectedRun:
    """The run that `settings` specify. `recording` is None until `source.create_recording` has run."""

    def __init__(self, settings: Settings, live: LiveSettings, source: RunSource) -> None:
        config = resolve_config(settings, live, source.default_config)
        self.source = source
        self.spec = RunSpec(source.key, config, settings[live.history]).merge_segments()
        self.recording = source.find_recording(self.spec)
        self.is_rejected = self.recording is None and source.store.is_rejected(self.spec)
        self._opens_finished = live.position.default == END

    def find_work_until(self, position: int) -> Work | None:
        """Return the next unit of work that recording up to `position` needs."""
        if self.recording is None:
            return None if self.is_rejected else partial(self.source.create_recording, self.spec)
        progress = self.recording.progress
        is_recorded = progress.is_complete or 0 <= position <= progress.frames[-1].step
        return None if is_recorded else self.recording.record_frame

    def is_eager(self, recording: Recording) -> bool:
        """Return whether to record the whole run, whatever the position."""
        cost = recording.estimate_step_count() * recording.task.estimate_step_cost(self.spec.config)
        return self._opens_finished and cost <= MAX_EAGER_COST


@dataclass(frozen=True)
class Playback:
    """A recording at a position. The recording may grow while this object exists."""

    recording: Recording
    position: int
    is_eager: bool

    @property
    def has_ended(self) -> bool:
        progress = self.recording.progress
        return progress.is_complete and not 0 <= self.position < progress.frames[-1].step

    @property
    def step(self) -> int:
        """The step at `position`. For END in an incomplete recording, it is the last recorded step."""
        if self.position == END or self.has_ended:
            return self.recording.progress.frames[-1].step
        return self.position

    @property
    def frame(self) -> RecordedFrame:
        """The frame at `step`, or until that is available the last one before it."""
        progress, step = self.recording.progress, self.step
        return self.recording.find_frame(step) or progress.frames[progress.find_index(step)]

    @property
    def is_pending(self) -> bool:
        """Whether the displayed frame or curves are waiting for training."""
        needs_end = (self.is_eager or self.position == END) and not self.recording.progress.is_complete
        return needs_end or self.recording.find_frame(self.step) is None

    def find_work(self) -> Work | None:
        """Return the next unit of work for the displayed frame, or else for the frames that follow it."""
        recording, progress = self.recording, self.recording.progress
        if self.step <= progress.frames[-1].step and recording.find_frame(self.step) is None:
            return partial(recording.replay_towards, self.step)
        frames_ahead = len(progress.frames) - 1 - progress.find_index(self.step)
        is_sufficient = frames_ahead >= MIN_FRAMES_AHEAD and progress.recorded_count % FRAME_BLOCK_SIZE == 0
        if progress.is_complete or (is_sufficient and not self.is_eager):
            return None
        return recording.record_frame

    def get_next_position(self, frame_count: int) -> int:
        """Return the step that is `frame_count` frames later, or the last recorded one."""
        progress = self.recording.progress
        index = min(progress.find_index(self.step) + frame_count, len(progress.frames) - 1)
        return max(self.step, progress.frames[index].step)
