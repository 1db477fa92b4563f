"""Builds a page's scene without Streamlit or a browser, and parses its HTML."""

import base64
import json

import numpy as np
from bs4 import BeautifulSoup

from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.builder import build_scene
from fm_lab.ui.scene.query import parse_link
from fm_lab.ui.scene.work import start_work


def parse_settings(page_name, **query):
    query = {code: str(value) for code, value in query.items()}
    settings, errors = parse_link(PAGES_BY_NAME[page_name], query, keep_transient=True)
    assert not errors
    return settings


def finish_work(settings):
    """Block until the scene needs no more work."""
    while future := start_work(settings):
        future.result()


def prepare_settings(page_name, **query):
    """Return the settings of a link, once the work that its scene needs is done."""
    settings = parse_settings(page_name, **query)
    finish_work(settings)
    return settings


def parse_html(html):
    """Return a BeautifulSoup document in which each formula's text is `$LATEX$`."""
    document = BeautifulSoup(html, "html.parser")
    for formula in document.select("fm-math"):
        formula.string = f"${formula['tex']}$"
    return document


def open_scene(page_name, **query):
    """Return all sections as one document. Each is in an element whose id is `section-NAME`."""
    sections = build_scene(prepare_settings(page_name, **query))
    return parse_html(
        "\n".join(f'<div id="section-{name}">{html}</div>' for name, (html, _) in sections.items())
    )


def run_action(page_name, action, **query):
    """Return the query parameters after one of the scene's actions."""
    settings = prepare_settings(page_name, **query)
    return settings.apply_changes(settings.page.scene.actions[action](settings)).to_query()


def get_text(element):
    return " ".join(element.get_text().split())


def list_verdicts(element):
    """Return "agree" or "differ" for each check."""
    return [check["data-verdict"] for check in element.select(".fm-check")]


def _decode_array(value):
    if "bdata" not in value:
        return value
    array = np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"])
    return array.reshape([int(size) for size in value["shape"].split(",")])


def get_figure(element, name):
    """Return a chart's Plotly figure, with its binary arrays decoded."""
    return json.loads(
        element.select_one(f'[data-chart="{name}"] fm-chart')["figure"], object_hook=_decode_array
    )
