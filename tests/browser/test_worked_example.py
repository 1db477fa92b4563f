import pytest
from browser_helpers import (
    PHONE_SIZE,
    drag_by_touch,
    get_url_query,
    start_drag,
    step_slider,
    throttle_page,
    wait_until_idle,
)
from playwright.sync_api import expect


def find_cell(page, label):
    return page.get_by_label(label, exact=True)


def find_score(page):
    return page.locator(".fm-waterfall-total b")


def tap_element(locator):
    locator.evaluate("(element) => element.scrollIntoView({ block: 'center' })")
    drag_by_touch(locator, 0)


def type_number(page, label, text):
    """Tap a cell and type, without leaving it."""
    tap_element(find_cell(page, label))
    expect(find_cell(page, label)).to_be_focused()
    page.keyboard.type(text)


@pytest.fixture(params=["fast", "throttled"])
def phone(request, visit):
    page = visit("model", size=PHONE_SIZE)
    if request.param == "throttled":
        throttle_page(page)
    return page


def test_an_edit_that_still_has_the_focus_reaches_share_reset_and_the_next_page(phone):
    type_number(phone, "x₁", "3")
    tap_element(phone.get_by_role("button", name="Share"))
    expect(phone.locator("#fm-share code").first).to_contain_text("/model?x=3")
    phone.keyboard.press("Escape")

    type_number(phone, "w₁", "4")
    tap_element(phone.get_by_role("button", name="Reset"))
    assert get_url_query(wait_until_idle(phone)) == {}
    expect(find_cell(phone, "w₁")).to_have_value("1")
    expect(find_score(phone)).to_have_text("2")

    type_number(phone, "x₂", "-2.5")
    tap_element(phone.locator(".fm-takeaway a"))
    phone.wait_for_url("**/rewrite?x=1_-2.5")
    phone.go_back()
    expect(find_score(phone)).to_have_text("−1.375")


def test_numbers_are_read_as_students_type_them(phone):
    for label, text in (("x₁", "0,5"), ("x₂", "0。5"), ("x₃", "1/2"), ("x₄", "−3")):
        type_number(phone, label, text)
    phone.keyboard.press("Enter")
    assert get_url_query(wait_until_idle(phone)) == {"x": "0.5_0.5_0.5_-3"}
    expect(find_cell(phone, "x₃")).to_have_value("0.5")

    type_number(phone, "x₄", "99")
    expect(phone.get_by_role("alert")).to_have_text("The value must be from −10 to 10.")
    phone.keyboard.press("Enter")
    assert get_url_query(wait_until_idle(phone)) == {"x": "0.5_0.5_0.5_-3"}
    expect(find_cell(phone, "x₄")).to_have_value("−3")


def test_a_number_follows_the_mouse_a_finger_and_quick_key_presses(visit):
    page = visit("model")
    start_drag(find_cell(page, "x₃"), 20)  # 4 px to each step of 0.1
    expect(find_score(page)).to_have_text("0.5")
    page.mouse.up()
    drag_by_touch(find_cell(page, "w₁"), -40)
    expect(find_score(page)).to_have_text("−0.5")
    start_drag(find_cell(page, "v₁,₁"), 40)
    expect(find_cell(page, "v₁,₁")).to_have_value("2")
    page.mouse.up()
    for _ in range(12):
        find_cell(page, "w₀").press("ArrowUp")
    assert get_url_query(wait_until_idle(page)) == {"x": "1_2_0.5", "w0": "1.7", "w": "0", "v": "2"}

    other = visit("model", **get_url_query(page))
    expect(find_score(other)).to_have_text(find_score(page).inner_text())


def test_settings_persist_across_languages_and_add_no_history_entry(visit):
    page = visit("model", locale="zh-CN")
    expect(page.get_by_role("heading", level=1)).to_contain_text("因子分解机")
    history_length = page.evaluate("history.length")
    step_slider(page, "n")
    page.get_by_role("radio", name="English").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("How does")
    expect(find_cell(page, "x₅")).to_be_visible()
    assert get_url_query(page) == {"lang": "en", "n": "5"}
    assert page.evaluate("history.length") == history_length
