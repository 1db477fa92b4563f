"""Uploading a table: its options, rejected files and the memory quota."""

import gc
import gzip
import io

import openpyxl
from apps import get_page_text, get_query, navigate_to, open_page
from data_page import (
    click_button,
    create_shop_csv,
    get_button_keys,
    get_explained_score,
    get_selectbox,
    get_session,
    get_tables_html,
    open_shop,
    open_step,
    select_option,
    start_paused_run,
    upload_file,
)

from fm_lab.features.data import builtin_tables
from fm_lab.runtime.cache import Cache
from fm_lab.runtime.memory_quota import MEMORY_QUOTA


def test_upload_passes_every_step_and_survives_navigation_and_a_rejected_file():
    app = open_shop("gbk")
    assert "咖啡" in get_tables_html(app)
    assert "clearly better than the linear" in open_step(app, "train").success[0].value
    for step in ("learned", "away", "explain"):
        open_step(app, step)
    score = get_explained_score(app)
    assert (
        get_explained_score(navigate_to(navigate_to(app, "losses"), "data", table="own", step="explain"))
        == score
    )
    assert set(get_query(app)) == {"table", "step"}

    upload_file(open_step(app, "x"), "bad.csv", b"%PDF-1.4")
    assert "Nothing is lost" in app.error[0].value
    assert get_explained_score(open_step(app, "explain")) == score
    assert not click_button(app, "file-back").error
    assert "咖啡" not in get_tables_html(open_page("data", table="own", step="x"))


def test_rejected_file_keeps_the_run_and_offers_no_deletion_beside_its_name():
    app = open_shop()
    assert_unchanged = start_paused_run(app)
    upload_file(open_step(app, "x"), "empty.csv", b"")
    assert "the file is empty" in app.error[0].value
    assert "file-delete" not in get_button_keys(app)
    assert_unchanged()
    assert "file-delete" in get_button_keys(open_step(click_button(app, "file-back"), "x"))


def test_accepted_file_resets_the_training_settings_unless_it_is_the_same_file():
    app = open_shop()
    assert_unchanged = start_paused_run(app)
    upload_file(open_step(app, "x"), "shop.csv", create_shop_csv())
    assert_unchanged()
    upload_file(open_step(app, "x"), "other.csv", create_shop_csv("gbk"))
    assert "k" not in get_query(app)
    assert "default model (" in get_page_text(open_step(app, "train"))


def test_compressed_upload_is_split_by_time_and_a_rejected_column_keeps_the_split():
    rows = "".join(f"{day},{'xyz'[day % 3]},{day % 2}\n" for day in range(100, 0, -1))
    data = gzip.compress(f"day,ad,click\n{rows}".encode())
    app = upload_file(open_page("data", table="own"), "log.csv.gz", data)
    random_session = get_session(app)
    assert "The test rows start" in get_page_text(select_option(app, "Split", "day"))
    problem = get_session(app).experiment.problem
    assert problem.test.rows.max() < problem.validation.rows.min() < problem.train.rows.min()
    assert "The test rows start" in get_page_text(open_step(app, "train"))
    open_step(app, "x")
    assert "a time split needs dates" in select_option(app, "Split", "ad").error[0].value
    assert get_session(app).experiment.problem is problem
    assert not select_option(select_option(app, "Split", "day"), "Target column", "day").error
    assert get_selectbox(app, "Split").value == ""
    assert get_session(app).experiment is not random_session.experiment


def test_text_encoding_can_be_changed_and_changed_back():
    app = open_shop("gbk")
    assert "Choose another encoding" in select_option(app, "Encoding", "utf_8").error[0].value
    assert not select_option(app, "Encoding", "gb18030").error
    assert "咖啡" in get_tables_html(app)


def test_empty_sheet_is_named_and_the_other_sheets_remain_selectable():
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [("a", "y"), *((f"v{index % 3}", index) for index in range(30))]:
        workbook.active.append(row)
    workbook.create_sheet("Notes")
    workbook.save(buffer)
    app = upload_file(open_page("data", table="own"), "book.xlsx", buffer.getvalue())
    assert "the sheet “Notes” is empty" in select_option(app, "Sheet", "Notes").error[0].value
    assert not select_option(app, "Sheet", "Sheet").error


def test_multiclass_target_requires_a_positive_class():
    rows = "".join(f"{index % 5}x,{'abc'[index % 3]}\n" for index in range(60))
    app = upload_file(open_page("data", table="own"), "abc.csv", f"f,class\n{rows}".encode())
    assert "3 classes" in app.error[0].value
    assert not select_option(app, "Positive class", "b").error
    assert "not clearly better" in open_step(app, "train").warning[0].value


def test_full_quota_rejects_an_upload(monkeypatch):
    monkeypatch.setattr(MEMORY_QUOTA, "limit_bytes", 0)
    assert "memory quota for uploads is full" in open_shop().error[0].value


def test_full_quota_still_serves_a_builtin_table(monkeypatch):
    monkeypatch.setattr(MEMORY_QUOTA, "limit_bytes", 0)
    monkeypatch.setattr(builtin_tables, "_permanent_cache", Cache())
    assert not open_page("data", table="titanic", step="train").error
    app = open_page("data", table="titanic", step="x", kinds="age-ignored")
    assert "memory quota for uploads is full" in app.error[0].value
    assert get_selectbox(app, "age").value != "ignored"


def test_deleted_file_releases_its_quota():
    gc.collect()
    free_bytes = MEMORY_QUOTA.free_bytes
    app = open_shop()
    for step in ("train", "learned", "explain", "away", "x"):
        open_step(app, step)
    assert MEMORY_QUOTA.free_bytes < free_bytes
    click_button(app, "file-delete").run()
    gc.collect()
    assert MEMORY_QUOTA.free_bytes >= free_bytes


def test_a_menu_defaults_to_its_value_for_a_browser_that_missed_the_first_run():
    menu = get_selectbox(open_shop().run(), "Target column")
    assert not menu.proto.set_value
    assert menu.options[menu.proto.default] == menu.value == "价格"


def test_changes_that_arrive_in_one_rerun_are_all_applied():
    rows = "".join(f"{day},{'xyz'[day % 3]},{day % 2},{day % 7}\n" for day in range(100))
    app = upload_file(open_page("data", table="own"), "log.csv", f"day,ad,sold,y\n{rows}".encode())
    for label, value in ("Target column", "sold"), ("Split", "day"), ("Encoding", "cp1252"):
        get_selectbox(app, label).set_value(value)
    problem = get_session(select_option(app, "ad", "ignored")).experiment.problem
    assert (problem.target.name, problem.kinds["ad"], problem.table.encoding) == ("sold", "ignored", "cp1252")
    assert problem.train.rows.max() < problem.test.rows.min()
