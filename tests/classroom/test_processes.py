"""Class mode in real `fm-lab` processes."""

import shutil
import subprocess
from contextlib import ExitStack, closing, contextmanager

import pytest
from class_clients import ClassClient, get_correct_answer
from servers import ROOT, find_free_port, run_server, wait_until_listening

from fm_lab.classroom.store import ClassStore

NGINX_PATH = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def create_teacher(url, class_path):
    teacher = ClassClient(url)
    with closing(ClassStore(class_path)) as store:
        teacher.open_view("teacher", token=store.teacher_token)
    return teacher


def test_a_received_answer_survives_sigkill(tmp_path):
    with run_server(tmp_path, "--class", "class.sqlite") as url:
        teacher, student = create_teacher(url, tmp_path / "class.sqlite"), ClassClient(url)
        student.sign_in(teacher.create_assignment("score"), "S1")
        assert student.submit_answer("score", "918273645").ok
    with run_server(tmp_path, "--class", "class.sqlite") as url:
        teacher.base_url = student.base_url = url
        assert "918273645" in student.open_assignment().text
        assert teacher.open_view("teacher", assignment=student.assignment_id).select('[data-status="tried"]')


@contextmanager
def run_nginx(directory, replica_urls):
    """Yield the app's URL behind deploy/nginx.conf, changed only in its addresses."""
    port, site = find_free_port(), (ROOT / "deploy" / "nginx.conf").read_text()
    site = site.replace("listen 8080", f"listen 127.0.0.1:{port}")
    for address, url in zip(("127.0.0.1:8511", "127.0.0.1:8512"), replica_urls, strict=True):
        site = site.replace(address, url.removeprefix("http://"))
    temporary_paths = "".join(
        f"{module}_temp_path {module};" for module in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (directory / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} "
        f"http {{ access_log off; {temporary_paths}\n{site}}}"
    )
    with subprocess.Popen([NGINX_PATH, "-p", directory, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until_listening(process, port)
            yield f"http://127.0.0.1:{port}/fm-lab"
        finally:
            process.kill()


@pytest.mark.skipif(NGINX_PATH is None, reason="nginx is not installed")
def test_two_replicas_behind_nginx_serve_one_class(tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_BASE_URL_PATH", "fm-lab")
    with ExitStack() as stack, ExitStack() as second_replica:
        replica_urls = [
            owner.enter_context(run_server(tmp_path, "--class", "class.sqlite"))
            for owner in (stack, second_replica)
        ]
        url = stack.enter_context(run_nginx(tmp_path, replica_urls))
        teacher = create_teacher(url, tmp_path / "class.sqlite")
        assignment_id = teacher.create_assignment("score")
        teacher.send_command("open-poll", page="losses")
        assert teacher.open_view("poll").select_one("figure code").text == f"{url}/poll"
        # nginx chooses the replicas of two students at random, so two more connect to one each.
        students = [
            ClassClient(base_url) for base_url in (url, url, *(f"{entry}/fm-lab" for entry in replica_urls))
        ]
        store = stack.enter_context(closing(ClassStore(tmp_path / "class.sqlite")))
        for index, student in enumerate(students):
            assert student.get("teacher").status_code == 403
            assert student.cast_vote(0).ok
            student.sign_in(assignment_id, f"S{index}")
            student.submit_answer("score", get_correct_answer(store, student, "score"))
        second_replica.close()
        assert teacher.open_view("poll").select_one(".fm-vote-count b").text == "4"
        assert (
            len(teacher.open_view("teacher", assignment=assignment_id).select('[data-status="solved"]')) == 4
        )
        for student in students:
            student.base_url = url
            assert student.open_assignment().select('[data-status="solved"]')
