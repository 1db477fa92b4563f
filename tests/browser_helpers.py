"""Actions and measurements on a Playwright page."""

import shutil
from urllib.parse import parse_qsl, urlsplit

CHROMIUM_FLAGS = [
    f"--disable-{feature}" for feature in ("background-networking", "component-update", "sync", "quic", "gpu")
]
PHONE_SIZE = (390, 844)

# Streamlit reports a rerun only once the server has started it. This script covers the interval before that.
RERUN_TRACKER = """
    addEventListener("popstate", () => (window.rerunDeadline = performance.now() + 5000));
    new MutationObserver(() => (window.rerunDeadline = 0))
        .observe(document, { subtree: true, attributeFilter: ["data-test-script-state"] });"""

_IS_IDLE = """() =>
    !(performance.now() < window.rerunDeadline) &&
    document.querySelector('[data-testid="stApp"]')?.dataset.testScriptState === "notRunning"
    && document.querySelector('.fm-takeaway, [data-testid="stException"]')
    && !document.querySelector('[data-testid="stSkeleton"], .fm-waiting, [data-poll]')
    && !document.body.dataset.sceneState && !document.body.dataset.drawState"""


def find_chromium():
    """Return the path of a Chromium on the PATH, or None to use Playwright's own."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def wait_until_idle(page):
    """Wait until the script has ended, no scene request is pending, and every chart and formula is drawn."""
    for _ in range(2):
        page.wait_for_timeout(130)  # longer than the interval between writes of the address
        page.wait_for_function(_IS_IDLE)
    return page


def get_url_query(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).query))


def find_control(page, code):
    """Return the field of the setting `code`, with its label and inputs."""
    return page.locator(f'[data-control="{code}"]').first


def step_slider(page, code, key="ArrowRight"):
    find_control(page, code).get_by_role("slider").press(key)
    return wait_until_idle(page)


def _get_center(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def start_drag(locator, dx, dy=0):
    """Press the mouse on an element and move it. The button stays down until `page.mouse.up()`."""
    mouse, (x, y) = locator.page.mouse, _get_center(locator)
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + dx, y + dy, steps=5)


def drag_by_touch(locator, dx, dy=0):
    session, (x, y) = locator.page.context.new_cdp_session(locator.page), _get_center(locator)
    session.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
    for fraction in (0.25, 0.5, 0.75, 1):
        point = {"x": x + fraction * dx, "y": y + fraction * dy}
        session.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def throttle_page(page):
    """Emulate a slow phone on a slow network."""
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": 3})
    session.send("Network.enable")
    conditions = {"offline": False, "latency": 200, "downloadThroughput": 1e6, "uploadThroughput": 2e5}
    session.send("Network.emulateNetworkConditions", conditions)


def get_chart_traces(page, name):
    """Return a chart's traces, as Plotly holds them."""
    return page.locator(f'[data-chart="{name}"] .fm-plot').evaluate("(area) => area.data")


def measure_overflow(page):
    """Return the number of pixels by which the page scrolls horizontally."""
    return page.locator('[data-testid="stMain"]').evaluate("(main) => main.scrollWidth - main.clientWidth")


def list_clipped_formulas(page):
    """Return the LaTeX of each formula that is wider than its container or extends past the viewport."""
    return page.evaluate("""() => [...document.querySelectorAll("fm-math")]
        .filter((math) => math.scrollWidth > math.clientWidth + 2 && math.clientWidth > 0
            || [...math.querySelectorAll(".katex-html > *")]
                .some((part) => part.getBoundingClientRect().right > innerWidth))
        .map((math) => math.getAttribute("tex"))""")
