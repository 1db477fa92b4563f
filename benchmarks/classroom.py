"""Load tests with simulated students, on the loopback interface: python -m benchmarks.classroom

Each student changes a setting of a foundation page every second, unless they are dragging or training.
"""

import argparse
import asyncio
import itertools
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.server_process import LOOPBACK, ServerProcess, start_server
from benchmarks.simulated_student import SimulatedStudent
from benchmarks.websocket_client import open_session, run_script

# For each foundation page, the query parameter that its main gesture drags.
DRAGGED_PARAMETERS = {
    "start": "seen",
    "model": "v.1",
    "rewrite": "x.0",
    "cost": "n",
    "losses": "score",
    "gradients": "v.1",
}
CHANGE_COUNT = 150  # enough to amortize the 10 ms resolution of a process's CPU time
POINTER_INTERVAL_SECONDS = 1 / 60
FRAME_INTERVAL_SECONDS, MAX_FRAME_SKIP = 0.04, 10  # as in web/player.js


@dataclass(frozen=True)
class ChangeCost:
    """The server's mean CPU milliseconds for one change."""

    baseline_ms: float  # a rerun of the bare page
    random_ms: float  # a random control of the page
    drag_ms: float  # each value of its main gesture, once


@dataclass(frozen=True)
class ClassResult:
    latencies_ms: list[float]
    drag_rates: list[float]  # updates a second, for each student who drags
    frame_rates: list[float]  # the same, for each student who trains
    cpu_utilization: float

    def format_summary(self) -> str:
        p50, p95 = np.percentile(self.latencies_ms, [50, 95])
        summary = f"{p95:.0f} ms (p50 {p50:.0f} ms, CPU {self.cpu_utilization:.0%})"
        for activity, rates in ("drag", self.drag_rates), ("training", self.frame_rates):
            if rates:
                summary += f"; {activity}: {np.median(rates):.1f} updates/s, at least {min(rates):.1f}"
        return summary


async def _measure_cpu_ms(
    server: ServerProcess, count: int, send_request: Callable[[int], Awaitable[object]]
) -> float:
    cpu_start = server.get_cpu_seconds()
    for index in range(count):
        await send_request(index)
    return 1000 * (server.get_cpu_seconds() - cpu_start) / count


async def measure_rerun_cost(echo_server: ServerProcess) -> float:
    """Return the CPU milliseconds for a change of the bare page's slider."""
    async with await open_session(echo_server.address) as session:
        slider_id = next(element.slider.id for element in await run_script(session) if element.slider.id)

        async def move_slider(index: int) -> None:
            state = WidgetState(id=slider_id)
            state.double_array_value.data.append(index % 100)
            await run_script(session, "", state)

        return await _measure_cpu_ms(echo_server, CHANGE_COUNT, move_slider)


async def measure_change_cost(
    server: ServerProcess, echo_server: ServerProcess, page_name: str
) -> ChangeCost:
    """Call this before other measurements of `page_name`, which would fill the server's caches."""
    student = SimulatedStudent(server.address, page_name, seed=-1)
    await student.open_page()
    key = DRAGGED_PARAMETERS[page_name]
    values = student.values_by_parameter[key]
    drag_ms = await _measure_cpu_ms(
        server, len(values), lambda index: student.request_scene({key: values[index]})
    )
    baseline_ms = await measure_rerun_cost(echo_server)
    random_ms = await _measure_cpu_ms(server, CHANGE_COUNT, lambda _: student.change_random_setting())
    await student.close_page()
    return ChangeCost(baseline_ms, random_ms, drag_ms)


async def _change_every_second(student: SimulatedStudent, seconds: int) -> list[float]:
    """Return latencies in milliseconds, from when each change was due, so that a backlog counts."""
    start_time, latencies_ms = time.perf_counter() + student.rng.random(), []
    for second in range(seconds):
        await asyncio.sleep(start_time + second - time.perf_counter())
        await student.change_random_setting()
        latencies_ms.append(1000 * (time.perf_counter() - start_time - second))
    return latencies_ms


async def _drag_without_pause(student: SimulatedStudent, seconds: int) -> float:
    """Return the updates a second. Each sweep starts from new settings, so that it is not cached."""
    key = DRAGGED_PARAMETERS[student.page_name]
    values, deadline = student.values_by_parameter[key], time.perf_counter() + seconds
    update_count = 0
    while (request_time := time.perf_counter()) < deadline:
        if update_count % len(values):
            await student.request_scene({key: values[update_count % len(values)]})
        else:
            await student.change_random_setting()
        update_count += 1
        await asyncio.sleep(request_time + POINTER_INTERVAL_SECONDS - time.perf_counter())
    return update_count / seconds


async def _play_training(student: SimulatedStudent, seconds: int) -> float:
    """Return the updates a second. Each run has a new seed, so that the server must train it."""
    deadline, update_count, frame_skip = time.perf_counter() + seconds, 0, 1
    while (request_time := time.perf_counter()) < deadline:
        if "_play" in student.query:
            changes = {"_action": "advance", "_skip": str(frame_skip)}
        else:
            changes = {"_action": "play", "seed": str(student.rng.randrange(1, 1000))}
        update_count += await student.request_scene(changes)
        await asyncio.sleep(request_time + FRAME_INTERVAL_SECONDS - time.perf_counter())
        elapsed_frames = (time.perf_counter() - request_time) / FRAME_INTERVAL_SECONDS
        frame_skip = min(max(int(elapsed_frames), 1), MAX_FRAME_SKIP)
    return update_count / seconds


async def _open_pages(server: ServerProcess, page_names: Sequence[str]) -> list[SimulatedStudent]:
    students = [SimulatedStudent(server.address, name, time.perf_counter_ns()) for name in page_names]
    await asyncio.gather(*(student.open_page() for student in students))
    return students


async def measure_class(
    server: ServerProcess, student_count: int, seconds: int, dragging_count: int = 0, training_count: int = 0
) -> ClassResult:
    """`student_count` includes those who drag or train. Any error or timeout raises an exception."""
    foundation_pages = itertools.islice(itertools.cycle(DRAGGED_PARAMETERS), student_count - training_count)
    students = await _open_pages(server, ["training"] * training_count + list(foundation_pages))
    busy_count = training_count + dragging_count
    cpu_start, start_time = server.get_cpu_seconds(), time.perf_counter()
    frame_rates, drag_rates, latencies_ms = await asyncio.gather(
        asyncio.gather(*(_play_training(student, seconds) for student in students[:training_count])),
        asyncio.gather(*(_drag_without_pause(each, seconds) for each in students[training_count:busy_count])),
        asyncio.gather(*(_change_every_second(student, seconds) for student in students[busy_count:])),
    )
    utilization = (server.get_cpu_seconds() - cpu_start) / (time.perf_counter() - start_time)
    await asyncio.gather(*(student.close_page() for student in students))
    return ClassResult(list(itertools.chain(*latencies_ms)), drag_rates, frame_rates, utilization)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=120)
    parser.add_argument("--dragging", type=int, default=0, help="how many of them drag without pause")
    parser.add_argument("--training", type=int, default=0, help="how many of them play training runs")
    parser.add_argument("--seconds", type=int, default=15)
    parser.add_argument("--classes", type=int, default=1, help="repeat with new students, to track memory")
    parser.add_argument("--running", metavar="PORT[/PATH]", help=f"use the server already at {LOOPBACK}:PORT")
    options = parser.parse_args()
    if options.running and not options.running.partition("/")[0].isdigit():
        parser.error("--running takes a port, such as 8080/fm-lab")
    if options.students <= options.dragging + options.training:
        parser.error("--students must exceed --dragging plus --training")
    running_server = nullcontext(ServerProcess(f"{LOOPBACK}:{options.running}"))
    with running_server if options.running else start_server() as server:
        for _ in range(options.classes):
            result = asyncio.run(
                measure_class(server, options.students, options.seconds, options.dragging, options.training)
            )
            print(f"p95 {result.format_summary()}; {server.get_resident_megabytes():.0f} MB", flush=True)


if __name__ == "__main__":
    main()
