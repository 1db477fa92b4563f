"""A limit on the total memory held by all sessions' files, tables, models and recordings."""

import gc
import threading
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from weakref import WeakKeyDictionary

import psutil

MAX_QUOTA_BYTES = 4_000_000_000


class MemoryQuotaExceededError(Exception):
    def __init__(self, required_bytes: int, free_bytes: int, limit_bytes: int) -> None:
        super().__init__(f"{required_bytes:,} bytes required, but {free_bytes:,} of {limit_bytes:,} are free")
        self.required_bytes, self.free_bytes, self.limit_bytes = required_bytes, free_bytes, limit_bytes


class _Reservation:
    """Owns the estimated bytes of an object that is still being created."""


class MemoryQuota:
    """Charges bytes to objects until they are garbage-collected."""

    def __init__(self, limit_bytes: int) -> None:
        self.limit_bytes = limit_bytes
        # Called when a request does not fit. Drops one expendable owner, or returns False if there is none.
        self.evict_owner: Callable[[], bool] = lambda: False
        self._bytes_by_owner: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        self._lock = threading.RLock()

    @property
    def free_bytes(self) -> int:
        with self._lock:
            return self.limit_bytes - sum(self._bytes_by_owner.values())

    def allocate[T](
        self, peak_bytes: int, create: Callable[[], T], measure: Callable[[T], int] | None = None
    ) -> T:
        """Reserve the estimate `peak_bytes`, then call `create`, and charge its result `measure(result)`.

        Without `measure` the estimate is charged. Raises MemoryQuotaExceededError, before calling `create`
        if the estimate does not fit.
        """
        reservation = _Reservation()
        self._charge_owner(reservation, peak_bytes)
        try:
            result = create()
            self._charge_owner(result, measure(result) if measure else peak_bytes, replaces=reservation)
            return result
        finally:
            with self._lock:
                self._bytes_by_owner.pop(reservation, None)

    def _charge_owner(self, owner: object, size_bytes: int, replaces: _Reservation | None = None) -> None:
        has_collected = False
        while True:
            with self._lock:
                free_bytes = self.free_bytes + (self._bytes_by_owner[replaces] if replaces else 0)
                if size_bytes <= free_bytes:
                    if replaces:
                        del self._bytes_by_owner[replaces]
                    self._bytes_by_owner[owner] = size_bytes
                    return
            if size_bytes > self.limit_bytes or (has_collected and not self.evict_owner()):
                raise MemoryQuotaExceededError(size_bytes, max(free_bytes, 0), self.limit_bytes)
            gc.collect()  # an unreachable owner can be part of a reference cycle
            has_collected = True


def read_cgroup_limits(root: Path = Path("/")) -> Iterator[int]:
    """Yield the memory limit, in bytes, of this process's cgroup (v1 or v2) and of each ancestor."""
    membership_file = root / "proc/self/cgroup"
    for line in membership_file.read_text().splitlines() if membership_file.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        mount, filename = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        group_path = PurePosixPath(group.lstrip("/"))
        for directory in (group_path, *group_path.parents):  # a container mounts its own group at the root
            limit_file = root / "sys/fs/cgroup" / mount / directory / filename
            if limit_file.exists() and (limit := limit_file.read_text().strip()) != "max":
                yield int(limit)


def compute_default_limit(root: Path = Path("/")) -> int:
    """Return a third of the memory available to this process, capped at MAX_QUOTA_BYTES."""
    return min(min([psutil.virtual_memory().total, *read_cgroup_limits(root)]) // 3, MAX_QUOTA_BYTES)


MEMORY_QUOTA = MemoryQuota(compute_default_limit())
