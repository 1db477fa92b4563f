from browser_helpers import (
    PHONE_SIZE,
    drag_by_touch,
    find_control,
    get_url_query,
    start_drag,
    wait_until_idle,
)
from playwright.sync_api import expect


def test_a_cell_is_selected_by_click_and_keyboard_and_restored_from_the_link(visit):
    page = visit("")
    grid = page.locator('[data-panel="fm"] .fm-board-grid')
    cell_width = grid.bounding_box()["width"] / 16
    grid.click(position={"x": 3.5 * cell_width, "y": 2.5 * cell_width})
    expect(page.get_by_text("User 3, item 4")).to_be_visible()
    for key in ("ArrowUp", "ArrowUp", "ArrowUp", "ArrowDown", "ArrowRight"):
        page.get_by_role("slider", name="The table of ratings").press(key)
    assert get_url_query(wait_until_idle(page)) == {"user": "2", "item": "5"}
    page.reload()
    page.get_by_text("User 2, item 5").wait_for()


def test_the_grids_follow_a_slider_before_it_is_released_and_a_finger_selects_a_cell(visit):
    page = visit("", size=PHONE_SIZE)
    fm_grid = page.locator('[data-panel="fm"] svg')
    before = fm_grid.inner_html()
    start_drag(find_control(page, "seen").get_by_role("slider"), -100)
    expect(page.get_by_text("26 training ratings are too few")).to_be_attached()
    assert fm_grid.inner_html() != before
    page.mouse.up()

    grid = page.locator('[data-panel="truth"] .fm-board-grid')
    cell_width = grid.bounding_box()["width"] / 16
    drag_by_touch(grid, 6.5 * cell_width, 0.5 * cell_width)
    expect(page.get_by_text("User 9, item 15")).to_be_visible()
    assert page.evaluate("window.Plotly") is None
