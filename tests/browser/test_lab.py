"""The code lab in Chromium, with the real Python runtime."""

import json
import re

from browser_helpers import get_url_query, list_clipped_formulas, wait_until_idle
from lab_submissions import QUADRATIC_BODIES, edit_solution
from playwright.sync_api import expect

from fm_lab.autograder.stages import STAGES, Mark, generate_cases, mark_outputs
from fm_lab.features.lab.listings import get_solution


def find_part(page, role):
    return page.locator(f'fm-lab-workbench [data-role="{role}"]')


def type_code(page, source):
    page.locator(".cm-content").press("Control+a")
    page.keyboard.insert_text(source)


def run_code(page, source):
    """Return the report, once the run has ended."""
    type_code(page, source)
    page.keyboard.press("Control+Enter")
    expect(find_part(page, "report").locator("[data-verdict]")).to_be_visible()
    return find_part(page, "report")


def select_stage(page, stage_key):
    page.locator(f'[data-stage="{stage_key}"]').click()
    wait_until_idle(page)


def use_references(page, *stage_keys):
    for stage_key in stage_keys:
        select_stage(page, stage_key)
        page.get_by_role("button", name="Reference solution", exact=True).click()
        find_part(page, "reference").check()


def test_student_completes_every_stage(visit):
    page = visit("lab")
    request_bodies = []
    page.context.on("request", lambda request: request_bodies.append(f"{request.url} {request.post_data}"))
    for stage_key in STAGES:
        expect(page.locator(f'[data-stage="{stage_key}"]')).to_have_attribute("aria-pressed", "true")
        assert list_clipped_formulas(wait_until_idle(page)) == []
        if stage_key == "fast":
            quadratic_source = f"def predict_batch(X, w0, w, V):\n    {QUADRATIC_BODIES[1]}"
            expect(run_code(page, quadratic_source)).to_contain_text("quadratic time")
        report = run_code(page, get_solution(stage_key))
        expect(report).to_contain_text("✓ Passed")
        if stage_key == "training":
            student, linear = map(float, re.findall(r"0\.\d{4}", report.inner_text())[:2])
            assert student < linear
            assert report.locator("circle").count() > 5
        if stage_key != "recommend":
            find_part(page, "next").click()
    expect(report.locator('[data-movies="recommended"] li')).to_have_count(8)
    expect(page.locator('[data-status="passed"]')).to_have_count(len(STAGES))
    assert not [body for body in request_bodies if "predict_" in body]

    with page.expect_download() as download:
        page.get_by_role("button", name="My code").click()
    script = download.value.path().read_text("utf-8")
    assert all(get_solution(stage_key) in script for stage_key in STAGES)
    with page.expect_download() as download:
        page.get_by_role("link", name="Jupyter notebook").click()
    assert json.loads(download.value.path().read_bytes())["nbformat"] == 4

    for stage_key in STAGES:
        outputs = page.evaluate(
            """async ([stage, cases]) => {
                const urls = performance.getEntriesByType("resource").map(({ name }) => name);
                const client = await import(urls.find((url) => url.endsWith("lab_client.js")));
                return (await client.runSavedCode(stage, cases)).outputs;
            }""",
            [stage_key, generate_cases(stage_key, 7)],
        )
        assert mark_outputs(stage_key, 7, outputs) == Mark(True)


def test_student_recovers_from_errors_and_an_endless_loop(visit):
    page = visit("lab")
    report = run_code(page, "def predict_naive(x, w0, w, V):\n    raise ValueError('<b>bold</b>')\n")
    expect(report).to_contain_text("stage1.py, line 2")
    expect(report).to_contain_text("ValueError: <b>bold</b>")
    expect(page.locator(".fm-lab-error-line")).to_contain_text("raise ValueError")

    type_code(page, "while True:\n    print('循环')")
    page.get_by_role("button", name="Run").click()
    expect(find_part(page, "output")).to_contain_text("Further output is not shown")
    assert len(find_part(page, "output").inner_text()) < 11_000
    page.get_by_role("button", name="Stop").click()
    expect(find_part(page, "status")).to_have_text("Stopped.")

    select_stage(page, "gradients")
    page.get_by_role("button", name="Run").click()
    expect(find_part(page, "status")).to_have_text("Running your code of stage 1…")
    page.get_by_role("button", name="Stop").click()
    expect(find_part(page, "status")).to_have_text("Stopped in your code of stage 1.")

    use_references(page, "naive")
    select_stage(page, "gradients")
    expect(run_code(page, get_solution("gradients"))).to_contain_text("This stage uses stage 2")
    use_references(page, "fast", "losses")
    select_stage(page, "gradients")
    report = run_code(page, edit_solution("gradients", "beta * V", "beta"))
    expect(report).to_contain_text("+ β instead of + βθ")
    report.get_by_role("link", name="Gradients").click()
    expect(page).to_have_url(re.compile("/gradients"))


def test_code_persists_and_only_the_lab_loads_the_runtime(visit, server):
    page = visit("exercises", ex="homework", view="sheet")
    assert not page.evaluate(
        "performance.getEntriesByType('resource').some(({ name }) => name.includes('/lab/'))"
    )
    page.goto(f"{server}/exercises?ex=homework&lang=zh&seed=7")
    expect(page).to_have_url(f"{server}/lab?lang=zh")
    page.locator(".cm-content").press("Control+a")
    page.keyboard.type("score = '我的代码'")  # "r" and "c" are also Streamlit's shortcuts
    page.get_by_role("radio", name="English").check()
    expect(page.get_by_role("button", name="Run")).to_be_visible()
    expect(page.locator(".cm-content")).to_have_text("score = '我的代码'")
    wait_until_idle(page).reload()
    expect(page.locator(".cm-content")).to_have_text("score = '我的代码'")
    assert get_url_query(page) == {"lang": "en"}

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".cm-content")).to_contain_text("raise NotImplementedError")
    page.locator(".cm-content").press("Control+z")
    expect(page.locator(".cm-content")).to_have_text("score = '我的代码'")
