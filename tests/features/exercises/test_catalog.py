"""Every exercise, over many seeds: the solution passes, and each mistake fails with its own diagnosis."""

import math
import re
import tomllib
from contextlib import nullcontext
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from fm_core import FM, LOGISTIC, SQUARED, Trainer, numeric_gradient, rmse
from fm_lab import i18n
from fm_lab.classroom.tasks import MIN_ASSIGNMENT_SEED
from fm_lab.features.exercises import catalog
from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.formatting import get_text_entry
from fm_lab.features.exercises.formulas import to_formula
from fm_lab.features.exercises.kinds import write
from fm_lab.features.exercises.kinds.find_slip import mask_mistake
from fm_lab.features.exercises.progress import AnswerRecord
from fm_lab.features.exercises.variants import FeatureTransform, sample_transform

SEEDS = [*range(60), 202_612_345_678, 999_999_999_999_999]
TUNING_SEEDS = [1, 2, 3, 4, 5, 999_999_999_999_999]


def parametrize_exercises(kind=None):
    keys = [key for key, exercise in EXERCISES.items() if kind in (None, exercise.kind)]
    return pytest.mark.parametrize("exercise", [EXERCISES[key] for key in keys], ids=keys)


def test_exercise_keys_are_unique():
    assert len(EXERCISES) == sum(map(len, catalog.TOPICS.values()))


@parametrize_exercises()
@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_texts_have_no_unexpanded_placeholder(exercise, language):
    parts = [exercise.format_question(1, language), exercise.format_solution(1, language)]
    for part in (*parts, exercise.get_text(language, "hint"), exercise.get_text(language, "title")):
        assert part
        assert not re.search(r"<\w+>|\bnan\b|NaN", part)
        assert part.count("$") % 2 == 0


@parametrize_exercises()
@pytest.mark.parametrize("answer", ["", " ", "?", "1e999", "x" * 700])
def test_malformed_answer_is_invalid_with_a_localized_message(exercise, answer):
    grade = exercise.grade_answer(1, answer, "zh")
    assert grade.status == "invalid"
    assert re.search("[一-龥]", grade.message)


def test_no_two_mistakes_share_a_diagnosis():
    for language in i18n.LANGUAGES:
        diagnoses = list(get_text_entry(language, "mistakes").values())
        assert len(set(diagnoses)) == len(diagnoses)


def assert_numeric_grading(exercise, seed, language):
    instance = exercise.get_instance(seed)
    for answer in exercise.get_answer(seed), f"{instance.expected:.2f}", f"{instance.expected:#.3g}":
        assert exercise.grade_answer(seed, answer, language).status == "correct"
    assert instance.mistake_values.keys() == exercise.mistakes.keys()
    for mistake, value in instance.mistake_values.items():
        grade = exercise.grade_answer(seed, f"{value:.2f}", language)
        assert (grade.status, grade.message) == ("incorrect", exercise.describe_mistake(language, mistake))
    assert all(
        abs(a - b) > 0.05 for a, b in combinations([instance.expected, *instance.mistake_values.values()], 2)
    )


@parametrize_exercises("hand")
def test_by_hand_grades_the_answer_and_diagnoses_each_mistake(exercise):
    for seed in SEEDS:
        assert_numeric_grading(exercise, seed, i18n.LANGUAGES[seed % len(i18n.LANGUAGES)])
    assert len({exercise.get_answer(seed) for seed in SEEDS}) > 20
    assert exercise.grade_answer(1, "12345", "en").reason == "unknown"
    assert f"= {exercise.get_instance(1).expected:.5g}$" in exercise.format_solution(1, "en")


@pytest.mark.parametrize("seed", range(10))
def test_by_hand_answers_match_the_definition_and_finite_differences(seed):
    def get_variables_and_answer(key):
        instance = EXERCISES[key].get_instance(seed)
        return instance.variables, pytest.approx(instance.expected, abs=1e-5)

    def estimate_gradient(given, loss):
        w, V = given.get("w", np.zeros(3)), given.get("v", np.zeros((3, 1)))
        model = FM(given["score"] - FM(0, w, V).score_naive([given["x"]])[0], w, V)
        return numeric_gradient(model, [given["x"]], [given["y"]], loss, beta=given["beta"])

    given, answer = get_variables_and_answer("score")
    assert FM(given["w0"], given["w"], given["v"]).score_naive([given["x"]])[0] == answer
    given, answer = get_variables_and_answer("fast")
    assert FM(0, np.zeros(3), given["v"]).score_naive([given["x"]])[0] == answer
    given, answer = get_variables_and_answer("loss")
    assert math.log1p(math.exp(-given["y"] * given["score"])) == answer
    given, answer = get_variables_and_answer("gradient")
    assert estimate_gradient(given, SQUARED).V[given["i"], given["f"]] == answer
    given, answer = get_variables_and_answer("step")
    assert (given["w"] - given["learning_rate"] * estimate_gradient(given, LOGISTIC).w)[given["i"]] == answer


def test_seed_reproduces_the_released_answers():
    answers = [EXERCISES[key].get_answer(1) for key in ("score", "gradient", "step", "backward")]
    assert answers == ["-29", "6.6", "3.258", "4"]


@parametrize_exercises("write")
@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_write_grades_the_solution_and_diagnoses_each_mistake(exercise, language):
    assert exercise.grade_answer(1, exercise.get_answer(1), language).status == "correct"
    for mistake, mistake_formula in exercise.mistakes.items():
        grade = exercise.grade_answer(1, to_formula(mistake_formula).text, language)
        assert (grade.status, grade.reason) == ("incorrect", mistake)
        assert grade.message.startswith(exercise.describe_mistake(language, mistake))


@parametrize_exercises("write")
@pytest.mark.parametrize("seed", [2, 20231234, MIN_ASSIGNMENT_SEED + 5])
def test_a_variant_accepts_only_its_own_solution_and_diagnoses_each_mistake(exercise, seed):
    assert exercise.grade_answer(seed, exercise.get_answer(seed), "en").status == "correct"
    for other_seed in 1, 3:
        assert exercise.grade_answer(seed, exercise.get_answer(other_seed), "en").status == "incorrect"
    assert exercise.grade_answer(seed, exercise.get_answer(1), "zh").reason == "variant_ignored"
    transform = sample_transform(exercise.key, seed)
    for mistake, source in exercise.mistakes.items():
        answer = transform.apply_to_formula(to_formula(source)).text
        assert exercise.grade_answer(seed, answer, "en").reason == mistake
    assert f"{transform.scale}" in exercise.format_question(seed, "zh")
    assert exercise.get_answer(seed) in exercise.format_solution(seed, "zh")


def test_a_variant_is_the_model_on_rescaled_features():
    x, V = np.array([0.5, -2, 3]), np.array([[1, 2], [-0.5, 3], [2, 0.25]])
    transform = sample_transform("linear_time", 7)
    expected = FM(0, np.zeros(3), V).score_naive([transform.scale * x + transform.offset])[0]
    answer = to_formula(EXERCISES["linear_time"].get_answer(7))
    assert answer.value(x=x, v=V, n=3, k=2) == pytest.approx(expected)


@parametrize_exercises("write")
@pytest.mark.parametrize("scale", [0.2, 4.9, 9])
def test_rounding_error_does_not_fail_an_extreme_variant(exercise, scale, monkeypatch):
    monkeypatch.setattr(write, "sample_transform", lambda *_: FeatureTransform(scale, -9))
    assert exercise.grade_answer(2, exercise.get_answer(2), "en").is_correct


def test_no_practice_seed_has_the_variant_of_an_assignment():
    practice = {sample_transform("slope", seed) for seed in range(1000)}
    assigned = {sample_transform("slope", MIN_ASSIGNMENT_SEED + seed) for seed in range(1000)}
    assert (len(practice) > 100, len(assigned) > 800, practice & assigned) == (True, True, set())


def test_the_formula_without_its_variant_has_credit_only_in_a_solved_record():
    exercise, answer = EXERCISES["slope"], EXERCISES["slope"].get_answer(1)
    assert exercise.grade_record(7, AnswerRecord(answer, 1, solved=True), "en").is_correct
    assert not exercise.grade_record(7, AnswerRecord(answer, 1), "en").is_correct
    assert not exercise.grade_record(7, AnswerRecord("x[i]", 1, solved=True), "en").is_correct


@parametrize_exercises("slip")
def test_only_the_first_incorrect_line_is_accepted(exercise):
    for seed in SEEDS:
        instance = exercise.get_instance(seed)
        changed = [line != original for line, original in zip(instance.lines, exercise.lines, strict=True)]
        assert exercise.get_answer(seed) == str(changed.index(True) + 1)
        reasons = ["inherited" if is_changed else "sound" for is_changed in changed]
        reasons[changed.index(True)] = ""
        grades = [exercise.grade_answer(seed, line, "en") for line in exercise.get_choices(seed)]
        assert [grade.reason for grade in grades] == reasons
        assert [grade.status == "correct" for grade in grades] == [not reason for reason in reasons]
        assert exercise.describe_mistake("zh", instance.injection.mistake.key) in exercise.format_solution(
            seed, "zh"
        )
        assert not np.allclose(*exercise.evaluate_mistake(instance, instance.variables), atol=0.05)
        for condition in instance.injection.mistake.masked_by:
            assert np.allclose(
                *exercise.evaluate_mistake(instance, mask_mistake(condition, instance.variables))
            )
    assert {exercise.get_instance(seed).injection for seed in SEEDS} == set(exercise.slips)


@pytest.mark.parametrize("seed", range(12))
def test_the_numpy_lines_match_numpy_execution_and_finite_differences(seed):
    def execute_lines(lines, variables):
        scope = {**variables, "V": variables["v"], "sigmoid": lambda z: 1 / (1 + np.exp(-z))}
        exec("\n".join(lines), scope)
        return scope

    for key in "numpy", "backward":
        exercise = EXERCISES[key]
        instance = exercise.get_instance(seed)
        name = instance.lines[instance.injection.line_index].partition(" = ")[0]
        results = [
            execute_lines(lines, instance.variables)[name] for lines in (instance.lines, exercise.lines)
        ]
        assert np.allclose(results, exercise.evaluate_mistake(instance, instance.variables))

    given = EXERCISES["backward"].get_instance(seed).variables
    model = FM(given["w0"], given["w"], given["v"])
    score = model.score_naive([given["x"]])[0]
    assert execute_lines(EXERCISES["numpy"].lines, given)["score"] == pytest.approx(score)
    actual = execute_lines(EXERCISES["backward"].lines, given | {"score": score})
    estimate = numeric_gradient(model, [given["x"]], [given["y"]], LOGISTIC, beta=given["beta"])
    expected = [estimate.w0, *estimate.w, estimate.V[given["i"], given["f"]]]
    assert [actual["grad_w0"], *actual["grad_w"], actual["grad_v"]] == pytest.approx(expected, abs=1e-5)


@parametrize_exercises("tune")
def test_tune_accepts_exactly_the_options_that_the_key_lists(exercise):
    for seed in TUNING_SEEDS:
        sweep = exercise.get_sweep(seed)
        grades = {option: exercise.grade_answer(seed, option, "en") for option in exercise.get_choices(seed)}
        passing = [option for option, run in sweep.runs.items() if run.final_rmse <= sweep.target_rmse]
        accepted = [option for option, grade in grades.items() if grade.status == "correct"]
        assert accepted == (passing[:1] if exercise.smallest else passing)
        assert exercise.get_answer(seed) in accepted
        assert re.findall(r"^\| (\S+) .*✓", exercise.format_solution(seed, "en"), re.MULTILINE) == accepted
        assert f"{exercise.start:g}" not in accepted
        for option in grades.keys() - accepted:
            direction = "low" if float(option) < float(accepted[0]) else "high"
            assert grades[option].message.endswith(exercise.get_text("en", direction))
    assert len({exercise.get_answer(seed) for seed in TUNING_SEEDS}) > 1


@pytest.mark.parametrize("seed", TUNING_SEEDS)
def test_initial_options_diverge_and_overfit(seed):
    assert EXERCISES["diverging"].grade_answer(seed, "3", "en").reason == "diverged"
    runs = EXERCISES["overfitting"].get_sweep(seed).runs
    best = runs[EXERCISES["overfitting"].get_answer(seed)]
    assert runs["0"].training_rmse[-1] < best.training_rmse[-1] < best.final_rmse < runs["0"].final_rmse
    assert runs["0"].final_rmse > 1.5 * runs["0"].training_rmse[-1]


def test_run_matches_the_trainer_and_uses_no_default_hyperparameter():
    exercise = EXERCISES["smallest_k"]
    data = exercise.data(6)  # four factors
    trainer = Trainer(data.X, data.y, SQUARED, k=4, seed=6, **exercise.fixed)
    for _ in range(exercise.epochs):
        trainer.epoch()
    error = rmse(data.y_validation, trainer.model.score_naive(data.X_validation))
    assert exercise.train_option(data, 4, 6).final_rmse == pytest.approx(error, abs=1e-3)
    assert error < 0.36 < 0.6 < exercise.train_option(data, 3, 6).final_rmse
    for tune in catalog.TRAINING:
        required = {"solver", "k", "beta", "init_scale", "rescale"}
        required |= set() if tune.fixed["solver"] == "als" else {"learning_rate", "batch_size"}
        assert required <= {*tune.fixed, tune.knob}


def test_only_an_uncached_sweep_enters_the_job_context():
    entered_keys = []
    for exercise in [*EXERCISES.values(), *EXERCISES.values()]:
        exercise.prepare_instance(987_654, lambda key=exercise.key: nullcontext(entered_keys.append(key)))
    assert entered_keys == ["diverging", "overfitting", "smallest_k"]


def test_the_example_in_the_docs_is_a_working_exercise(monkeypatch):
    documentation = (Path(__file__).parents[3] / "docs" / "exercises.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", documentation, re.DOTALL))
    exercise = eval(blocks["python"], vars(catalog))
    for table, additions in tomllib.loads(blocks["toml"]).items():
        for key, value in additions.items():
            monkeypatch.setitem(get_text_entry("en", table), key, value)
    for seed in range(20):
        assert_numeric_grading(exercise, seed, "en")
    n, k = exercise.get_instance(1).variables["n"], exercise.get_instance(1).variables["k"]
    assert f"n = {n}" in exercise.format_question(1, "en")
    assert r"\langle" in exercise.format_question(1, "en")
    assert f"= {1 + n + n * k}$" in exercise.format_solution(1, "en")


# Each target equals the released one. With the first two, ALS stalls at the true k.
@pytest.mark.parametrize(
    ("seed", "true_k", "target"),
    [(20231234, 5, 0.43), (0, 5, 0.42), (1, 2, 0.38), (3, 4, 0.42), (4, 3, 0.41)],
)
def test_the_smallest_k_is_the_true_k(seed, true_k, target):
    exercise = EXERCISES["smallest_k"]
    assert exercise.get_sweep(seed).target_rmse == target
    reasons = [exercise.grade_answer(seed, str(k), "en").reason for k in range(8)]
    assert reasons == ["low"] * true_k + [""] + ["high"] * (7 - true_k)


def test_only_a_solved_record_keeps_the_answer_from_before_restarts():
    records = [AnswerRecord("6", 1, solved=True), AnswerRecord("6", 1), AnswerRecord("7", 1, solved=True)]
    statuses = [EXERCISES["smallest_k"].grade_record(20231234, record, "en").status for record in records]
    assert statuses == ["correct", "incorrect", "incorrect"]
