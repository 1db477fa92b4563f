from browser_helpers import (
    PHONE_SIZE,
    drag_by_touch,
    get_url_query,
    list_clipped_formulas,
    start_drag,
    wait_until_idle,
)
from playwright.sync_api import expect
from scenes import run_action

THETA_SPAN = 8.48


def test_the_graph_follows_a_drag_and_quick_steps_are_all_taken(visit):
    page = visit("gradients", loss="squared")
    unit_width = page.locator(".fm-overlay").bounding_box()["width"] / THETA_SPAN
    start_drag(page.locator(".fm-handle"), -2 * unit_width)
    expect(page.locator('[data-node="score"]')).to_contain_text("g = −3")
    page.mouse.up()
    page.locator('[data-node="w0"]').click()
    expected = get_url_query(wait_until_idle(page))
    assert expected == {"loss": "squared", "theta": "w0", "v": "1_0"}
    page.get_by_role("button", name="Take one step").click(click_count=3)
    for _ in range(3):
        expected = run_action("gradients", "step", **expected)
    assert get_url_query(wait_until_idle(page)) == expected


def test_the_handle_moves_by_touch_and_by_keyboard_within_the_axis(visit):
    page = visit("gradients", size=PHONE_SIZE, theta="w0", all=1)
    handle = page.locator(".fm-handle")
    drag_by_touch(handle, page.locator(".fm-overlay").bounding_box()["width"] / THETA_SPAN)
    assert get_url_query(wait_until_idle(page))["w0"] == "1.5"
    for _ in range(7):
        handle.press("Shift+ArrowRight")
    assert get_url_query(wait_until_idle(page))["w0"] == "4"
    assert list_clipped_formulas(page) == []
