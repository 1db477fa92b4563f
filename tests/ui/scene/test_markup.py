import re

import pytest
from scenes import get_figure, get_text, open_scene, parse_html

from fm_lab import i18n
from fm_lab.ui.scene.charts import build_chart
from fm_lab.ui.scene.header import create_share_link
from fm_lab.ui.scene.markup import to_markup
from fm_lab.ui.scene.translator import format_markdown

USER_TEXT = """<img src=x> **a** $b$ "c" 'd' &amp; {e}"""


def test_interpolated_text_stays_text():
    attributes = {"title": USER_TEXT, "data-json": [USER_TEXT], "hidden": False}
    paragraph = parse_html(to_markup(t"<p {attributes}>{[USER_TEXT, None]}{0.5:.2f}{0}</p>")).p
    assert paragraph.string == f"{USER_TEXT}0.500"
    assert paragraph["title"] == USER_TEXT
    assert paragraph.attrs.keys() == {"title", "data-json"}


def test_a_value_in_markdown_stays_text():
    document = parse_html(format_markdown(r"**{name}** $\frac{{1}}{{{n}}}$", name=USER_TEXT, n=2))
    assert document.strong.string == USER_TEXT
    assert [formula["tex"] for formula in document.select("fm-math")] == [r"\frac{1}{2}"]


def test_a_figure_round_trips_through_its_attribute():
    figure = {"data": [{"name": USER_TEXT}], "layout": {"height": 100}}
    assert get_figure(parse_html(to_markup(build_chart("test", figure))), "test") == figure


def test_a_loopback_host_is_replaced_in_the_shared_link():
    assert (
        create_share_link("http://localhost:8501/cost", {"n": "8"}, "192.0.2.7")
        == "http://192.0.2.7:8501/cost?n=8"
    )
    assert (
        create_share_link("https://example.org/lab/cost", {}, "192.0.2.7") == "https://example.org/lab/cost"
    )


@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_every_linked_term_is_in_the_glossary_in_both_languages(language):
    texts = "".join(path.read_text("utf-8") for path in (i18n.TEXT_DIRECTORY / language).glob("*.toml"))
    assert set(re.findall(r"\(#term-(\w+)\)", texts)) <= i18n.get_entry(language, "glossary.terms").keys()
    entry = get_text(open_scene("losses", lang=language, _term="latent_vector").select_one("#fm-glossary dt"))
    assert "latent vector" in entry
    assert "隐向量" in entry
