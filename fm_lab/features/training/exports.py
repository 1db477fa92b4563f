"""Exports of a run: its curves as CSV, and a script that reproduces it."""

import csv
import io

from fm_lab.features.training.datasets import DatasetSource
from fm_lab.live_training.run import TrainingRun


def format_curves_csv(run: TrainingRun) -> str:
    """Return one row for each checkpoint. The column names are a public format."""
    metric = run.task.metric_name
    rows = [
        {
            "epoch": checkpoint.epoch,
            "seconds": checkpoint.seconds,
            "training_loss": checkpoint.training_loss,
            "validation_loss": checkpoint.validation_loss,
            f"training_{metric}": checkpoint.training_metric,
            f"validation_{metric}": checkpoint.validation_metric,
        }
        for checkpoint in run.checkpoints
    ]
    output = io.StringIO()
    writer = csv.DictWriter(output, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return output.getvalue()


def _format_call(name: str, *arguments: str, **keywords: object) -> str:
    return f"{name}({', '.join([*arguments, *(f'{key}={value!r}' for key, value in keywords.items())])})"


def generate_script(run: TrainingRun, source: DatasetSource) -> str:
    """Return a program that repeats the run's steps and prints its last checkpoint, as the page does.

    A Trainer that diverges rolls back to an earlier model, so the program evaluates before those steps.
    """
    loader, metric = source.loader, run.task.metric_name
    arguments = run.task.get_trainer_arguments(run.initial_config)
    trainer = _format_call("Trainer", "data.X", "data.y", "data.loss", **arguments, rescale=run.task.rescale)
    changes = "".join(f"    {step}: {values!r},\n" for step, values in run.get_argument_changes().items())
    script = f'''"""Repeats a run of FM Lab's training page. It needs FM Lab installed."""

from fm_core import {"Diverged, " if run.divergence else ""}Trainer, {metric}
from {loader.__module__} import {loader.__name__}

data = {_format_call(loader.__name__, **dict(source.arguments))}
trainer = {trainer}
changes = {{  # step: the settings changed before it
{changes}}}


def train_until(step_count):
    while trainer.steps < step_count:
        for name, value in changes.get(trainer.steps, {{}}).items():
            setattr(trainer, name, value)
        trainer.step()


train_until({run.last_checkpoint_step})
score = trainer.score(data.X_validation)
print("epochs", trainer.epochs)
print("validation loss", data.loss.value(data.y_validation, score).mean())
print("validation {metric}", {metric}(data.y_validation, score))
'''
    if run.divergence:
        script += f"""
try:  # training diverges before the next checkpoint
    train_until({run.trainer.steps})
except Diverged as error:
    print(error)
"""
    return script
