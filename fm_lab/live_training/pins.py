"""Pinned runs. A pin is the query string of a run, whose position is where its curve ends."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from fm_core.arrays import Matrix
from fm_lab.live_training.playback import SelectedRun
from fm_lab.live_training.settings import END
from fm_lab.live_training.spec import list_adjustable_fields
from fm_lab.ui.scene.definition import Work
from fm_lab.ui.scene.translator import Translator

MAX_LABEL_VALUES = 3  # of one setting; a longer schedule is abbreviated to its first and last values

type Schedule = list[tuple[int, Any]]  # a setting's values, each with the step from which it applied


class PinnedCurve(NamedTuple):
    metric_name: str
    checkpoints: Matrix  # a row for each Checkpoint


class Pin(NamedTuple):
    run: SelectedRun
    position: int

    def find_curve(self) -> PinnedCurve | None:
        curve: PinnedCurve | None = self.run.source.store.pinned_curves.get((self.run.spec, self.position))
        return curve

    def find_work(self) -> Work | None:
        if self.find_curve() or self.run.is_rejected:
            return None
        return self.run.find_work_until(self.position) or self._store_curve

    def get_schedules(self) -> dict[str, Schedule]:
        """Return each setting's values, omitting those that no step before `position` used."""
        spec, config = self.run.spec, self.run.spec.config
        constants = {
            "solver": config.solver,
            "k": config.k,
            "init_scale": config.init_scale,
            "seed": config.seed,
        }
        schedules = {
            name: [(0, value)] for name, value in {**self.run.source.data_values, **constants}.items()
        }
        changes = [s.end_step for s in spec.history if self.position == END or s.end_step < self.position]
        for name in list_adjustable_fields(config.solver):
            schedule = schedules[name] = []
            for step in (0, *changes):
                value = getattr(spec.get_config(step), name)
                if not schedule or schedule[-1][1] != value:
                    schedule.append((step, value))
        return schedules

    def _store_curve(self) -> None:
        recording = self.run.recording
        assert recording, "find_work creates the recording first"
        progress = recording.progress
        frame_count = None if self.position == END else progress.find_index(self.position) + 1
        checkpoints = np.array([frame.checkpoint for frame in progress.frames[:frame_count]])
        curve = PinnedCurve(recording.task.metric_name, checkpoints)
        self.run.source.store.pinned_curves.set((self.run.spec, self.position), curve)


def _format_schedule(schedule: Schedule, tr: Translator) -> str:
    def format_value(value: object) -> str:
        if isinstance(value, bool):
            return tr("yes" if value else "no")
        return f"{value:g}" if isinstance(value, float) else str(value)

    values = [format_value(value) for _, value in schedule]
    return " → ".join(values if len(values) <= MAX_LABEL_VALUES else [values[0], "…", values[-1]])


def label_pins(
    pins: Sequence[Mapping[str, Schedule]], current: Mapping[str, Schedule], tr: Translator
) -> list[str]:
    """Return a distinct legend label for each pin, from the settings in which the runs differ."""
    labels: list[str] = []
    for number, pin in enumerate(pins, start=1):
        parts = [
            tr(f"differs.{name}").format(_format_schedule(schedule, tr))
            for name, schedule in pin.items()
            if any(other.get(name, schedule) != schedule for other in (current, *pins))
        ]
        label = ", ".join(parts) or tr("pinned")
        labels.append(f"{label} ({number})" if label in labels else label)
    return labels
