"""Links made with a released version keep their meaning."""

import json
from pathlib import Path

import pytest
from apps import get_document, open_page

from fm_lab.ui.page_registry import PAGES_BY_NAME

# For each page and query parameter: the default, and sample values that include both ends of its range.
SNAPSHOT = json.loads(Path(__file__).with_name("query_parameters.json").read_text("utf-8"))
# The released values of the `open` parameter.
TOPICS = {
    "start": "made newcomers source",
    "model": "mf relatives bins source",
    "rewrite": "slips triples embeddings source",
    "cost": "fair source",
    "losses": "beta not_a_number source",
    "gradients": "start example source",
    "training": "slow raw compare away seeds movielens source",
    "data": "new source",
    "exercises": "hint solution",
}


@pytest.mark.parametrize("page_name", SNAPSHOT)
def test_released_query_parameters_keep_their_defaults_and_values(page_name):
    settings = PAGES_BY_NAME[page_name].settings
    for code, released in SNAPSHOT[page_name].items():
        setting = settings[code]
        default = released["default"]
        assert setting.serialize(setting.default) == default or setting.parse(default) == setting.default, (
            code
        )
        assert [setting.serialize(setting.parse(value)) for value in released["values"]] == released["values"]


@pytest.mark.parametrize("page_name", TOPICS)
def test_released_topics_still_open(page_name):
    names = TOPICS[page_name].split()
    buttons = get_document(open_page(page_name, open=".".join(names))).select(
        '[data-topic][aria-expanded="true"]'
    )
    assert {button["data-topic"] for button in buttons} == set(names)
