import json
from pathlib import Path

import pytest
from browser_helpers import get_url_query, measure_overflow, throttle_page, wait_until_idle
from playwright.sync_api import expect

from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.exercises.formatting import format_message, get_text_entry
from fm_lab.features.exercises.student_id import derive_seed

FULL_WIDTH_PUNCTUATION = str.maketrans("(),", "（），")


def get_map_button(page, key):
    return page.locator(f".fm-map button[value={key}]")


def select_exercise(page, key, language="en"):
    get_map_button(page, key).click()
    expect(page.get_by_role("heading", level=2)).to_contain_text(EXERCISES[key].get_text(language, "title"))


def submit_answer(page, key, answer, seed=1):
    get_map_button(page, key).wait_for()  # exercises.js also submits on Enter
    answer_input = page.locator(f".st-key-answer-{key}-{seed} input")
    answer_input.fill(answer)
    answer_input.press("Enter")


def assert_solved(page, *keys):
    for key in keys:
        expect(get_map_button(page, key)).to_have_class("solved")


@pytest.mark.parametrize(("language", "size"), [("en", (1366, 768)), ("zh", (390, 844))])
def test_one_exercise_of_each_kind_is_solved_and_listed_in_the_summary(visit, language, size):
    page = visit("exercises", size, lang=language, seed=7)
    grade = page.locator(".st-key-verdict")

    submit_answer(page, "score", EXERCISES["score"].get_answer(7).replace("-", "−"), 7)
    assert_solved(page, "score")

    select_exercise(page, "slope", language)
    submit_answer(page, "slope", "x[i] * (s[f]", 7)
    expect(grade).to_contain_text({"en": "unmatched", "zh": "没有配对"}[language])
    submit_answer(page, "slope", EXERCISES["slope"].get_answer(7).translate(FULL_WIDTH_PUNCTUATION), 7)
    expect(page.locator(".st-key-typeset annotation")).to_contain_text("x_{")
    assert_solved(page, "slope")

    select_exercise(page, "rewrite", language)
    line = page.locator(".st-key-answer-rewrite-7 input").nth(int(EXERCISES["rewrite"].get_answer(7)) - 1)
    line.press("Space")
    line.press("Enter")
    assert_solved(page, "rewrite")
    expect(grade).to_be_in_viewport()
    assert not measure_overflow(page)

    select_exercise(page, "smallest_k", language)
    page.locator(".st-key-answer-smallest_k-7").get_by_text(EXERCISES["smallest_k"].get_answer(7)).click()
    page.get_by_role("button", name=format_message(language, "run"), exact=True).click()
    assert_solved(page, "smallest_k")

    page.get_by_text(format_message(language, "summary.title"), exact=True).click()
    page.get_by_label(format_message(language, "summary.name")).fill("李 *Ada*")
    with wait_until_idle(page).expect_download() as download:
        page.locator(".st-key-summary button:visible").click()
    summary = download.value.path().read_text(encoding="utf-8-sig")
    assert "李 *Ada*" in summary
    assert summary.count("[✓]") == 4


def test_progress_persists_across_reloads_pages_languages_and_tabs(visit):
    page = visit("exercises")
    second_tab = page.context.new_page()
    second_tab.goto(f"{page.url.rstrip('?')}?ex=fast")
    submit_answer(page, "score", "-29")
    assert_solved(page, "score")
    submit_answer(wait_until_idle(second_tab), "fast", EXERCISES["fast"].get_answer(1))
    assert_solved(second_tab, "score", "fast")
    second_tab.wait_for_function("localStorage['fm-lab.exercises.1'].includes('fast')")
    second_tab.close()

    page.get_by_role("link", name="FM Lab").click()
    expect(page.locator(".fm-map")).to_have_count(0)
    page.go_back()
    wait_until_idle(page)
    page.get_by_role("radio", name="中文").click()
    page.wait_for_url("**/exercises?lang=zh")
    assert_solved(page, "score", "fast")

    page.goto(f"{page.url}&seed=2")
    page.get_by_role("button", name=format_message("zh", "resume", seed=1)).click()
    assert_solved(page, "score", "fast")
    expect(page.locator(".st-key-answer input")).to_have_value("-29")

    labels = get_text_entry("zh", "summary")
    page.get_by_text(labels["title"], exact=True).click()
    page.get_by_text(labels["forget"]).click()
    page.get_by_role("button", name=labels["forget_yes"]).click()
    page.wait_for_function("!Object.keys(localStorage).some((item) => item.startsWith('fm-lab'))")
    expect(get_map_button(page, "score")).to_have_class("new")


def test_the_sheet_prints_black_on_white_without_controls(visit):
    page = visit("exercises", scheme="dark", view="sheet")
    page.evaluate("() => { window.print = () => (window.printed = true); }")
    page.get_by_role("button", name="Print").click()
    page.wait_for_function("window.printed")
    page.emulate_media(media="print")
    expect(page.get_by_role("heading", level=3)).to_have_count(len(EXERCISES))
    expect(page.locator(".st-key-paper p").last).to_have_css("color", "rgb(0, 0, 0)")
    expect(page.locator(".st-key-paper-tools")).to_be_hidden()


def test_erase_removes_saved_progress_and_the_name_in_every_tab(visit):
    page = visit("exercises", seed=7)
    page.evaluate("""localStorage["fm-lab.exercises.1"] = '{"score": ["-29", 2, true, false]}'""")
    page.get_by_label(format_message("en", "settings.seed.label"), exact=True).fill("1")
    page.keyboard.press("Enter")
    assert_solved(page, "score")
    second_tab = page.context.new_page()
    second_tab.goto(page.url)
    assert_solved(second_tab, "score")

    labels = get_text_entry("en", "summary")
    page.get_by_text(labels["title"], exact=True).click()
    page.get_by_label(labels["name"]).fill("Ada")
    page.get_by_text(labels["forget"]).click()
    page.get_by_role("button", name=labels["forget_yes"]).click()
    expect(page.get_by_label(labels["name"])).to_have_value("")
    with wait_until_idle(page).expect_download() as download:
        page.locator(".st-key-summary button:visible").click()
    assert "Ada" not in download.value.path().read_text(encoding="utf-8-sig")

    expect(get_map_button(second_tab, "score")).to_have_class("new")
    select_exercise(second_tab, "fast")
    submit_answer(wait_until_idle(second_tab), "fast", EXERCISES["fast"].get_answer(1))
    second_tab.wait_for_function("localStorage['fm-lab.exercises.1']?.includes('fast')")
    assert "score" not in second_tab.evaluate("localStorage['fm-lab.exercises.1']")


def test_progress_under_a_text_id_persists_across_a_reload(visit):
    page, seed = visit("exercises", seed="计科pb01"), derive_seed("计科PB01")
    submit_answer(page, "score", EXERCISES["score"].get_answer(seed), seed)
    page.wait_for_function("localStorage['fm-lab.exercises.计科PB01']")
    page.reload()
    assert_solved(page, "score")


def test_a_typed_id_applies_on_enter_and_quick_navigation_loses_no_click(visit):
    page = visit("exercises", open="solution")
    throttle_page(page)
    id_input = page.locator('[data-setting="seed"]')
    id_input.fill("")
    id_input.press_sequentially(" pb２1 ", delay=150)
    assert get_url_query(wait_until_idle(page)) == {"open": "solution"}
    id_input.press("Enter")
    assert get_url_query(wait_until_idle(page)) == {"seed": "PB21"}
    id_input.fill("")
    id_input.press("Enter")
    expect(id_input).to_have_value("PB21")
    page.get_by_role("button", name="Next exercise").click(click_count=3)
    assert get_url_query(wait_until_idle(page)) == {"seed": "PB21", "ex": "rewrite"}
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.includes('PB'))") == []


def test_released_progress_is_restored_and_not_rewritten(visit):
    fixture_path = Path(__file__).parents[1] / "released" / "exercise_local_storage.json"
    items = json.loads(fixture_path.read_text("utf-8"))
    page = visit("exercises", seed=7, ex="smallest_k")
    page.evaluate("(items) => Object.assign(localStorage, items)", items)
    page.reload()
    page.get_by_role("button", name=format_message("en", "resume", seed=20231234)).click()
    saved_keys = [key for key in EXERCISES if f'"{key}"' in items["fm-lab.exercises.20231234"]]
    assert len(saved_keys) == 17  # all but the retired homework
    assert_solved(page, *saved_keys)
    expect(page.locator(".st-key-verdict")).to_contain_text("keeps its credit")
    assert items.items() <= wait_until_idle(page).evaluate("({ ...localStorage })").items()
