"""The variants of a formula exercise: the seed selects a transform x → a·x + b of the features."""

import re
from dataclasses import dataclass
from random import Random

from fm_core.formula import Formula
from fm_lab.classroom.tasks import MIN_ASSIGNMENT_SEED
from fm_lab.features.exercises.sampling import Variables, sample_element

DEFAULT_SEED = 1  # has the lesson's own formulas
# Practice has integers and assignments have none, so no practice seed gives an assignment's answer.
PRACTICE_VALUES = range(2, 10)
ASSIGNMENT_VALUES = [tenths / 10 for tenths in range(2, 50) if tenths % 10]


@dataclass(frozen=True)
class FeatureTransform:
    scale: float
    offset: float

    def apply_to_formula(self, formula: Formula) -> Formula:
        """Return `formula` with each x[i] replaced by (scale * x[i] + offset)."""
        replacement = rf"({self.scale} * \g<0> {'-' if self.offset < 0 else '+'} {abs(self.offset)})"
        return Formula(re.sub(r"\bx\[\w+\]", replacement, formula.text))

    def apply_to_variables(self, variables: Variables) -> Variables:
        """Return `variables` with the transformed x, and the sums s of the transformed x."""
        x = self.scale * variables["x"] + self.offset
        return variables | {"x": x, "s": x @ variables["v"]}

    def restore_features(self, variables: Variables) -> Variables:
        """Return `variables` with the raw x that this transform maps to theirs. The sums s are unchanged."""
        return variables | {"x": ((variables["x"] - self.offset) / self.scale).round(13)}


def sample_transform(exercise_key: str, seed: int) -> FeatureTransform | None:
    if seed == DEFAULT_SEED:
        return None
    rng = Random(f"{exercise_key}:{seed}:variant")
    values = ASSIGNMENT_VALUES if seed >= MIN_ASSIGNMENT_SEED else PRACTICE_VALUES
    scale, magnitude, sign = (sample_element(options, rng) for options in (values, values, (-1, 1)))
    return FeatureTransform(scale, sign * magnitude)
