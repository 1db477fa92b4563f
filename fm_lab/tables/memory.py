"""Return freed memory to the operating system between the stages of reading and encoding a table."""

import pyarrow as pa

ARROW_POOL = pa.default_memory_pool()


def release_unused_memory() -> None:
    """Release the free pages of the system's allocator, which NumPy uses, and then those of Arrow's."""
    for pool in pa.system_memory_pool(), ARROW_POOL:
        pa.set_memory_pool(pool)  # `release_unused` acts on the default pool, whichever pool it is called on
        pool.release_unused()
