"""Slow results in a scene. A section must return within milliseconds, because it runs on the event loop."""

import threading
from collections.abc import Callable, Hashable

from cachetools import LRUCache, TTLCache

from fm_lab.runtime.cache import Cache
from fm_lab.runtime.job_queue import BackgroundJob
from fm_lab.ui.scene.markup import Html

POLL_ATTRIBUTE = "data-poll"
VOLATILE_ATTRIBUTE = "data-volatile"
# A section with either marker is not cached. With the first, the browser also polls for it.
POLL_MARKER: Html = t"<template { ({POLL_ATTRIBUTE: True}) }></template>"
VOLATILE_MARKER: Html = t"<template { ({VOLATILE_ATTRIBUTE: True}) }></template>"
MAX_PENDING_JOBS = 256
ABANDON_TIMEOUT_SECONDS = 2.0  # several polling intervals of web/scene_client.js


class BackgroundResults:
    """Computes results in the job queue, once for all users, and caches up to `max_count` of them."""

    def __init__(self, max_count: int, abandon_timeout: float = ABANDON_TIMEOUT_SECONDS) -> None:
        self._results = Cache(LRUCache(max_count))
        self._requested_keys = Cache(TTLCache(MAX_PENDING_JOBS, abandon_timeout))
        self._jobs: dict[Hashable, BackgroundJob] = {}
        self._lock = threading.Lock()

    def request[T](self, key: Hashable, compute: Callable[[], T]) -> T | None:
        """Return the result for `key`, or start `compute` in a thread and return None.

        While the result is None, the section must include `build_pending`. A job that is no longer requested
        is cancelled before it starts, or at its next `JOB_QUEUE.run_checkpoint()`.
        """
        result: T | None = self._results.get(key)
        if result is None:
            self._requested_keys.set(key, True)
            with self._lock:
                job = self._jobs.pop(key, None)
                if job is None or job.wait_until_done(timeout=0):  # raises the job's exception
                    job = BackgroundJob(
                        lambda job_context: self._results.get_or_compute(key, compute, job_context),
                        keep_alive=lambda: key in self._requested_keys,
                        abandon_timeout=0,
                    )
                self._jobs = {other: running for other, running in self._jobs.items() if running.is_alive}
                self._jobs[key] = job
        return result


def build_pending(message: Html) -> Html:
    """Return a progress notice. A section that contains one is not cached, and the browser polls for it."""
    return (
        t'<p class="fm-pending" role="status" { ({POLL_ATTRIBUTE: True}) }><progress></progress>{message}</p>'
    )
