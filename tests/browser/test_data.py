import csv
import random

from browser_helpers import PHONE_SIZE, get_url_query, measure_overflow, throttle_page, wait_until_idle
from playwright.sync_api import expect

MARKUP_NAMES = ["<b>x</b>", "$x$", "![](x)", "=1+1"]


def upload_file(page, name, data):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})


def open_step(page, label):
    page.get_by_role("radio", name=label, exact=True).click()
    return wait_until_idle(page)


def get_chart_text(page, chart_key):
    return page.locator(f'[data-chart="{chart_key}"] .main-svg').first.text_content()


def test_names_with_markup_stay_literal_from_upload_to_download(visit):
    rng = random.Random(0)
    pairs = [rng.choices(MARKUP_NAMES, k=2) for _ in range(300)]
    rows = [f"{a},{b},{5 * (a == b) + rng.random():.2f}" for a, b in pairs]
    page = visit("data", table="own")
    upload_file(page, "$a$.csv", "\n".join(["<b>x</b>,$x$,=1+1", *rows]).encode())
    expect(page.locator(".fm-cells th")).to_have_text(["line in file", "<b>x</b>", "$x$", "=1+1"])

    wait_until_idle(page)
    open_step(page, "3 Inspect")
    page.locator('[data-chart="map"] .point').first.wait_for()
    assert "<b>x</b>=" in get_chart_text(page, "map")
    open_step(page, "4 Explain")
    chart_text = get_chart_text(page, "explanation")
    assert "<b>x</b>=" in chart_text
    assert "$x$=" in chart_text
    page_text = wait_until_idle(page).locator('[data-testid="stMain"]').inner_text().replace("\u2060", "")
    assert "Predicted =1+1:" in page_text
    assert "<b>x</b>\n" in page_text

    open_step(page, "5 Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="Predictions (CSV)").click()
    header, *lines = csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert header[3:] == ["<b>x</b>", "$x$", "'=1+1"]
    assert {line[3] for line in lines} == {*MARKUP_NAMES[:3], "'=1+1"}


def test_click_on_the_map_selects_a_movie(visit):
    page = visit("data")
    point = page.locator('[data-chart="map"] .point').nth(30)
    point.hover(force=True)
    page.locator(".hovertext").wait_for()
    point.click(force=True)
    page.wait_for_url("**film=**")


def test_only_hides_the_kinds_the_ratings_and_the_search(visit):
    page = visit("data", step="x", only="step.try")
    controls = page.locator('[data-testid="stSelectbox"], .fm-stars button, [data-control="row"]')
    expect(page.locator(".fm-encoded-cell")).to_have_count(4)
    expect(controls).to_have_count(0)
    expect(open_step(page, "3 Inspect").locator('[data-chart="map"]')).to_be_visible()
    expect(page.locator('fm-chart[data-click], [data-testid="stSelectbox"]')).to_have_count(0)
    page.goto(page.url + "&step=films&try=recommend")
    expect(page.locator(".fm-ratings li")).to_have_count(7)
    expect(controls).to_have_count(0)


def test_hasty_rating_changes_are_all_applied_on_a_slow_phone(visit):
    page = visit("data", PHONE_SIZE, step="films", **{"try": "recommend"})
    expect(page.locator("[data-example]")).to_have_count(4)
    throttle_page(page)
    for action in ("rate:1-5", "rate:2571-4", "remove:260", "remove:597", "remove_examples"):
        page.locator(f'[data-action="{action}"]').dispatch_event("click")
    expect(page.locator(".fm-ratings li")).to_have_count(2)
    assert get_url_query(wait_until_idle(page))["rated"] == "1-5u.2571-4"
    assert measure_overflow(page) == 0
    for action in ("remove:1", "remove:2571"):
        page.locator(f'[data-action="{action}"]').dispatch_event("click")
    expect(page.locator(".fm-ratings li")).to_have_count(0)
    expect(page.locator(".fm-reasons")).to_contain_text("most users like it")


def test_upload_and_its_choices_survive_changes_of_setting_language_and_page(visit):
    rows = "".join(f"{day},{'xyz'[day % 3]},{day % 7}\n" for day in range(200))
    page = visit("data", table="own")
    upload_file(page, "log.csv", f"day,ad,y\n{rows}".encode())
    page.wait_for_url("**step=x**")
    wait_until_idle(page).get_by_role("combobox", name="Split").click()
    page.get_by_role("option", name="by time: day").click()
    expect(page.get_by_text("The test rows start")).to_be_visible()
    page.get_by_role("button", name="Next row →").click()
    page.wait_for_url("**row=3**")
    for label in ("Titanic", "Your file", "中文", "English"):
        open_step(page, label)
    for name in ("losses", "data"):
        page.locator(f'a[data-page="{name}"]').first.dispatch_event("click")
        wait_until_idle(page)
    expect(page.get_by_text("The test rows start")).to_be_visible()
    expect(page.locator(".fm-cells th")).to_have_text(["line in file", "day", "ad", "y"])
    assert get_url_query(page).items() >= {"table": "own", "step": "x", "row": "3"}.items()


def test_played_run_becomes_the_model_and_survives_a_visit_to_another_table(visit):
    page = visit("data", table="titanic", step="train", k=2, epochs=5)
    page.locator('.fm-transport [data-action="play"]').click()
    expect(page.get_by_text("Using your model from step 2")).to_be_visible()
    query = get_url_query(wait_until_idle(page))
    open_step(page, "MovieLens")
    expect(page.get_by_text("Using the default model")).to_be_visible()
    page.wait_for_url(lambda url: "k=2" not in url)
    open_step(page, "Titanic")
    page.wait_for_url("**k=2**")
    restored_query = get_url_query(wait_until_idle(page))
    assert {query.pop("at"), restored_query.pop("at")} <= {"5", "-1"}  # both mean the last step
    assert restored_query == query
    expect(page.get_by_text("has now evaluated 2 models")).to_be_visible()


def test_changing_the_table_during_playback_pauses_the_run_and_keeps_its_position(visit):
    page = visit("data", table="titanic", step="train", solver="sgd", epochs=500)
    page.locator('.fm-transport [data-action="play"]').click()
    page.wait_for_url("**at=**")
    open_step(page, "MovieLens")
    page.wait_for_url(lambda url: "epochs=" not in url)
    assert "at" not in get_url_query(wait_until_idle(page))
    expect(page.locator(".fm-timeline")).to_contain_text("RMSE")
    open_step(page, "Titanic")
    page.wait_for_url("**epochs=500**")
    assert int(get_url_query(wait_until_idle(page))["at"]) > 0
    expect(page.locator(".fm-timeline:not([data-playing])")).to_contain_text("AUC")


def test_a_menu_stays_open_while_the_previous_change_loads(visit):
    rows = "".join(f"{day},{'xyz'[day % 3]},{day % 2},{day % 7}\n" for day in range(20_000))
    page = visit("data", table="own", step="x")
    upload_file(page, "log.csv", f"day,ad,sold,y\n{rows}".encode())
    expect(page.get_by_text("Its target, “y”")).to_be_visible()
    wait_until_idle(page).get_by_role("combobox", name="Target column").click()
    page.get_by_role("option", name="sold").click()
    page.get_by_role("combobox", name="Split").click()
    expect(page.get_by_text("Its target, “sold”")).to_be_visible()
    wait_until_idle(page).get_by_role("option", name="by time: day").click()
    expect(page.get_by_text("The test rows start")).to_be_visible()
