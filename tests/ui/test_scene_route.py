import asyncio
import gzip
import json
from urllib.parse import urlencode

import pytest
from coroutines import run_coroutine
from starlette.requests import Request

from fm_lab.ui.scene_route import serve_scene


def create_request(page, headers=(), **query):
    scope = {"type": "http", "query_string": urlencode(query).encode(), "path_params": {"page": page}}
    return Request(scope | {"headers": headers})


def send_request(page, **query):
    return run_coroutine(serve_scene(create_request(page, **query)))


def fetch_scene(page, **query):
    return json.loads(send_request(page, **query).body)


def test_only_the_changed_sections_are_sent():
    sections = fetch_scene("losses")["sections"]
    digests = ".".join(f"{name}:{section['digest']}" for name, section in sections.items())
    assert fetch_scene("losses", _digests=digests)["sections"] == {}
    assert fetch_scene("losses", _digests=digests, margin=40)["sections"].keys() == {"stability"}


@pytest.mark.parametrize(
    ("text", "expected"), [("0,5", "0.5"), ("0。5", "0.5"), ("1/2", "0.5"), ("−3", "-3")]
)
def test_an_element_override_is_parsed_and_merged_into_its_list(text, expected):
    assert fetch_scene("model", x="4_5", **{"x.1": text})["query"] == {"x": f"4_{expected}"}


def test_an_invalid_override_keeps_the_list_and_names_the_range():
    scene = fetch_scene("model", x="4_5", _locale="zh-CN", **{"x.1": "25", "x.99": "1", "k.0": "1"})
    assert scene["query"] == {"x": "4_5"}
    assert scene["errors"] == {"x.1": "取值必须在 −10 到 10 之间。"}


def test_an_action_changes_the_query():
    assert "v" in fetch_scene("model", _action="randomize")["query"]


def test_an_unknown_page_is_not_found():
    assert send_request("missing").status_code == 404


def test_a_response_is_compressed_if_the_client_accepts_gzip():
    response = send_request("losses", headers=[(b"accept-encoding", b"gzip, br")])
    assert response.headers["content-encoding"] == "gzip"
    assert json.loads(gzip.decompress(response.body)) == fetch_scene("losses")


def test_deferred_sections_are_omitted():
    all_names = fetch_scene("losses")["sections"].keys()
    sent_names = fetch_scene("losses", _deferred="classes.stability")["sections"].keys()
    assert all_names - sent_names == {"classes", "stability"}


def test_a_single_change_overtakes_queued_continuations():
    completed_names = []

    async def send_named_request(name, **query):
        await serve_scene(create_request("losses", **query))
        completed_names.append(name)

    async def send_requests():
        drags = [asyncio.create_task(send_named_request("drag", _continued=1)) for _ in range(10)]
        await asyncio.sleep(0)
        await asyncio.gather(send_named_request("single"), *drags)

    run_coroutine(send_requests())
    assert completed_names.index("single") <= 1
    assert len(completed_names) == 11


def test_a_transient_parameter_is_kept():
    assert fetch_scene("losses", _guess=0)["query"] == {"_guess": "0"}
