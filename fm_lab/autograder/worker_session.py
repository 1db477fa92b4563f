"""Answers the requests of `web/lab_worker.js`, inside Pyodide."""

import json
import linecache
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from types import CodeType
from typing import Any

from fm_lab.autograder.execution import Namespace, run_cases
from fm_lab.autograder.grader import Autograder
from fm_lab.autograder.rendering import ReportRenderer
from fm_lab.autograder.stages import get_stage_number


def get_file_name(stage_key: str) -> str:
    return f"stage{get_stage_number(stage_key)}.py"


class WorkerSession:
    """`execute` is the built-in that runs a code object. Only the browser's worker passes it in."""

    def __init__(
        self,
        execute: Callable[[CodeType, Namespace], None],
        archive_path: str,
        show_progress: Callable[[str], object],
        announce_stage: Callable[[str], object],
    ) -> None:
        self._execute = execute
        self._autograder = Autograder({}, Path(archive_path).read_bytes, show_progress, announce_stage)
        self._trained_sources: dict[str, str] = {}

    def _load_sources(
        self, sources: dict[str, str], stage_key: str
    ) -> tuple[Namespace, dict[str, BaseException]]:
        """Run each stage's source in one new namespace. Return it, and the exceptions by stage."""
        namespace: Namespace = {"__name__": "__main__"}
        errors: dict[str, BaseException] = {}
        for key, source in sources.items():
            self._autograder.announce_stage(key)
            file_name = get_file_name(key)
            linecache.cache[file_name] = (len(source), None, source.split("\n"), file_name)
            try:
                with nullcontext() if key == stage_key else redirect_stdout(None):
                    self._execute(compile(source, file_name, "exec"), namespace)
            except (Exception, SystemExit) as error:
                errors[key] = error
        return namespace, errors

    def handle_request(self, request_json: str) -> str:
        """Return the outputs for the request's "cases", or without them the report of its "stage".

        Its "sources" has the code of that stage and of the earlier ones, in order.
        """
        request: dict[str, Any] = json.loads(request_json)
        stage_key, sources = request["stage"], request["sources"]
        namespace, load_errors = self._load_sources(sources, stage_key)
        if "cases" in request:
            return json.dumps(run_cases(namespace, request["cases"]))
        if "training" in sources:
            training_sources = {key: source for key, source in sources.items() if key != "recommend"}
            if training_sources != self._trained_sources:
                self._autograder.trained_parameters = None
            self._trained_sources = training_sources
        self._autograder.renderer = ReportRenderer(request["texts"])
        report = self._autograder.check_stage(stage_key, namespace, load_errors)
        file_name, line = report.location or ("", None)
        error_line = line if file_name == get_file_name(stage_key) else None
        return json.dumps({"passed": report.passed, "html": report.html, "errorLine": error_line})
