"""The data page's steps, and the runs and models that a session retains."""

import threading

import numpy as np
import pytest
from apps import get_document, get_page_text, get_query, open_page, run_page, set_parameters
from data_page import (
    TIMEOUT_SECONDS,
    click_button,
    finish_run,
    get_explained_score,
    get_selectbox,
    get_session,
    get_tables_html,
    open_shop,
    open_step,
    select_option,
    start_paused_run,
)
from scenes import get_figure, get_text, list_verdicts, parse_settings

from fm_lab.features.data import actions, experiment
from fm_lab.features.data.scene import PLAYER
from fm_lab.features.data.settings import STEP
from fm_lab.live_training.session_task import get_finished_run
from fm_lab.runtime.job_queue import JOB_QUEUE


@pytest.mark.parametrize(("table", "lang"), [("films", "zh"), ("titanic", "en")])
def test_every_step_opens(table, lang):
    views = [{"view": "pairs"}, {"view": "fit"}, {"step": "films", "try": "recommend"}]
    for parameters in [*({"step": step} for step in STEP.options), *views]:
        app = open_page("data", table=table, lang=lang, **parameters)
        assert not app.error
        assert ("GroupLens" if table == "films" else "carData") in get_page_text(app)


def test_movie_search_updates_the_link():
    app = open_page("data", film=260)
    assert "Empire Strikes Back" in get_tables_html(app)
    assert get_query(select_option(app, "Search for a feature", "Pulp Fiction (1994)"))["film"] == "296"


def test_invalid_kind_is_rejected_and_other_kinds_remain():
    app = open_page("data", table="titanic", step="x", kinds="age-binned.sex-number")
    assert "should hold numbers" in app.error[0].value
    assert get_query(app)["kinds"] == "age-binned"
    assert get_selectbox(app, "age").value == "binned"
    assert not app.run().error


def test_edited_row_is_explained_and_an_unreadable_number_counts_as_empty(titanic_model):
    app, model = open_page("data", table="titanic", step="explain"), titanic_model.model
    select_option(select_option(app, "sex", "male"), "passengerClass", "3rd")
    app.text_input[0].set_value("40").run()
    expected = model.predict(model.read(b"sex,age,passengerClass\nmale,40,3rd\n", "row"))[0]
    assert 1 / (1 + np.exp(-get_explained_score(app))) == pytest.approx(expected)
    assert list_verdicts(get_document(app)) == ["agree"]
    empty_score = get_explained_score(app.text_input[0].set_value("").run())
    assert "Unreadable" not in get_page_text(app)
    assert get_explained_score(run_page(app.text_input[0].set_value("old"))) == empty_score
    assert "counts as an empty cell" in get_page_text(app)
    assert "adds nothing" not in get_page_text(app)


def test_finished_run_is_evaluated_once_and_only_for_its_session():
    app = open_page("data", table="titanic", step="train", k=0)
    default_errors = get_tables_html(app)
    assert "your model" in get_page_text(finish_run(app))
    assert "evaluated 2 models" in get_page_text(app.run())
    assert "no interaction term" in get_page_text(open_step(app, "learned"))
    assert get_tables_html(open_page("data", table="titanic", step="train")) == default_errors


def test_gibbs_classifier_replaces_the_default_model_again_after_the_default_is_restored():
    app = finish_run(open_page("data", table="titanic", step="train", solver="gibbs", epochs=20))
    assert "your model from step 2 (Gibbs" in get_page_text(app)
    test = get_session(app).user_model.test
    assert test.model["log_loss"] < test.mean["log_loss"] - 0.1
    assert "Using the default model" in get_page_text(click_button(app, "restore-default"))
    assert "your model from step 2 (Gibbs" in get_page_text(finish_run(app))


def test_diverged_run_does_not_replace_the_model():
    app = finish_run(open_page("data", table="titanic", step="train", solver="sgd", rate=100))
    settings = parse_settings("data", **get_query(app))
    assert get_finished_run(PLAYER, get_session(app).task, settings).divergence
    assert "default model (" in get_page_text(app)


@pytest.mark.parametrize(("table", "column"), [("own", "城市"), ("titanic", "sex")])
def test_changing_a_kind_and_back_keeps_the_run_and_the_model(table, column):
    app = open_shop() if table == "own" else open_page("data", table=table)
    assert_unchanged = start_paused_run(app)
    select_option(open_step(app, "x"), column, "ignored")
    assert "default model (" in get_page_text(set_parameters(open_step(app, "train"), k=2))
    select_option(select_option(open_step(app, "x"), column, "set"), column, "category")
    assert_unchanged()


def test_visiting_another_table_keeps_the_run_and_the_model():
    app = open_shop()
    assert_unchanged = start_paused_run(app)
    assert "k" not in get_query(set_parameters(app, table="titanic"))
    set_parameters(set_parameters(app, k=2), table="own")
    assert_unchanged()
    assert get_query(set_parameters(app, table="titanic"))["k"] == "2"


def test_rerun_that_overtakes_the_requested_settings_keeps_each_tables_run():
    app = open_shop()
    assert_unchanged = start_paused_run(app)
    for table in ("titanic", "titanic", "own", "titanic"):  # the browser applies no request
        app.query_params["table"] = table
        app.run()
    assert "k" not in get_query(run_page(app))
    set_parameters(app, table="own")
    assert_unchanged()


def test_language_change_keeps_the_run_and_the_model():
    app = open_shop()
    assert_unchanged = start_paused_run(app)
    assert "你在第 2 步训练的模型" in get_page_text(set_parameters(app, lang="zh"))
    set_parameters(app, lang=None)
    assert_unchanged()


def test_calibration_bins_count_every_test_row(titanic_model):
    document = get_document(open_page("data", table="titanic", view="fit"))
    counts = np.array([get_text(cell).split(" / ") for cell in document.select("td:last-child")], dtype=int)
    actual = titanic_model.labeled.problem.test.actual
    assert counts.sum(axis=0).tolist() == [(actual > 0).sum(), len(actual)]
    assert get_figure(document, "calibration")["data"][1]["y"] == pytest.approx(counts[:, 0] / counts[:, 1])


def test_recommendation_reasons_distinguish_low_ratings_from_high_ones():
    app = open_page("data", step="films", rated="296-1", **{"try": "recommend"})
    assert "rate Pulp Fiction (1994) below average · 1★" in get_tables_html(app)
    assert "fans of" not in get_tables_html(app)
    assert "fans of Pulp Fiction (1994) · 5★" in get_tables_html(set_parameters(app, rated="296-5"))
    assert get_query(select_option(app, "Add a movie", "Toy Story (1995)"))["rated"] == "296-5.1-0"


def test_default_training_yields_the_job_slot_and_can_be_cancelled_and_restarted(monkeypatch):
    has_started = threading.Event()

    def train_forever(problem, progress, **options):
        has_started.set()
        while True:
            progress("")

    app = open_shop()
    with monkeypatch.context() as patch:
        patch.setattr(experiment, "fit", train_forever)
        patch.setattr(actions, "INITIAL_WAIT_SECONDS", 0)
        open_step(app, "train")
        assert has_started.wait(TIMEOUT_SECONDS)
        job = get_session(app).training_job
        try:
            assert "咖啡" in get_tables_html(open_shop())  # another session's job gets the slot
            assert not job.wait_until_done(0)
            assert "was cancelled" in get_page_text(click_button(app, "cancel-training"))
            assert job.wait_until_done(TIMEOUT_SECONDS)
        finally:
            job.cancel()
    assert "was cancelled" in get_page_text(open_step(app, "away"))
    assert "default model (" in get_page_text(click_button(app, "restart-training"))


def test_cached_results_do_not_wait_for_the_job_slot():
    def open_steps():
        return [
            get_tables_html(open_page("data", table="titanic", step=step, kinds="age-binned"))
            for step in ("train", "learned")
        ]

    _cache_owner = open_page("data", table="titanic", kinds="age-binned")
    with JOB_QUEUE.acquire_slot():
        assert all(open_steps())
