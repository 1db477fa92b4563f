"""Load tests of class mode on one process, over the loopback interface: python -m benchmarks.class_mode

300 browsers, which refresh the class bar throughout, vote within 5 s. Then 120 students submit together.
"""

import asyncio
import os
import secrets
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import numpy as np

from benchmarks.server_process import LOOPBACK, ServerProcess, start_server
from fm_lab.classroom import assignments, lecture
from fm_lab.classroom.store import CLASS_FILE_VARIABLE, ClassStore
from fm_lab.features.exercises.catalog import EXERCISES
from fm_lab.features.lecture.class_bar import STUDENT_REFRESH_SECONDS, TEACHER_REFRESH_SECONDS

VOTER_COUNT, VOTING_SECONDS = 300, 5
STUDENT_COUNT = 120
TASK_KEYS = ("score", "slope", "triples")  # a number, a typical formula, and the slowest formula to mark
SUBMISSION_WINDOWS_SECONDS = (0, 1)
BAR_PATH = "/fm-lab/class/bar?lesson=1&_digest="


@dataclass
class HttpClient:
    """A minimal client, so that the server has most of the CPU."""

    server: ServerProcess
    cookie: str

    async def send_request(self, path: str, **fields: object) -> str:
        """GET `path`, or POST `fields` to it, on a new connection. Return the whole response."""
        reader, writer = await asyncio.open_connection(LOOPBACK, self.server.address.rpartition(":")[2])
        body = urlencode(fields)
        writer.write(
            f"{'POST' if fields else 'GET'} {path} HTTP/1.1\r\nHost: {self.server.address}\r\n"
            f"X-FM-Lab: 1\r\nCookie: {self.cookie}\r\nConnection: close\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        response = (await reader.read()).decode()
        writer.close()
        if not response.startswith("HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {response}")
        return response

    async def time_command(self, delay_seconds: float, command: str, /, **fields: object) -> float:
        """Send a command after `delay_seconds`, and return its latency."""
        await asyncio.sleep(delay_seconds)
        start = time.perf_counter()
        await self.send_request(f"/fm-lab/class/{command}", **fields)
        return time.perf_counter() - start

    async def refresh_class_bar(self, delay_seconds: float) -> None:
        await asyncio.sleep(delay_seconds)
        while True:
            await self.send_request(BAR_PATH)
            await asyncio.sleep(STUDENT_REFRESH_SECONDS)


def format_percentiles(latencies: list[float]) -> str:
    p50, p95 = 1000 * np.percentile(latencies, [50, 95])
    return f"p50 {p50:.0f} ms, p95 {p95:.0f} ms"


def create_clients(server: ServerProcess, store: ClassStore, count: int) -> list[HttpClient]:
    return [HttpClient(server, f"{store.browser_cookie_name}={secrets.token_hex(16)}") for _ in range(count)]


async def measure_voting(server: ServerProcess, store: ClassStore) -> None:
    teacher = HttpClient(server, f"{store.teacher_cookie_name}={store.teacher_token}")
    await teacher.time_command(0, "open-poll", page="losses")
    poll, clients = lecture.get_poll(store), create_clients(server, store, VOTER_COUNT)
    assert poll is not None

    async def wait_until_projected() -> float:
        while f"<b>{VOTER_COUNT}</b>" not in await teacher.send_request(BAR_PATH):
            await asyncio.sleep(TEACHER_REFRESH_SECONDS)
        return time.perf_counter()

    start, start_cpu = time.perf_counter(), server.get_cpu_seconds()
    projection = asyncio.create_task(wait_until_projected())
    refreshes = [
        asyncio.create_task(client.refresh_class_bar(STUDENT_REFRESH_SECONDS * index / VOTER_COUNT))
        for index, client in enumerate(clients)
    ]
    latencies = await asyncio.gather(
        *(
            client.time_command(
                VOTING_SECONDS * index / VOTER_COUNT, "vote", poll=poll.id, round=1, option=index % 3
            )
            for index, client in enumerate(clients, start=1)
        )
    )
    print(
        f"{sum(lecture.count_votes(store, poll, 1))} votes in {VOTING_SECONDS} s: "
        f"{format_percentiles(latencies)}; "
        f"all on the projector {await projection - start - VOTING_SECONDS:.2f} s after the last; "
        f"server CPU {server.get_cpu_seconds() - start_cpu:.1f} s"
    )
    for task in refreshes:
        task.cancel()
    await teacher.time_command(0, "advance-poll", poll=poll.id, round=1, step="close")


async def measure_submissions(server: ServerProcess, store: ClassStore) -> None:
    clients = {
        f"S{index}": client for index, client in enumerate(create_clients(server, store, STUDENT_COUNT))
    }
    for window in SUBMISSION_WINDOWS_SECONDS:
        creation = assignments.create_assignment(store, f"{window} s", TASK_KEYS, time.time() + 3600, 3)
        assignment = assignments.get_assignment(store, creation.result())
        for student_id, client in clients.items():
            await client.time_command(
                0, "sign-in", assignment=assignment.id, student_id=student_id, name="Student"
            )
        for key in TASK_KEYS:
            for client in clients.values():
                await client.send_request(f"/assignment?id={assignment.id}&task={key}")
            commands = [
                client.time_command(
                    window * index / STUDENT_COUNT,
                    "submit",
                    assignment=assignment.id,
                    student_id=student_id,
                    task=key,
                    answer=EXERCISES[key].get_answer(
                        assignments.derive_assignment_seed(store, assignment, student_id)
                    ),
                )
                for index, (student_id, client) in enumerate(clients.items())
            ]
            start_cpu, latencies = server.get_cpu_seconds(), await asyncio.gather(*commands)
            cpu_milliseconds = 1000 * (server.get_cpu_seconds() - start_cpu) / STUDENT_COUNT
            print(
                f"{STUDENT_COUNT} answers to {key!r} within {window} s: {format_percentiles(latencies)}; "
                f"server CPU {cpu_milliseconds:.1f} ms each"
            )


def main() -> None:
    with TemporaryDirectory() as directory:
        os.environ[CLASS_FILE_VARIABLE] = str(path := Path(directory, "class.sqlite"))
        with closing(ClassStore(path, create=True)) as store, start_server() as server:
            asyncio.run(measure_voting(server, store))
            asyncio.run(measure_submissions(server, store))


if __name__ == "__main__":
    main()
