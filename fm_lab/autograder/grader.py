"""Runs all of a stage's checks on the student's functions, in the browser or in a notebook."""

import html
import re
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fm_lab.autograder.cases import CheckCase
from fm_lab.autograder.execution import Namespace, call_case, check_finite_differences, get_definition
from fm_lab.autograder.marking import CheckFailedError, CheckFailure, find_failure
from fm_lab.autograder.ratings import ModelParameters, RatingsBenchmark
from fm_lab.autograder.rendering import ReportRenderer, SourceLocation, list_student_frames
from fm_lab.autograder.scaling import (
    check_linear_memory,
    check_linear_time,
    check_sparse_cost,
    measure_row_seconds,
)
from fm_lab.autograder.stages import STAGES, generate_cases, get_stage_number, group_by_function

PRACTICE_SEED = 0


@dataclass(frozen=True, repr=False)
class StageReport:
    """`location` is the student's line that raised. A notebook displays the report as HTML."""

    passed: bool
    html: str
    location: SourceLocation | None = None

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        text = re.sub(r"</(p|pre|li|b|small)>", "\n", re.sub(r"<svg.*?</svg>", "", self.html))
        return html.unescape(re.sub(r"<[^>]*>", "", text)).strip()


class Autograder:
    """Checks the functions in a namespace.

    Parameters
    ----------
    texts
        See `ReportRenderer`.
    load_archive
        Returns the file that `RatingsBenchmark` reads. It is called at most once.
    show_progress
        Receives the HTML of the learning curves after each epoch.
    announce_stage
        Receives a stage's key before its code runs, so that an endless loop can be attributed to it.
    """

    def __init__(
        self,
        texts: dict[str, Any],
        load_archive: Callable[[], bytes],
        show_progress: Callable[[str], object] = lambda chart: None,
        announce_stage: Callable[[str], object] = lambda stage_key: None,
    ) -> None:
        self.renderer = ReportRenderer(texts)
        self.trained_parameters: ModelParameters | None = None
        self._load_archive, self._show_progress = load_archive, show_progress
        self.announce_stage = announce_stage
        self._current_case: CheckCase | None = None
        self._details = ""  # the charts and notes below the verdict

    @cached_property
    def _benchmark(self) -> RatingsBenchmark:
        return RatingsBenchmark(self._load_archive())

    def check_stage(
        self, stage_key: str, namespace: Namespace, load_errors: dict[str, BaseException] | None = None
    ) -> StageReport:
        """Return the stage's report, or, if it fails because an earlier stage does, the report of that stage.

        `load_errors` has the exception of each stage whose top-level code raised.
        """
        load_errors = load_errors or {}
        report = self._run_checks(stage_key, namespace, load_errors)
        if report.passed and stage_key == "recommend":
            return self._demonstrate_recommendations(namespace, load_errors)
        if not report.passed and stage_key not in load_errors:
            for dependency in STAGES[stage_key].dependencies:
                with redirect_stdout(None):
                    cause = self._run_checks(dependency, namespace, load_errors, values_only=True)
                if not cause.passed:
                    return self._attribute_failure(dependency, cause)
        return report

    def _attribute_failure(self, dependency: str, cause: StageReport) -> StageReport:
        note = self.renderer.render_paragraph("dependency", number=get_stage_number(dependency))
        return replace(cause, html=note + cause.html)

    def _run_checks(
        self,
        stage_key: str,
        namespace: Namespace,
        load_errors: dict[str, BaseException],
        values_only: bool = False,
    ) -> StageReport:
        def run_all_checks() -> str:
            self.announce_stage(stage_key)
            if stage_key in load_errors:
                raise load_errors[stage_key]
            cases = generate_cases(stage_key, PRACTICE_SEED)
            for indices in group_by_function(cases).values():
                self._check_values(namespace, [cases[index] for index in indices])
            message = self.renderer.format_text("case_count", count=len(cases))
            if not values_only:
                # Timing and finite differences repeat the calls, but a training loop's output is intended.
                with nullcontext() if stage_key == "training" else redirect_stdout(None):
                    message += " " + self._check_properties(stage_key, namespace, cases)
            return message

        return self._create_report(namespace, run_all_checks)

    def _create_report(self, namespace: Namespace, run_checks: Callable[[], str]) -> StageReport:
        self._current_case, self._details = None, ""
        try:
            with np.errstate(all="ignore"):
                message = run_checks()
        except CheckFailedError as error:
            return StageReport(False, self.renderer.render_failure(error.failure) + self._details)
        except (Exception, SystemExit) as error:
            frames = list_student_frames(error, namespace)
            description = self.renderer.render_exception(error, frames, self._current_case)
            return StageReport(False, description + self._details, frames[-1] if frames else None)
        return StageReport(True, self.renderer.render_verdict(True, message) + self._details)

    def _check_values(self, namespace: Namespace, cases: list[CheckCase]) -> None:
        """Run every case, because a mistake is named only if it explains all outputs."""
        outputs = []
        try:
            for self._current_case in cases:
                outputs.append(call_case(namespace, self._current_case))
        except Exception:
            if not find_failure(cases, outputs):  # otherwise a smaller input has already failed
                raise
        self._current_case = None
        if failure := find_failure(cases, outputs):
            is_gradient = failure.reason == "value" and cases[0]["function"] == "compute_gradients"
            if is_gradient and failure.case:
                with redirect_stdout(None):
                    check_finite_differences(namespace, failure.case, failure.mistake)
            raise CheckFailedError(failure)

    def _check_properties(self, stage_key: str, namespace: Namespace, cases: list[CheckCase]) -> str:
        """Run the checks that compare more than outputs. Return a message that states their result."""
        if stage_key == "fast":
            return self._check_complexity(namespace)
        if stage_key == "gradients":
            gradient_cases = [case for case in cases if case["function"] == "compute_gradients"]
            difference = max(check_finite_differences(namespace, case) for case in gradient_cases)
            return self.renderer.format_text("finite_difference", difference=difference)
        if stage_key == "sparse":
            check_sparse_cost(namespace["predict_sparse"], namespace["apply_sgd_step"])
            return self.renderer.format_text("sparse_cost")
        return self._check_training(namespace) if stage_key == "training" else ""

    def _check_complexity(self, namespace: Namespace) -> str:
        naive_seconds: dict[int, float] = {}
        self.announce_stage("naive")
        with suppress(Exception):  # an unfinished first stage only removes its curve
            naive_seconds = measure_row_seconds(get_definition(namespace, "predict_naive"), is_batch=False)
        self.announce_stage("fast")
        batch_seconds = measure_row_seconds(namespace["predict_batch"], is_batch=True)
        self._details = self.renderer.render_times(naive_seconds, batch_seconds)
        check_linear_time(namespace["predict_batch"], batch_seconds)
        check_linear_memory(namespace["predict_batch"])
        return self.renderer.format_text("linear_time")

    def _check_training(self, namespace: Namespace) -> str:
        history: list[float] = []

        def record_epoch(rmse: float) -> None:
            history.append(rmse)
            self._details = self.renderer.render_curves(self._benchmark, history)
            self._show_progress(self._details)

        self.trained_parameters = None
        parameters, rmse = self._benchmark.train_model(namespace, record_epoch)
        values = {"rmse": rmse, "linear": min(self._benchmark.linear_curve)}
        if not rmse < values["linear"]:
            raise CheckFailedError(CheckFailure("linear_wins", values))
        self.trained_parameters = parameters
        return self.renderer.format_text("linear_beaten", **values)

    def _demonstrate_recommendations(
        self, namespace: Namespace, load_errors: dict[str, BaseException]
    ) -> StageReport:
        if self.trained_parameters is None:
            report = self.check_stage("training", namespace, load_errors)
            if self.trained_parameters is None:
                return self._attribute_failure("training", report)
        parameters = self.trained_parameters

        def list_movies() -> str:
            self._details = self.renderer.render_movies(self._benchmark.list_movies(namespace, parameters))
            return self.renderer.format_text("recommended", user=int(namespace["USER"]))

        return self._create_report(namespace, list_movies)
