from browser_helpers import find_control, get_chart_traces, get_url_query, start_drag, wait_until_idle
from playwright.sync_api import expect


def test_the_page_opens_measured_follows_a_drag_and_measures_again(visit):
    page = visit("cost")
    assert [len(trace["y"]) for trace in get_chart_traces(page, "times")] == [10] * 4
    start_drag(find_control(page, "k").get_by_role("slider"), 200)
    expect(page.locator(".fm-algorithm-counts output").first).to_have_text(f"{130_816 * 96 + 64 * 512:,}")
    page.mouse.up()
    caption = page.locator('[data-chart="times"] figcaption')
    expect(caption).to_contain_text("= 8.")
    page.get_by_role("button", name="Measure again").click()
    wait_until_idle(page)
    expect(caption).to_contain_text("= 32. At the largest size")
    page.get_by_role("button", name="User 5").click()
    assert get_url_query(wait_until_idle(page)) == {"k": "32", "user": "5"}
