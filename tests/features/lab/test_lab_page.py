"""The lab's scene, its routes and its behavior without the runtime."""

import json
import re

import pytest
from scenes import get_text, open_scene
from starlette.requests import Request

from fm_lab.autograder.stages import STAGES
from fm_lab.cli import main
from fm_lab.features.lab import installer
from fm_lab.features.lab.listings import get_solution
from fm_lab.features.lab.routes import create_lab_routes
from fm_lab.runtime.cache import Cache
from fm_lab.ui.scene import builder


def request_path(path, **options):
    scope = {"type": "http", "method": "GET", "path": f"/fm-lab/lab/{path}"}
    [(route, child_scope)] = [
        (route, match[1]) for route in create_lab_routes(**options) if (match := route.matches(scope))[1]
    ]
    return route.endpoint(Request(scope | child_scope))


@pytest.fixture
def missing_runtime(monkeypatch, tmp_path):
    monkeypatch.setattr(installer, "RUNTIME_DIRECTORY", tmp_path / "vendor")
    monkeypatch.setattr(builder, "_cache", Cache())


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("stage_key", STAGES)
def test_stage_has_a_formula_nested_hints_and_no_solution(stage_key, language):
    scene = open_scene("lab", stage=stage_key, lang=language)
    assert scene.select_one(".fm-lab-statement fm-math[display]")
    assert scene.select_one(".fm-lab-statement > details > details > details")
    configuration = json.loads(scene.select_one("fm-lab-workbench")["configuration"])
    assert "raise NotImplementedError" in configuration["starter"]
    assert get_solution(stage_key).splitlines()[4] not in configuration["starter"] or stage_key == "training"
    assert f'href="./rewrite?lang={language}"' in configuration["reportTexts"]["mistakes"]["half_dropped"]


def test_javascript_lists_the_same_stages():
    source = (installer.FEATURE_DIRECTORY / "web" / "lab_storage.js").read_text("utf-8")
    assert json.loads(re.search(r"STAGE_KEYS = (.*);", source)[1]) == list(STAGES)


def test_withheld_solution_is_refused():
    options = {"is_solution_withheld": lambda request, stage_key: stage_key == "fast"}
    refusal = request_path("solutions/fast", **options)
    assert (refusal.status_code, refusal.body) == (403, b"")
    assert request_path("solutions/naive", **options).body.decode() == get_solution("naive")


def test_runtime_is_precompressed_and_cacheable():
    directory = json.loads(request_path("manifest.json").body)["runtimeUrl"].removeprefix("/fm-lab/lab/")
    for name in installer.RUNTIME_FILES:
        response = request_path(directory + name)
        assert response.path.read_bytes()[:2] == b"\x1f\x8b"
        assert response.headers["content-encoding"] == "gzip"
        assert "immutable" in response.headers["cache-control"]
    for path in f"{directory}..", "runtime/old/numpy.zip", "solutions/unknown", "notebook/unknown":
        assert request_path(path).status_code == 404


@pytest.mark.usefixtures("missing_runtime")
def test_page_without_runtime_names_the_command():
    scene = open_scene("lab")
    assert not scene.select("fm-lab-workbench")
    assert "fm-lab install-runtime" in get_text(scene.select_one(".fm-lab-missing"))
    assert request_path("manifest.json").status_code == 404
    assert request_path("notebook/en").status_code == 200


@pytest.mark.usefixtures("missing_runtime")
def test_installation_without_node_reports_the_cause(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["install-runtime"]) == 1
    assert "install Node.js" in capsys.readouterr().err
    assert not installer.is_runtime_installed()
