"""Samples an exercise's variables from a seed.

Only `random.Random.random` is used, because Python guarantees its sequence across versions. A printed
sheet therefore keeps matching the page.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

type Variables = dict[str, Any]


@dataclass(frozen=True)
class Pick:
    """A scalar sampled uniformly from `values`, or an array of such scalars with this `shape`."""

    values: Sequence[float]
    shape: tuple[int, ...] = ()


def sample_element[T](values: Sequence[T], rng: Random) -> T:
    return values[int(rng.random() * len(values))]


def sample_variables(picks: Mapping[str, Pick], rng: Random) -> Variables:
    """Return a value for each name in `picks`, and the sizes n and k that x and v imply."""
    variables: Variables = {}
    for name, pick in picks.items():
        values = [sample_element(pick.values, rng) for _ in range(math.prod(pick.shape))]
        variables[name] = np.reshape(values, pick.shape).astype(float) if pick.shape else values[0]
    for name in ("x", "v"):
        variables |= zip("nk", np.shape(variables.get(name, 0)), strict=False)
    return variables


def sample_until_accepted[T](
    exercise_key: str, seed: int, try_sample: Callable[[Random], T | None], max_attempts: int = 500
) -> T:
    """Rejection sampling: return the first result of `try_sample` that is not None."""
    rng = Random(f"{exercise_key}:{seed}")
    for _ in range(max_attempts):
        if (sample := try_sample(rng)) is not None:
            return sample
    raise ValueError(
        f"exercise {exercise_key!r}, seed {seed}: none of {max_attempts} samples separates "
        "the correct answer from the incorrect ones"
    )
