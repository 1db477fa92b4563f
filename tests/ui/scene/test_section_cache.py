import threading
import time

from fm_lab.features.losses.settings import BETA, LOSS, SCORE
from fm_lab.runtime.job_queue import JOB_QUEUE
from fm_lab.ui.page_registry import PAGES_BY_NAME
from fm_lab.ui.scene.background import BackgroundResults, build_pending
from fm_lab.ui.scene.builder import _get_section
from fm_lab.ui.scene.query import Settings


def get_html(build, values):
    return _get_section(Settings(PAGES_BY_NAME["losses"], "en", values), build.__name__, build).html


def test_a_section_is_rebuilt_only_for_the_settings_that_it_reads():
    calls = []

    def build_conditional(settings):
        calls.append(settings)
        return str(settings[BETA]) if settings[LOSS] == "squared" else "logistic"

    assert get_html(build_conditional, {BETA: 1.0}) == "logistic"
    assert get_html(build_conditional, {BETA: 3.0, SCORE: 2.0}) == "logistic"
    assert len(calls) == 1
    assert [get_html(build_conditional, {LOSS: "squared", BETA: beta}) for beta in (1.0, 3.0)] == [
        "1.0",
        "3.0",
    ]


def test_a_pending_section_is_polled_until_its_job_has_run_once():
    results, release, calls = BackgroundResults(max_count=2), threading.Event(), []

    def compute_after_release():
        calls.append(release.wait(30))
        return "done"

    def build_slow(settings):
        return results.request("key", compute_after_release) or build_pending("working")

    assert all("working" in get_html(build_slow, {}) for _ in range(3))
    release.set()
    deadline = time.monotonic() + 30
    while get_html(build_slow, {}) != "done":
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert calls == [True]


def test_a_job_that_is_no_longer_requested_is_cancelled():
    stopped = threading.Event()

    def compute_forever():
        try:
            while True:
                time.sleep(0.01)
                JOB_QUEUE.run_checkpoint()
        finally:
            stopped.set()

    assert BackgroundResults(max_count=2, abandon_timeout=1).request("key", compute_forever) is None
    assert stopped.wait(30)
