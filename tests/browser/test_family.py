from browser_helpers import (
    PHONE_SIZE,
    drag_by_touch,
    get_url_query,
    list_clipped_formulas,
    measure_overflow,
    wait_until_idle,
)
from playwright.sync_api import expect

RECORD_TRANSITIONS = """(node) => {
    window.transitions = [];
    node.addEventListener("transitionrun", (event) => window.transitions.push(event.propertyName));
}"""


def select_model(page, name):
    page.get_by_role("radiogroup", name="Model").get_by_role("radio", name=name, exact=True).click()
    wait_until_idle(page)


def test_a_pair_moves_into_the_pooled_vector_unless_motion_is_reduced(visit):
    page = visit("family")
    page.emulate_media(reduced_motion="no-preference")
    pair = page.locator('[data-key="pair-0-1"]')
    pair.evaluate(RECORD_TRANSITIONS)
    select_model(page, "NFM")
    expect(pair).to_have_css("opacity", "0")
    assert {"left", "top", "opacity"} <= set(page.evaluate("window.transitions.splice(0)"))
    page.emulate_media(reduced_motion="reduce")
    select_model(page, "FM")
    expect(pair).to_have_css("opacity", "1")
    assert page.evaluate("window.transitions") == []


def test_the_numbers_are_editable_and_nothing_is_clipped_on_a_phone(visit):
    page = visit("family", size=PHONE_SIZE, present=1)
    page.get_by_label("x₃", exact=True).fill("1")
    page.keyboard.press("Enter")
    expect(page.locator('[data-key="score"] b')).to_have_text("ŷ = −1")
    drag_by_touch(page.get_by_label("w₀", exact=True), 40)
    assert float(get_url_query(wait_until_idle(page))["w0"]) > 0.5
    for name in "FFM", "NFM", "DeepFM":
        select_model(page, name)
        assert (list_clipped_formulas(page), measure_overflow(page)) == ([], 0)
