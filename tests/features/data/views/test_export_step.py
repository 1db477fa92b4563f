"""Downloading a model, opening one, and predicting from a file."""

import io
import zipfile
from statistics import NormalDist

import numpy as np
import pytest
from apps import get_page_text, get_query, open_page, run_page
from data_page import click_button, finish_run, get_session, get_tables_html, open_step, upload_file

from fm_lab.features.data import downloads
from fm_lab.tables import save_model

TITANIC_ROWS = b"passengerClass,sex,age\n1st,female,30\ncrew,male,20\n"
LIBFM_MODEL = b"#global bias W0\n0.5\n#unary interactions Wj\n1\n-2\n#pairwise interactions Vj,f\n0 0\n0 0\n"


def test_saved_model_predicts_a_file_and_rejected_files_keep_the_result(titanic_model):
    model = titanic_model.model
    app = upload_file(open_page("data", table="own", step="away"), "model.fm", save_model(model))
    predictions_html = get_tables_html(upload_file(app, "rows.csv", TITANIC_ROWS, 1))
    assert f"{model.predict(model.read(TITANIC_ROWS, 'rows'))[0]:.4g}" in predictions_html
    assert "1 of 2" in get_page_text(app)
    for uploader_index, cause in enumerate(["neither an FM Lab model", "columns that are missing"]):
        assert cause in upload_file(app, "other.csv", b"a,b\n1,2\n", uploader_index).error[0].value
        assert get_tables_html(app) == predictions_html


def test_model_uploaded_as_a_table_opens_in_step_5(titanic_model):
    app = upload_file(open_page("data", table="own"), "model.fm", save_model(titanic_model.model))
    assert "opened in step 5" in app.error[0].value
    assert not click_button(app, "file-open").error
    assert get_query(app)["step"] == "away"
    assert "which predicts survived" in get_page_text(app)


def test_exactly_one_model_is_in_use_and_it_makes_the_predictions(titanic_model):
    def assert_in_use(model, expected_text, absent_text):
        assert expected_text in get_page_text(app)
        assert absent_text not in get_page_text(app)
        assert f"{model.predict(model.read(TITANIC_ROWS, 'rows'))[0]:.4g}" in get_tables_html(app)

    app = open_page("data", table="titanic", step="away", k=0)
    upload_file(upload_file(app, "model.fm", save_model(titanic_model.model)), "rows.csv", TITANIC_ROWS, 1)
    assert_in_use(titanic_model.model, "Using model", "Using your model")
    open_step(finish_run(open_step(app, "train")), "away")
    assert_in_use(get_session(app).user_model.model, "Using your model", "Using model")
    run_page(app.get_by_key("widget-predict-with-en").set_value(True))
    assert_in_use(titanic_model.model, "Using model", "Using your model")


@pytest.mark.parametrize(
    ("task", "expected"),
    [("regression", 1.5), ("logistic", 1 / (1 + np.exp(-1.5))), ("probit", NormalDist().cdf(1.5))],
)
def test_libfm_model_predicts_only_after_its_task_is_named(task, expected):
    app = upload_file(open_page("data", table="own", step="away"), "libfm.model", LIBFM_MODEL)
    assert app.radio[0].value is None
    assert len(app.file_uploader) == 1
    upload_file(run_page(app.radio[0].set_value(task)), "rows", b"1 0:1\n", 1)
    assert f"<td>{expected:.4g}</td>" in get_tables_html(app)


def test_downloaded_libfm_zip_opens_in_step_5(titanic_model):
    archive = downloads.build_libfm_zip(titanic_model)
    app = upload_file(open_page("data", table="own", step="away"), "libfm.zip", archive)
    assert not app.error
    rows = zipfile.ZipFile(io.BytesIO(archive)).read("libfm.test")
    upload_file(run_page(app.radio[0].set_value("logistic")), "libfm.test", rows, 1)
    assert f"<td>{titanic_model.test_predictions[0]:.4g}</td>" in get_tables_html(app)


def test_table_that_libfm_cannot_represent_has_a_message_instead_of_the_download():
    rows = "".join(f"{index % 4} {10**9 + index % 4}:1 {index % 3}:1\n" for index in range(40))
    app = open_step(upload_file(open_page("data", table="own"), "hashed.svm", rows.encode()), "away")
    assert "too large to export" in app.info[0].value
    assert len(app.get("download_button")) == 2
