"""The reports that a student sees."""

import json

import pytest
from bs4 import BeautifulSoup
from lab_submissions import (
    ALTERNATIVE_SOLUTIONS,
    QUADRATIC_BODIES,
    create_autograder,
    edit_solution,
    get_report_texts,
    load_namespace,
)

from fm_lab.autograder.stages import STAGES
from fm_lab.autograder.worker_session import WorkerSession
from fm_lab.features.lab.listings import build_starter_code, get_solution
from fm_lab.features.lab.ratings_archive import get_ratings_archive


def check_source(stage_key, source, language="en"):
    return create_autograder(language).check_stage(stage_key, load_namespace(source))


def select_text(html, selector):
    return BeautifulSoup(html, "html.parser").select_one(selector).get_text()


@pytest.fixture
def send_request(tmp_path):
    """Return a function that checks a stage as the worker does. Other stages default to the reference."""
    (path := tmp_path / "ratings.npz").write_bytes(get_ratings_archive())
    charts = []
    session = WorkerSession(exec, str(path), charts.append, str)

    def check_stage(stage_key, **overrides):
        keys = list(STAGES)[: list(STAGES).index(stage_key) + 1]
        sources = {key: overrides.get(key, get_solution(key)) for key in keys}
        charts.clear()
        request = {"stage": stage_key, "sources": sources, "texts": get_report_texts()}
        return json.loads(session.handle_request(json.dumps(request))) | {"epoch_count": len(charts)}

    return check_stage


@pytest.mark.parametrize(
    ("stage_key", "source"), [item for item in ALTERNATIVE_SOLUTIONS if item[0] != "recommend"]
)
def test_other_styles_pass_every_check(stage_key, source):
    assert (report := check_source(stage_key, source)).passed, report


@pytest.mark.parametrize("body", QUADRATIC_BODIES)
def test_quadratic_answer_fails_with_its_plot(body):
    report = check_source("fast", f"def predict_batch(X, w0, w, V):\n    {body}")
    assert not report.passed
    assert "quadratic time" in select_text(report.html, "[data-mistake]")
    assert report.html.count("<polyline") == 2


def test_update_that_copies_all_parameters_fails():
    source = edit_solution("sparse", "    gx = ", "    V = V.copy()\n    gx = ")
    assert 'data-mistake="dense_cost"' in check_source("sparse", source).html


def test_failure_shows_the_smallest_input_with_both_values():
    report = check_source("naive", edit_solution("naive", "w0 + w @ x", "w0 + w @ x + 100"))
    inputs = {}
    for listing in BeautifulSoup(report.html, "html.parser").select("[data-value=input] pre"):
        exec(listing.get_text(), inputs)
    (x1, x2), (w1, w2), ((v1,), (v2,)) = inputs["x"], inputs["w"], inputs["V"]
    expected = inputs["w0"] + w1 * x1 + w2 * x2 + v1 * v2 * x1 * x2
    assert float(select_text(report.html, "[data-value=expected] pre")) == expected
    assert float(select_text(report.html, "[data-value=actual] pre")) == expected + 100


@pytest.mark.parametrize(
    ("stage_key", "pattern", "replacement", "message"),
    [
        ("naive", "return y_hat", "pass", "returns None"),
        ("naive", "return y_hat", "return 'abc'", "This str does not match"),
        ("fast", "axis=1", "axis=1, keepdims=True", "with shape (1,), not (1, 1)"),
        ("losses", "return loss, g", "return loss", "should return loss, g"),
        ("gradients", "g @ X + ", "2 * g @ X + ", "grad_w differs from the finite differences"),
        ("training", "        report(w0, w, V)\n", "", "report was called 0 times"),
        ("training", "break", "pass", "but training ran for 25 epochs"),
        ("training", "*batch, g,", "*batch, -g,", "Training diverged"),
        ("training", "*batch, g,", "*batch, 0 * g,", "A working loop gets below"),
        ("training", '"k": 16', '"K": 16', "exactly these keys"),
        ("training", '"max_epochs": 40', '"max_epochs": 1', "and the linear model’s is 0.85"),
    ],
)
def test_failure_message_names_the_cause(stage_key, pattern, replacement, message):
    source = edit_solution(stage_key, pattern, replacement)
    assert message in repr(check_source(stage_key, source))
    assert not check_source(stage_key, source, "zh").passed


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("stage_key", STAGES)
def test_starter_code_is_reported_as_unwritten(send_request, stage_key, language):
    report = send_request(stage_key, **{stage_key: build_starter_code(stage_key, language)})
    assert not report["passed"]
    assert "is not written yet" in report["html"]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("x[99]", "IndexError"),
        ("x +* 2", "SyntaxError"),
        ("raise SystemExit('<img src=x>')", "SystemExit: <img src=x>"),
        ("np.concatenate([x, V])", "ValueError"),
    ],
)
def test_traceback_points_at_the_line_of_the_student(send_request, statement, message):
    report = send_request(
        "naive", naive=f"import numpy as np\ndef predict_naive(x, w0, w, V):\n    {statement}\n"
    )
    assert report["errorLine"] == 3
    traceback = select_text(report["html"], "[data-value=traceback] pre")
    assert traceback.startswith(f"stage1.py, line 3\n    {statement}\n{message}")


def test_broken_earlier_stage_matters_only_if_it_is_used(send_request):
    assert send_request("gradients", naive="def (")["passed"]
    report = send_request("gradients", fast=edit_solution("fast", "0.5 * ", ""))
    assert "This stage uses stage 2" in report["html"]
    assert 'data-mistake="half_dropped"' in report["html"]
    assert send_request("gradients", fast="def (")["errorLine"] is None


def test_recommendations_reuse_the_trained_model_until_its_code_changes(send_request):
    first = send_request("recommend")
    assert first["passed"]
    assert first["epoch_count"] > 5
    second = send_request("recommend", recommend=edit_solution("recommend", "USER = 331", "USER = 3"))
    assert second["epoch_count"] == 0
    first_titles, second_titles = (
        select_text(report["html"], "[data-movies=recommended]") for report in (first, second)
    )
    assert first_titles != second_titles
    assert (
        "from 0 to 670"
        in send_request("recommend", recommend=get_solution("recommend") + "USER = -1")["html"]
    )
    assert "This stage uses stage 6" in send_request("recommend", training="")["html"]
