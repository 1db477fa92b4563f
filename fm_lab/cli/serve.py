"""`fm-lab` with no subcommand: serve the app on the loopback interface, or on the network for a class."""

import os
import socket
import sys
import threading
import time
import webbrowser
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath

lazy from click import Abort
lazy from platformdirs import user_data_path
lazy from streamlit.web import cli as streamlit_cli

from fm_lab.classroom.errors import ClassFileError
from fm_lab.classroom.store import CLASS_FILE_VARIABLE, ClassStore
from fm_lab.network import SHARED_HOST_VARIABLE, list_network_addresses
lazy from fm_lab.ui.page_registry import APP_DIRECTORY

LOOPBACK = "127.0.0.1"
DEFAULT_PORTS = range(8501, 8601)
STARTUP_TIMEOUT_SECONDS = 30
POLL_INTERVAL_SECONDS = 0.1


def serve_app(
    port: int | None = None, share: bool = False, open_browser: bool = True, class_file: str | None = None
) -> int:
    """Serve until interrupted, and return the exit status. By default, use the first free default port."""
    host = "0.0.0.0" if share else LOOPBACK
    port = port or _find_free_port(host)
    if bind_error := _get_bind_error(host, port):
        print(f"fm-lab: cannot use port {port}: {bind_error}. Choose another with --port.", file=sys.stderr)
        return 1
    addresses = list_network_addresses() if share else []
    if share and not addresses:
        print("fm-lab: cannot share: this computer is on no network.", file=sys.stderr)
        return 1

    os.environ.pop(CLASS_FILE_VARIABLE, None)
    try:
        class_lines = _enable_class_mode(class_file, port) if share or class_file else []
    except ClassFileError as error:
        print(f"fm-lab: {error}. Choose another with --class.", file=sys.stderr)
        return 1

    options = [f"--server.port={port}", f"--server.address={host}", "--logger.hideWelcomeMessage=true"]
    if share:
        os.environ[SHARED_HOST_VARIABLE] = addresses[0]
        options += [f"--server.allowedHosts={name}" for name in _list_allowed_hosts(addresses)]
    _print_addresses(port, addresses)
    print(*class_lines, "Press Ctrl+C to stop.", sep="\n", flush=True)
    if open_browser:
        threading.Thread(target=_open_browser_when_listening, args=(port,), daemon=True).start()
    with suppress(Abort):  # click's form of KeyboardInterrupt
        streamlit_cli.main(["run", str(APP_DIRECTORY / "app.py"), *options], standalone_mode=False)
    return 0


def _enable_class_mode(class_file: str | None, port: int) -> list[str]:
    """Create or check the class file, pass it to the app, and return the lines to print for the teacher."""
    default_path = user_data_path("fm-lab", appauthor=False) / "class.sqlite"
    path = Path(class_file or default_path).expanduser().resolve()
    with closing(ClassStore(path, create=True)) as store:
        os.environ[CLASS_FILE_VARIABLE] = str(path)
        page_path = PurePosixPath("/", os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", ""), "teacher")
        return [
            f"Teacher's link (keep it private): http://localhost:{port}{page_path}?token={store.teacher_token}",
            f"Class data is in {path}",
        ]


def _find_free_port(host: str) -> int:
    """Return the first of DEFAULT_PORTS that can be bound, or the first of them if none can."""
    return next((port for port in DEFAULT_PORTS if not _get_bind_error(host, port)), DEFAULT_PORTS[0])


def _get_bind_error(host: str, port: int) -> str | None:
    """Return the reason why `port` cannot be bound, or None if it can."""
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        return os.strerror(error.errno or 0).lower()
    return None


def _list_allowed_hosts(addresses: list[str]) -> list[str]:
    host_name = socket.gethostname().lower()
    return ["localhost", LOOPBACK, host_name, f"{host_name.partition('.')[0]}.local", *addresses]


def _print_addresses(port: int, shared_addresses: list[str]) -> None:
    print(f"FM Lab is at http://localhost:{port}")
    if shared_addresses:
        urls = " or ".join(f"http://{address}:{port}" for address in shared_addresses)
        print(f"Hand out this address: {urls}")
        print(
            "Anyone who can reach this computer over the network can open the lesson: there is no password."
        )
    else:
        print("Only this computer can reach it. For a class, start it with --share.")


def _open_browser_when_listening(port: int) -> None:
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                webbrowser.open(f"http://localhost:{port}")
                return
        time.sleep(POLL_INTERVAL_SECONDS)
