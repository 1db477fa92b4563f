"""Streamlit sessions as the server sees them: whether one is connected, and closing one to free memory."""

import asyncio
import threading
from weakref import WeakKeyDictionary

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from fm_lab.ui.streamlit_patches import purge_expired_sessions

_session_ids_by_state: WeakKeyDictionary[object, str] = WeakKeyDictionary()
_registry_lock = threading.Lock()


def get_session_id() -> str:
    """Return the id of the session whose script is running on this thread."""
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_session_connected(session_id: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(session_id)


def register_evictable_session(state: object) -> None:
    """Record, for as long as `state` lives, that the current session holds part of the memory quota."""
    with _registry_lock:
        _session_ids_by_state[state] = get_session_id()


def evict_disconnected_session(server_loop: asyncio.AbstractEventLoop) -> bool:
    """Close one registered session that is disconnected, and return whether there was one.

    Streamlit retains a disconnected session for two minutes or more, in case its browser reconnects.
    Must not be called on the thread of `server_loop`.
    """

    async def close_session() -> bool:
        with _registry_lock:
            for state, session_id in list(_session_ids_by_state.items()):
                if not is_session_connected(session_id):
                    del _session_ids_by_state[state]
                    runtime.get_instance().close_session(session_id)
                    purge_expired_sessions()
                    return True
        return False

    return asyncio.run_coroutine_threadsafe(close_session(), server_loop).result()
