"""Runs a scene's `find_work` off the event loop. Only requests drive it, so a closed tab uses no CPU."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from fm_lab.ui.scene.query import Settings

MAX_SLICE_SECONDS = 0.3
MIN_SLICE_SECONDS = 0.05  # the slice while other requests are queued
WAIT_TIMEOUT_SECONDS = 5.0  # less than the request timeout of web/scene_client.js


class SceneWorker:
    """One thread. Its units of work never overlap, so they need no locks among themselves."""

    def __init__(self) -> None:
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._unfinished: set[Future[None]] = set()

    def submit_slice(self, settings: Settings) -> Future[None]:
        future = self._executor.submit(self._run_slice, settings)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def _run_slice(self, settings: Settings) -> None:
        start_time = time.monotonic()
        while work := settings.page.scene.find_work(settings):
            work()
            time.sleep(0)  # releases the GIL to the event loop
            max_seconds = MIN_SLICE_SECONDS if len(self._unfinished) > 1 else MAX_SLICE_SECONDS
            if time.monotonic() - start_time > max_seconds:
                break


@cache
def _get_worker(page_name: str) -> SceneWorker:
    """Each page has its own worker, so that a large upload on one page does not delay another."""
    return SceneWorker()


def start_work(settings: Settings) -> Future[None] | None:
    """Queue one time slice of the work that the scene needs. Return None if it needs none."""
    if settings.page.scene.find_work(settings) is None:
        return None
    return _get_worker(settings.page.name).submit_slice(settings)
