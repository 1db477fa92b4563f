"""Server processes on the loopback interface."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[1]


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_listening(process, port):
    for _ in range(600):
        assert process.poll() is None, "the server stopped"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


@contextmanager
def run_server(working_directory, *options):
    """Yield the URL of a new `fm-lab` process, which is then stopped with SIGKILL."""
    port = find_free_port()
    command = [sys.executable, "-m", "fm_lab", "--port", str(port), "--no-browser", *options]
    process = subprocess.Popen(command, cwd=working_directory, env={**os.environ, "PYTHONPATH": str(ROOT)})
    try:
        wait_until_listening(process, port)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()
