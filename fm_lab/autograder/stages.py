"""The lab's stages, their inputs, and the marking of outputs that were computed elsewhere."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fm_lab.autograder.cases import (
    CheckCase,
    generate_batch_cases,
    generate_gradient_cases,
    generate_loss_cases,
    generate_naive_cases,
    generate_recommendation_cases,
    generate_sparse_cases,
    generate_training_cases,
)
from fm_lab.autograder.marking import find_failure


@dataclass(frozen=True)
class LabStage:
    """`definitions` are the names that the student defines. `dependencies` are the stages that it calls."""

    generate_cases: Callable[[np.random.Generator], Iterator[CheckCase]]
    definitions: tuple[str, ...]
    dependencies: tuple[str, ...] = ()


STAGES = {
    "naive": LabStage(generate_naive_cases, ("predict_naive",)),
    "fast": LabStage(generate_batch_cases, ("predict_batch",)),
    "losses": LabStage(generate_loss_cases, ("compute_squared_loss", "compute_logistic_loss")),
    "gradients": LabStage(
        generate_gradient_cases, ("compute_objective", "compute_gradients"), ("fast", "losses")
    ),
    "sparse": LabStage(generate_sparse_cases, ("predict_sparse", "apply_sgd_step")),
    "training": LabStage(
        generate_training_cases,
        ("initialize_parameters", "fit_model", "HYPERPARAMETERS"),
        ("losses", "sparse"),
    ),
    "recommend": LabStage(generate_recommendation_cases, ("recommend_movies", "USER"), ("sparse",)),
}


class Mark(NamedTuple):
    is_correct: bool
    mistake: str | None = None


def get_stage_number(stage_key: str) -> int:
    return list(STAGES).index(stage_key) + 1


def generate_cases(stage_key: str, seed: int) -> list[CheckCase]:
    """Return the stage's inputs as JSON values. They contain no expected output."""
    return list(STAGES[stage_key].generate_cases(np.random.default_rng(seed)))


def group_by_function(cases: list[CheckCase]) -> dict[str, list[int]]:
    """Return the indices of each function's cases."""
    groups: dict[str, list[int]] = {}
    for index, case in enumerate(cases):
        groups.setdefault(case["function"], []).append(index)
    return groups


def mark_outputs(stage_key: str, seed: int, outputs: object) -> Mark:
    """Mark what `run_cases` returned for `generate_cases(stage_key, seed)`. Any JSON value is accepted."""
    cases = generate_cases(stage_key, seed)
    if not isinstance(outputs, list) or len(outputs) != len(cases):
        return Mark(False)
    for indices in group_by_function(cases).values():
        if failure := find_failure(
            [cases[index] for index in indices], [outputs[index] for index in indices]
        ):
            return Mark(False, failure.mistake)
    return Mark(True)
