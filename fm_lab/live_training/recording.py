"""A run's frames, recorded on demand, with snapshots from which any step can be replayed.

One worker thread calls the methods that train. Other threads read only attributes that it replaces whole.
"""

import math
from bisect import bisect_right
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from fm_core import Diverged
from fm_lab.live_training.picture import ModelPicture
from fm_lab.live_training.run import Checkpoint, TrainingRun
from fm_lab.live_training.spec import RunSpec
from fm_lab.live_training.task import LossAndMetric, TrainingTask

MAX_FRAMES, RECENT_FRAME_COUNT = 300, 100  # past the first, all but the recent frames are downsampled
SNAPSHOT_INTERVAL = 8  # in frames
SNAPSHOT_BUDGET_BYTES, MAX_SNAPSHOTS = 4_000_000, 16
MAX_REPLAYED_FRAMES = 128
FRAME_BYTES = 6_000  # a typical frame with its picture


class RecordedFrame(NamedTuple):
    step: int  # the trainer's step count, which identifies the frame within its run
    checkpoint: Checkpoint
    picture: Any  # from `ModelPicture.create_frame`


class RecordingProgress(NamedTuple):
    frames: tuple[RecordedFrame, ...]
    recorded_count: int  # including the frames that downsampling has dropped
    best_checkpoint: Checkpoint
    divergence: Diverged | None
    is_complete: bool

    def find_index(self, step: int) -> int:
        """Return the index of the last frame at or before `step`."""
        return bisect_right(self.frames, step, key=attrgetter("step")) - 1


class Recording:
    """`parent`, the recording of `spec.get_parent()`, saves retraining the steps that they share."""

    progress: RecordingProgress

    def __init__(
        self,
        task: TrainingTask,
        spec: RunSpec,
        picture: ModelPicture[Any] | None = None,
        parent: Recording | None = None,
    ) -> None:
        self.task, self.spec, self.picture = task, spec, picture
        self.baseline: LossAndMetric = task.baseline_metrics
        self._max_snapshots = _compute_max_snapshots(task.estimate_run_bytes(spec.config))
        self._replayed_runs: dict[int, TrainingRun] = {}  # by step, the oldest first
        self._replayed_frames: dict[int, RecordedFrame] = {}
        self._snapshots: dict[int, TrainingRun] = {}  # by step, ascending
        frames: tuple[RecordedFrame, ...] = ()
        if parent:
            branch_step = spec.history[-1].end_step
            self._snapshots = {step: run for step, run in parent._snapshots.items() if step <= branch_step}
            frames = tuple(
                frame for frame in parent.progress.frames if frame.step < max(self._snapshots, default=0)
            )
        self._run = self._copy_nearest_run(self._snapshots, math.inf)
        self._publish_progress((*frames, self._create_frame(self._run, frames[-1:])), len(frames) + 1)

    @property
    def finished_run(self) -> TrainingRun | None:
        return self._run if self.progress.is_complete else None

    def estimate_step_count(self) -> int:
        """Return the steps of the whole run, extrapolating from the last frame with the final batch size."""
        last, config = self.progress.frames[-1], self.spec.config
        remaining_epochs = config.epochs - last.checkpoint.epoch
        return last.step + math.ceil(remaining_epochs * self.task.count_steps_per_epoch(config))

    def find_frame(self, step: int) -> RecordedFrame | None:
        """Return the frame at exactly `step`, if it has been recorded or replayed."""
        progress = self.progress
        if (frame := progress.frames[progress.find_index(step)]).step == step:
            return frame
        return self._replayed_frames.get(step)

    def find_run(self, step: int) -> TrainingRun | None:
        """Return the run at exactly `step`, if it is available without training. It must not be changed."""
        if self.finished_run and step == self.progress.frames[-1].step:
            return self.finished_run
        return self._replayed_runs.get(step)

    def record_frame(self) -> None:
        """Train to the next checkpoint. The recording must be incomplete."""
        frames, recorded_count, *_ = self.progress
        self._train_run(self._run)
        if not self._run.divergence:
            frames = (*frames, self._create_frame(self._run, frames[-1:]))
            if recorded_count % SNAPSHOT_INTERVAL == 0:
                self._store_snapshot()
        self._publish_progress(_downsample_frames(frames), recorded_count + 1)

    def replay_towards(self, step: int) -> None:
        """Replay one checkpoint's worth of steps. Repeat until `find_run(step)`, for a recorded `step`."""
        run = self._copy_nearest_run(self._snapshots | self._replayed_runs, step)
        if run.trainer.steps < step:
            self._train_run(run, step)
        progress, reached_step = self.progress, run.trainer.steps
        previous = progress.frames[progress.find_index(reached_step)]
        frame = self._create_frame(run, (previous,))
        self._replayed_frames = _append_entry(self._replayed_frames, reached_step, frame, MAX_REPLAYED_FRAMES)
        self._replayed_runs = _append_entry(self._replayed_runs, reached_step, run, self._max_snapshots)

    def _copy_nearest_run(self, runs: dict[int, TrainingRun], max_step: float) -> TrainingRun:
        if steps := [step for step in runs if step <= max_step]:
            return runs[max(steps)].copy()
        return TrainingRun(self.task, self.spec.get_config(0))

    def _train_run(self, run: TrainingRun, max_step: float = math.inf) -> None:
        step = run.trainer.steps
        run.set_config(self.spec.get_config(step))
        segment = self.spec.find_segment(step)
        run.train_to_checkpoint(min(max_step, segment.end_step) if segment else max_step)

    def _create_frame(self, run: TrainingRun, previous: tuple[RecordedFrame, ...]) -> RecordedFrame:
        previous_picture = previous[0].picture if previous else None
        picture = self.picture.create_frame(run.trainer.model, previous_picture) if self.picture else None
        return RecordedFrame(run.trainer.steps, run.checkpoints[-1], picture)

    def _store_snapshot(self) -> None:
        """Past the limit, drop the earlier snapshot that is cheapest to replay from its predecessor."""
        snapshots = dict(self._snapshots)
        if len(snapshots) >= self._max_snapshots:
            del snapshots[min(pairwise([0, *snapshots]), key=lambda pair: pair[1] - pair[0])[1]]
        self._snapshots = snapshots | {self._run.trainer.steps: self._run.copy()}

    def _publish_progress(self, frames: tuple[RecordedFrame, ...], recorded_count: int) -> None:
        run = self._run
        self.progress = RecordingProgress(
            frames, recorded_count, run.best_checkpoint, run.divergence, run.has_ended
        )


def estimate_recording_bytes(task: TrainingTask, spec: RunSpec) -> int:
    """Return the memory that a complete recording needs, with its snapshots and replayed runs."""
    run_bytes = task.estimate_run_bytes(spec.config)
    return (1 + 2 * _compute_max_snapshots(run_bytes)) * run_bytes + MAX_FRAMES * FRAME_BYTES


def _compute_max_snapshots(run_bytes: int) -> int:
    return min(MAX_SNAPSHOTS, max(2, SNAPSHOT_BUDGET_BYTES // run_bytes))


def _append_entry[T](entries: dict[int, T], step: int, value: T, max_count: int) -> dict[int, T]:
    """Return a copy of `entries` that ends with the new entry, and has at most `max_count`."""
    return dict([*entries.items(), (step, value)][-max_count:])


def _downsample_frames(frames: tuple[RecordedFrame, ...]) -> tuple[RecordedFrame, ...]:
    if len(frames) <= MAX_FRAMES:
        return frames
    steps = [frame.step for frame in frames[:-RECENT_FRAME_COUNT]]
    indices = np.unique(np.searchsorted(steps, np.linspace(0, steps[-1], len(steps) // 2)))
    return *(frames[index] for index in indices), *frames[-RECENT_FRAME_COUNT:]
