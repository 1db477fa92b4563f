from browser_helpers import (
    PHONE_SIZE,
    find_control,
    list_clipped_formulas,
    measure_overflow,
    start_drag,
    wait_until_idle,
)
from playwright.sync_api import expect


def test_sliders_follow_a_drag_and_a_click_on_a_point_selects_it(visit):
    page = visit("ctr")
    start_drag(find_control(page, "keep").get_by_role("slider"), 400)
    expect(page.locator('[data-outcome="unsampled"]')).to_be_attached()
    page.mouse.up()
    start_drag(find_control(page, "buckets").get_by_role("slider"), -300)
    expect(page.get_by_text("the 406 of n = 406")).to_be_attached()
    page.mouse.up()
    wait_until_idle(page).locator('[data-chart="learning-curves"] .point').nth(2).click(force=True)
    page.wait_for_url("**rows=4000**")


def test_nothing_is_clipped_on_a_phone(visit):
    page = visit("ctr?keep=0.01&buckets=16384", size=PHONE_SIZE)
    assert measure_overflow(page) == 0
    assert list_clipped_formulas(page) == []
