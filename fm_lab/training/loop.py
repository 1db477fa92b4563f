"""The training loop that every page, command and estimator uses."""

from collections.abc import Iterator
from dataclasses import dataclass

from fm_core import Diverged, Trainer


@dataclass(eq=False)
class TrainingLoop:
    """Advances `trainer` until it has run `max_epochs` epochs or has diverged.

    Iterate over it to train by epochs, or call `advance` to train a number of steps. Divergence ends the
    loop and is recorded in `diverged`; the trainer keeps its last finite model. `max_epochs` and the
    trainer's hyperparameters may be changed between steps.
    """

    trainer: Trainer
    max_epochs: int
    diverged: Diverged | None = None

    @property
    def finished(self) -> bool:
        return self.diverged is not None or self.trainer.epochs >= self.max_epochs

    def advance(self, step_count: int | None = None) -> bool:
        """Train up to `step_count` steps, or to the end of the epoch. Return False after divergence."""
        try:
            for _ in range(step_count or 1):
                if self.finished:
                    break
                if step_count:
                    self.trainer.step()
                else:
                    self.trainer.epoch()
        except Diverged as error:
            self.diverged = error.with_traceback(None)  # a traceback would retain the solver's arrays
        return self.diverged is None

    def __iter__(self) -> Iterator[int]:
        """Yield the number of each epoch, from 1, after it completes."""
        while not self.finished and self.advance():
            yield round(self.trainer.epochs)

    def run_to_end(self) -> Trainer:
        """Train the remaining epochs and return the trainer. Raises Diverged."""
        while not self.finished:
            self.advance()
        if self.diverged:
            raise self.diverged
        return self.trainer
