"""Where it can, a test asserts the upstream behavior first, so that it fails once its patch is obsolete."""

import asyncio
import socket
from tempfile import SpooledTemporaryFile
from types import SimpleNamespace

import pytest
from coroutines import run_coroutine
from starlette.formparsers import MultiPartParser
from streamlit import net_util
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.forward_msg_queue import ForwardMsgQueue
from streamlit.runtime.scriptrunner_utils import script_requests
from streamlit.testing.v1 import AppTest
from streamlit.web.server.server_util import is_url_from_allowed_origins
from streamlit.web.server.starlette.starlette_server import _bind_socket

from fm_lab.ui.streamlit_patches import install_patches


@pytest.fixture(autouse=True)
def restore_patched_attributes(monkeypatch):
    for owner, name in (
        (AppSession, "_clear_queue"),
        (asyncio.base_events, "_set_nodelay"),
        (MultiPartParser, "spool_max_size"),
        (script_requests, "_coalesce_widget_states"),
        (net_util, "get_external_ip"),
        (net_util, "get_internal_ip"),
    ):
        monkeypatch.setattr(owner, name, getattr(owner, name))


def coalesce_reruns():
    requests = script_requests.ScriptRequests()
    for values in ({"edited": 1, "other": 1}, {"other": 2}):
        states = WidgetStates(
            widgets=[WidgetState(id=name, int_value=value) for name, value in values.items()]
        )
        requests.request_rerun(script_requests.RerunData(widget_states=states))
    return {
        state.id: state.int_value
        for state in requests.on_scriptrunner_ready().rerun_data.widget_states.widgets
    }


def test_a_queued_widget_edit_survives_a_rerun_that_omits_it():
    assert coalesce_reruns() == {"other": 2}
    install_patches()
    assert coalesce_reruns() == {"edited": 1, "other": 2}


def list_delivered_texts():
    session = SimpleNamespace(_browser_queue=ForwardMsgQueue())
    for text in ("first run", "second run"):
        AppSession._clear_queue(session)
        message = ForwardMsg()
        message.delta.new_element.text.body = text
        session._browser_queue.enqueue(message)
    return [message.delta.new_element.text.body for message in session._browser_queue.flush()]


def test_unsent_elements_survive_the_start_of_the_next_run():
    assert list_delivered_texts() == ["second run"]
    install_patches()
    assert list_delivered_texts() == ["first run", "second run"]


async def read_tcp_nodelay():
    """Return the option of a connection that a server accepts on Streamlit's socket."""
    option = asyncio.Future()

    def handle_connection(_, writer):
        option.set_result(writer.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
        writer.close()

    server_socket = _bind_socket("127.0.0.1", 0, 1)
    async with await asyncio.start_server(handle_connection, sock=server_socket):
        with socket.create_connection(server_socket.getsockname()):
            return await option


def test_accepted_connections_have_tcp_nodelay():
    assert not run_coroutine(read_tcp_nodelay())
    install_patches()
    assert run_coroutine(read_tcp_nodelay())


def is_spooled_to_disk(size):
    with SpooledTemporaryFile(max_size=MultiPartParser.spool_max_size) as file:
        file.write(bytes(size))
        return file.name is not None


def test_a_large_upload_stays_in_memory():
    assert is_spooled_to_disk(3_000_000)
    install_patches()
    assert not is_spooled_to_disk(3_000_000)


def test_a_foreign_origin_is_refused_without_an_address_lookup(monkeypatch):
    lookups = []
    monkeypatch.setattr(net_util, "get_external_ip", net_util.get_external_ip.__wrapped__)  # uncached
    monkeypatch.setattr(net_util, "_internal_ip", None)
    monkeypatch.setattr(net_util, "_make_blocking_http_get", lambda url, timeout: lookups.append(url))
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: lookups.append(address))
    assert not is_url_from_allowed_origins("https://example.org")
    assert lookups
    lookups.clear()
    install_patches()
    assert not is_url_from_allowed_origins("https://example.org")
    assert lookups == []


def render_new_button():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    from fm_lab.ui.streamlit_patches import prune_widget_metadata

    st.session_state.run_count = st.session_state.get("run_count", 0) + 1
    st.button("button", key=f"button-{st.session_state.run_count}", on_click=print)
    metadata = get_script_run_ctx().session_state._state._new_widget_state.widget_metadata
    if st.session_state.get("prunes_metadata"):
        prune_widget_metadata()
    st.text(len(metadata))


def test_the_metadata_of_removed_widgets_is_pruned():
    app = AppTest.from_function(render_new_button, default_timeout=60).run().run().run()
    assert app.text[0].value == "3"
    app.session_state.prunes_metadata = True
    assert app.run().text[0].value == "1"


def store_and_remove_upload():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx
    from streamlit.runtime.uploaded_file_manager import UploadedFileRec

    from fm_lab.ui.streamlit_patches import remove_uploaded_file

    context, file_ids = get_script_run_ctx(), ["removed", "retained"]
    for file_id in file_ids:
        record = UploadedFileRec(file_id, "table.csv", "text/csv", b"1")
        context.uploaded_file_mgr.add_file(context.session_id, record)
    remove_uploaded_file("removed")
    for record in context.uploaded_file_mgr.get_files(context.session_id, file_ids):
        st.text(record.file_id)


def test_only_the_named_upload_is_removed():
    app = AppTest.from_function(store_and_remove_upload, default_timeout=60).run()
    assert [text.value for text in app.text] == ["retained"]
