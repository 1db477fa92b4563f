"""One user's first picture, drag and key press, measured in headless Chromium. `targets.py` runs these."""

import asyncio
import shutil
import statistics
import time
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import NamedTuple

from playwright.async_api import Browser, Page, async_playwright

from benchmarks.server_process import ServerProcess


@dataclass(frozen=True)
class PageProbe:
    """`picture` and `handle` are CSS selectors. A drag of `handle` changes the section named `section`."""

    path: str
    picture: str
    handle: str = ""
    section: str = ""


class LoadTimes(NamedTuple):
    picture_ms: float  # until the picture is painted, in the preview if the page has one
    interactive_ms: float  # until it is painted by the Streamlit session, and accepts input


_CURVE = ".fm-plot .scatterlayer .trace"
BARE_PROBE = PageProbe("", '[data-testid="stText"]')
PAGE_PROBES = {
    "start": PageProbe("", ".fm-board svg", '[data-control="seen"] input', "board"),
    "model": PageProbe("model", ".fm-waterfall", ".fm-model-views svg [data-drag]", "example"),
    "rewrite": PageProbe("rewrite", ".fm-proof", ".fm-grid [data-drag]", "proof"),
    "cost": PageProbe("cost", _CURVE, '[data-control="n"] input', "comparison"),
    "losses": PageProbe("losses", _CURVE, ".fm-handle", "losses"),
    "gradients": PageProbe("gradients", _CURVE, ".fm-handle", "overview"),
    "training": PageProbe("training", _CURVE, '.fm-timeline input[type="range"]', "run-picture"),
}
KEY_PRESS_COUNT, KEY_INTERVAL_MS = 7, 300
DRAG_SECONDS, WARM_UP_SECONDS = 2.0, 0.5
MOVES_PER_SECOND, MOVES_PER_SWEEP, MIN_SWEEP_PIXELS = 60, 12, 80

# A timer that is set in an animation frame fires after that frame's style, layout and paint.
_AFTER_PAINT = "((callback) => requestAnimationFrame(() => setTimeout(() => callback(performance.now()))))"
_RECORD_LOAD_TIMES = f"""(selector) => {{
    const observeRoot = (root) => new MutationObserver((_, observer) => {{
        if (!root.querySelector(selector)) return;
        observer.disconnect();
        {_AFTER_PAINT}((time) => {{
            window.pictureTime ??= time;
            if (root === document) window.interactiveTime = time;
        }});
    }}).observe(root, {{ childList: true, subtree: true }});
    observeRoot(document);
    const {{ attachShadow }} = Element.prototype;  // the preview is in a closed shadow root
    Element.prototype.attachShadow = function (options) {{
        const root = attachShadow.call(this, options);
        observeRoot(root);
        return root;
    }};
}}"""
_RECORD_UPDATES = f"""(section) => {{
    let isPending = false;
    Object.assign(window, {{ updateTimes: [], keyTimes: [] }});
    addEventListener("keydown", ({{ timeStamp }}) => keyTimes.push(timeStamp), true);
    new MutationObserver(() => {{
        if (!isPending) {_AFTER_PAINT}((time) => {{ isPending = false; updateTimes.push(time); }});
        isPending = true;
    }}).observe(section, {{ attributes: true, characterData: true, childList: true, subtree: true }});
}}"""
_IS_IDLE = """() => document.querySelector(".fm-takeaway") && !document.querySelector("[data-poll]")
    && !document.body.dataset.sceneState && !document.body.dataset.drawState"""


@asynccontextmanager
async def launch_browser() -> AsyncGenerator[Browser]:
    flags = [f"--disable-{name}" for name in ("background-networking", "component-update", "sync", "gpu")]
    path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=path, args=flags)


async def _wait_for_number(page: Page, expression: str) -> float:
    return float(await (await page.wait_for_function(expression, polling=100)).json_value())


async def open_page(browser: Browser, server: ServerProcess, probe: PageProbe) -> tuple[Page, LoadTimes]:
    """Return the page, opened with an empty cache, and its load times."""
    page = await browser.new_page(viewport={"width": 1366, "height": 768})
    await page.add_init_script(f"({_RECORD_LOAD_TIMES})({probe.picture!r})")
    await page.goto(f"http://{server.address}/{probe.path}", wait_until="commit")
    interactive_ms = await _wait_for_number(page, "window.interactiveTime")
    return page, LoadTimes(await page.evaluate("pictureTime"), interactive_ms)


async def record_updates(page: Page, probe: PageProbe) -> None:
    """Wait until `page` is idle, and then record each frame in which the probe's section has changed."""
    await page.wait_for_function(_IS_IDLE, polling=100)
    await page.locator(f'[data-section$="/{probe.section}"]').evaluate(_RECORD_UPDATES)


async def measure_drag_rate(page: Page, probe: PageProbe) -> float:
    """Return the updates a second while the mouse moves the handle back and forth."""
    box = await page.locator(probe.handle).first.bounding_box()
    assert box is not None
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    sweep_pixels = max(0.8 * box["width"], MIN_SWEEP_PIXELS)
    # `page.mouse` waits for the page to handle each move, which a real mouse does not.
    session = await page.context.new_cdp_session(page)
    await page.mouse.move(x, y)
    await page.mouse.down()
    start_ms = await page.evaluate("performance.now()") + 1000 * WARM_UP_SECONDS
    start_time = time.perf_counter()
    async with asyncio.TaskGroup() as moves:
        for index in range(round((WARM_UP_SECONDS + DRAG_SECONDS) * MOVES_PER_SECOND)):
            await asyncio.sleep(start_time + index / MOVES_PER_SECOND - time.perf_counter())
            offset = sweep_pixels * (abs(index / MOVES_PER_SWEEP % 2 - 1) - 0.5)
            event = {"type": "mouseMoved", "x": x + offset, "y": y, "button": "left", "buttons": 1}
            moves.create_task(session.send("Input.dispatchMouseEvent", event))
    await page.mouse.move(x, y)
    await page.mouse.up()
    update_times_ms = await page.evaluate("updateTimes")
    return sum(0 <= time_ms - start_ms < 1000 * DRAG_SECONDS for time_ms in update_times_ms) / DRAG_SECONDS


async def measure_key_latency_ms(page: Page, probe: PageProbe) -> float:
    """Return the median time from an arrow key on the handle until a frame has shown its effect."""
    await page.locator(probe.handle).first.focus()
    latencies_ms = []
    for press_index in range(KEY_PRESS_COUNT):
        await asyncio.sleep(KEY_INTERVAL_MS / 1000)
        await page.evaluate("updateTimes.length = keyTimes.length = 0")
        await page.keyboard.press("ArrowUp" if press_index % 2 else "ArrowDown")
        await asyncio.sleep(0.1)  # polling would compete with the update for the CPU
        latencies_ms.append(await _wait_for_number(page, "updateTimes[0] - keyTimes[0]"))
    return statistics.median(latencies_ms)
