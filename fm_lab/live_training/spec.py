"""Everything that determines a run. Equal specifications give equal runs, so all users share a recording."""

from collections.abc import Hashable
from dataclasses import fields, replace
from typing import NamedTuple, Self

from fm_core import GRADIENT_SOLVERS
from fm_lab.training.config import TrainingConfig

CONFIG_FIELDS = tuple(field.name for field in fields(TrainingConfig))


def list_adjustable_fields(solver: str) -> tuple[str, ...]:
    """Return the fields of Segment that `solver` uses."""
    if solver in GRADIENT_SOLVERS:
        return "learning_rate", "beta", "batch_size"
    return ("beta",) if solver == "als" else ()


class Segment(NamedTuple):
    """The values that apply from the end of the previous segment until `end_step` steps have been made."""

    end_step: int
    learning_rate: float
    beta: float
    batch_size: int

    def apply_to(self, config: TrainingConfig) -> TrainingConfig:
        return replace(
            config, **{name: getattr(self, name) for name in list_adjustable_fields(config.solver)}
        )


class RunSpec(NamedTuple):
    data_key: Hashable
    config: TrainingConfig  # applies after the last segment
    history: tuple[Segment, ...] = ()

    def merge_segments(self) -> Self:
        """Return the same run, without the segments after which no value changes."""
        history = tuple(
            segment
            for segment in self.history
            if segment.apply_to(self.config) != self.get_config(segment.end_step)
        )
        return self._replace(history=history)

    def get_config(self, step: int) -> TrainingConfig:
        """Return the configuration of the update that follows `step` steps."""
        segment = self.find_segment(step)
        return segment.apply_to(self.config) if segment else self.config

    def find_segment(self, step: int) -> Segment | None:
        return next((segment for segment in self.history if step < segment.end_step), None)

    def get_history_until(self, step: int) -> tuple[Segment, ...]:
        """Return the segments that reproduce the first `step` steps, whatever `config` becomes."""
        if step == 0:
            return ()
        config = self.get_config(step - 1)
        last = Segment(step, config.learning_rate, config.beta, config.batch_size)
        return *(segment for segment in self.history if segment.end_step < step), last

    def get_parent(self) -> Self | None:
        """Return this run without its last change, or None if it has no change."""
        if not self.history:
            return None
        return self._replace(config=self.history[-1].apply_to(self.config), history=self.history[:-1])
