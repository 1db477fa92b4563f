"""Every page in a real browser. The `visit` fixture fails on any exception or external request."""

import pytest
from browser_helpers import PHONE_SIZE, list_clipped_formulas, measure_overflow, wait_until_idle
from playwright.sync_api import expect

from fm_lab import i18n
from fm_lab.ui.page_registry import PAGES

LARGEST_EXAMPLE = {"n": 8, "k": 4, "x": "_".join(["-9.876"] * 8), "v": "_".join(["-9.876"] * 32)}


def open_from_menu(page, name):
    page.locator('[popovertarget="fm-menu"]:visible').first.click()
    page.locator(f'#fm-menu [data-page="{name}"]').click()
    return wait_until_idle(page)


def test_the_menu_leads_to_every_page_and_its_first_slider_moves(visit):
    page = visit("", lang="en")
    for spec in PAGES:
        open_from_menu(page, spec.name)
        expect(page.get_by_role("heading", level=1)).to_have_text(
            i18n.translate("en", f"{spec.name}.question")
        )
        assert measure_overflow(page) == 0, spec.name
        if (slider := page.locator("input[type=range][data-setting]:visible").first).count():
            previous_url = page.url
            slider.press("ArrowLeft" if slider.input_value() != slider.get_attribute("min") else "ArrowRight")
            expect(page).not_to_have_url(previous_url)
            wait_until_idle(page)
        assert page.locator('[data-testid="stException"], .katex-error').count() == 0, spec.name


@pytest.mark.parametrize("spec", PAGES, ids=lambda spec: spec.name)
def test_nothing_is_clipped_on_a_dark_phone_in_chinese(visit, spec):
    example = LARGEST_EXAMPLE if spec.uses_example else {}
    page = visit(spec.url_path, size=PHONE_SIZE, scheme="dark", lang="zh", open="all", **example)
    expect(page.get_by_role("heading", level=1)).to_have_text(i18n.translate("zh", f"{spec.name}.question"))
    assert measure_overflow(page) == 0
    assert list_clipped_formulas(page) == []
