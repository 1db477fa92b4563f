import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from servers import find_free_port, wait_until_listening
from streamlit.proto.BackMsg_pb2 import BackMsg
from websockets.sync.client import connect

from fm_lab.ui import startup

resource = pytest.importorskip("resource")
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("limits", "expected"),
    [((256, resource.RLIM_INFINITY), 10_240), ((256, 4096), 4096), ((65_536, 65_536), 65_536)],
)
def test_the_open_file_limit_rises_within_the_hard_limit_and_never_falls(monkeypatch, limits, expected):
    calls = []
    monkeypatch.setattr(resource, "getrlimit", lambda _: limits)
    monkeypatch.setattr(resource, "setrlimit", lambda _, new_limits: calls.append(new_limits))
    startup.raise_open_file_limit()
    assert calls == [(expected, limits[1])]


def test_streamlit_run_serves_100_page_loads_from_a_soft_limit_of_256():
    port = find_free_port()
    command = f'ulimit -Sn 256; exec "$0" -m streamlit run app.py --server.port={port}'
    server = subprocess.Popen(["sh", "-c", command, sys.executable], cwd=ROOT)
    request = BackMsg()
    request.rerun_script.page_name = "losses"
    try:
        wait_until_listening(server, port)
        for _ in range(100):
            with connect(f"ws://127.0.0.1:{port}/_stcore/stream", open_timeout=120, proxy=None) as websocket:
                websocket.send(request.SerializeToString())
                assert websocket.recv(timeout=60)
        assert psutil.Process(server.pid).num_fds() > 256
    finally:
        server.kill()
        server.wait()
