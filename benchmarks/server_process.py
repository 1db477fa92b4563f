"""The Streamlit server that a page benchmark measures. It listens on the loopback interface only."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import psutil

APP_SCRIPT = Path(__file__).parents[1] / "app.py"
ECHO_SCRIPT = Path(__file__).parent / "baseline_apps" / "echo.py"
LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class ServerProcess:
    address: str  # host:port, and the base path if any
    process: psutil.Process | None = None  # None for a server that was already running

    def get_cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2]) if self.process else 0.0

    def get_resident_megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6 if self.process else 0.0


@contextmanager
def start_server(script: Path = APP_SCRIPT) -> Iterator[ServerProcess]:
    """Run `script` from its own directory, so that ECHO_SCRIPT does not load FM Lab's configuration."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--server.port={port} --server.address={LOOPBACK} --server.headless=true"
    options += " --browser.gatherUsageStats=false --logger.hideWelcomeMessage=true --logger.level=error"
    options += " --runner.postScriptGC=false --server.fileWatcherType=none"  # the baseline at its fastest
    command = [sys.executable, "-m", "streamlit", "run", str(script), *options.split()]
    process = subprocess.Popen(command, cwd=script.parent)
    try:
        _wait_until_ready(process, port)
        yield ServerProcess(f"{LOOPBACK}:{port}", psutil.Process(process.pid))
    finally:
        process.kill()
        process.wait()


def _wait_until_ready(process: subprocess.Popen[bytes], port: int) -> None:
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                break
        time.sleep(0.05)
    with closing(HTTPConnection(LOOPBACK, port, timeout=60)) as connection:
        connection.request("GET", "/_stcore/health")
        connection.getresponse()  # the port opens before start-up has finished
