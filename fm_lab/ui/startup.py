"""Server initialization, before the first session."""

import asyncio
import gc
import pkgutil
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module

import fm_core
import fm_lab
from fm_lab.runtime.memory_quota import MEMORY_QUOTA
from fm_lab.ui import assets, streamlit_patches
from fm_lab.ui.sessions import evict_disconnected_session

MAX_OPEN_FILES = 10_240  # the highest soft limit that every version of macOS accepts


def raise_open_file_limit() -> None:
    """Raise the soft limit on file descriptors to MAX_OPEN_FILES, or to the hard limit if that is lower.

    Each session holds three descriptors, and Streamlit retains 128 disconnected sessions, so a class
    exhausts the default limit of macOS (256) or Linux (1,024). Windows has no such limit.
    """
    if sys.platform != "win32":
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft_limit, min(hard_limit, MAX_OPEN_FILES)), hard_limit)
        )


def initialize_server(warm_up_tasks: Iterable[Callable[[], object]]) -> None:
    """Prepare the process, and run `warm_up_tasks`, which fill shared caches. Call it on the event loop."""
    raise_open_file_limit()
    # Concurrent sessions would otherwise import in parallel threads, and see partially initialized modules.
    for package in (fm_core, fm_lab):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            if module.name not in ("fm_lab.__main__", "fm_lab.app"):
                import_module(module.name)
    for run_task in (assets.prepare_plotly, *warm_up_tasks):
        run_task()
    MEMORY_QUOTA.evict_owner = partial(evict_disconnected_session, asyncio.get_running_loop())
    streamlit_patches.install_patches()
    gc.freeze()  # these objects are permanent, so garbage collections need not traverse them
