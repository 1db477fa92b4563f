"""Patches of Streamlit, Starlette and asyncio, for behavior that has no option.

They use private attributes. Each has a test that fails when the upstream changes:
in tests/ui/test_streamlit_patches.py, or for `purge_expired_sessions` in tests/ui/test_sessions.py.
"""

import asyncio.base_events
import socket

from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime import get_instance
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils import script_requests

from fm_lab.network import list_network_addresses

_coalesce_widget_states = script_requests._coalesce_widget_states


def _merge_widget_states(
    old_states: WidgetStates | None, new_states: WidgetStates | None
) -> WidgetStates | None:
    """When two queued reruns are coalesced, also keep the values that only the older one has.

    A rerun for a changed address has no widget values, so Streamlit would drop an edit made just before it.
    """
    merged = _coalesce_widget_states(old_states, new_states)
    if old_states is None or merged is None:
        return merged
    return WidgetStates(
        widgets={state.id: state for state in (*old_states.widgets, *merged.widgets)}.values()
    )


def _retain_unsent_elements(self: AppSession, fragment_ids_this_run: list[str] | None = None) -> None:
    """Replace `_clear_queue`, which drops every unsent element of a run when the next run starts.

    The browser would receive the end of the first run without its elements, and remount the components.
    """
    self._browser_queue._delta_index_map.clear()


def _set_tcp_nodelay(connection: socket.socket) -> None:
    """Disable Nagle's algorithm, which asyncio skips because Streamlit's socket has protocol number 0.

    A response's body would wait for the delayed ACK of its headers: a cached scene takes 45 ms instead of 1.
    """
    if connection.family in (socket.AF_INET, socket.AF_INET6):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _disable_address_lookups() -> None:
    """Keep Streamlit from contacting outside hosts to learn this computer's addresses.

    It does so for a cross-origin WebSocket handshake and for its start-up message, on the event loop.
    """
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    net_util.get_internal_ip = lambda: next(iter(list_network_addresses()), None)


def install_patches() -> None:
    _disable_address_lookups()
    MultiPartParser.spool_max_size = 0  # unlimited: by default, an upload over 1 MB is spooled to disk
    script_requests._coalesce_widget_states = _merge_widget_states
    AppSession._clear_queue = _retain_unsent_elements  # type: ignore[method-assign]
    asyncio.base_events._set_nodelay = _set_tcp_nodelay  # type: ignore[attr-defined]


def prune_widget_metadata() -> None:
    """Drop the callbacks of widgets that this rerun did not render. Call it at the end of a page.

    Streamlit retains them until the session ends, and with them every table and model that they reference.
    """
    if context := get_script_run_ctx():
        metadata = context.session_state._state._new_widget_state.widget_metadata
        rendered_ids = context.shared.widget_ids_this_run.snapshot()
        for widget_id in metadata.keys() - rendered_ids:
            # The id of a component's event contains the id of the component.
            if not any(rendered_id in widget_id for rendered_id in rendered_ids):
                del metadata[widget_id]


def remove_uploaded_file(file_id: str) -> None:
    """Delete Streamlit's copy of an upload, which it would retain until the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def purge_expired_sessions() -> None:
    """Release the disconnected sessions that have expired. Call it on the server's event loop.

    Streamlit's session storage releases them only when another session disconnects.
    """
    get_instance()._session_mgr._session_storage._cache.expire()  # type: ignore[attr-defined]
