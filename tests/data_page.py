"""Helpers that drive the data page in an AppTest."""

import numpy as np
from apps import get_document, get_page_text, get_query, open_page, run_page, set_parameters
from scenes import get_figure
from training_page import play_session_run

from fm_lab.features.data.scene import PLAYER
from fm_lab.features.data.state import DataPageState

TIMEOUT_SECONDS = 60


def create_shop_csv(encoding="utf-8"):
    rng = np.random.default_rng(0)
    rows = (
        f"{['北京', '上海'][i]},{['咖啡', '绿茶'][j]},{5 + 4 * (i == j) + rng.normal(0, 0.2):.2f}"
        for i, j in rng.integers(2, size=(2, 200)).T
    )
    return "\n".join(["城市,饮料,价格", *rows]).encode(encoding)


def upload_file(app, name, data, uploader_index=0):
    return run_page(app.file_uploader[uploader_index].set_value((name, data, "text/csv")))


def open_shop(encoding="utf-8"):
    return upload_file(open_page("data", table="own"), "shop.csv", create_shop_csv(encoding))


def open_step(app, name):
    return set_parameters(app, step=name)


def click_button(app, key):
    return run_page(app.get_by_key(key).click())


def get_button_keys(app):
    return {button.key for button in app.button}


def get_selectbox(app, label):
    return next(selectbox for selectbox in app.selectbox if selectbox.label == label)


def select_option(app, label, value):
    return run_page(get_selectbox(app, label).set_value(value))


def get_tables_html(app):
    return "".join(map(str, get_document(app).select(".fm-data-table")))


def get_explained_score(app):
    return get_figure(get_document(app), "explanation")["data"][1]["x"][-1]


def get_session(app):
    return app.session_state[f"{DataPageState.__module__}.DataPageState"].active_session


def finish_run(app):
    return play_session_run(app, PLAYER, get_session(app).task)


def start_paused_run(app):
    """Train a model with k = 6, pause another run, and return a function that asserts that both remain."""
    finish_run(set_parameters(app, step="train", k=6))
    set_parameters(app, seed=1, at=1)
    task, model = get_session(app).task, get_session(app).user_model

    def assert_unchanged():
        open_step(app, "train")
        assert get_query(app).items() >= {"k": "6", "seed": "1", "at": "1"}.items()
        assert get_session(app).task is task
        assert get_session(app).user_model is model
        assert "your model from step 2" in get_page_text(app)

    return assert_unchanged
