"""The HTML of a stage's report. Everything that comes from the student's code is escaped."""

import linecache
import math
import traceback
from html import escape
from typing import Any

import numpy as np

from fm_lab.autograder.cases import ROW_ARGUMENTS, CheckCase, decode_arguments
from fm_lab.autograder.charts import ChartAxis, ChartSeries, build_line_chart
from fm_lab.autograder.marking import CheckFailure
from fm_lab.autograder.ratings import RatingsBenchmark
from fm_lab.autograder.scaling import FEATURE_COUNTS

MAX_MESSAGE_LENGTH = 1000
MAX_FRAME_COUNT = 6
TIME_TICKS = {1e-6: "1 µs", 1e-5: "10 µs", 1e-4: "0.1 ms", 1e-3: "1 ms", 1e-2: "10 ms", 1e-1: "0.1 s"}
RMSE_TICKS = {value: f"{value:.2f}" for value in (0.82, 0.84, 0.86, 0.88, 0.90)}

SourceLocation = tuple[str, int]  # a file name and a line number


def format_array(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return str(value)
    formatter: Any = {"float_kind": "{:.7g}".format}
    return np.array2string(value, separator=", ", formatter=formatter, threshold=60)


def list_student_frames(error: BaseException, namespace: dict[str, Any]) -> list[SourceLocation]:
    """Return the locations of `error` in the student's code, innermost last."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return [(error.filename, error.lineno)]
    frames = traceback.walk_tb(error.__traceback__)
    locations = [(frame.f_code.co_filename, line) for frame, line in frames if frame.f_globals is namespace]
    return locations[-MAX_FRAME_COUNT:]


class ReportRenderer:
    """`texts` has the HTML templates "report", "failures" and "mistakes", and the charts' "colors"."""

    def __init__(self, texts: dict[str, Any]) -> None:
        self._texts = texts

    def format_text(self, key: str, table: str = "report", /, **values: Any) -> str:
        escaped = {name: escape(value) if isinstance(value, str) else value for name, value in values.items()}
        template: str = self._texts[table][key]
        return template.format(**escaped)

    def render_paragraph(self, key: str, /, **values: Any) -> str:
        return f"<p>{self.format_text(key, **values)}</p>"

    def render_verdict(self, has_passed: bool, message: str) -> str:
        verdict, key = ("right", "passed") if has_passed else ("wrong", "failed")
        return f'<p><b data-verdict="{verdict}">{self.format_text(key)}</b> {message}</p>'

    def _render_value(self, key: str, *texts: str) -> str:
        listings = "".join(f"<pre>{escape(text)}</pre>" for text in texts)
        return f'<div data-value="{key}"><small>{self.format_text(key)}</small>{listings}</div>'

    def _render_input(self, case: CheckCase) -> str:
        lines = []
        for name, value in decode_arguments(case).items():
            if name not in (*ROW_ARGUMENTS, "rng", "report"):
                lines.append(f"{name} = " + format_array(value).replace("\n", "\n" + " " * (len(name) + 3)))
        return self._render_value("input", *lines)

    def render_failure(self, failure: CheckFailure) -> str:
        html = self.render_verdict(False, self.format_text(failure.reason, "failures", **failure.values))
        if failure.mistake:
            text = self._texts["mistakes"][failure.mistake]
            html += f'<p class="fm-callout" data-mistake="{failure.mistake}">{text}</p>'
        values = self._render_input(failure.case) if failure.case else ""
        for key, array in ("expected", failure.expected), ("actual", failure.actual):
            if array is not None:
                values += self._render_value(key, format_array(array))
        return f'{html}<div class="fm-lab-values">{values}</div>' if values else html

    def render_exception(
        self, error: BaseException, frames: list[SourceLocation], case: CheckCase | None
    ) -> str:
        if isinstance(error, NotImplementedError) and case:
            return self.render_verdict(
                False, self.format_text("unwritten", "failures", function=case["function"])
            )
        lines = [
            f"{self._texts['report']['location'].format(file=name, line=number)}\n"
            f"    {linecache.getline(name, number).strip()}"
            for name, number in frames
        ]
        message = error.msg if isinstance(error, SyntaxError) else str(error)
        lines.append(f"{type(error).__name__}: {message[:MAX_MESSAGE_LENGTH]}")
        values = self._render_value("traceback", "\n".join(lines)) + (
            self._render_input(case) if case else ""
        )
        verdict = self.render_verdict(False, self.format_text("exception", "failures"))
        return f'{verdict}<div class="fm-lab-values">{values}</div>'

    def render_times(self, naive_seconds: dict[int, float], batch_seconds: dict[int, float]) -> str:
        colors = self._texts["colors"]
        series = [ChartSeries("predict_batch", batch_seconds, colors["fast"])]
        if naive_seconds:
            series.insert(0, ChartSeries("predict_naive", naive_seconds, colors["naive"], "6 3"))
        x_axis = ChartAxis(self.format_text("feature_axis"), {n: str(n) for n in FEATURE_COUNTS[::3]}, True)
        y_axis = ChartAxis(self.format_text("time_axis"), TIME_TICKS, True)
        return build_line_chart(self.format_text("time_chart"), x_axis, y_axis, series)

    def render_curves(self, benchmark: RatingsBenchmark, history: list[float]) -> str:
        curves = [
            ("student", history, ""),
            ("linear", benchmark.linear_curve, "6 3"),
            ("library", benchmark.library_curve, "2 3"),
        ]
        series = [
            ChartSeries(
                self.format_text(f"{key}_curve", rmse=min(curve)),
                dict(enumerate(curve, 1)),
                self._texts["colors"][key],
                dashes,
            )
            for key, curve, dashes in curves
        ]
        tick_step = 10 * math.ceil(max(len(history), len(benchmark.linear_curve)) / 40)
        x_axis = ChartAxis(
            self.format_text("epoch_axis"), {i * tick_step: str(i * tick_step) for i in range(5)}
        )
        y_axis = ChartAxis(self.format_text("rmse_axis"), RMSE_TICKS)
        return build_line_chart(self.format_text("curve_chart", epoch=len(history)), x_axis, y_axis, series)

    def render_movies(self, columns: dict[str, list[tuple[str, float]]]) -> str:
        html = ""
        for key, movies in columns.items():
            items = "".join(
                f"<li>{escape(title)} <small>{stars:.1f}★</small></li>" for title, stars in movies
            )
            html += (
                f'<div data-movies="{key}"><b>{self.format_text(f"{key}_movies")}</b><ol>{items}</ol></div>'
            )
        return f'<div class="fm-lab-movies">{html}</div>'
