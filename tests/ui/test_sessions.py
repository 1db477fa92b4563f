"""Eviction of disconnected sessions, against a real server."""

import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from servers import find_free_port, wait_until_listening
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from fm_lab.features.data import builtin_tables
from fm_lab.ui.page_registry import APP_DIRECTORY

TIMEOUT_SECONDS = 120
SERVER_SCRIPT = """
import sys
from streamlit.web import cli
from fm_lab.runtime.memory_quota import MEMORY_QUOTA
MEMORY_QUOTA.limit_bytes = int(sys.argv[1])
cli.main(["run", "app.py", *sys.argv[2:]])
"""


@contextmanager
def run_server(quota_bytes, session_ttl_seconds):
    port = find_free_port()
    options = [f"--server.port={port}", f"--server.disconnectedSessionTTL={session_ttl_seconds}"]
    server = subprocess.Popen(
        [sys.executable, "-c", SERVER_SCRIPT, str(quota_bytes), *options], cwd=APP_DIRECTORY
    )
    try:
        wait_until_listening(server, port)
        yield lambda: connect(
            f"ws://127.0.0.1:{port}/_stcore/stream", open_timeout=TIMEOUT_SECONDS, proxy=None
        )
    finally:
        server.kill()
        server.wait()


def load_titanic_page(websocket, kinds):
    """Run the data page with the `kinds` parameter, and return the text of its alerts."""
    request = BackMsg()
    request.rerun_script.page_name = "data"
    request.rerun_script.query_string = f"table=titanic&step=x&kinds={kinds}"
    websocket.send(request.SerializeToString())
    alert_text = ""
    while (message := ForwardMsg.FromString(websocket.recv(TIMEOUT_SECONDS))).WhichOneof(
        "type"
    ) != "script_finished":
        assert not message.delta.new_element.HasField("exception")
        alert_text += message.delta.new_element.alert.body
    return alert_text


@pytest.mark.parametrize("session_ttl_seconds", [600, 1], ids=["retained", "expired"])
def test_disconnected_session_yields_its_quota_and_a_connected_one_does_not(session_ttl_seconds):
    experiment_bytes = builtin_tables.get_experiment("titanic").estimate_bytes()
    with run_server(experiment_bytes * 3 // 2, session_ttl_seconds) as open_websocket:
        with open_websocket() as first, open_websocket() as second:
            assert load_titanic_page(first, "sex-set") == ""
            assert "is full" in load_titanic_page(second, "passengerClass-set")
        time.sleep(1.5)  # exceeds the shorter TTL
        with open_websocket() as third:
            assert load_titanic_page(third, "passengerClass-set") == ""
