"""The app's HTTP routes, served from a thread of the test's own process."""

import socket
import threading

import pytest
import uvicorn
from class_clients import ClassClient
from starlette.applications import Starlette

from app import routes
from fm_lab.classroom.store import CLASS_FILE_VARIABLE, get_class_store
from fm_lab.runtime.cache import Cache


@pytest.fixture(scope="session")
def base_url():
    application = Starlette(routes=routes)
    server = uvicorn.Server(uvicorn.Config(application, log_config=None, access_log=False, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv(CLASS_FILE_VARIABLE, str(tmp_path / "class.sqlite"))
    monkeypatch.setattr("fm_lab.ui.scene.builder._cache", Cache())  # other tests ran with class mode off
    store = get_class_store()
    yield store
    store.close()


@pytest.fixture
def create_client(base_url, store):
    clients = []
    yield lambda: clients.append(ClassClient(base_url)) or clients[-1]
    for client in clients:
        client.close()


@pytest.fixture
def teacher(create_client, store):
    client = create_client()
    client.open_view("teacher", token=store.teacher_token)
    return client


@pytest.fixture
def student(create_client, teacher):
    """A student who is signed in to an assignment of three exercises, with three attempts for each."""
    client = create_client()
    client.sign_in(teacher.create_assignment("score", "slope", "numpy"), "S1", "学生甲")
    return client


@pytest.fixture
def pass_due_time(store):
    return lambda: store.submit_statements(["UPDATE assignments SET due_at = 1"]).result()
