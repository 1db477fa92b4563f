"""By hand: compute one number. An answer that matches a known mistake gets that mistake's diagnosis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from fm_core.formula import Formula, format_number_latex
from fm_lab.features.exercises.exercise import Exercise, Grade
from fm_lab.features.exercises.formatting import (
    format_equation,
    format_message,
    format_variables,
    get_text_entry,
    join_paragraphs,
)
from fm_lab.features.exercises.formulas import to_formula
from fm_lab.features.exercises.sampling import Pick, Variables, sample_until_accepted, sample_variables
from fm_lab.runtime.cache import Cache
from fm_lab.ui.number_parsing import NumberInputError, parse_number

type StepFormulas = Mapping[str, Formula | str]

TOLERANCE = 0.01  # two decimals, allowing for rounded intermediate results

_instances = Cache(LRUCache(1024))


@dataclass(frozen=True)
class ByHandInstance:
    """A seed's variables, the expected answer, and the answer that each mistake gives."""

    variables: Variables
    expected: float
    mistake_values: dict[str, float]


class EvaluatedStep(NamedTuple):
    name: str
    formula: Formula
    variables: Variables
    value: float


@dataclass(frozen=True, eq=False)
class ByHand(Exercise):
    """An exercise that asks for the value of the last of `steps`.

    Parameters
    ----------
    given : mapping of str to Pick
        The variables to sample.
    steps : mapping of str to Formula or str
        The formula of each intermediate result, in evaluation order. A name such as "s[f]" is a vector.
    mistakes : mapping
        For each key in the `[mistakes]` table, the steps that the mistake replaces.
    """

    kind = "hand"

    given: Mapping[str, Pick]
    steps: StepFormulas
    mistakes: Mapping[str, StepFormulas]

    def get_instance(self, seed: int) -> ByHandInstance:
        return _instances.get_or_compute(
            (self, seed), lambda: sample_until_accepted(self.key, seed, self._try_instance)
        )

    def format_question(self, seed: int, language: str) -> str:
        variables = self.get_instance(seed).variables
        given = format_variables({name: variables[name] for name in self.given})
        return join_paragraphs(self.get_text(language, "ask"), given)

    def get_answer(self, seed: int) -> str:
        return f"{round(self.get_instance(seed).expected, 3):z.12g}"

    def grade_answer(self, seed: int, answer: str, language: str) -> Grade:
        instance = self.get_instance(seed)
        grade = grade_number(answer, instance.expected, instance.mistake_values, TOLERANCE, language)
        if grade.reason in instance.mistake_values:
            return replace(grade, message=self.describe_mistake(language, grade.reason))
        return grade

    def format_solution(self, seed: int, language: str) -> str:
        variables, symbols = self.get_instance(seed).variables, get_text_entry(language, "symbols")
        equations = [
            format_equation(
                to_formula(step.name).to_latex(symbols=symbols),
                step.formula.to_latex(symbols=symbols),
                step.formula.to_latex(numbers=step.variables, digits=5),
                format_number_latex(step.value, 5),
            )
            for step in _evaluate_steps(self.steps, variables)
            if "f" not in variables or step.variables["f"] == variables["f"]
        ]
        return join_paragraphs(*equations, self.get_text(language, "why"))

    def _try_instance(self, rng: Random) -> ByHandInstance | None:
        """Return None if two answers are close, since the diagnosis would then be ambiguous."""
        variables = sample_variables(self.given, rng)
        values: list[float] = []
        for overrides in ({}, *self.mistakes.values()):
            *_, last_step = _evaluate_steps({**self.steps, **overrides}, variables)
            if not all(abs(last_step.value - other) > 5 * TOLERANCE + abs(other) / 50 for other in values):
                return None
            values.append(last_step.value)
        expected, *mistake_values = values
        return ByHandInstance(variables, expected, dict(zip(self.mistakes, mistake_values, strict=True)))


def grade_number(
    answer: str, expected: float, mistake_values: Mapping[str, float], tolerance: float, language: str
) -> Grade:
    """Grade a numeric answer. If it matches one of `mistake_values`, the reason is that mistake's key."""
    try:
        number = parse_number(answer)
    except NumberInputError as error:
        return Grade("invalid", error.code, format_message(language, f"number.{error.code}"))
    if number.is_close(expected, tolerance):
        return Grade("correct")
    for mistake_key, value in mistake_values.items():
        if number.is_close(value, tolerance):
            return Grade("incorrect", mistake_key)
    if number.resolution < 1 and number.is_rounding_of(expected):
        return Grade("invalid", "coarse", format_message(language, "number.coarse"))
    return Grade("incorrect", "unknown", format_message(language, "number.unknown"))


def _evaluate_steps(steps: StepFormulas, variables: Variables) -> Iterator[EvaluatedStep]:
    """Yield each step in order, and a vector step once for each factor."""
    for name, source in steps.items():
        formula = to_formula(source)
        if name.endswith("[f]"):
            vector = np.zeros(variables["k"])
            for f in range(len(vector)):
                factor_variables = variables | {"f": f}
                vector[f] = formula.value(**factor_variables)
                yield EvaluatedStep(name.replace("[f]", f"[{f}]"), formula, factor_variables, vector[f])
            variables = variables | {name.removesuffix("[f]"): vector}
        else:
            value = formula.value(**variables)
            yield EvaluatedStep(name, formula, variables, value)
            variables = variables | {name: value}
