"""Find the mistake: the seed selects one line of a derivation, or of NumPy code, to make incorrect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from cachetools import LRUCache

from fm_core.formula import Formula
from fm_core.mistakes import FormulaMistake
from fm_lab.features.exercises.exercise import Exercise, Grade
from fm_lab.features.exercises.formatting import (
    format_code_span,
    format_equation,
    format_message,
    format_value,
    format_variables,
    get_text_entry,
    join_paragraphs,
)
from fm_lab.features.exercises.formulas import expand_placeholders, to_formula
from fm_lab.features.exercises.sampling import (
    Pick,
    Variables,
    sample_element,
    sample_until_accepted,
    sample_variables,
)
from fm_lab.runtime.cache import Cache

_instances = Cache(LRUCache(1024))


@dataclass(frozen=True)
class InjectedMistake:
    """`mistake` first occurs at `line_index`. `replacement` overrides its (old, new) substrings."""

    line_index: int
    mistake: FormulaMistake
    replacement: tuple[str, str] | None = None


@dataclass(frozen=True)
class FindSlipInstance:
    """A seed's mistake, the lines with that mistake applied, and variables that expose it."""

    injection: InjectedMistake
    lines: tuple[str, ...]
    variables: Variables


@dataclass(frozen=True, eq=False)
class FindSlip(Exercise):
    """An exercise that asks for the number of the first incorrect line.

    Parameters
    ----------
    lines : sequence of str
        The correct lines: either equal formulas, or assignments such as "s = x @ V".
    given : mapping of str to Pick
        The variables to sample for the counterexample.
    slips : sequence of InjectedMistake
        The seed selects one. In a derivation it propagates to the later lines.
    """

    kind = "slip"

    lines: Sequence[str]
    given: Mapping[str, Pick]
    slips: Sequence[InjectedMistake]

    @property
    def is_code(self) -> bool:
        return " = " in self.lines[0]

    def get_instance(self, seed: int) -> FindSlipInstance:
        return _instances.get_or_compute((self, seed), lambda: self._sample_instance(seed))

    def get_choices(self, seed: int) -> dict[str, str]:
        return {
            str(index + 1): f"**{index + 1}** &ensp; {self._format_line(index, line)}"
            for index, line in enumerate(self.get_instance(seed).lines)
        }

    def get_answer(self, seed: int) -> str:
        return str(self.get_instance(seed).injection.line_index + 1)

    def grade_answer(self, seed: int, answer: str, language: str) -> Grade:
        if answer not in self.get_choices(seed):
            return Grade("invalid", "empty", format_message(language, "slip.empty"))
        instance, index = self.get_instance(seed), int(answer) - 1
        if index == instance.injection.line_index:
            return Grade("correct", message=self.format_solution(seed, language))
        if instance.lines[index] != self.lines[index]:
            return Grade("incorrect", "inherited", format_message(language, "slip.inherited", line=answer))
        justification = expand_placeholders(get_text_entry(language, f"exercise.{self.key}.lines")[index])
        message = format_message(language, "slip.sound", line=answer, reason=justification)
        return Grade("incorrect", "sound", message)

    def format_solution(self, seed: int, language: str) -> str:
        instance = self.get_instance(seed)
        index, mistake = instance.injection.line_index, instance.injection.mistake

        def format_comparison(message_key: str, variables: Variables) -> str:
            actual, expected = map(format_value, self.evaluate_mistake(instance, variables))
            return format_message(language, message_key, line=index + 1, wrong=actual, right=expected)

        relevant_lines = (*instance.lines[: index + 1], self.lines[index])
        used_names = {name for line in relevant_lines for name in _parse_expression(line).names}
        given = {name: instance.variables[name] for name in self.given if {name, name.upper()} & used_names}
        diagnosis = self.describe_mistake(language, mistake.key)
        return join_paragraphs(
            format_message(language, "slip.found", line=index + 1, what=diagnosis),
            format_message(language, "slip.mended", line=self._format_line(index, self.lines[index])),
            f"{format_message(language, 'slip.exposed')} &ensp; {format_variables(given)}",
            format_comparison("slip.values", instance.variables),
            *(
                format_comparison(f"slip.hidden.{condition}", mask_mistake(condition, instance.variables))
                for condition in mistake.masked_by
            ),
        )

    def evaluate_mistake(self, instance: FindSlipInstance, variables: Variables) -> tuple[float, float]:
        """Return the values of the first incorrect line and of its correct form."""
        index = instance.injection.line_index
        variables = variables | {"V": variables["v"]}
        if self.is_code:
            for line in self.lines[:index]:
                variables[line.partition(" = ")[0]] = _parse_expression(line).value(**variables)
        actual = _parse_expression(instance.lines[index]).value(**variables)
        return actual, _parse_expression(self.lines[index]).value(**variables)

    def _format_line(self, index: int, line: str) -> str:
        if self.is_code:
            return format_code_span(line)
        latex = to_formula(line).latex
        return format_equation("", latex) if index else format_equation(latex)

    def _sample_instance(self, seed: int) -> FindSlipInstance:
        injection = sample_element(self.slips, Random(f"{self.key}:{seed}:slip"))
        old, new = injection.replacement or (injection.mistake.original, injection.mistake.replacement)
        last_index = injection.line_index if self.is_code else len(self.lines)
        lines = tuple(
            line.replace(old, new) if injection.line_index <= index <= last_index else line
            for index, line in enumerate(self.lines)
        )

        def try_instance(rng: Random) -> FindSlipInstance | None:
            instance = FindSlipInstance(injection, lines, sample_variables(self.given, rng))
            actual, expected = self.evaluate_mistake(instance, instance.variables)
            return instance if np.max(np.abs(actual - expected)) > 0.1 else None

        return sample_until_accepted(self.key, seed, try_instance)


def mask_mistake(condition: str, variables: Variables) -> Variables:
    """Return `variables`, changed to satisfy a `condition` under which a mistake has no effect."""
    overrides: dict[str, Variables] = {
        "binary_x": {"x": np.ones(variables["n"])},
        "one_factor": {"k": 1, "v": variables["v"][:, :1], "f": 0},
        "no_penalty": {"beta": 0},
        "theta_one": {"w0": 1},
        "positive_label": {"y": 1},
    }
    return variables | overrides[condition]


def _parse_expression(line: str) -> Formula:
    """Parse a formula, or the right-hand side of an assignment."""
    return to_formula(line.rpartition(" = ")[2])
