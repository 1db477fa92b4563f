"""A thread-safe cache that computes each value once, however many threads request it concurrently."""

import threading
from collections.abc import Callable, Hashable, MutableMapping
from contextlib import ExitStack, nullcontext
from typing import Any, cast

from cachetools import cached

from fm_lab.runtime.job_queue import JobContext


class Cache:
    """`store` sets the eviction policy, such as `cachetools.LRUCache`. By default nothing is evicted."""

    def __init__(self, store: MutableMapping[Hashable, Any] | None = None) -> None:
        self._store = {} if store is None else store
        self._condition = threading.Condition()

        @cached(self._store, key=lambda key, compute: key, condition=self._condition)
        def compute_once(key: Hashable, compute: Callable[[], Any]) -> Any:
            return compute()

        self._compute_once = compute_once

    def __contains__(self, key: Hashable) -> bool:
        with self._condition:
            return key in self._store

    def get(self, key: Hashable) -> Any:
        """Return the value for `key`, or None. This never waits for another thread to compute it."""
        with self._condition:
            return self._store.get(key)

    def set(self, key: Hashable, value: object) -> None:
        with self._condition:
            self._store[key] = value

    def get_or_compute[T](
        self, key: Hashable, compute: Callable[[], T], job_context: JobContext = nullcontext
    ) -> T:
        """Return the value for `key`, which is shared and must not be mutated. Exceptions are not cached.

        Only the thread that calls `compute` enters `job_context`, so a cache hit never waits for the slot.
        """
        if (value := self.get(key)) is not None:
            return cast("T", value)
        # The context exits after the value is stored, because a page rerun can raise from its exit.
        with ExitStack() as stack:

            def compute_in_context() -> T:
                stack.enter_context(job_context())
                return compute()

            return self._compute_once(key, compute_in_context)
