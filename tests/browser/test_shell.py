"""The address as the store of settings, the share dialog, the glossary and reconnection."""

import pytest
from browser_helpers import (
    PHONE_SIZE,
    find_control,
    get_url_query,
    step_slider,
    throttle_page,
    wait_until_idle,
)
from playwright.sync_api import expect


def click_tab(page, name):
    page.locator(f'.fm-tabs [data-page="{name}"]').click()
    return wait_until_idle(page)


@pytest.mark.parametrize("is_throttled", [False, True])
def test_the_example_survives_navigation_a_reload_and_back(visit, is_throttled):
    page = visit("model", x="3", lang="zh")
    if is_throttled:
        throttle_page(page)
    find_control(page, "k").get_by_role("slider").press("ArrowRight")
    example = {"lang": "zh", "k": "3", "x": "3"}
    assert get_url_query(click_tab(page, "cost")) == {"lang": "zh"}
    page.reload()
    wait_until_idle(page).go_back()
    expect(page.get_by_label("x₁", exact=True)).to_have_value("3")
    assert get_url_query(wait_until_idle(page)) == example
    assert get_url_query(click_tab(click_tab(page, "losses"), "rewrite")) == example


@pytest.mark.parametrize("is_throttled", [False, True])
def test_switching_the_language_quickly_keeps_every_edit(visit, is_throttled):
    page = visit("losses", lang="en", unknown="1", beta="invalid")
    if is_throttled:
        throttle_page(page)
    for language in ("中文", "English", "中文"):
        page.get_by_role("radio", name=language).click()
        find_control(page, "score").get_by_role("slider").press("ArrowRight")
    assert get_url_query(wait_until_idle(page)) == {"lang": "zh", "score": "-1.2"}
    expect(page.get_by_role("heading", level=1)).to_contain_text("预测")
    expect(find_control(page, "score").locator("output")).to_have_text("−1.2")


def test_on_a_phone_the_share_dialog_shows_the_link_and_its_qr_code(visit):
    page = step_slider(visit("losses", size=PHONE_SIZE), "target")
    page.get_by_role("button", name="Share").click()
    dialog = page.locator("#fm-share")
    expect(dialog.locator("code").first).to_have_text(page.url)
    expect(dialog.locator("img")).to_be_in_viewport(ratio=1)
    assert dialog.locator("img").evaluate("(image) => image.decode().then(() => image.clientWidth)") > 150
    dialog.get_by_role("checkbox", name="Prediction ŷ").check()
    expect(dialog.locator("code").first).to_contain_text("only=score")
    expect(page.locator(".fm-slider")).to_have_count(1)


def test_a_term_opens_its_glossary_entry_inline(visit):
    page = visit("losses", size=PHONE_SIZE)
    page.get_by_role("link", name="loss derivative").click()
    glossary = page.locator("#fm-glossary")
    expect(glossary.locator("dt")).to_have_text("loss derivative 损失对预测值的导数")
    expect(glossary).to_be_in_viewport(ratio=1)
    glossary.get_by_role("link", name="All terms").click()
    expect(glossary).to_contain_text("隐向量")
    assert get_url_query(page) == {}
