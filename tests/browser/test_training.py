import pytest
from browser_helpers import (
    PHONE_SIZE,
    drag_by_touch,
    find_control,
    get_url_query,
    list_clipped_formulas,
    measure_overflow,
    start_drag,
    throttle_page,
    wait_until_idle,
)
from playwright.sync_api import expect

TIMELINE = 'document.querySelector(".fm-timeline").dataset'
with_and_without_throttling = pytest.mark.parametrize(
    "is_throttled", [False, True], ids=["fast", "throttled"]
)


def click_transport_button(page, action):
    page.locator(f'.fm-transport [data-action="{action}"]').click()


def get_displayed_step(page):
    return int(page.evaluate(f"{TIMELINE}.frameStep"))


def wait_for_playback(page, step_count=1):
    """Wait until the run is playing, and has advanced by `step_count` steps."""
    page.wait_for_function(f"'playing' in {TIMELINE}")
    page.wait_for_function(
        f"(step) => {TIMELINE}.frameStep >= step", arg=get_displayed_step(page) + step_count
    )


def test_timeline_scrubs_by_mouse_keyboard_and_touch(visit):
    page = visit("training")
    slider = page.get_by_role("slider", name="Timeline")
    expect(page.locator(".fm-scrubber")).to_contain_text("Epoch 30.0")
    heatmap = page.locator("fm-heatmap canvas").first
    final_image = heatmap.evaluate("(canvas) => canvas.toDataURL()")
    start_drag(slider, -150)
    expect(page.locator(".fm-cursor")).to_be_visible()  # while the button is still down
    assert heatmap.evaluate("(canvas) => canvas.toDataURL()") != final_image
    page.mouse.up()
    slider.press("Home")
    for _ in range(3):
        slider.press("ArrowRight")
    assert get_displayed_step(wait_until_idle(page)) == 3

    page = visit("training", size=PHONE_SIZE, solver="gibbs", open="slow")
    drag_by_touch(page.get_by_role("slider", name="Timeline"), -60)
    assert 0 < get_displayed_step(wait_until_idle(page)) < 100
    assert (measure_overflow(page), list_clipped_formulas(page)) == (0, [])


def test_playback_preserves_the_zoom_and_takes_a_new_learning_rate_without_restarting(visit):
    page = visit("training", data="band", epochs=500, batch=1, at=0)
    curves = page.locator('[data-chart="curves"] .fm-plot')
    click_transport_button(page, "play")
    wait_for_playback(page)
    box = curves.bounding_box()
    page.mouse.move(box["x"] + 120, box["y"] + 70)
    page.mouse.down()
    page.mouse.move(box["x"] + 300, box["y"] + 140, steps=4)
    page.mouse.up()
    page.wait_for_function("(area) => area.layout.xaxis.autorange === false", arg=curves.element_handle())
    zoomed_range = curves.evaluate("(area) => area.layout.xaxis.range")

    step = get_displayed_step(page)
    find_control(page, "rate").get_by_role("slider").press("ArrowLeft")
    page.wait_for_url("**rate=0.01**")
    wait_for_playback(page, 700)
    assert int(get_url_query(page)["earlier"].partition("_")[0]) >= step
    assert curves.evaluate("(area) => area.layout.xaxis.range") == zoomed_range

    click_transport_button(page, "pause")
    wait_until_idle(page)
    requests = []
    page.on("request", requests.append)
    page.wait_for_timeout(600)
    assert requests == []


@with_and_without_throttling
def test_language_switches_keep_the_learning_rate_and_do_not_stall_an_experiment(visit, is_throttled):
    page = visit("training", rate=0.001, epochs=500, at=0)
    if is_throttled:
        throttle_page(page)

    def switch_languages():
        for name in ("中文", "English", "中文"):
            page.get_by_role("radio", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("训练时")

    click_transport_button(page, "play")
    switch_languages()
    wait_for_playback(page)
    expect(find_control(page, "rate").locator("output")).to_have_text("0.001")
    assert get_url_query(page)["rate"] == "0.001"

    page.get_by_role("button", name="学习率太大").click()
    switch_languages()
    expect(page.locator(".fm-run-error")).to_contain_text("发散")
    expect(page.locator('[data-chart="curves"] .legend')).to_contain_text("η = 0.2")
    expect(page.get_by_role("button", name="播放")).to_be_visible()


@with_and_without_throttling
def test_quick_steps_all_count_and_pause_stops_at_the_displayed_frame(visit, is_throttled):
    page = visit("training", solver="als", epochs=500, only="k")
    assert page.locator(".fm-run-group:not(:has([data-control]))").count() == 0
    if is_throttled:
        throttle_page(page)
    page.locator('[data-action="step"]').click(click_count=5)
    assert get_displayed_step(wait_until_idle(page)) == 5

    for action, click_count, extra_steps in (("pause", 1, 0), ("step", 5, 5)):
        start_step = get_displayed_step(page)
        click_transport_button(page, "play")
        displayed_step = page.wait_for_function(
            f"""(start) => {{
                const step = Number({TIMELINE}.frameStep);
                if (step <= start || !document.body.dataset.sceneState) return false;
                for (let count = 0; count < {click_count}; count++) {{
                    document.querySelector('[data-action="{action}"]').click();
                }}
                return step;
            }}""",
            arg=start_step,
        ).json_value()
        assert get_displayed_step(wait_until_idle(page)) == displayed_step + extra_steps


def test_click_just_after_the_run_finishes_does_not_restart_it(visit):
    page = visit("training", solver="als", epochs=5)
    click_transport_button(page, "play")
    page.evaluate(
        f"""() => new Promise((resolve) => new MutationObserver((_, observer) => {{
            if ("playing" in {TIMELINE}) return;
            observer.disconnect();
            document.querySelector('[data-action="play"]').click();
            resolve();
        }}).observe(document.querySelector(".fm-timeline"), {{ attributes: true }}))"""
    )
    page.wait_for_timeout(300)
    assert page.evaluate(f"['playing' in {TIMELINE}, {TIMELINE}.frameStep]") == [False, "5"]
