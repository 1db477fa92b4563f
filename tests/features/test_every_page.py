"""Invariants of every page, at any settings."""

import random
import re

import pytest
from apps import get_document, get_page_text, open_page
from hypothesis import given
from hypothesis import strategies as st
from scenes import get_text, list_verdicts, open_scene

from fm_lab import i18n
from fm_lab.ui.page_registry import PAGES
from fm_lab.ui.scene.query import parse_query
from fm_lab.ui.scene.settings import ChoiceSetting, FlagSetting, NumberListSetting, NumberSetting
from fm_lab.ui.scene.translator import Translator

for_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def list_own_settings(page):
    return [setting for setting in page.settings.values() if setting.group not in ("common", "visit")]


def list_extreme_values(setting):
    """Return the query values at the ends of a setting's range."""
    if isinstance(setting, NumberSetting):
        values = [setting.minimum, setting.maximum]
    elif isinstance(setting, ChoiceSetting):
        values = (
            setting.options if isinstance(setting.default, str) else [setting.options[0], setting.options[-1]]
        )
    elif isinstance(setting, NumberListSetting):
        values = [(number,) * len(setting.default) for number in (-setting.limit, 0, setting.limit)]
    else:
        values = [False, True] if isinstance(setting, FlagSetting) else [setting.default]
    return [setting.serialize(value) for value in values]


@for_each_page
@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_page_renders_with_every_topic_open(page, language):
    app = open_page(page.name, lang=language, open="all")
    document = get_document(app)
    assert app.title[0].value == i18n.translate(language, f"{page.name}.question")
    assert str(Translator(language, page.name).to_html("takeaway")).partition("<")[0][:10] in get_page_text(
        app
    )
    assert "differ" not in list_verdicts(document)
    assert page.name in ("exercises", "lab") or "def " in get_text(document.select(".fm-code")[-1])
    accessible_names = [element["aria-label"] for element in document.select("[aria-label]")]
    assert [name for name in accessible_names if re.search(r"[$\\]", name)] == []


@for_each_page
def test_combinations_of_extreme_values_give_no_traceback_and_no_nan(page):
    rng = random.Random(0)
    selectors = [lambda values: values[0], lambda values: values[-1], *[rng.choice] * 4]
    for index, select in enumerate(selectors):
        query = {setting.code: select(list_extreme_values(setting)) for setting in list_own_settings(page)}
        open_page(page.name, open="all", lang=i18n.LANGUAGES[index % 2], present=int(index % 3 == 0), **query)


@for_each_page
@pytest.mark.parametrize("text", ["nan", "1e99", "<b>"])
def test_invalid_values_fall_back_to_the_defaults(page, text):
    validated_types = NumberSetting, ChoiceSetting, FlagSetting, NumberListSetting
    codes = [code for code, setting in page.settings.items() if isinstance(setting, validated_types)]
    settings, errors = parse_query(page, dict.fromkeys([*codes, "unknown"], text))
    assert settings.to_query() == {}
    assert errors.keys() == set(codes)


@for_each_page
def test_every_value_of_a_control_round_trips_through_the_address(page):
    for setting in page.settings.values():
        values = setting.options if isinstance(setting, ChoiceSetting) else []
        if isinstance(setting, NumberSetting):
            step_count = min(round((setting.maximum - setting.minimum) / setting.step), 300)
            values = [setting.default, setting.maximum]
            values += [
                type(setting.default)(round(setting.minimum + i * setting.step, 9)) for i in range(step_count)
            ]
        assert [setting.parse(setting.serialize(value)) for value in values] == list(values), setting.code


@given(
    st.text()
    | st.floats().map(str)
    | st.integers().map(str)
    | st.from_regex(r"[-0-9._e/,]{1,9}", fullmatch=True)
)
def test_no_link_exceeds_the_range_of_the_controls(text):
    for page in PAGES:
        settings, _ = parse_query(page, dict.fromkeys(page.settings, text))
        for setting, value in settings.values.items():
            if isinstance(setting, NumberSetting):
                assert setting.minimum <= value <= setting.maximum
            elif isinstance(setting, ChoiceSetting):
                assert value in setting.options
            elif isinstance(setting, NumberListSetting):
                assert len(value) == len(setting.default)
                assert max(map(abs, value)) <= setting.limit


@for_each_page
def test_only_hides_every_other_control(page):
    def list_control_codes(**query):
        controls = get_document(open_page(page.name, open="all", **query)).select("[data-control]")
        return [control["data-control"] for control in controls]

    for code in list_control_codes()[:1]:
        assert set(list_control_codes(only=code)) == {code}


@for_each_page
def test_the_share_dialog_has_the_link_without_presenter_mode(page):
    scene = open_scene(page.name, lang="zh", present=1, _share=f"https://example.org/lab/{page.name}")
    assert get_text(scene.select_one("#fm-share code")) == f"https://example.org/lab/{page.name}?lang=zh"
