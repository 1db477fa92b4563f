import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from fm_lab.runtime.job_queue import BackgroundJob, JobQueue

TIMEOUT_SECONDS = 30


def submit_waiting_job(pool, queue, action):
    """Submit `action`, and return its future and queue position once it is waiting for the slot."""
    positions, is_waiting = [], threading.Event()

    def record_position(jobs_ahead):
        positions.append(jobs_ahead)
        is_waiting.set()

    def run_job():
        with queue.acquire_slot(record_position):
            action()

    future = pool.submit(run_job)
    assert is_waiting.wait(TIMEOUT_SECONDS)
    return future, positions[0]


def start_endless_job(queue, **options):
    has_started = threading.Event()

    def run_forever(job_context):
        with job_context():
            has_started.set()
            while True:
                queue.run_checkpoint()

    job = BackgroundJob(run_forever, queue, **options)
    assert has_started.wait(TIMEOUT_SECONDS)
    return job


def test_jobs_run_one_at_a_time_in_fifo_order():
    queue, order = JobQueue(), []
    with ThreadPoolExecutor() as pool, queue.acquire_slot():
        positions = [submit_waiting_job(pool, queue, lambda n=n: order.append(n))[1] for n in "abc"]
        order.append("first")
    assert positions == [1, 2, 3]
    assert order == ["first", "a", "b", "c"]


@pytest.mark.parametrize(("time_slice", "expected"), [(0, ["short", "long"]), (1e9, ["long", "short"])])
def test_checkpoint_requeues_a_job_only_after_its_time_slice(time_slice, expected):
    queue, order = JobQueue(time_slice), []
    with ThreadPoolExecutor() as pool, queue.acquire_slot():
        submit_waiting_job(pool, queue, lambda: order.append("short"))
        queue.run_checkpoint()
        order.append("long")
    assert order == expected


def test_job_that_raises_while_waiting_leaves_the_queue():
    queue = JobQueue()

    def raise_interrupt(jobs_ahead):
        raise InterruptedError

    with ThreadPoolExecutor() as pool, queue.acquire_slot():
        interrupted = pool.submit(lambda: queue.acquire_slot(raise_interrupt).__enter__())
        assert isinstance(interrupted.exception(TIMEOUT_SECONDS), InterruptedError)
        assert submit_waiting_job(pool, queue, lambda: None)[1] == 1


def test_nested_acquisition_keeps_the_slot():
    queue = JobQueue()
    with ThreadPoolExecutor() as pool, queue.acquire_slot():
        with queue.acquire_slot():
            pass
        assert submit_waiting_job(pool, queue, lambda: None)[1] == 1


def test_background_job_shares_the_slot_and_stops_when_cancelled():
    queue = JobQueue(time_slice_seconds=0)
    job = start_endless_job(queue, abandon_timeout=0)
    with queue.acquire_slot():
        assert not job.wait_until_done(0)
        job.cancel()
        assert job.wait_until_done(TIMEOUT_SECONDS)


def test_abandoned_background_job_stops():
    queue = JobQueue(time_slice_seconds=1e9)
    job = start_endless_job(queue, keep_alive=lambda: False, abandon_timeout=1)
    with queue.acquire_slot():
        assert job.is_cancelled


def test_background_job_reraises_its_exception():
    with pytest.raises(ZeroDivisionError):
        BackgroundJob(lambda job_context: 1 / 0).wait_until_done(TIMEOUT_SECONDS)
