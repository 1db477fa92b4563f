from browser_helpers import (
    PHONE_SIZE,
    drag_by_touch,
    find_control,
    get_url_query,
    start_drag,
    wait_until_idle,
)
from playwright.sync_api import expect

HANDLE = ".fm-retrieval-user circle"
TOP_ITEM = '.fm-retrieval-item[data-rank="1"]'


def measure_unit_length(page):
    return page.locator(".fm-retrieval-plane svg").bounding_box()["width"] / 5


def test_the_ranking_follows_a_drag_and_the_mistake_switches_stay_in_sync(visit):
    page = visit("retrieval")
    start_drag(page.locator(HANDLE), measure_unit_length(page))
    expect(page.locator(TOP_ITEM)).to_have_text("B")
    page.mouse.up()
    find_control(page, "drop").get_by_role("switch").click()
    expect(page.locator('[data-control="drop"] input').last).to_be_checked()
    expect(page.locator(".fm-retrieval-metrics [aria-current]")).to_have_attribute("data-ranker", "drop")


def test_the_user_vector_moves_by_touch_and_by_keyboard(visit):
    page = visit("retrieval", size=PHONE_SIZE)
    drag_by_touch(page.locator(HANDLE), -2 * measure_unit_length(page))
    wait_until_idle(page).locator(".fm-retrieval-user").press("ArrowUp")
    assert get_url_query(wait_until_idle(page)) == {"s": "-1_0.7"}
