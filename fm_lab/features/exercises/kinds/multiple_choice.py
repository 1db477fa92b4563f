"""Multiple choice: a conceptual question whose options the seed shuffles."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase

from fm_lab.features.exercises.exercise import Exercise, Grade
from fm_lab.features.exercises.formatting import format_message, join_paragraphs


@dataclass(frozen=True, eq=False)
class MultipleChoice(Exercise):
    """An exercise that asks for the letter of the one correct option.

    Parameters
    ----------
    correct : str
        The correct option's key in the exercise's `options` table.
    distractors : sequence of str
        The keys of the incorrect options. Each has its diagnosis in the exercise's `diagnoses` table.
    """

    kind = "choice"

    correct: str
    distractors: Sequence[str]

    def get_choices(self, seed: int) -> dict[str, str]:
        """Return the option key for each letter. `Random.shuffle` is not stable across Python versions."""
        rng = Random(f"{self.key}:{seed}")
        option_keys = sorted((self.correct, *self.distractors), key=lambda _: rng.random())
        return dict(zip(ascii_uppercase, option_keys, strict=False))

    def format_choices(self, seed: int, language: str) -> dict[str, str]:
        return {
            letter: f"**{letter}** &ensp; {self.get_text(language, f'options.{option_key}')}"
            for letter, option_key in self.get_choices(seed).items()
        }

    def get_answer(self, seed: int) -> str:
        return next(letter for letter, key in self.get_choices(seed).items() if key == self.correct)

    def grade_answer(self, seed: int, answer: str, language: str) -> Grade:
        option_key = self.get_choices(seed).get(answer)
        if option_key is None:
            return Grade("invalid", "empty", format_message(language, "choice.empty"))
        if option_key == self.correct:
            return Grade("correct", message=self.get_text(language, "why"))
        return Grade("incorrect", option_key, self.describe_mistake(language, option_key))

    def format_solution(self, seed: int, language: str) -> str:
        correct_option = self.format_choices(seed, language)[self.get_answer(seed)]
        return join_paragraphs(correct_option, self.get_text(language, "why"))

    def describe_mistake(self, language: str, mistake_key: str) -> str:
        return self.get_text(language, f"diagnoses.{mistake_key}")
