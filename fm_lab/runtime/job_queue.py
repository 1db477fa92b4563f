"""Round-robin scheduling of CPU-bound jobs on one slot, so that they cannot starve page reruns."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

TIME_SLICE_SECONDS = 0.5
POLL_INTERVAL_SECONDS = 0.2
ABANDON_TIMEOUT_SECONDS = 30.0

# Receives the number of jobs ahead, which is 0 for the running job. It cancels the job by raising.
type PollCallback = Callable[[int], None]
# Creates the context in which an expensive computation runs, normally one that holds the slot.
type JobContext = Callable[[], AbstractContextManager[object]]


@dataclass(eq=False)
class _Job:
    on_poll: PollCallback
    slice_start: float = 0.0


class JobQueue:
    """A FIFO queue whose first job holds the slot. Preemption is cooperative: see `run_checkpoint`."""

    def __init__(self, time_slice_seconds: float = TIME_SLICE_SECONDS) -> None:
        self._time_slice_seconds = time_slice_seconds
        self._jobs: deque[_Job] = deque()
        self._condition = threading.Condition()
        self._thread_state = threading.local()

    @contextmanager
    def acquire_slot(self, on_poll: PollCallback = lambda jobs_ahead: None) -> Iterator[None]:
        """Block until the calling thread holds the slot. Reentrant.

        `on_poll` is called periodically while the job waits, when it starts, and at each checkpoint.
        """
        if self._get_current_job():
            yield
            return
        job = self._thread_state.job = _Job(on_poll)
        with self._condition:
            self._jobs.append(job)
        try:
            self._wait_for_slot(job)
            yield
        finally:
            self._thread_state.job = None
            with self._condition:
                self._jobs.remove(job)
                self._condition.notify_all()

    def run_checkpoint(self) -> None:
        """Poll for cancellation, and requeue the calling thread's job if its time slice has expired.

        Does nothing outside `acquire_slot`. The caller must hold no lock that a running job could wait for.
        """
        if (job := self._get_current_job()) is None:
            return
        job.on_poll(0)
        if time.monotonic() - job.slice_start >= self._time_slice_seconds:
            with self._condition:
                self._jobs.rotate(-1)
                self._condition.notify_all()
            self._wait_for_slot(job)

    def _get_current_job(self) -> _Job | None:
        return getattr(self._thread_state, "job", None)

    def _wait_for_slot(self, job: _Job) -> None:
        while True:
            with self._condition:
                self._condition.wait_for(lambda: self._jobs[0] is job, POLL_INTERVAL_SECONDS)
                jobs_ahead = self._jobs.index(job)
            job.on_poll(jobs_ahead)
            if jobs_ahead == 0:
                job.slice_start = time.monotonic()
                return


JOB_QUEUE = JobQueue()


class JobCancelledError(Exception):
    """Unwinds the thread of a cancelled `BackgroundJob`."""


class BackgroundJob:
    """Runs `target` in its own thread, so that a page rerun does not restart it.

    `target` receives the context that acquires the slot, and stores its own result. The job stops at its
    next checkpoint after `cancel`, or once `keep_alive` has been false for `abandon_timeout` seconds.
    """

    def __init__(
        self,
        target: Callable[[JobContext], object],
        queue: JobQueue = JOB_QUEUE,
        keep_alive: Callable[[], bool] = lambda: True,
        abandon_timeout: float = ABANDON_TIMEOUT_SECONDS,
    ) -> None:
        self.jobs_ahead = 0  # 0 from the first time slice on
        self.is_cancelled = False
        self._has_started = False
        self._error: Exception | None = None
        self._abandon_timeout = abandon_timeout
        self._keep_alive = keep_alive
        self._start_time = self._last_alive_time = time.monotonic()
        self._thread = threading.Thread(target=self._run_target, args=(target, queue), daemon=True)
        self._thread.start()

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self._start_time

    @property
    def is_alive(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        self.is_cancelled = True

    def wait_until_done(self, timeout: float = POLL_INTERVAL_SECONDS) -> bool:
        """Return whether the thread ended within `timeout` seconds. Re-raise the target's exception."""
        self._thread.join(timeout)
        if self._error:
            raise self._error
        return not self._thread.is_alive()

    def _run_target(self, target: Callable[[JobContext], object], queue: JobQueue) -> None:
        try:
            target(lambda: queue.acquire_slot(self._handle_poll))
        except JobCancelledError:
            pass
        except Exception as error:
            self._error = error

    def _handle_poll(self, jobs_ahead: int) -> None:
        self._has_started |= jobs_ahead == 0
        self.jobs_ahead = 0 if self._has_started else jobs_ahead
        if self._keep_alive():
            self._last_alive_time = time.monotonic()
        elif time.monotonic() - self._last_alive_time > self._abandon_timeout:
            self.cancel()
        if self.is_cancelled:
            raise JobCancelledError
