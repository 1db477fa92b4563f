"""Write the formula: any equivalent form is correct, and an incorrect one gets a minimal counterexample."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from random import Random

import numpy as np

from fm_core.derivations import DerivationLine, build_loss_variables, build_model_variables
from fm_core.formula import Formula, FormulaError
from fm_lab import i18n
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
from fm_lab.features.exercises.formulas import to_formula
from fm_lab.features.exercises.progress import AnswerRecord
from fm_lab.features.exercises.sampling import Pick, Variables, sample_variables
from fm_lab.features.exercises.variants import DEFAULT_SEED, FeatureTransform, sample_transform

TEST_SIZES = ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (3, 2), (4, 3), (7, 5))  # (n, k), smallest first
# The test inputs that decide the grade; the others only supply small counterexamples. Two different
# formulas almost never agree on random reals, so these need only vary the sizes, the indices and the signs.
GRADING_INPUT_INDICES = (0, 11, 19, 23)
MAX_WORK_PER_INPUT = 150_000  # an answer may be evaluated on every test input
CONTEXT_BEFORE_ERROR, CONTEXT_AFTER_ERROR = 30, 15  # characters


@dataclass(frozen=True, eq=False)
class Write(Exercise):
    """An exercise that asks for a formula, and compares it with the solution on test inputs.

    Its formulas must write each feature with an index, as x[i], for `variants.py` to transform it.

    Parameters
    ----------
    left : str
        The LaTeX of the equation's left-hand side.
    names : sequence of str
        The variables that an answer may use, besides n and k.
    right : Formula or str
        The solution.
    mistakes : mapping
        For each key in the `[mistakes]` table, the formula with that mistake.
    working : sequence
        The derivation lines that lead to `right`.
    linear : bool
        Require O(kn) operations.
    """

    kind = "write"

    left: str
    names: Sequence[str]
    right: Formula | str
    mistakes: Mapping[str, Formula | str]
    working: Sequence[DerivationLine] = ()
    linear: bool = field(default=False, kw_only=True)

    def parse_answer(self, answer: str) -> Formula:
        """Parse a student's formula, restricting its variables and its work. Raises FormulaError."""
        return Formula(answer, [*self.names, "n", "k"], work=MAX_WORK_PER_INPUT)

    def format_question(self, seed: int, language: str) -> str:
        labels = get_text_entry(language, "write.names")
        names = format_message(language, "comma").join(
            labels.get(name, format_code_span(name)) for name in (*self.names, "n", "k")
        )
        usage = format_message(language, "write.use", names=names)
        if transform := sample_transform(self.key, seed):
            variant = format_message(language, "write.variant", feature=_format_feature(transform))
            return join_paragraphs(self.get_text(language, "ask"), f"{variant} {usage}")
        return f"{self.get_text(language, 'ask')} {usage}"

    def get_answer(self, seed: int) -> str:
        return self._create_solution(seed).text

    def grade_answer(self, seed: int, answer: str, language: str) -> Grade:
        transform = sample_transform(self.key, seed) or FeatureTransform(scale=1, offset=0)
        try:
            return self._grade_formula(self.parse_answer(answer), transform, language)
        except FormulaError as error:
            return Grade("invalid", error.code, describe_formula_error(error, answer, language))

    def grade_record(self, seed: int, record: AnswerRecord, language: str) -> Grade:
        """Keep the credit for a record that was solved when every seed had the default seed's formula."""
        grade = self.grade_answer(seed, record.answer, language)
        if (
            record.solved
            and not grade.is_correct
            and self.grade_answer(DEFAULT_SEED, record.answer, language).is_correct
        ):
            return Grade("correct", message=format_message(language, "write.credited"))
        return grade

    def format_solution(self, seed: int, language: str) -> str:
        original, solution = to_formula(self.right), self._create_solution(seed)
        formulas = [*(line.formula for line in self.working if line.formula.text != original.text), original]
        paragraphs = [
            format_equation("" if index else self.left, line.latex) for index, line in enumerate(formulas)
        ]
        paragraphs.append(self.get_text(language, "why"))
        if transform := sample_transform(self.key, seed):
            paragraphs.append(
                format_message(language, "write.substitute", feature=_format_feature(transform))
            )
            paragraphs.append(format_equation(self.left, solution.latex))
        return join_paragraphs(
            *paragraphs, format_message(language, "write.typed", text=format_code_span(solution.text))
        )

    def _create_solution(self, seed: int) -> Formula:
        transform = sample_transform(self.key, seed)
        return transform.apply_to_formula(to_formula(self.right)) if transform else to_formula(self.right)

    def _grade_formula(self, answer: Formula, transform: FeatureTransform, language: str) -> Grade:
        # The test inputs stand for the transformed features, so every variant has the same expected values.
        raw_inputs = [transform.restore_features(variables) for variables in _get_grading_inputs()]
        evaluate_answer = cache(lambda index: answer.value(**raw_inputs[index]))

        def matches_values(values: Iterable[float]) -> bool:
            return all(_is_close(evaluate_answer(index), value) for index, value in enumerate(values))

        solution = to_formula(self.right)
        if matches_values(_evaluate_grading_inputs(solution)):
            if self.linear and (message := _describe_superlinear_cost(answer, language)):
                return Grade("incorrect", "slow", message)
            return Grade("correct", message=format_message(language, "write.right", count=len(raw_inputs)))
        if np.ndim(evaluate_answer(0)):
            return Grade("invalid", "vector", format_message(language, "write.vector"))
        counterexample = self._describe_counterexample(answer, transform, language)
        candidates: dict[str, Iterable[float]] = {
            key: _evaluate_grading_inputs(to_formula(source)) for key, source in self.mistakes.items()
        }
        candidates["variant_ignored"] = (solution.value(**variables) for variables in raw_inputs)
        for key, values in candidates.items():
            if matches_values(values):
                diagnosis = self.describe_mistake(language, key)
                return Grade("incorrect", key, join_paragraphs(diagnosis, counterexample))
        return Grade("incorrect", "unknown", counterexample)

    def _describe_counterexample(self, answer: Formula, transform: FeatureTransform, language: str) -> str:
        """Return the smallest failing input, preferring one whose raw features are round numbers."""
        for variables in chain(
            map(transform.apply_to_variables, generate_test_inputs()), generate_test_inputs()
        ):
            raw_variables = transform.restore_features(variables)
            actual, expected = answer.value(**raw_variables), to_formula(self.right).value(**variables)
            if not _is_close(actual, expected):
                break
        given = format_variables({name: raw_variables[name] for name in ("n", "k", *self.names)})
        return join_paragraphs(
            f"{format_message(language, 'write.counterexample')} &ensp; {given}",
            format_message(
                language, "write.values", yours=format_value(actual, 9), right=format_value(expected, 9)
            ),
        )


def describe_formula_error(error: FormulaError, answer: str, language: str) -> str:
    """Return the localized message of `error`, with an excerpt of `answer` around its position."""
    arguments = {
        name: format_code_span(value) if isinstance(value, str) else value
        for name, value in error.arguments.items()
    }
    message = i18n.translate(language, f"formula.{error.code}", **arguments)
    if not error.position or error.code == "too_long":
        return message
    before, after = answer[: error.position], answer[error.position :]
    if len(before) > CONTEXT_BEFORE_ERROR:
        before = f"…{before[-CONTEXT_BEFORE_ERROR:]}"
    if len(after) > CONTEXT_AFTER_ERROR:
        after = f"{after[:CONTEXT_AFTER_ERROR]}…"
    excerpt = format_message(
        language, "write.where", before=format_code_span(before), after=format_code_span(after)
    )
    return join_paragraphs(message, excerpt)


@cache
def generate_test_inputs() -> tuple[Variables, ...]:
    """Return three inputs per size: one of small integers, for a readable counterexample, and two real."""
    rng = Random(0)
    integers, reals = (2, 3, -1, -2), [number / 1000 for number in range(-1999, 2000, 2)]
    test_inputs = []
    for n, k in TEST_SIZES:
        shapes = {"x": (n,), "w": (n,), "v": (n, k), "w0": (), "y": ()}
        for values, i, f in ((integers, 0, 0), (reals, n - 1, k // 2), (reals, n // 2, k - 1)):
            positive = Pick([abs(value) / 4 for value in values] if values is integers else reals[1000:])
            picks = {name: Pick(values, shape) for name, shape in shapes.items()}
            variables = sample_variables(picks | {"beta": positive, "learning_rate": positive}, rng)
            variables |= build_model_variables(
                variables["x"], variables["w0"], variables["w"], variables["v"]
            )
            variables |= build_loss_variables("squared", variables["y"], variables["score"])
            test_inputs.append(variables | {"i": i, "f": f, "g": variables["multiplier"]})
    return tuple(test_inputs)


def _get_grading_inputs() -> list[Variables]:
    return [generate_test_inputs()[index] for index in GRADING_INPUT_INDICES]


@cache
def _evaluate_grading_inputs(formula: Formula) -> tuple[float, ...]:
    return tuple(formula.value(**variables) for variables in _get_grading_inputs())


def _format_feature(transform: FeatureTransform) -> str:
    return transform.apply_to_formula(to_formula("x[i]")).latex


def _is_close(actual: float, expected: float) -> bool:
    return not np.ndim(actual) and math.isclose(actual, expected, rel_tol=1e-7, abs_tol=1e-7)


def _describe_superlinear_cost(answer: Formula, language: str) -> str:
    """Return a message if the operation count grows faster than linearly in n or in k, or else ""."""
    for size_name in ("n", "k"):
        a, b, c = (answer.operations(**{"n": 5, "k": 5, size_name: size}) for size in (5, 10, 15))
        if c - b > b - a:
            return format_message(language, "write.slow", size=size_name, a=a, b=b, c=c)
    return ""
