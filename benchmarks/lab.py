"""The code lab's start-up, checks and effect on other pages: python -m benchmarks.lab"""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.server_process import ServerProcess, start_server
from fm_lab.autograder.stages import STAGES
from fm_lab.features.lab.installer import RUNTIME_FILES
from fm_lab.features.lab.listings import get_solution

STUDENT_COUNT = 120
TIMEOUT_MS = 120_000
# Resolves with the milliseconds from a click on a button until the workbench is ready again.
CLICK_TIMER_SCRIPT = """(command) => new Promise((resolve) => {
    const toolbar = document.querySelector('[data-role="toolbar"]');
    const start = performance.now();
    new MutationObserver(() => toolbar.dataset.state !== "running" && resolve(performance.now() - start))
        .observe(toolbar, { attributes: true });
    toolbar.querySelector(`[data-command="${command}"]`).click();
})"""


def type_code(page: Page, source: str) -> None:
    page.locator(".cm-content").press("Control+a")
    page.keyboard.insert_text(source)


def measure_student_session(page: Page, server: ServerProcess) -> None:
    page.set_default_timeout(TIMEOUT_MS)
    page.goto(f"http://{server.address}/lab")
    page.wait_for_selector('[data-state="ready"]')
    print(f"ready after a cold load: {page.evaluate('performance.now()') / 1000:.1f} s")
    for stage_key in STAGES:
        page.locator(f'[data-stage="{stage_key}"]').click()
        page.wait_for_selector(f'[data-key^="{stage_key}-"] [data-state="ready"]')
        type_code(page, get_solution(stage_key))
        seconds = page.evaluate(CLICK_TIMER_SCRIPT, "run") / 1000
        print(f"{stage_key}: {seconds:.2f} s, {page.locator('[data-verdict]').inner_text()}")
    type_code(page, "print(0)\nwhile True: pass")
    page.keyboard.press("Control+Enter")
    page.wait_for_selector('[data-role="output"]')
    print(f"stopping an endless loop: {page.evaluate(CLICK_TIMER_SCRIPT, 'stop'):.0f} ms")


def download_files(server: ServerProcess, paths: list[str]) -> int:
    """Return the number of bytes received."""
    with closing(HTTPConnection(server.address, timeout=TIMEOUT_MS / 1000)) as connection:
        byte_count = 0
        for path in paths:
            connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
            response = connection.getresponse()
            assert response.status == 200, path
            while chunk := response.read(2**20):
                byte_count += len(chunk)
        return byte_count


def measure_scene_latency(server: ServerProcess) -> float:
    """Return the milliseconds that one request for another page's scene takes."""
    start = time.perf_counter()
    download_files(server, ["/fm-lab/scene/losses"])
    return 1000 * (time.perf_counter() - start)


def measure_class_download(server: ServerProcess) -> None:
    with closing(HTTPConnection(server.address)) as connection:
        connection.request("GET", "/fm-lab/lab/manifest.json")
        runtime_url = json.load(connection.getresponse())["runtimeUrl"]
    paths = [runtime_url + name for name in RUNTIME_FILES]
    idle_latency = np.median([measure_scene_latency(server) for _ in range(20)])
    print(f"scene request, idle server: median {idle_latency:.0f} ms")
    start, initial_cpu_seconds = time.perf_counter(), server.get_cpu_seconds()
    latencies: list[float] = []
    with ThreadPoolExecutor(STUDENT_COUNT) as executor:
        downloads = [executor.submit(download_files, server, paths) for _ in range(STUDENT_COUNT)]
        while not latencies or not all(download.done() for download in downloads):
            latencies.append(measure_scene_latency(server))
            time.sleep(0.05)
    megabytes = np.mean([download.result() for download in downloads]) / 1e6
    print(
        f"{STUDENT_COUNT} downloads of {megabytes:.1f} MB: {time.perf_counter() - start:.1f} s, "
        f"{server.get_cpu_seconds() - initial_cpu_seconds:.1f} s of server CPU; "
        f"scene request meanwhile: median {np.median(latencies):.0f} ms, maximum {max(latencies):.0f} ms"
    )


def run_benchmark() -> None:
    with start_server() as server:
        with sync_playwright() as playwright:
            path = shutil.which("chromium-headless-shell") or shutil.which("chromium")
            with closing(playwright.chromium.launch(executable_path=path)) as browser:
                measure_student_session(browser.new_page(), server)
        measure_class_download(server)


if __name__ == "__main__":
    run_benchmark()
