"""HTTP clients that use class mode as a browser does."""

import time
from urllib.parse import parse_qs, urlsplit

import requests
from bs4 import BeautifulSoup

from fm_lab.classroom.assignments import derive_assignment_seed, get_assignment
from fm_lab.features.exercises.catalog import EXERCISES


class ClassClient(requests.Session):
    """One browser's cookies. `received_text` accumulates the body of every response."""

    def __init__(self, base_url):
        super().__init__()
        self.base_url, self.trust_env, self.received_text = base_url, False, ""
        self.open_view("poll")

    def request(self, method, url, **options):
        response = super().request(method, f"{self.base_url}/{url}", timeout=60, **options)
        self.received_text += response.text
        return response

    def open_view(self, path, **query):
        return BeautifulSoup(self.get(path, params=query).text, "html.parser")

    def send_command(self, command, /, **fields):
        return self.post(f"fm-lab/class/{command}", data=fields, headers={"X-FM-Lab": "1"})

    def get_form_fields(self, command, path="poll", **query):
        form = self.open_view(path, **query).select_one(f'[data-command="{command}"]')
        return {field["name"]: field["value"] for field in form.select('[type="hidden"]')}

    def advance_poll(self, step):
        return self.send_command("advance-poll", **self.get_form_fields("advance-poll"), step=step)

    def cast_vote(self, option):
        return self.send_command("vote", **self.get_form_fields("vote"), option=option)

    def create_assignment(self, *task_keys, title="Homework", attempt_limit=3):
        due_at = int(time.time()) + 3600
        fields = {"title": title, "task": task_keys, "due_at": due_at, "attempt_limit": attempt_limit}
        location = self.send_command("create-assignment", **fields).json()["location"]
        return parse_qs(urlsplit(location).query)["assignment"][0]

    def sign_in(self, assignment_id, student_id, name="Student", **fields):
        self.assignment_id, self.student_id = assignment_id, student_id
        return self.send_command(
            "sign-in", assignment=assignment_id, student_id=student_id, name=name, **fields
        )

    def open_assignment(self, **query):
        return self.open_view("assignment", id=self.assignment_id, **query)

    def submit_answer(self, task_key, answer, **fields):
        fields |= {"assignment": self.assignment_id, "student_id": self.student_id}
        return self.send_command("submit", task=task_key, answer=answer, **fields)


def get_seed(store, student):
    return derive_assignment_seed(store, get_assignment(store, student.assignment_id), student.student_id)


def get_correct_answer(store, student, task_key):
    return EXERCISES[task_key].get_answer(get_seed(store, student))
