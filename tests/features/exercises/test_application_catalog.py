"""The exercises on the model family, CTR and retrieval, against independent computations."""

import math
from itertools import combinations

import numpy as np
import pytest
from apps import get_document, get_page_text, open_page, run_page, set_parameters

from fm_core import FM, sigmoid
from fm_lab import i18n
from fm_lab.features.exercises.application_catalog import APPLICATIONS
from fm_lab.features.exercises.assignment_task import create_exercise_tasks
from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.documents import build_sheet

MULTIPLE_CHOICE = [exercise for exercise in APPLICATIONS if exercise.kind == "choice"]


def get_variables_and_answer(key, seed):
    instance = EXERCISES[key].get_instance(seed)
    return instance.variables, pytest.approx(instance.expected)


@pytest.mark.parametrize("seed", range(10))
def test_numeric_answers_match_independent_computations(seed):
    given, answer = get_variables_and_answer("poly2_parameters", seed)
    assert sum(len(list(combinations(range(given["n"]), degree))) for degree in range(3)) == answer

    given, answer = get_variables_and_answer("ffm_parameters", seed)
    assert 1 + given["n"] + np.zeros((given["n"], given["F"], given["k"])).size == answer

    given, answer = get_variables_and_answer("downsampling", seed)
    assert 100 * sigmoid(math.log(given["q"] / (1 - given["q"])) + math.log(given["r"])) == answer

    given, answer = get_variables_and_answer("retrieval", seed)
    full_score, user_score = FM(0, given["w"], given["v"]).score_naive(
        [given["x"], given["x"] * [1, 1, 0, 0]]
    )
    assert full_score - user_score == answer


@pytest.mark.parametrize("exercise", MULTIPLE_CHOICE, ids=lambda exercise: exercise.key)
@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_one_option_is_correct_and_each_other_has_its_own_diagnosis(exercise, language):
    for seed in range(20):
        labels = exercise.format_choices(seed, language)
        grades = {letter: exercise.grade_answer(seed, letter, language) for letter in labels}
        (letter,) = (letter for letter, grade in grades.items() if grade.is_correct)
        assert letter == exercise.get_answer(seed)
        assert labels[letter].endswith(exercise.get_text(language, f"options.{exercise.correct}"))
        assert len({grade.message for grade in grades.values()}) == 4
    assert {exercise.get_answer(seed) for seed in range(40)} == set("ABCD")


def test_the_sheet_prints_the_options_in_its_language():
    sheet = "\n".join(build_sheet("1", "zh", include_solutions=False))
    assert EXERCISES["fm_or_mf"].get_text("zh", "options.biases") in sheet


def test_the_applications_come_last_and_renumber_no_exercise():
    assert list(EXERCISES.values())[-len(APPLICATIONS) :] == APPLICATIONS


def test_a_selected_option_is_graded_and_survives_a_change_of_language():
    exercise = EXERCISES["fm_or_ffm"]
    app = open_page("exercises", ex=exercise.key)
    assert get_document(app).select_one('p > a[data-page="family"]')
    app = run_page(app.radio[0].set_value(exercise.get_answer(1)))
    app = run_page(app.button("check").click())
    assert "Correct." in get_page_text(app)
    assert set_parameters(app, lang="zh").radio[0].value == exercise.get_answer(1)


def test_an_assignment_shows_the_options_and_links_a_mistake_to_its_page():
    task, exercise = create_exercise_tasks()["fm_or_svm"], EXERCISES["fm_or_svm"]
    labels = task.create_prompt(1, "en").choices
    (letter,) = (letter for letter, label in labels.items() if "hinge loss" in label)
    assert task.mark_answer(1, letter, "", "en").status == "incorrect"
    assert task.describe_mistake("loss", "en") == (exercise.get_text("en", "diagnoses.loss"), "family")
