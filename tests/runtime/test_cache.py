import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext

import pytest

from fm_lab.runtime.cache import Cache


def test_concurrent_requests_compute_once_and_enter_one_job_context():
    cache, events, second_computation = Cache(), [], threading.Barrier(2)

    def compute_value():
        events.append("compute")
        with pytest.raises(threading.BrokenBarrierError):  # stays pending while the other requests arrive
            second_computation.wait(timeout=0.3)
        return object()

    def create_context():
        events.append("enter")
        return nullcontext()

    with ThreadPoolExecutor(4) as pool:
        values = set(pool.map(lambda _: cache.get_or_compute("key", compute_value, create_context), range(8)))
    assert len(values) == 1
    assert events == ["enter", "compute"]


def test_pending_key_does_not_block_another_key():
    cache = Cache()
    with ThreadPoolExecutor() as pool:

        def compute_in_other_thread():
            return pool.submit(cache.get_or_compute, "inner", lambda: 7).result(timeout=30)

        assert cache.get_or_compute("outer", compute_in_other_thread) == 7


def test_exception_is_not_cached():
    cache = Cache()
    with pytest.raises(ZeroDivisionError):
        cache.get_or_compute("key", lambda: 1 / 0)
    assert "key" not in cache
    assert cache.get_or_compute("key", lambda: 7) == 7


def test_value_is_stored_although_the_job_context_raises_on_exit():
    @contextmanager
    def interrupt_on_exit():
        yield
        raise InterruptedError

    cache = Cache()
    with pytest.raises(InterruptedError):
        cache.get_or_compute("key", lambda: 7, interrupt_on_exit)
    assert cache.get_or_compute("key", lambda: 8) == 7
