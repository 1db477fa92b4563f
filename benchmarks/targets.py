"""Prints the page and class tables of docs/performance.md: python -m benchmarks.targets"""

import argparse
import asyncio
from collections import defaultdict
from statistics import fmean, median

from benchmarks import browser, classroom
from benchmarks.server_process import ECHO_SCRIPT, ServerProcess, start_server

CLASS_SECONDS = 12
LOAD_COUNT = 3
# The description, the target for p95, and the numbers of students in all, dragging and training.
CLASSES = (
    ("120 students", "100 ms", 120, 0, 0),
    ("120, of whom 20 drag and 20 train", "250 ms", 120, 20, 20),
    ("300 students", "", 300, 0, 0),
)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|---" * len(titles) + "|")


def format_path(page_name: str) -> str:
    return f"`/{browser.PAGE_PROBES[page_name].path}`"


def print_change_costs(server: ServerProcess, echo_server: ServerProcess) -> None:
    asyncio.run(classroom.measure_rerun_cost(echo_server))  # the first run imports modules
    costs = {
        name: asyncio.run(classroom.measure_change_cost(server, echo_server, name))
        for name in classroom.DRAGGED_PARAMETERS
    }
    baseline_ms = fmean(cost.baseline_ms for cost in costs.values())
    rows = {format_path(name): (cost.random_ms, cost.drag_ms) for name, cost in costs.items()}
    random_costs, drag_costs = zip(*rows.values(), strict=True)
    rows["mean"] = fmean(random_costs), fmean(drag_costs)
    print_header("server CPU for a change", "a random control", "a step of the main drag")
    print_row("target", *["1× on average, 2× at most"] * 2)
    print_row("a bare page's rerun", *[f"{baseline_ms:.1f} ms"] * 2)
    for title, costs_ms in rows.items():
        print_row(title, *(f"{cost_ms:.1f} ms, {cost_ms / baseline_ms:.1f}×" for cost_ms in costs_ms))


def print_class_latencies(server: ServerProcess) -> None:
    print_header("a class on one process", "target", "p95 for a change")
    for title, target, student_count, dragging_count, training_count in CLASSES:
        measurement = classroom.measure_class(
            server, student_count, CLASS_SECONDS, dragging_count, training_count
        )
        try:
            print_row(title, target, asyncio.run(measurement).format_summary())
        except TimeoutError:
            print_row(title, target, "a request timed out")


async def print_browser_latencies(server: ServerProcess, echo_server: ServerProcess) -> None:
    load_times_ms: defaultdict[str, list[browser.LoadTimes]] = defaultdict(list)
    gesture_cells = {}
    async with browser.launch_browser() as chromium:
        for load_index in range(LOAD_COUNT):
            for name, probe in ({"bare": browser.BARE_PROBE} | browser.PAGE_PROBES).items():
                page, load_times = await browser.open_page(
                    chromium, server if probe.handle else echo_server, probe
                )
                load_times_ms[name].append(load_times)
                if probe.handle and load_index == 0:
                    await browser.record_updates(page, probe)
                    drag_rate = await browser.measure_drag_rate(page, probe)
                    latency_ms = await browser.measure_key_latency_ms(page, probe)
                    gesture_cells[name] = f"{drag_rate:.0f}", f"{latency_ms:.0f} ms"
                await page.close()
    baseline_ms = median(times.picture_ms for times in load_times_ms["bare"])
    print_header("Chromium", "updates a second in a drag", "input to picture", "first picture", "interactive")
    print_row("target", 25, "50 ms", "1.5×", "")
    print_row("a bare page", "", "", *[f"{baseline_ms / 1000:.2f} s"] * 2)
    for name, cells in gesture_cells.items():
        medians_ms = map(median, zip(*load_times_ms[name], strict=True))
        load_cells = (f"{time_ms / 1000:.2f} s, {time_ms / baseline_ms:.1f}×" for time_ms in medians_ms)
        print_row(format_path(name), *cells, *load_cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", choices=["cpu", "browser", "class"], help="by default, all")
    tables = parser.parse_args().tables or ["cpu", "browser", "class"]
    with start_server() as server, start_server(ECHO_SCRIPT) as echo_server:
        if "cpu" in tables:
            print_change_costs(server, echo_server)
        if "browser" in tables:
            asyncio.run(print_browser_latencies(server, echo_server))
        if "class" in tables:
            print_class_latencies(server)


if __name__ == "__main__":
    main()
