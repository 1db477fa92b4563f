from browser_helpers import wait_until_idle
from playwright.sync_api import expect


def test_the_selected_option_survives_a_change_of_language(visit):
    page = visit("exercises", ex="fm_or_svm")
    page.get_by_text("Its pairs share latent vectors").click()
    wait_until_idle(page).get_by_role("radio", name="中文").click()
    wait_until_idle(page).get_by_role("button", name="检查").click()
    expect(page.locator(".st-key-verdict")).to_contain_text("未观测特征对的权重是 0")
    page.locator('.st-key-exercise a[data-page="family"]').click()
    expect(page.locator(".fm-family-diagram")).to_contain_text("二阶交叉项")
